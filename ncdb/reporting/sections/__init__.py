"""The report's sections.

Each is a function that returns the variables for the template of the same name, which holds the text and
declares the tables. It returns None to be left out, or raises `MissingData` to say what would fill it.
"""
