"""What two models show of a compound in a sentence, before any rating has a say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ncdb.inputs.records import WORDS, Compound, Occurrence, Passage
from ncdb.languages import get_language
from ncdb.methods.marks import is_quoted, looks_like_name
from ncdb.methods.signals import Signals
from ncdb.stats.cosine import cosine
from ncdb.stats.ranks import Floats

if TYPE_CHECKING:
    from ncdb.encode.multilingual import MultilingualEncoder, Vectors


class Signal(NamedTuple):
    spread: float
    """Roughly its standard deviation among compounds, so that one penalty suits all."""
    when_low: str
    when_high: str
    """What it means, in plain words; empty if that goes without saying. Signals that say the same add up."""


def _for_each_word(name: str, spread: float, *meanings: str) -> dict[str, Signal]:
    return {
        f"{name}_{word}": Signal(spread, *(meaning.format(f'"{{{word}}}"') for meaning in meanings))
        for word in WORDS
    }


_PHRASE = ("the compound means something unlike {}", "the compound means something like {}")
_APART = ("its two words, written apart, mean something else", "its two words, written apart, mean the same")

SIGNALS = {
    **_for_each_word(
        "probe", 1.0, "{} seems less literal than average", "{} seems more literal than average"
    ),
    "probe_use": Signal(1.0, "its uses look like an idiom's", "its uses look like a literal phrase's"),
    **_for_each_word("theme", 0.07, "{} is far from the sentences' topic", "{} fits the sentences' topic"),
    **_for_each_word("nearby", 0.07, "{} does not fit the words around it", "{} fits the words around it"),
    **_for_each_word("phrase_granite", 0.15, *_PHRASE),
    **_for_each_word("phrase_minilm", 0.25, *_PHRASE),
    "apart_granite": Signal(0.2, *_APART),
    "apart_minilm": Signal(0.25, *_APART),
    "kinship": Signal(0.15, "its two words are unrelated", "its two words are related"),
    "in_quotes": Signal(0.5, "", "writers put it in quotation marks"),
    "as_name": Signal(0.5, "", "it is often a name"),
    "closed": Signal(0.5, "", "it is written as one word"),
}

_NAME_WEIGHT = 0.1
"""Against 1 for any other sentence. With none at all, a compound that is always a name would get no score."""


@dataclass(frozen=True)
class Encoded:
    """A row for each occurrence throughout."""

    forms: Mapping[str, "Vectors"]
    """The `modifier`, the `head`, the `compound`, and the compound written `apart`, each on its own."""
    context: "Vectors"
    states: "Vectors"
    marks: Signals


@dataclass(frozen=True)
class Centres:
    """By space. All lone words lie close together, and so do all contexts, in whatever language."""

    word: Mapping[str, Floats]
    context: Mapping[str, Floats]


@lru_cache(maxsize=1)
def load_encoder(device: str) -> "MultilingualEncoder":
    """Loading takes seconds, and a notebook calls `ncdb.score` many times."""
    from ncdb.encode.multilingual import MultilingualEncoder

    return MultilingualEncoder(device)


def encode(encoder: "MultilingualEncoder", occurrences: Sequence[Occurrence], language: str) -> Encoded:
    has_capitals = get_language(language).capitalises_nouns
    compounds = [_as_in_text(compound, has_capitals) for compound, _ in occurrences]
    passages = [passage for _, passage in occurrences]
    texts = {
        "modifier": [item.modifier for item in compounds],
        "head": [item.head for item in compounds],
        "compound": [item.name for item in compounds],
        "apart": [f"{item.modifier} {item.head}" if _is_closed(item) else item.name for item in compounds],
    }
    rows = {text: row for row, text in enumerate(dict.fromkeys(chain(*texts.values())))}
    alone = encoder.embed_alone(list(rows))
    forms = {
        form: {space: vectors[[rows[text] for text in written]] for space, vectors in alone.items()}
        for form, written in texts.items()
    }
    marks = {
        "in_quotes": [is_quoted(passage) for passage in passages],
        "as_name": [looks_like_name(passage, language) for passage in passages],
        "closed": [_is_closed(compound) for compound in compounds],
    }
    context, states = encoder.embed_in_context(list(map(_as_listed, compounds, passages)))
    return Encoded(forms, context, states, {name: np.array(values, float) for name, values in marks.items()})


def plain_signals(encoded: Encoded, centres: Centres) -> Signals:
    """All but the probes."""

    def form(name: str, space: str) -> Floats:
        return encoded.forms[name][space] - centres.word[space]

    signals = {"kinship": cosine(form("modifier", "minilm"), form("head", "minilm")), **encoded.marks}
    for name, space in (("theme", "granite"), ("nearby", "middle")):
        context = encoded.context[space] - centres.context[space]
        signals |= {f"{name}_{word}": cosine(form(word, space), context) for word in WORDS}
    for space in ("granite", "minilm"):
        whole = form("compound", space)
        signals |= {f"phrase_{space}_{word}": cosine(form(word, space), whole) for word in WORDS}
        signals[f"apart_{space}"] = cosine(form("apart", space), whole)
    return signals


def states_of(states: Mapping[str, Floats], target: str) -> Floats:
    """What a probe for this target reads."""
    return states[target] if target in WORDS else (states["modifier"] + states["head"]) / 2


def sentence_weights(signals: Signals) -> Floats:
    """How much each sentence counts towards its compound. Dark Horse Comics says little about dark horses."""
    return np.where(signals["as_name"] == 1, _NAME_WEIGHT, 1.0)


def _is_closed(compound: Compound) -> bool:
    return " " not in compound.name and "-" not in compound.name


def _as_in_text(compound: Compound, has_capitals: bool) -> Compound:
    """The models tell cases apart: they know Krieg but not krieg, and take Flea Market for a name."""
    name, modifier, head = compound.name, compound.modifier, compound.head
    if name.isupper() or not (has_capitals or _is_closed(compound)):
        name, modifier, head = name.lower(), modifier.lower(), head.lower()
    if has_capitals:
        modifier = _capital(modifier) if name.islower() else modifier
        name, head = _capital(name) if " " not in name else name, _capital(head)
    return Compound(name, modifier, head)


def _as_listed(compound: Compound, passage: Passage) -> Passage:
    """The models need Bürger Krieg where a passage has Bürger krieg, and red flag where it has red-flag."""
    text, (_, end), (start, _) = passage.text, *sorted([passage.modifier, passage.head])
    if text[end:start] == "-" and "-" not in compound.name:
        text = f"{text[:end]} {text[start:]}"
    if _is_closed(compound) and compound.head[:1].isupper():
        text = text[: passage.head[0]] + _capital(text[passage.head[0] :])
    return replace(passage, text=text)


def _capital(text: str) -> str:
    # The capital of ß is two letters, which would shift a passage's spans.
    first = text[:1].upper()
    return first + text[1:] if len(first) == 1 else text
