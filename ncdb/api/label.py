"""`ncdb.label`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.candidates import check_sheet_path, export_candidates
from ncdb.api.keywords import CORPUS, Db, Device, home_expanded, public, visible_name
from ncdb.api.lexicon_compounds import split_nouns
from ncdb.api.removal import is_removing, remove_set
from ncdb.api.text import open_corpus, provisional_inputs
from ncdb.errors import UsageError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import CorpusOptions, TableOptions
from ncdb.inputs.sources import Place, Readable, Source, Sources, as_compound_list, as_readable
from ncdb.labels.lexicon import label_sets
from ncdb.labels.lexicon.frequencies import PAPER_FLOOR, count_words
from ncdb.labels.lexicon.label_files import read_verdicts
from ncdb.labels.lexicon.sources import WORDNET
from ncdb.methods.base import MethodOptions
from ncdb.options import Option, whole_number
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH

_RULE, _CHECK, _FLOOR = "labelling", "checking the candidates", "frequency floor"
_LEXICONS = (
    "Label with this lexicon: a wordnet's .tab or WN-LMF file, or GermaNet's folder. Without --compounds "
    f"or --labels, the lexicon's own compounds are labelled. The default is {WORDNET}, the English WordNet."
)
_MIN_FREQUENCY = (
    "Leave out a compound unless it, its modifier and its head each occur more than N times. "
    f"Give 0 to keep all. With --corpus or --frequencies, the default is {PAPER_FLOOR}."
)


@public(CorpusOptions, TableOptions, without=["group_by"])
def label(
    compounds: Annotated[
        Source | Iterable[str] | None,
        Option(
            "Label the compounds in this file: a list, or a table of compound, modifier and head.",
            "FILE",
            group=_RULE,
        ),
    ] = None,
    *,
    labels: Annotated[
        Source | None,
        Option(
            "Import your own labels from a table of compound, modifier, head and label.", "FILE", group=_RULE
        ),
    ] = None,
    lexicon: Annotated[Place | None, Option(_LEXICONS, "PATH", group=_RULE)] = None,
    export: Annotated[
        Place | None,
        Option(
            "Write the candidates that have no verdict to this .xlsx sheet.",
            "FILE",
            parse=home_expanded,
            group=_CHECK,
        ),
    ] = None,
    no_score: Annotated[
        bool,
        Option("Sort the sheet without scoring the candidates, so that no model is needed.", group=_CHECK),
    ] = False,
    vector_set: Annotated[
        str | None,
        Option("Use this vector set to help sort the likeliest idioms to the top.", "NAME", group=_CHECK),
    ] = None,
    verdicts: Annotated[
        Source | None,
        Option("Import the verdicts from a sheet that you have filled in.", "FILE", group=_CHECK),
    ] = None,
    min_frequency: Annotated[
        int | None, Option(_MIN_FREQUENCY, "N", parse=whole_number(0, 10**15), group=_FLOOR)
    ] = None,
    frequencies: Annotated[
        Source | None,
        Option(
            "Read the counts from a table of word and frequency, instead of counting in --corpus.",
            "FILE",
            group=_FLOOR,
        ),
    ] = None,
    corpus: Annotated[Sources | None, CORPUS] = None,
    name: Annotated[
        str | None,
        Option(
            "Name the label set to create or change. "
            "By default, it is named after the file, or is the latest label set if you give no file.",
            "NAME",
            parse=visible_name,
        ),
    ] = None,
    remove: Annotated[
        str | None,
        Option("Delete this label set, with its verdicts and the classifiers' results on it.", "NAME"),
    ] = None,
    list: Annotated[bool, Option("List every compound with its label, instead of the counts.")] = False,
    db: Db = DEFAULT_PATH,
    device: Device = MethodOptions.device,
    **options: Any,
) -> pa.Table:
    """Label compounds, or import labels or verdicts. Return how many compounds have each label.

        ncdb.label("compounds.tsv", export="candidates.xlsx")
        ncdb.label(verdicts="candidates.xlsx", list=True)

    With `list`, return every compound instead. `compounds`, `labels`, `verdicts` and `frequencies` may each
    be a file or a data frame, and `compounds` may also be a list. `ncdb label --help` describes the keywords.
    """
    listed = None if compounds is None else as_compound_list(compounds)
    labelled, checked, counts_file = (
        None if source is None else as_readable(source, key)
        for key, source in [("labels", labels), ("verdicts", verdicts), ("frequencies", frequencies)]
    )
    if remove is not None and is_removing(remove, listed or labelled or checked or counts_file or lexicon):
        remove_set(Path(db), "label_set", remove)
        with Warehouse.open(db, patiently=True) as warehouse:
            return warehouse.table("from label_counts limit 0")
    if compounds is not None and labels is not None:
        raise UsageError("Give either --compounds or --labels.")
    if corpus is not None and frequencies is not None:
        raise UsageError("Give counts with --corpus or with --frequencies, not both.")
    if export:
        check_sheet_path(Path(export))
    inputs, language = provisional_inputs(options), options["language"]
    counted_in: Corpus | Readable | None = counts_file
    if corpus is not None:
        counted_in, inputs = open_corpus(corpus, options)
        language = inputs.language
    if listed or labelled or lexicon:
        new = label_sets.read_new_labels(name, listed, labelled, lexicon, inputs)
        if new.lexicon and not (new.file or new.compounds):
            new = new._replace(compounds=split_nouns(new.lexicon, language))
        name = new.label_set
        with updating(db) as warehouse:
            label_sets.store_labels(warehouse, new)
    found, exported_from = read_verdicts(checked, inputs.encoding) if checked else ([], None)
    with Warehouse.open(db) as warehouse:
        name = label_sets.find_label_set(warehouse, name or exported_from)
        words = label_sets.list_words(warehouse, name) if counted_in else []
    if checked:
        with updating(db) as warehouse:
            label_sets.import_verdicts(warehouse, name, found, checked)
    if counted_in or min_frequency is not None:
        counts = count_words(name, words, counted_in, inputs.encoding) if counted_in else {}
        floor = PAPER_FLOOR if min_frequency is None else min_frequency
        with updating(db) as warehouse:
            label_sets.set_frequency_floor(warehouse, name, floor, counts)
    if export:
        export_candidates(db, name, Path(export), vector_set, language, device, by_score=not no_score)
    with Warehouse.open(db) as warehouse:
        return label_sets.list_labels(warehouse, name, counts_only=not list)
