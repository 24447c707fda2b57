"""Text to role vectors."""
