"""The keywords that choose a method, which `score` and `find` share."""

from typing import Annotated

from ncdb.inputs.sources import Place
from ncdb.methods.registry import DEFAULT_METHOD, METHODS
from ncdb.options import Option

MethodName = Annotated[
    Place | None,
    Option(f"{', '.join(METHODS)}, or a file from `ncdb fit` (default: {DEFAULT_METHOD})", "NAME|FILE.json"),
]
Model = Annotated[str | None, Option("score with this model, in the paper's setting", "NAME", parse=str)]
Explain = Annotated[
    bool,
    Option(
        "add each compound's most and least literal sentences, and what moved its score; "
        "--out FILE.html writes them as a page"
    ),
]
