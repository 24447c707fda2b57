"""Shows a compound's most and least literal sentences, with its words marked."""

from itertools import pairwise

from markupsafe import Markup

from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound, Passage
from ncdb.languages import get_language
from ncdb.reporting.templating import render
from ncdb.warehouse.database import Record

_CONTEXT_CHARACTERS = 110
_SHORTEST_CUT = 20

Segments = list[tuple[str, str]]
"""The parts of a sentence, each with its role: "modifier", "head", "cut" or ""."""


def examples_of(row: Record, language: str) -> tuple[Segments, Segments]:
    """Find the compound in a row's `most_literal` and `least_literal`, and split each sentence there."""

    def marked(text: str | None) -> Segments:
        if not text:
            return []
        matching = Matching(plurals=get_language(language).has_plurals, spellings=True, language=language)
        if found := find_sequence(text, Compound(row["compound"], row["modifier"], row["head"]), matching):
            return highlight(Passage(found.text, found.modifier, found.head))
        return [(text, "")]  # Only the corpus's lemmas matched, and they are not at hand here.

    return marked(row["most_literal"]), marked(row["least_literal"])


def labelled(most: Segments, least: Segments) -> dict[str, Segments]:
    """Give each of the two sentences a label. If they are the same, return it only once."""
    if most == least:
        return {"Example": most} if most else {}
    return {"Most literal": most, "Least literal": least}


def as_cell(most: Segments, least: Segments) -> Markup:
    return render("examples.html", examples=labelled(most, least))


def as_line(segments: Segments) -> str:
    return "".join("…" if role == "cut" else text for text, role in segments if text)


def highlight(passage: Passage) -> Segments:
    """Split a sentence at its modifier and head. The ends of a long sentence get the role "cut"."""
    text = passage.text
    ((start, first_end), first), ((second_start, end), second) = sorted(
        [(passage.modifier, "modifier"), (passage.head, "head")]
    )
    left, right = 0, len(text)
    # Cut at a space if possible. Scripts such as Chinese have none.
    if (place := start - _CONTEXT_CHARACTERS) > _SHORTEST_CUT:
        left = max(text.find(" ", place, start), place)
    if len(text) - (place := end + _CONTEXT_CHARACTERS) > _SHORTEST_CUT:
        right = text.rfind(" ", end, place) + 1 or place
    cuts = pairwise([0, left, start, first_end, second_start, end, right, len(text)])
    roles = ("cut", "", first, "", second, "", "cut")
    return [(text[begin:stop], role) for (begin, stop), role in zip(cuts, roles, strict=True)]
