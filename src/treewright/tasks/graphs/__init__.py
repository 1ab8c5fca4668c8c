"""Structures in which a word has any number of heads: one task, and a layer for each use."""
