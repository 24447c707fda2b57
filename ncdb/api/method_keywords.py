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

MethodName = Annotated[
    Place | None, Option(f"Score with this method: {_CHOICES}. The default is {DEFAULT_METHOD}.", _METAVAR)
]
SEVERAL_METHODS = Option(f"Score with these methods. Each is {_CHOICES}.", _METAVAR, is_repeatable=True)
MethodNames = Annotated[Place | Iterable[Place], SEVERAL_METHODS]
Precision = Annotated[
    str,
    Option(
        "Choose the precision of the models' arithmetic. "
        "With auto, ncdb takes the fastest one that moved no score by more than 0.01 in tests.",
        choices=(AUTO, *PRECISIONS),
    ),
]
Explain = Annotated[
    bool,
    Option(
        "Show each compound's most and least literal sentences, and what moved its score. "
        "With --out FILE.html, they are written as a web page."
    ),
]
