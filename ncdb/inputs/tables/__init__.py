"""People's tables, in every format and dialect."""
