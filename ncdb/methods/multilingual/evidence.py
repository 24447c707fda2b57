"""What two models show of a compound in a sentence, before any rating has a say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ncdb.encode.loading import loaded_once
from ncdb.inputs.compounds import word_spans
from ncdb.inputs.records import WORDS, Compound, Occurrence, Passage
from ncdb.languages import get_language
from ncdb.methods.marks import is_quoted, looks_like_name
from ncdb.methods.precision import EXACT
from ncdb.methods.signals import Signals
from ncdb.stats.cosine import cosine, unit
from ncdb.stats.ranks import Floats

if TYPE_CHECKING:
    from ncdb.encode.multilingual import MultilingualEncoder, Vectors

EMBEDDING_WIDTH = 384
STATE_WIDTH = 3 * EMBEDDING_WIDTH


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


_NEARBY = ("{} does not fit the words around it", "{} fits the words around it")
_PHRASE = ("the compound means something unlike {}", "the compound means something like {}")
_APART = ("its two words, written apart, mean something else", "its two words, written apart, mean the same")

SIGNALS = {
    **_for_each_word(
        "probe", 1.0, "{} seems less literal than average", "{} seems more literal than average"
    ),
    "probe_use": Signal(1.0, "it looks like an idiom", "it looks like a literal phrase"),
    **_for_each_word("theme", 0.07, "{} is far from the sentences' topic", "{} fits the sentences' topic"),
    **_for_each_word("nearby", 0.07, *_NEARBY),
    **_for_each_word("cohesion", 0.1, *_NEARBY),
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
    """A row for each occurrence throughout, or for each compound if there are no sentences."""

    forms: Mapping[str, "Vectors"]
    """The `modifier`, the `head`, the `compound`, and the compound written `apart`, each on its own."""
    context: "Vectors"
    """Empty if there are no sentences."""
    states: "Vectors"
    """Each word's hidden state in the sentence, or else in the compound, followed by its state on its own."""
    marks: Signals


@dataclass(frozen=True)
class Centres:
    """By space. All lone words lie close together, and so do all contexts, in whatever language."""

    word: Mapping[str, Floats]
    context: Mapping[str, Floats]


@loaded_once
def load_encoder(device: str, precision: str = EXACT, n_threads: int | None = None) -> "MultilingualEncoder":
    """Loading takes seconds, and a notebook calls `ncdb.score` many times."""
    from ncdb.encode.multilingual import MultilingualEncoder

    return MultilingualEncoder(device, precision, n_threads)


def encode_words(
    encoder: "MultilingualEncoder",
    listed: Sequence[Compound],
    language: str,
    sentences: Sequence[Passage] = (),
) -> Encoded:
    """Encode compounds and their words on their own, and each compound in its sentence if those are given."""
    compounds = [_as_in_text(compound, language) for compound in listed]
    apart = list(map(_written_apart, compounds))
    passages = {
        **{word: [_whole(getattr(item, word)) for item in compounds] for word in WORDS},
        "compound": [
            _whole(item.name) if _is_closed(item) else own for item, own in zip(compounds, apart, strict=True)
        ],
        "apart": apart,
    }
    places = {passage: row for row, passage in enumerate(dict.fromkeys(chain(*passages.values())))}
    rows = {form: [places[passage] for passage in own] for form, own in passages.items()}
    (embeddings, states), (context, in_sentence) = encoder.embed(list(places), sentences)
    forms = {form: {space: part[own] for space, part in embeddings.items()} for form, own in rows.items()}
    first = in_sentence or {word: states[word][rows["apart"]] for word in WORDS}
    both = {word: np.hstack([first[word], states["head"][rows[word]]]) for word in WORDS}
    return Encoded(forms, context, both, {"closed": np.array(list(map(_is_closed, compounds)), float)})


def encode(encoder: "MultilingualEncoder", occurrences: Sequence[Occurrence], language: str) -> Encoded:
    sentences = [_as_listed(_as_in_text(compound, language), passage) for compound, passage in occurrences]
    encoded = encode_words(encoder, [compound for compound, _ in occurrences], language, sentences)
    marks = {
        "in_quotes": np.array([is_quoted(passage) for _, passage in occurrences], float),
        "as_name": np.array([looks_like_name(passage, language) for _, passage in occurrences], float),
    }
    return replace(encoded, marks={**encoded.marks, **marks})


def plain_signals(encoded: Encoded, centres: Centres) -> Signals:
    """Return all signals but the probes. Those that need a sentence are 0 if there is none."""

    def form(name: str, space: str) -> Floats:
        return encoded.forms[name][space] - centres.word[space]

    zeros = np.zeros(len(encoded.marks["closed"]))
    signals: dict[str, Floats] = {name: zeros for name in SIGNALS if "probe" not in name}
    signals |= {"kinship": cosine(form("modifier", "minilm"), form("head", "minilm")), **encoded.marks}
    for space in ("granite", "minilm"):
        whole = form("compound", space)
        signals |= {f"phrase_{space}_{word}": cosine(form(word, space), whole) for word in WORDS}
        signals[f"apart_{space}"] = cosine(form("apart", space), whole)
    if not encoded.context:
        return signals
    for name, space in (("theme", "granite"), ("nearby", "middle")):
        context = encoded.context[space] - centres.context[space]
        signals |= {f"{name}_{word}": cosine(form(word, space), context) for word in WORDS}
    # The two layers are so alike that one centre serves both.
    centre = centres.context["middle"]
    for word in WORDS:
        in_sentence = unit(encoded.states[word][:, EMBEDDING_WIDTH : 2 * EMBEDDING_WIDTH])
        signals[f"cohesion_{word}"] = cosine(in_sentence - centre, encoded.context["upper"] - centre)
    return signals


def states_of(states: Mapping[str, Floats], target: str) -> Floats:
    """Return the states that a probe for this target reads."""
    return states[target] if target in WORDS else (states["modifier"] + states["head"]) / 2


def sentence_weights(signals: Signals) -> Floats:
    """How much each sentence counts towards its compound. Dark Horse Comics says little about dark horses."""
    return np.where(signals["as_name"] == 1, _NAME_WEIGHT, 1.0)


def _is_closed(compound: Compound) -> bool:
    return " " not in compound.name and "-" not in compound.name


def _whole(text: str) -> Passage:
    return Passage(text, (0, 0), (0, len(text)))


@lru_cache(maxsize=64)
def _written_apart(compound: Compound) -> Passage:
    if _is_closed(compound):
        compound = replace(compound, name=f"{compound.modifier} {compound.head}")
    return Passage(compound.name, *word_spans(compound))


def _as_in_text(compound: Compound, language: str) -> Compound:
    """The models tell cases apart: they know Krieg but not krieg, and take Flea Market for a name."""
    name, modifier, head = compound.name, compound.modifier, compound.head
    has_capitals = get_language(language).capitalises_nouns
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
