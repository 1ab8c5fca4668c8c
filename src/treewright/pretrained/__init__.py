"""Pretrained encoders from Hugging Face: frozen, with small trained adapters."""
