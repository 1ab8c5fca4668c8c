"""The one trainer, what each stage learns from, and export. Needs the `train` extra."""
