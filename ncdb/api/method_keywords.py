"""The keywords that choose a method, which every command that scores shares.

Those that set a method up, such as `model` and `server`, are the fields of `MethodOptions`.
"""

from collections.abc import Iterable
from typing import Annotated

from ncdb.inputs.sources import Place
from ncdb.methods.registry import DEFAULT_METHOD, METHODS
from ncdb.options import Option

_CHOICES, _METAVAR = f"{', '.join(METHODS)}, or a file from `ncdb fit`", "NAME|FILE.json"

MethodName = Annotated[Place | None, Option(f"{_CHOICES} (default: {DEFAULT_METHOD})", _METAVAR)]
MethodNames = Annotated[Place | Iterable[Place], Option(_CHOICES, _METAVAR, is_repeatable=True)]
Explain = Annotated[
    bool,
    Option(
        "add each compound's most and least literal sentences, and what moved its score; "
        "--out FILE.html writes them as a page"
    ),
]
