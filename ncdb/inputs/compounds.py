"""Normalises a compound's name, and locates its modifier and head in that name."""

import html
import logging
import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound, Span
from ncdb.inputs.splitting import NoSplitError, closed_parts
from ncdb.inputs.tables.dialects import unquote
from ncdb.inputs.text import list_some, shorten
from ncdb.languages import DEFAULT_LANGUAGE, LANGUAGES

log = logging.getLogger(__name__)

_MAX_LENGTH = 200

INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
"""Soft hyphens, zero-width characters and text direction marks."""
JOINERS = "\u200c\u200d"
"""The zero-width non-joiner and joiner, which are part of the spelling in Persian and Indic scripts."""

# Terminal colour codes, the HTML tags that experiment software keeps around a stimulus, and Markdown.
_MARKUP = re.compile(r"\x1b\[[0-9;]*[mK]|</?[a-zA-Z][^<>]{0,200}>|^[*`]+|[*`]+$")
_PART_OF_SPEECH = re.compile(r"(?<=\w)(-[nj]|/(N|NN|NNS|NOUN|PROPN|A|J|JJ|ADJ))(?= |$)")
_PLUS_SIGN = re.compile(r"(?<=\w) ?\+ ?(?=\w)")
_WORD = re.compile(r"[^ -]+")
_ELIDED = re.compile(r"\w+'(?=\w\w)")


def fold(text: str) -> str:
    """Lower-case the text and unify its hyphens and apostrophes, without changing any character's offset."""
    if text.isascii():
        return text.lower()
    # İ is the only letter whose lower case is longer, and Σ the only one with two lower cases.
    lower = text.replace("İ", "i").lower().replace("ς", "σ")
    return lower.replace("’", "'").replace("\u2010", "-").replace("\u2011", "-")


def tidy(text: str) -> str:
    """Remove quotes, tags, odd spacing and a final comma, as in flea_market or "flea-n market-n"."""
    text = _MARKUP.sub("", unquote(text))
    text = unicodedata.normalize("NFC", html.unescape(text) if ";" in text else text)
    text = INVISIBLE.sub(lambda found: found[0] * (found[0] in JOINERS), text)
    text = " ".join(text.replace("_", " ").replace("’", "'").split()).rstrip(",; ")
    untagged, n_tags = _PART_OF_SPEECH.subn("", text)
    return untagged if n_tags == len(text.split()) else text


def compound_name(text: str) -> str:
    """Return the name under which a compound is stored. Only a single word keeps its capitals: Apfelsaft."""
    name = tidy(text)
    first, *others = _PLUS_SIGN.split(name)
    name = first + _lower("".join(others))
    return _lower(name) if " " in name or name.isupper() else name


def compound_key(text: str) -> str:
    """Return a key that is the same however the compound's name is capitalised or typed."""
    return fold(compound_name(text))


def make_compound(
    text: str,
    modifier: str = "",
    head: str = "",
    *,
    head_first: bool = False,
    language: str = DEFAULT_LANGUAGE,
) -> Compound:
    """Build a compound from its name, modifier and head, inferring whichever of them are empty."""
    modifier, head = tidy(modifier), tidy(head)
    if not text and modifier and head:
        text = f"{head} {modifier}" if head_first else f"{modifier} {head}"
    name = compound_name(text)
    if not any(map(str.isalnum, name)):
        raise NcdbError("the compound is missing. Fill it in, or remove the row.")
    if len(name) > _MAX_LENGTH:
        raise NcdbError(
            f"{shorten(name)} is longer than the limit of {_MAX_LENGTH} characters for a compound."
        )
    if not modifier and not head:
        modifier, head = _infer_parts(tidy(text), name, head_first, language)
    elif not modifier or not head:
        other = _other_part(name, modifier or head)
        modifier, head = modifier or other, head or other
    if name.islower():
        modifier, head = _lower(modifier), _lower(head)
    compound = Compound(name, modifier, head)
    word_spans(compound)
    return compound


def show_splits(texts: Iterable[str], language: str) -> None:
    """Log how these compounds were split, unless that is obvious, and name those that could not be split."""
    made, unsplit = [], []
    for text in texts:
        try:
            compound = make_compound(text, language=language)
        except NoSplitError:
            unsplit.append(text)
        except NcdbError:
            continue  # The caller reports other faults, with their place.
        else:
            if "+" not in text and len(_WORD.findall(compound.name)) != 2:
                made.append(f"{text} = {compound.modifier} + {compound.head}")
    advice = "give its modifier and head in a table, or mark a word's joint, as in Apfel+Saft."
    if made:
        log.info("Split %s, as modifier + head. To correct one, %s", list_some(made, 20), advice)
    if unsplit:
        log.warning(
            "Left out what ncdb can't split into two words: %s. To keep one, %s",
            list_some(unsplit, 20),
            advice,
        )


def word_spans(compound: Compound) -> tuple[Span, Span]:
    """Return the spans of the modifier and the head in the compound's name."""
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
    # Only alphabets in which I is the capital of ı have that letter.
    return (text.replace("I", "ı") if "ı" in text else text).replace("İ", "i").lower()


def _around_preposition(name: str) -> tuple[str, str] | None:
    """Return the head and the modifier of a name such as "pomme de terre", or None for any other name.

    The head comes before the preposition in every language, so the prepositions of all of them are tried.
    """
    if _has_phrasal_modifier(name):
        return None
    head, _, rest = name.partition(" ")
    for language in LANGUAGES.values():
        for preposition in language.prepositions:
            modifier = rest.removeprefix(preposition if preposition.endswith("'") else f"{preposition} ")
            if modifier and modifier != rest and " " not in modifier:
                return head, modifier
    return None


def _has_phrasal_modifier(name: str) -> bool:
    start = name.rpartition(" ")[0].lower()
    return bool(start) and any(re.fullmatch(each.phrasal_modifiers, start) for each in LANGUAGES.values())


def _infer_parts(typed: str, name: str, head_first: bool, language: str) -> tuple[str, str]:
    """Return the modifier and the head of a compound for which neither was given."""
    if nouns := _around_preposition(name):
        return nouns[1], nouns[0]
    marked = _PLUS_SIGN.split(typed)
    if len(marked) == 3 and len(marked[1]) <= 3:  # Esel+s+Brücke
        del marked[1]
    for parts in (marked, name.split(" "), name.split("-")):
        if len(parts) == 2 and all(any(map(str.isalnum, part)) for part in parts):
            first, last = parts
            return (last, first) if head_first else (first, last)
    spaced = name.replace("-", " ")
    if nouns := _around_preposition(spaced):
        return nouns[1], nouns[0]
    start, _, last = spaced.rpartition(" ")
    # A capital shows that the last part is a noun, as in Mund-Nasen-Schutz but not in forget-me-not.
    if _has_phrasal_modifier(spaced) or (any(map(str.isalnum, start)) and last.istitle()):
        return name[: len(start)], last
    if name.isalpha():
        return closed_parts(name, language)
    advice = "" if " " in name else ", or mark the joint as in Apfel+Saft"
    raise NoSplitError(
        f"the modifier and head of {shorten(name)} are unknown. "
        f"Give them in a table with the columns compound, modifier and head{advice}."
    )


def _other_part(name: str, word: str) -> str:
    """Return the compound's other part, given either its modifier or its head."""
    if fold(name).endswith(fold(word)):
        rest = name[: -len(word)]
        return rest.split()[0] if _around_preposition(name) and rest else rest.strip(" -")
    if fold(name).startswith(fold(word)):
        rest = name[len(word) :]
        if " " in rest:
            return rest.split()[-1] if _around_preposition(name) else rest.partition(" ")[2]
        return rest.strip("-")
    return name.split()[0] if " " in name else ""


def _among_words(name: str, modifier: str, head: str) -> tuple[Span, Span] | None:
    """Locate the modifier and the head in an open or hyphenated name.

    The most similar runs of words are chosen, since tables often give lemmas: preto for caixa preta.
    """
    if " " not in name and "-" not in name:
        return None
    words = [word.span() for word in _WORD.finditer(name)]
    words += [(elided.end(), end) for at, end in words if (elided := _ELIDED.match(name, at, end))]

    def similarity(span: Span, word: str) -> float:
        found = name[slice(*span)].replace("-", " ")
        pairs = zip(found, word.replace("-", " "), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) / max(len(found), len(word))

    def closest(word: str) -> list[Span]:
        runs = [(start, end) for start, _ in words for _, end in words if start < end]
        return sorted(runs, key=lambda run: -similarity(run, word))[:4]

    pairs = [(m, h) for m in closest(modifier) for h in closest(head) if m[1] <= h[0] or h[1] <= m[0]]
    best = max(
        pairs, key=lambda pair: similarity(pair[0], modifier) + similarity(pair[1], head), default=None
    )
    if not best:
        return None
    worse, better = sorted([similarity(best[0], modifier), similarity(best[1], head)])
    # In US-Bundesstaat the head is only the end of a word, which `_within_word` handles.
    is_closed_head = name.endswith(head) and best[1] != (len(name) - len(head), len(name)) and worse < 0.5
    return best if worse > 0 and better > 0.5 and not is_closed_head else None


def _within_word(name: str, modifier: str, head: str) -> tuple[Span, Span] | None:
    """Locate the modifier and the head in a closed compound.

    A linking element, such as the s of Eselsbrücke, counts as part of the modifier.
    """
    size = len(name)
    if (boundary := name.rfind(head)) > 0:
        return (0, len(name[:boundary].rstrip(" -"))), (boundary, size)
    if name.startswith(head) and (rest := name[len(head) :].lstrip(" -")):
        is_modifier = rest[0] == modifier[0] or name.endswith(modifier)
        return ((size - len(rest), size), (0, len(head))) if is_modifier else None
    if name.startswith(modifier) and (rest := name[len(modifier) :].lstrip(" -")).startswith(head[0]):
        return (0, len(modifier)), (size - len(rest), size)
    return None
