"""Finding compounds in text."""
