"""Decides whether two names mean the same compound, for joining scores, ratings and lists."""

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from ncdb.inputs.compounds import compound_key
from ncdb.inputs.records import sequence_id

_Value = TypeVar("_Value")

MODEL_LABELLED = "model:"
"""Stands before the hash of a compound that a method learned from a model's labels, and not from people's."""

# Upper case turns the Turkish ı into I, and Python's lower case of İ is an i with a second dot.
_SAME = str.maketrans({"œ": "oe", "æ": "ae", "ı": "i", "\u0307": None, " ": None, "-": None, "–": None})


def comparison_key(name: str) -> str:
    """Return a key that ignores letter case, ligatures, and open, hyphenated or closed spelling.

    Fußball, FUSSBALL and fuß_ball have one key. Warehouses never store it, so it is free to change.
    """
    return compound_key(name).casefold().translate(_SAME)


def name_hash(name: str) -> str:
    """Return a hash to store in place of a name. It is among the `possible_hashes` of every spelling."""
    return sequence_id(_joined(name, ""))


def possible_hashes(name: str) -> set[str]:
    """Return the hashes under which a compound may be listed. Files of weights hash a name as it is."""
    return {sequence_id(text) for text in (name, *(_joined(name, gap) for gap in ("", " ", "-")))}


def _joined(name: str, gap: str) -> str:
    return re.sub("[ –-]", gap, compound_key(name))


class Names(Generic[_Value]):
    """Looks up values by a compound's name in any spelling.

    The closest spelling wins, so Maße and Masse stay apart where both are given. Of names that are equally
    close, the first wins.
    """

    def __init__(self, named: Iterable[tuple[str, _Value]]) -> None:
        pairs = list(named)[::-1]
        self._indexes = [
            (key, {key(name): value for name, value in pairs}) for key in (str, compound_key, comparison_key)
        ]

    def get(self, name: str) -> _Value | None:
        for key, index in self._indexes:
            if (value := index.get(key(name))) is not None:
                return value
        return None


def spellings(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Return each name's spelling among the `known` names, or the name itself if it is not known.

    Names that are spelled differently stay apart. If only Maße is known, Masse takes that spelling only where
    Maße is not among the names too.
    """
    index = Names((name, name) for name in known)
    found = {name: index.get(name) or name for name in dict.fromkeys(names)}
    owners: dict[str, str] = {}
    for name in sorted(found, key=lambda name: compound_key(name) != compound_key(found[name])):
        owners.setdefault(found[name], compound_key(name))
    return {name: match if owners[match] == compound_key(name) else name for name, match in found.items()}
