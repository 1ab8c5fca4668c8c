"""How alike languages are, by the World Atlas of Language Structures."""
