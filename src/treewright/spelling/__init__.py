"""From characters to what networks read: atoms of a text, and hashed features of a word."""
