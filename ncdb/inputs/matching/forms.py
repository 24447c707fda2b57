"""Finds one compound in one sentence."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, product
from typing import Any, NamedTuple

from ncdb.inputs.compounds import INVISIBLE, JOINERS, fold, word_spans
from ncdb.inputs.options import AUTO, Matching
from ncdb.inputs.records import Compound, Passage, Sequence, Span, Tokens
from ncdb.languages import DEFAULT_LANGUAGE, LANGUAGES, Language, get_language
from ncdb.languages.scripts import UNSPACED, is_inside_word

ZERO_WIDTH_SPACE = "\u200b"

_DOTLESS_I = "ı"
_SPACES = re.compile(r"\s+")
_JOINER_OR_INVISIBLE = re.compile(f"(?<=[\u0600-\u0dff])([{JOINERS}])|{INVISIBLE.pattern}")


class Form(NamedTuple):
    """One way to write a compound. The text has been through `fold`, and has single spaces."""

    text: str
    modifier: Span
    head: Span
    inflects_only_head: bool = False
    """Whether a match by lemmas must have this very modifier, and a head that is not a verb."""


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
    if not (matching.plurals or matching.spellings or matching.lemmas or _DOTLESS_I in name):
        return (Form(name, modifier, head),)
    language = get_language(matching.language)
    first, second = sorted([modifier, head])
    before, link, after = name[: first[0]], name[first[1] : second[0]], name[second[1] :]
    modifiers = _word_forms(
        name[slice(*modifier)], matching, partial(language.modifier_forms, is_apart=link == " ")
    )
    pairs = list(product(modifiers, _word_forms(name[slice(*head)], matching, language.plurals)))
    if matching.lemmas and link:
        pairs.append((fold(compound.modifier), fold(compound.head)))
    marks = _marks(name, link, matching, language)
    # Otherwise "higher school" would be a use of "high school".
    inflects_only_head = matching.lemmas == AUTO and language.has_plurals and not language.modifier_agrees

    forms = []
    for pair, between in product(pairs, _links(link, matching, language)):
        parts = [before, pair[modifier > head], between, pair[modifier < head], after]
        spaced = [before, parts[1], between or " ", parts[3], after]
        joined = ([part.replace("-", " ").replace(" ", mark) for part in spaced] for mark in marks)
        for spelling in (parts, *joined):
            a, b, c, d, _ = accumulate(map(len, spelling))
            spans = ((a, b), (c, d)) if modifier < head else ((c, d), (a, b))
            forms += [Form(text, *spans, inflects_only_head) for text in _capitalised("".join(spelling))]
    return tuple(dict.fromkeys(forms))


def _word_forms(word: str, matching: Matching, inflect: Callable[[str], list[str]]) -> list[str]:
    """Return the forms of a modifier or a head, starting with the listed one."""
    language = get_language(matching.language)
    words = language.restored_spellings(word) if matching.spellings else [word]
    if matching.plurals:
        words += [form for listed in words for form in inflect(listed)]
    if matching.spellings:
        words = [spelling for each in words for spelling in language.substituted_spellings(each)]
    return list(dict.fromkeys(words))


def _links(link: str, matching: Matching, language: Language) -> tuple[str, ...]:
    """Return the ways to write what stands between the modifier and the head: olio di oliva, olio d'oliva."""
    for full, short in language.elisions if matching.spellings else ():
        if link in (both := (f" {full} ", f" {short}")):
            return both
    return (link,)


def _marks(name: str, link: str, matching: Matching, language: Language) -> tuple[str, ...]:
    """Return what may stand between a compound's words in its other spellings.

    By default no space is added to a closed compound or removed from an open one, since that often makes
    something else: "take over" is not a takeover, and a greenhouse is not a green house.
    """
    if not matching.spellings:
        return ()
    if matching.spellings != AUTO or UNSPACED.search(name):
        return " ", "-", "_", ""
    if not link or name.rpartition("-")[2] in language.particles:
        return ("-",)
    return (" ", "-", "_", "") if language.closes_compounds else (" ", "-", "_")


def _capitalised(text: str) -> Iterator[str]:
    """Yield a text, and what `fold` makes of it with capitals where that differs: the capital of ı is I."""
    yield text
    if _DOTLESS_I in text:
        yield re.sub(f"^{_DOTLESS_I}", "i", text)
        yield re.sub(rf"\b{_DOTLESS_I}", "i", text)
        yield text.replace(_DOTLESS_I, "i")


_cached_forms = lru_cache(maxsize=1 << 14)(compound_forms)


def first_match(folded: str, forms: Collection[Form], tokens: Tokens | None = None) -> Match | None:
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


def is_verb(tag: str) -> bool:
    """Say whether a tag marks a verb, whose lemma may be spelled like a noun: broadcasting, broadcast."""
    return tag.startswith(("V", "v"))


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

    Compiling an expression for each form would take far longer than searching this way. Besides, the
    expression would not know the word boundaries of every script.
    """
    text, (a, b), (c, d), _ = form
    first, _, others = text.partition(" ")
    start = -1
    while (start := folded.find(first, start + 1)) >= 0:
        if is_inside_word(folded, start) or folded[start - 1 : start] == "-":
            continue
        end = start + len(first)
        for word in others.split():
            gap = _SPACES.match(folded, end)
            if not gap or not folded.startswith(word, gap.end()):
                break
            end = gap.end() + len(word)
        else:
            if is_inside_word(folded, end):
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


def _locate_lemmas(folded: str, forms: Collection[Form], tokens: Tokens) -> Match | None:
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
    if any(form.inflects_only_head for form in forms):
        tag = tokens.tags[bisect_right(lemma_starts, match[1][0]) - 1] if tokens.tags else ""
        is_valid &= not is_verb(tag) and any(
            form.text[slice(*form.modifier)] == folded[a:b] for form in forms
        )
    return ((a, b), (c, d)) if is_valid else None
