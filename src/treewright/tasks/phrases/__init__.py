"""The phrase-structure parsers."""
