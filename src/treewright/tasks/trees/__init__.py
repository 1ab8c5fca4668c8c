"""The dependency parsers."""
