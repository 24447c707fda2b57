"""Finds one compound in one sentence."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, product
from typing import Any, NamedTuple

from ncdb.inputs.compounds import INVISIBLE, JOINERS, fold, word_spans
from ncdb.inputs.matching.plurals import AGREEING, LANGUAGES, plurals
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound, Passage, Sequence, Span, Tokens

ZERO_WIDTH_SPACE = "\u200b"

_SPACES = re.compile(r"\s+")
_JOINER_OR_INVISIBLE = re.compile(f"(?<=[\u0600-\u0dff])([{JOINERS}])|{INVISIBLE.pattern}")


class Form(NamedTuple):
    """One way to write a compound, folded and with single spaces."""

    text: str
    modifier: Span
    head: Span


Match = tuple[Span, Span]
"""Where the modifier and the head are in a sentence."""


def find_sequence(
    text: str,
    compound: Compound,
    matching: Matching = Matching(),
    *,
    file: str = "",
    line: int = 0,
    columns: Mapping[str, str] = {},
    tokens: Tokens | None = None,
) -> Sequence | None:
    """The compound's first occurrence in a text, if there is one."""
    text = clean(text)
    match = first_match(fold(text), _cached_forms(compound, matching), tokens if matching.lemmas else None)
    return make_sequence(compound.name, text, match, matching, file, line, columns) if match else None


def find_named(text: str, compound: Compound, matching: Matching, **source: Any) -> Sequence | None:
    """Like `find_sequence`, for a row that names its compound: any inflection or spelling is then meant."""
    if found := find_sequence(text, compound, matching, **source):
        return found
    # English is also what nobody named. German and Dutch endings would make "flea marketer" a plural.
    others = [code for code in LANGUAGES if code in AGREEING or " " not in compound.name]
    for code in ["en", *others] if matching.language == "en" else [matching.language]:
        loose = replace(matching, plurals=code in LANGUAGES, spellings=True, language=code)
        if found := find_sequence(text, compound, loose, **source):
            return found
    return None


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def compound_forms(compound: Compound, matching: Matching) -> tuple[Form, ...]:
    name = fold(compound.name)
    modifier, head = word_spans(compound)
    if not (matching.plurals or matching.spellings or matching.lemmas):
        return (Form(name, modifier, head),)
    first, second = sorted([modifier, head])
    before, link, after = name[: first[0]], name[first[1] : second[0]], name[second[1] :]
    modifiers, heads = [name[slice(*modifier)]], [name[slice(*head)]]
    if matching.plurals:
        heads += plurals(heads[0], matching.language)
        modifiers += plurals(modifiers[0], matching.language) if matching.language in AGREEING else []
    pairs = list(product(modifiers, heads))
    if matching.lemmas and link:
        pairs.append((fold(compound.modifier), fold(compound.head)))

    forms = []
    for pair in pairs:
        parts = [before, pair[modifier > head], link, pair[modifier < head], after]
        spellings = [parts]
        if matching.spellings:
            spaced = [before, parts[1], link or " ", parts[3], after]
            spellings += [[re.sub("[ -]", mark, part) for part in spaced] for mark in (" ", "-", "_", "")]
        for spelling in spellings:
            a, b, c, d, _ = accumulate(map(len, spelling))
            spans = ((a, b), (c, d)) if modifier < head else ((c, d), (a, b))
            forms.append(Form("".join(spelling), *spans))
    return tuple(dict.fromkeys(forms))


_cached_forms = lru_cache(maxsize=1 << 14)(compound_forms)


def first_match(folded: str, forms: Iterable[Form], tokens: Tokens | None = None) -> Match | None:
    """The earliest of the forms in a folded text, or among its lemmas."""
    best = None
    locate = _locate if folded.isascii() or not INVISIBLE.search(folded) else _locate_visible
    for form in forms:
        match = locate(folded, form)
        if match and (best is None or min(match) < min(best)):
            best = match
    if tokens and tokens.lemmas:
        match = _locate_lemmas(folded, forms, tokens)
        if match and (best is None or min(match) < min(best)):
            best = match
    return best


def make_sequence(
    compound: str,
    text: str,
    match: Match,
    matching: Matching,
    file: str,
    line: int,
    columns: Mapping[str, str],
) -> Sequence:
    modifier, head = match
    return Sequence(
        compound, text, modifier, head, _passage(text, modifier, head, matching), file, line, columns
    )


def _passage(text: str, modifier: Span, head: Span, matching: Matching) -> Passage:
    (a, b), (c, d) = (modifier, head) if modifier < head else (head, modifier)
    if not text.isascii() and INVISIBLE.search(text, a, d):
        # A tokenizer would split a word at them.
        words = [_JOINER_OR_INVISIBLE.sub(r"\1", part) for part in (text[a:b], text[b:c], text[c:d])]
        text = text[:a] + "".join(words) + text[d:]
        b, c, d = (a + size for size in accumulate(map(len, words)))
    if b == c:
        # A space keeps the tokenizer from making one piece of the modifier's end and the head's start.
        text, c, d = f"{text[:b]} {text[b:]}", c + 1, d + 1
    if "_" in text[a:d]:
        text = text[:a] + text[a:d].replace("_", " ") + text[d:]
    if matching.lowercase:
        a, b, c, d = (len(text[:offset].lower()) for offset in (a, b, c, d))
        text = text.lower()
    return Passage(text, (a, b), (c, d)) if modifier < head else Passage(text, (c, d), (a, b))


def _locate(folded: str, form: Form) -> Match | None:
    r"""Search as by (?<![\w-])flea\s+market(?!\w), which would take far longer to compile than to run."""
    text, (a, b), (c, d) = form
    first, _, others = text.partition(" ")
    start = -1
    while (start := folded.find(first, start + 1)) >= 0:
        if start and ((before := folded[start - 1]).isalnum() or before in "_-"):
            continue
        end = start + len(first)
        for word in others.split():
            gap = _SPACES.match(folded, end)
            if not gap or not folded.startswith(word, gap.end()):
                break
            end = gap.end() + len(word)
        else:
            if (after := folded[end : end + 1]).isalnum() or after == "_":
                continue
            if end - start == len(text):
                return (start + a, start + b), (start + c, start + d)
            places = [
                at for at in range(start, end) if not (folded[at].isspace() and folded[at + 1].isspace())
            ]
            return (places[a], places[b - 1] + 1), (places[c], places[d - 1] + 1)
    return None


def _locate_visible(folded: str, form: Form) -> Match | None:
    """Look past invisible characters. A zero-width space may be inside a word, or all that parts two."""
    if INVISIBLE.search(form.text):
        return _locate(folded, form)
    for text in dict.fromkeys([folded, folded.replace(ZERO_WIDTH_SPACE, " ")]):
        if match := _locate(INVISIBLE.sub("", text), form):
            # For each invisible character, how many visible ones come before it.
            hidden = [found.start() - count for count, found in enumerate(INVISIBLE.finditer(text))]
            modifier, head = (
                (a + bisect_right(hidden, a), b + bisect_right(hidden, b - 1)) for a, b in match
            )
            return modifier, head
    return None


def _locate_lemmas(folded: str, forms: Iterable[Form], tokens: Tokens) -> Match | None:
    lemmas = [fold(clean(lemma)) for lemma in tokens.lemmas]
    match = first_match(" ".join(lemmas), forms)
    if not match:
        return None
    lemma_starts = [0, *accumulate(len(lemma) + 1 for lemma in lemmas)]
    spans = [(0, 0)]
    for written in tokens.written:
        word = fold(clean(written))
        if (start := folded.find(word, spans[-1][1])) < 0:
            return None
        spans.append((start, start + len(word)) if word else spans[-1])

    def in_text(offset: int) -> int:
        index = bisect_right(lemma_starts, offset) - 1
        start, end = spans[index + 1]
        inside = offset - lemma_starts[index]
        # Inflection changes a word's end, so a closed compound's joint is as far in as in its lemma.
        return end if inside == len(lemmas[index]) else min(start + inside, end)

    a, b, c, d = map(in_text, (*match[0], *match[1]))
    is_sound = a < b and c < d and (b <= c or d <= a)
    return ((a, b), (c, d)) if is_sound else None
