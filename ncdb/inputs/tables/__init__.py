"""The table reader, with its file formats and CSV dialects."""
