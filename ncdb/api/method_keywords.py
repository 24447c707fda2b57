"""The keywords that choose a method, which every command that scores shares.

Those that set a method up, such as `model` and `server`, are the fields of `MethodOptions`.
"""

from collections.abc import Iterable
from typing import Annotated

from ncdb.encode import PRECISIONS
from ncdb.inputs.sources import Place
from ncdb.methods.precision import AUTO
from ncdb.methods.registry import DEFAULT_METHOD, METHODS
from ncdb.options import Option

_CHOICES, _METAVAR = f"{', '.join(METHODS)}, or a file from `ncdb fit` or `ncdb classify --save`", "NAME|FILE"

MethodName = Annotated[Place | None, Option(f"{_CHOICES} (default: {DEFAULT_METHOD})", _METAVAR)]
SEVERAL_METHODS = Option(_CHOICES, _METAVAR, is_repeatable=True)
MethodNames = Annotated[Place | Iterable[Place], SEVERAL_METHODS]
Precision = Annotated[
    str,
    Option(
        "of the models' arithmetic; auto takes the fastest that moves no score by more than 0.01",
        choices=(AUTO, *PRECISIONS),
    ),
]
Explain = Annotated[
    bool,
    Option(
        "add each compound's most and least literal sentences, and what moved its score; "
        "--out FILE.html writes them as a page"
    ),
]
