"""Pictures of analyses, one file for each kind."""
