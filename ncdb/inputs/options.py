"""The options that say how to read tables and corpora, what matches, and which sentences are sampled.

A field here is the option's only declaration. Every command that takes its class gets the flag, and every
public function the keyword. A new field for the corpus, matching or sampling also enters a run's signature,
whenever it is not at its default.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Final, Literal

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.formats import FORMATS
from ncdb.languages import DEFAULT_LANGUAGE, LANGUAGES, get_language, language_code
from ncdb.options import Option, whole_number

AUTO: Final = "auto"
Switch = bool | Literal["auto"]
"""Whether a kind of form matches. With `AUTO`, it matches where the language and the corpus make it safe."""

USUAL_FORMS: Mapping[str, Any] = {"plurals": AUTO, "spellings": AUTO, "lemmas": AUTO}
"""The defaults of `score`, `fit` and `find`. Those of `Matching` are the paper's, which `load` keeps."""

_corpus = partial(Option, group="corpus")
_matching = partial(Option, group="matching")
_sampling = partial(Option, group="sampling")


def _column_names(listed: Sequence[str] | str | None) -> tuple[str, ...]:
    return tuple(re.findall(r"[^,\s]+", listed.lower()) if isinstance(listed, str) else listed or ())


def _by_role(columns: Mapping[str, str]) -> dict[str, str]:
    return {role.lower().replace("-", "_"): str(header) for role, header in columns.items()}


@dataclass(frozen=True, kw_only=True)
class LanguageOptions:
    language: Annotated[
        str,
        Option(
            "Name the language by its code, such as de. "
            "By default, ncdb identifies it from the text, or assumes English if there is no text.",
            "CODE",
            parse=language_code,
        ),
    ] = DEFAULT_LANGUAGE


@dataclass(frozen=True, kw_only=True)
class TextOptions:
    encoding: Annotated[str, Option("Read text files in this encoding, such as cp1252.", "NAME")] = "utf-8"


@dataclass(frozen=True, kw_only=True)
class TableOptions(TextOptions):
    """How to read ratings, lists of compounds and other tables."""

    columns: Annotated[
        Mapping[str, str],
        Option(
            "Say which column of a table holds what, as in compound=item, compound_rating=mean or "
            "score=guess. Repeat the flag for each column.",
            "ROLE=NAME",
            parse=_by_role,
            flag="--column",
            is_repeatable=True,
        ),
    ] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(TextOptions, LanguageOptions):
    """How to read the sentences of a corpus."""

    corpus_format: Annotated[
        str | None,
        _corpus(
            "Read every corpus file in this format, which is one of %(choices)s. "
            "By default, each file's ending and content decide.",
            "FORMAT",
            FORMATS,
        ),
    ] = None
    corpus_encoding: Annotated[
        str | None,
        _corpus("Read the corpus in this encoding. By default, --encoding applies to it too.", "NAME"),
    ] = None
    text_column: Annotated[
        str | None,
        _corpus(
            "Read the text of a corpus table from the column with this name or number.", "NAME", parse=str
        ),
    ] = None
    compound_column: Annotated[
        str | None,
        _corpus(
            "Name the column of a corpus table that says which compound each row is for.", "NAME", parse=str
        ),
    ] = None
    split_cells: Annotated[
        bool, _corpus("Split every cell of a corpus table into sentences, even if its row names a compound.")
    ] = False
    vertical_columns: Annotated[
        tuple[str, ...],
        _corpus(
            "Name the columns of a corpus that has one token on each line, as in word,tag,lemma. "
            "By default, ncdb infers them from the first tokens.",
            "LIST",
            parse=_column_names,
        ),
    ] = ()
    group_by: Annotated[
        str | None,
        _sampling(
            "Divide the corpus into groups by this column, such as year or genre, and sample each group. "
            "Write file or folder to group by those.",
            "COLUMN",
        ),
    ] = None
    bin: Annotated[
        int | None,
        _sampling(
            "Join the years or numbers of --group-by into ranges of N, such as 10 for decades.",
            "N",
            parse=whole_number(1),
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Matching(LanguageOptions):
    """What counts as an occurrence, besides the compound as it is listed, in any letter case."""

    plurals: Annotated[Switch, _matching('Match inflected forms too, such as "flea markets".')] = False
    spellings: Annotated[
        Switch,
        _matching(
            "Match other spellings too, such as flea-market (and fleamarket, if you give this flag yourself)."
        ),
    ] = False
    lemmas: Annotated[Switch, _matching("Match by lemma too, if the corpus is annotated with lemmas.")] = (
        False
    )
    lowercase: Annotated[
        bool, _matching("Convert the sentences to lower case before the model reads them.")
    ] = False
    head_first: Annotated[
        bool,
        _matching(
            'Take a compound\'s first word as its head, as in "disco voador", unless the list has a column '
            "of heads."
        ),
    ] = False

    def __post_init__(self) -> None:
        if self.lemmas == AUTO and not self.plurals:
            # Otherwise an annotated corpus would still match the plurals, through their lemmas.
            object.__setattr__(self, "lemmas", False)
        if self.plurals is True and not get_language(self.language).has_plurals:
            known = [code for code, language in LANGUAGES.items() if language.has_plurals]
            raise NcdbError(
                f"--plurals knows the languages {', '.join(known)}, but not {self.language}. "
                "Use --lemmas on a lemmatised corpus."
            )

    def is_head_first(self, name: str) -> bool:
        """Say whether the first word is the head, for a compound that is listed without its head."""
        return self.head_first or get_language(self.language).starts_with_head(name)


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """Which of a compound's sentences are kept."""

    sample: Annotated[
        str,
        _sampling(
            "Choose how sentences are sampled: hash draws a repeatable random sample, and first takes them "
            "in the order of the corpus.",
            None,
            ("hash", "first"),
        ),
    ] = "hash"
    seed: Annotated[
        int,
        _sampling(
            "Set the seed that decides which sentences are sampled.", "N", parse=whole_number(0, 2**63 - 1)
        ),
    ] = 0
    max_sequences: Annotated[
        int,
        _sampling("Sample at most N sentences (sequences) for each compound.", "N", parse=whole_number(1)),
    ] = 100


@dataclass(frozen=True, kw_only=True)
class Inputs(Sampling, Matching, CorpusOptions, TableOptions):
    """All of the options. A function that needs only one kind of them asks for that class."""
