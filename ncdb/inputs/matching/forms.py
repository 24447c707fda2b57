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
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound, Passage, Sequence, Span, Tokens
from ncdb.languages import DEFAULT_LANGUAGE, LANGUAGES, get_language

ZERO_WIDTH_SPACE = "\u200b"

_SPACES = re.compile(r"\s+")
_JOINER_OR_INVISIBLE = re.compile(f"(?<=[\u0600-\u0dff])([{JOINERS}])|{INVISIBLE.pattern}")


class Form(NamedTuple):
    """One way to write a compound. The text has been through `fold`, and has single spaces."""

    text: str
    modifier: Span
    head: Span


Match = tuple[Span, Span]
"""The spans of the modifier and the head in a sentence."""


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
    """Return the compound's first occurrence in a text, or None if it does not occur."""
    text = clean(text)
    match = first_match(fold(text), _cached_forms(compound, matching), tokens if matching.lemmas else None)
    return make_sequence(compound.name, text, match, matching, file, line, columns) if match else None


def find_named(text: str, compound: Compound, matching: Matching, **source: Any) -> Sequence | None:
    """Find a compound in a text that is known to contain it, falling back on plurals and other spellings.

    The keyword arguments are those of `find_sequence`.
    """
    if found := find_sequence(text, compound, matching, **source):
        return found
    languages = [get_language(matching.language)]
    if matching.language == DEFAULT_LANGUAGE:
        # The user may just have left out --language, so other languages' plurals are tried too. An open
        # compound gets only those with agreement: German endings would make "flea marketer" a plural.
        languages += [
            other
            for other in LANGUAGES.values()
            if other.has_plurals and (other.modifier_agrees or " " not in compound.name)
        ]
    for language in dict.fromkeys(languages):
        loose = replace(matching, plurals=language.has_plurals, spellings=True, language=language.code)
        if found := find_sequence(text, compound, loose, **source):
            return found
    return None


def clean(text: str) -> str:
    """Strip the text and compose its accents, as is done to every stored sentence."""
    return unicodedata.normalize("NFC", text.strip())


def compound_forms(compound: Compound, matching: Matching) -> tuple[Form, ...]:
    """Return every way to write the compound that these options accept."""
    name = fold(compound.name)
    modifier, head = word_spans(compound)
    if not (matching.plurals or matching.spellings or matching.lemmas):
        return (Form(name, modifier, head),)
    first, second = sorted([modifier, head])
    before, link, after = name[: first[0]], name[first[1] : second[0]], name[second[1] :]
    modifiers, heads = [name[slice(*modifier)]], [name[slice(*head)]]
    if matching.plurals:
        language = get_language(matching.language)
        heads += language.plurals(heads[0])
        modifiers += language.plurals(modifiers[0]) if language.modifier_agrees else []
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
    """Return the earliest match of any form in a folded text or, if tokens are given, in their lemmas."""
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
    """Prepare a sentence for a model, and move the two spans to fit the changed text."""
    (a, b), (c, d) = (modifier, head) if modifier < head else (head, modifier)
    if not text.isascii() and INVISIBLE.search(text, a, d):
        # A tokenizer would split a word at an invisible character.
        words = [_JOINER_OR_INVISIBLE.sub(r"\1", part) for part in (text[a:b], text[b:c], text[c:d])]
        text = text[:a] + "".join(words) + text[d:]
        b, c, d = (a + size for size in accumulate(map(len, words)))
    if b == c:
        # A space keeps the tokenizer from putting the modifier's end and the head's start in one token.
        text, c, d = f"{text[:b]} {text[b:]}", c + 1, d + 1
    if "_" in text[a:d]:
        text = text[:a] + text[a:d].replace("_", " ") + text[d:]
    if matching.lowercase:
        a, b, c, d = (len(text[:offset].lower()) for offset in (a, b, c, d))
        text = text.lower()
    return Passage(text, (a, b), (c, d)) if modifier < head else Passage(text, (c, d), (a, b))


def _locate(folded: str, form: Form) -> Match | None:
    r"""Return the first match of a form, as the regular expression (?<![\w-])flea\s+market(?!\w) would.

    Compiling an expression for each form would take far longer than searching this way.
    """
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
            # The text has runs of whitespace where the form has one space, so the offsets differ.
            places = [
                at for at in range(start, end) if not (folded[at].isspace() and folded[at + 1].isspace())
            ]
            return (places[a], places[b - 1] + 1), (places[c], places[d - 1] + 1)
    return None


def _locate_visible(folded: str, form: Form) -> Match | None:
    """Return the first match of a form, ignoring invisible characters.

    A zero-width space is tried both as nothing and as a space, since it may be all that separates two words.
    """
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
    """Match the forms against a sentence's lemmas, and return the corresponding spans of its text."""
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
        # Inflection changes only a word's end, so an offset inside the lemma also holds in the word.
        return end if inside == len(lemmas[index]) else min(start + inside, end)

    a, b, c, d = map(in_text, (*match[0], *match[1]))
    is_valid = a < b and c < d and (b <= c or d <= a)
    return ((a, b), (c, d)) if is_valid else None
