"""Gets the frequency, productivity and ambiguity of a run's heads from a corpus, WordNet or a table."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ncdb.errors import NcdbError
from ncdb.grid.analysis.head_counts import HeadCounter
from ncdb.grid.analysis.statistics import replace_subset_correlations
from ncdb.inputs.compounds import fold, tidy
from ncdb.inputs.corpus.files import Corpus, file_key
from ncdb.inputs.options import TableOptions
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.reader import Row, read_table
from ncdb.inputs.text import list_some, readable, shorten
from ncdb.labels.lexicon.wordnet import load_wordnet, noun_senses
from ncdb.languages import get_language
from ncdb.progress import progress
from ncdb.warehouse import Warehouse

log = logging.getLogger(__name__)

FEATURES = ("frequency", "productivity", "ambiguity")

_ROLES = {
    "head": ["word", "noun", "lemma", "token"],
    "frequency": ["head frequency", "head freq", "freq", "count"],
    "productivity": ["head productivity", "head prod", "prod", "family size"],
    "ambiguity": ["head ambiguity", "head senses", "senses", "n senses", "polysemy"],
}
_BIASED_SAMPLE = "sentences picked for their compounds are no basis for a frequency"
_N_SENTENCES_CHECKED = 500


@dataclass(frozen=True)
class Property:
    feature: str
    values: Mapping[str, float]
    """By head, for the heads whose value is known."""
    source: str


def from_table(path: Readable, heads: set[str], options: TableOptions) -> list[Property]:
    table = read_table(path, _ROLES, columns=options.columns, encoding=options.encoding)
    features = [feature for feature in FEATURES if feature in table.columns]
    if "head" not in table.columns:
        raise table.lacks("the head", "Name it with --column head=NAME.")
    if not features:
        raise table.lacks("frequency, productivity or ambiguity", "Name one, as in --column frequency=NAME.")
    wanted = set(map(fold, heads))
    rows = [row for row in table.rows if fold(tidy(row.text("head"))) in wanted]
    properties = [Property(feature, _column_values(rows, feature, heads), path.name) for feature in features]
    if not any(found.values for found in properties):
        raise NcdbError(f"{path} has no value for any of the run's heads ({list_some(sorted(heads))}).")
    return [found for found in properties if found.values]


def from_corpus(corpus: Corpus, compounds: Sequence[Compound]) -> list[Property]:
    caveat = _caveat(corpus, compounds)
    counter = HeadCounter(compounds)
    for sentence in progress("Counting", "sentence", corpus.sentences()):
        counter.add(sentence)
    files = list_some([readable(file.name) for file in corpus.files], 2)
    if not counter.frequencies:
        raise NcdbError(f"{files}: none of the run's heads occurs. Check --corpus and --run.")
    heads = {compound.head: key for compound in compounds if (key := fold(compound.head)) in counter.heads}
    source = f"{counter.n_words:,} words of {files}"
    frequencies = {head: counter.frequencies[key] for head, key in heads.items()}
    properties = [Property("frequency", frequencies, source + caveat)]
    if counter.n_untagged and (problem := _wordnet_problem(corpus.language)):
        log.warning(
            "Productivity is left out, since without tags in the corpus it needs WordNet to recognise "
            "nouns. %s",
            problem,
        )
        return properties
    methods = {"tags": counter.n_tagged, "WordNet's nouns": counter.n_untagged}
    method = " and ".join(name for name, n_sentences in methods.items() if n_sentences)
    types = {head: counter.productivity(key) for head, key in heads.items()}
    return [*properties, Property("productivity", types, f"{source}, by {method}{caveat}")]


def from_wordnet(heads: set[str], language: str) -> Property:
    if problem := _wordnet_problem(language):
        raise NcdbError(problem)
    # A head that WordNet lacks gets 0 senses and is kept, which reproduces the paper's bands of 56 compounds.
    senses = {head: noun_senses(head) for head in heads}
    if (n_known := sum(map(bool, senses.values()))) * 2 < len(heads):
        raise NcdbError(
            f"English WordNet has only {n_known:,} of the {len(heads):,} heads. "
            "Give their ambiguity with --table."
        )
    return Property("ambiguity", senses, f"noun senses in WordNet {load_wordnet().get_version()}")


def _wordnet_problem(language: str) -> str | None:
    """Return the reason why WordNet can't be used, if there is one."""
    if not get_language(language).has_wordnet:
        return "WordNet covers only English. Give the values with --table."
    try:
        load_wordnet()
    except NcdbError as error:
        return str(error)
    return None


def store_properties(warehouse: Warehouse, run: str, properties: Iterable[Property]) -> None:
    """Replace these features, and correlate within the new bands for every run that has the same heads."""
    head_list = warehouse.value("select head_list from head_lists where run = ?", run)
    for found in properties:
        key = {"head_list": head_list, "feature": found.feature}
        warehouse.delete((), **key)
        values = [{"head": head, "value": float(value)} for head, value in found.values.items()]
        warehouse.insert("stored_head_properties", values, **key, source=found.source)
    query = "select run, rating_set from stored_evaluations join head_lists using (run) where head_list = ?"
    for evaluation in warehouse.rows(query, head_list):
        replace_subset_correlations(warehouse, *evaluation)


def _column_values(rows: Sequence[Row], feature: str, heads: set[str]) -> dict[str, float]:
    # In a column of counts "1.234" means 1234, but in a column that also has "12.5" it is a decimal.
    has_decimals = any((row.count(feature) or 0) % 1 for row in rows)
    spellings: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        value = row.number(feature) if has_decimals else row.count(feature)
        word = tidy(row.text("head"))
        if value is not None and spellings[fold(word)].setdefault(word, value) != value:
            raise row.error(
                f"{shorten(word)} is listed earlier with another {feature}. Keep one of the rows."
            )
    return {
        head: values.get(head, max(values.values()))
        for head in heads
        if (values := spellings.get(fold(head)))
    }


def _caveat(corpus: Corpus, compounds: Sequence[Compound]) -> str:
    """Refuse a corpus of sentences picked for their compounds. Return a caveat if it only seems to be one."""
    names = {fold(compound.name) for compound in compounds}
    for file in corpus.files:
        if (corpus.is_table(file) or file_key(file) in names) and corpus.is_picked(file):
            raise NcdbError(
                f"{file}: {_BIASED_SAMPLE}. Give running text with --corpus, or counts with --table."
            )
    texts = [fold(sentence.text[:2000]) for sentence in islice(corpus.sentences(), _N_SENTENCES_CHECKED)]
    if sum(any(name in text for name in names) for text in texts) <= 0.9 * len(texts):
        return ""
    log.warning("Nearly every sentence of this corpus holds one of the compounds, and %s.", _BIASED_SAMPLE)
    return f" ({_BIASED_SAMPLE})"
