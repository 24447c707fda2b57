"""The report's sections.

Each is a module with a `TITLE` and `build(report)`, which returns the variables of the template of the same
name. It returns None to be left out, or raises `MissingData` to name the command that would fill it.
"""

GRID_SECTIONS = ("search", "sentences", "layers", "ablation", "settings", "bands", "checks", "runs")
"""The first paper's, which need a run of `ncdb load`."""

RUN_SECTIONS = ("compounds", "groups")

SECTIONS = ("answer", *RUN_SECTIONS, "methods", *GRID_SECTIONS, "static_vectors", "classifier")
