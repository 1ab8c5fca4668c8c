"""Treewright inside other libraries."""
