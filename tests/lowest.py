"""Prints, as constraints for pip, the lowest version of each package that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in group:
            if bound := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", requirement):
                print(f"{bound[1]}=={bound[2]}")
