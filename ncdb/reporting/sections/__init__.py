"""The report's sections.

Each is a module with a `TITLE` and `build(report)`, which returns the variables of the template of the same
name. It returns None to be left out, or raises `MissingData` to name the command that would fill it.
"""

RUN_SECTIONS = (
    "sentences",
    "layers",
    "ablation",
    "settings",
    "methods",
    "bands",
    "checks",
    "runs",
    "groups",
    "compounds",
)
"""After the answer, if there is a run."""

SECTIONS: tuple[str, ...] = ("static_vectors", "classifier")
