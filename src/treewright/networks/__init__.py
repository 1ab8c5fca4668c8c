"""Encoders and heads, each defined once, in torch. Export turns them into what the runtime runs."""
