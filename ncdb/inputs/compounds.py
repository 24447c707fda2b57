"""A compound's one name, and where in that name its modifier and head are."""

import re
import unicodedata
from itertools import takewhile

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound, Span
from ncdb.inputs.splitting import closed_parts
from ncdb.inputs.tables.dialects import unquote
from ncdb.inputs.text import shorten

MAX_NAME = 200

INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
"""Soft hyphens, zero-width characters and marks of direction."""
JOINERS = "\u200c\u200d"
"""The invisible characters that Persian and Indic scripts spell with."""

_PART_OF_SPEECH = re.compile(r"(?<=\w)(-[nj]|/(N|NN|NNS|NOUN|PROPN|A|J|JJ|ADJ))(?= |$)")
_JOINT = re.compile(r"(?<=\w) ?\+ ?(?=\w)")
_WORD = re.compile(r"[^ -]+")
# In "pé de moleque", "pomme de terre" and "coat of arms" alike, the head comes before the preposition.
_LINKED = re.compile(r"(\S+) (?:(?:de|d[aoiu]s?|des|del|de la|[aà]|au|aux|e[mn]|of) |d')(\S+)")


def fold(text: str) -> str:
    """The text in lower case, with one kind of hyphen and apostrophe. Every character keeps its place."""
    if text.isascii():
        return text.lower()
    # İ is the only letter whose lower case is longer, and Σ the only one with two.
    lower = text.replace("İ", "i").lower().replace("ς", "σ")
    return lower.replace("’", "'").replace("\u2010", "-").replace("\u2011", "-")


def tidy(text: str) -> str:
    """The words of `flea_market` or `flea-n market-n`, with one space between them."""
    text = unicodedata.normalize("NFC", unquote(text))
    text = INVISIBLE.sub(lambda found: found[0] * (found[0] in JOINERS), text)
    text = " ".join(text.replace("_", " ").replace("’", "'").split())
    untagged, n_tags = _PART_OF_SPEECH.subn("", text)
    return untagged if n_tags == len(text.split()) else text


def compound_name(text: str) -> str:
    """The name in a warehouse: in lower case, but for the capitals of a single word such as Apfelsaft."""
    name = tidy(text)
    first, *others = _JOINT.split(name)
    name = first + _lower("".join(others))
    return _lower(name) if " " in name or name.isupper() else name


def compound_key(text: str) -> str:
    """Equal for all spellings of one name."""
    return fold(compound_name(text))


def make_compound(text: str, modifier: str = "", head: str = "", *, head_first: bool = False) -> Compound:
    """Whichever of the three is empty follows from the others."""
    modifier, head = tidy(modifier), tidy(head)
    if not text and modifier and head:
        text = f"{head} {modifier}" if head_first else f"{modifier} {head}"
    name = compound_name(text)
    if not any(map(str.isalnum, name)):
        raise NcdbError("the compound is missing. Fill it in, or remove the row.")
    if len(name) > MAX_NAME:
        raise NcdbError(f"{shorten(name)} is longer than the limit of {MAX_NAME} characters for a compound.")
    if not modifier and not head:
        modifier, head = _split(tidy(text), name, head_first)
    elif not modifier or not head:
        other = _other_word(name, modifier or head)
        modifier, head = modifier or other, head or other
    if name.islower():
        modifier, head = _lower(modifier), _lower(head)
    compound = Compound(name, modifier, head)
    word_spans(compound)
    return compound


def word_spans(compound: Compound) -> tuple[Span, Span]:
    """Where the modifier and the head are in the name."""
    name, modifier, head = fold(compound.name), fold(compound.modifier), fold(compound.head)
    if name == f"{modifier} {head}":
        return (0, len(modifier)), (len(modifier) + 1, len(name))
    spans = (
        (_among_words(name, modifier, head) or _within_word(name, modifier, head))
        if modifier and head
        else None
    )
    if not spans:
        words = f"{shorten(compound.modifier)} and {shorten(compound.head)}"
        raise NcdbError(f"{shorten(compound.name)} is not made of {words}. Correct the modifier or the head.")
    return spans


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def _split(typed: str, name: str, head_first: bool) -> tuple[str, str]:
    if linked := _LINKED.fullmatch(name):
        return linked[2], linked[1]
    marked = _JOINT.split(typed)
    if len(marked) == 3 and len(marked[1]) <= 3:  # Esel+s+Brücke
        del marked[1]
    for parts in (marked, name.split(" "), name.split("-")):
        if len(parts) == 2 and all(any(map(str.isalnum, part)) for part in parts):
            first, last = parts
            return (last, first) if head_first else (first, last)
    if name.isalpha():
        return closed_parts(name)
    advice = "" if " " in name else ", or mark the joint as in Apfel+Saft"
    raise NcdbError(
        f"the modifier and head of {shorten(name)} are unknown. "
        f"Give them in a table with the columns compound, modifier and head{advice}."
    )


def _other_word(name: str, word: str) -> str:
    if fold(name).endswith(fold(word)):
        rest = name[: -len(word)]
        return rest.split()[0] if _LINKED.fullmatch(name) and rest else rest.strip(" -")
    if fold(name).startswith(fold(word)):
        rest = name[len(word) :]
        if " " in rest:
            return rest.split()[-1] if _LINKED.fullmatch(name) else rest.partition(" ")[2]
        return rest.strip("-")
    return name.split()[0] if " " in name else ""


def _among_words(name: str, modifier: str, head: str) -> tuple[Span, Span] | None:
    """The two runs of words that are most like them, since tables often give lemmas: preto for preta."""
    if " " not in name and "-" not in name:
        return None
    words = [word.span() for word in _WORD.finditer(name)]
    words += [(at + 2, end) for at, end in words if name.startswith(("d'", "l'"), at)]

    def likeness(span: Span, word: str) -> float:
        found = name[slice(*span)].replace("-", " ")
        pairs = zip(found, word.replace("-", " "), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) / max(len(found), len(word))

    def likeliest(word: str) -> list[Span]:
        runs = [(start, end) for start, _ in words for _, end in words if start < end]
        return sorted(runs, key=lambda run: -likeness(run, word))[:4]

    pairs = [(m, h) for m in likeliest(modifier) for h in likeliest(head) if m[1] <= h[0] or h[1] <= m[0]]
    best = max(pairs, key=lambda pair: likeness(pair[0], modifier) + likeness(pair[1], head), default=None)
    if not best:
        return None
    worse, better = sorted([likeness(best[0], modifier), likeness(best[1], head)])
    is_closed_head = name.endswith(head) and best[1] != (len(name) - len(head), len(name)) and worse < 0.5
    return best if worse > 0 and better > 0.5 and not is_closed_head else None


def _within_word(name: str, modifier: str, head: str) -> tuple[Span, Span] | None:
    """The head is the word's end, so that a link such as the s of Eselsbrücke goes with the modifier."""
    size = len(name)
    if (joint := name.rfind(head)) > 0:
        return (0, len(name[:joint].rstrip(" -"))), (joint, size)
    if name.startswith(head) and (rest := name[len(head) :].lstrip(" -")):
        is_modifier = rest[0] == modifier[0] or name.endswith(modifier)
        return ((size - len(rest), size), (0, len(head))) if is_modifier else None
    if name.startswith(modifier) and (rest := name[len(modifier) :].lstrip(" -")).startswith(head[0]):
        return (0, len(modifier)), (size - len(rest), size)
    return None
