"""The report's sections.

Each is a module with a `TITLE` and `build(report)`, which returns the variables of the template of the same
name. It returns None to be left out, or raises `MissingData` to name the command that would fill it.
"""

SECTIONS = ("answer", "static_vectors", "classifier")
