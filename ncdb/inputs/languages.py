"""The former home of `language_code`."""

from ncdb.languages import language_code

__all__ = ["language_code"]
