"""`ncdb.benchmark`."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import FORMAT_HELP, Db, Device, Mirror, home_expanded, public
from ncdb.api.method_keywords import SEVERAL_METHODS
from ncdb.errors import NcdbError, UnsuitedError, UsageError
from ncdb.evaluation.benchmark import NO_SCORE, SetRun, read_board
from ncdb.evaluation.entries import require_usable_name
from ncdb.evaluation.leaderboards import log_caveats
from ncdb.inputs import score_tables
from ncdb.inputs.options import Inputs, TableOptions
from ncdb.inputs.records import Sample
from ncdb.inputs.sets import ADDRESS, SETS
from ncdb.inputs.sources import Place, several
from ncdb.inputs.tables.columns import share_columns
from ncdb.methods.base import Method, MethodOptions
from ncdb.methods.driver import Driver
from ncdb.methods.functions import Function, call_function
from ncdb.methods.paper import Paper
from ncdb.methods.registry import DEFAULT_METHOD, METHODS, choose_methods
from ncdb.options import Option
from ncdb.reporting.output import BENCHMARK_FORMATS, choose_format
from ncdb.reporting.output_files import refuse_to_replace
from ncdb.reporting.signature import Version, benchmark_signature
from ncdb.warehouse.connection import DEFAULT_PATH

log = logging.getLogger(__name__)

BASELINES = (DEFAULT_METHOD, Paper.name)
_ENDINGS = ("csv", "tsv", "parquet", "xlsx")


@dataclass
class _Outcome:
    """On which sets one method ran, and in which versions."""

    reasons: dict[str, str | None] = field(default_factory=dict)
    """For each set, why the method could not run on it, or None if it did."""
    versions: list[Version] = field(default_factory=list)
    """The method's models and fingerprint, for each set on which it ran."""


@public(TableOptions, "max_sequences", max_sequences=10)
def benchmark(
    sets: str | Iterable[str] = (),
    *,
    method: Annotated[Place | Function | Iterable[Place | Function], SEVERAL_METHODS] = (),
    add: Annotated[
        Mapping[str, Place | Function],
        Option(
            "Add your own method under this name. "
            "The folder holds its scores, in a file SET.csv for each public set.",
            "NAME=FOLDER",
            is_repeatable=True,
        ),
    ] = {},
    seen: Annotated[
        str | Iterable[str],
        Option(
            "Declare that a method from --add was trained on the ratings of every set, or only on those of "
            "SET. It is then shown but not ranked.",
            "NAME[:SET]",
            is_repeatable=True,
        ),
    ] = (),
    no_baselines: Annotated[bool, Option(f"Leave out the baselines, {' and '.join(BASELINES)}.")] = False,
    out: Annotated[
        Place | None,
        Option("Write the table to this file instead of printing it.", "FILE", parse=home_expanded),
    ] = None,
    format: Annotated[str | None, Option(FORMAT_HELP, choices=BENCHMARK_FORMATS)] = None,
    db: Db = DEFAULT_PATH,
    data: Annotated[Place, Option("Download the public sets into this folder.", "FOLDER")] = "data",
    mirror: Mirror = ADDRESS,
    method_options: MethodOptions = MethodOptions(),
    device: Device = MethodOptions.device,
    **options: Any,
) -> pa.Table:
    """Test methods on the public sets, and return a row for each set, target and method.

        ncdb.benchmark(["en280", "fr180"], method=["mine.json", my_function], out="table.tex")

    A method may be a function that takes a list of compounds and returns their scores. The baselines are
    added, unless `method` names one of ncdb's own methods. The work is kept in the warehouse `db`, so another
    call computes only what is new. `ncdb benchmark --help` describes the keywords.
    """
    chosen = [SETS[name] for name in _set_names(sets)]
    named, added = _named_and_added([method] if callable(method) else several(method), add)
    if not (no_baselines or any(name in METHODS for name in named)):
        named += BASELINES
    method_options = replace(method_options, device=device, db=Path(db))
    methods = {
        language: choose_methods(named, replace(method_options, language=language), taken=added)
        for language in dict.fromkeys(one.language for one in chosen)
    }
    if not (named or added):
        raise UsageError("There is no method to run. Give --method or --add, or leave out --no-baselines.")
    names = [one.name for one in chosen]
    folders = {name: home_expanded(data) / name for name in names}
    marked = _marked(several(seen), added, names)
    files = {name: _score_files(name, one, names) for name, one in added.items() if not callable(one)}
    paths = [path for own in files.values() for path in own.values()]
    if options["columns"] and not paths:
        raise NcdbError("--column names a column of a score file. Give --add NAME=FOLDER too.")
    if out:
        choose_format(format, Path(out), BENCHMARK_FORMATS)
        downloads = [file for one in chosen for file in one.files(folders[one.name])]
        refuse_to_replace(Path(out), [Path(db), *paths, *downloads, *map(Path, set(named) - set(METHODS))])

    inputs = Inputs(**options)
    runs = [SetRun.prepare(Path(db), one, folders[one.name], mirror, inputs.max_sequences) for one in chosen]
    outcomes: dict[str, _Outcome] = {}
    # The added methods go first, so that a mistake in a file shows before minutes of encoding.
    for name, source in added.items():
        outcomes |= _add(name, source if callable(source) else files[name], runs, marked, inputs)
    outcomes |= _score(methods, runs)

    board = read_board(runs, {name: one.reasons for name, one in outcomes.items()})
    log_caveats(board.filter(board["reason"].is_null()))
    versions = {name: one.versions for name, one in outcomes.items()}
    signature = benchmark_signature(chosen, inputs.max_sequences, versions)
    board = board.append_column("signature", pa.repeat(signature, len(board)))
    if out:
        from ncdb.reporting.benchmark import write_benchmark

        write_benchmark(board, format, Path(out))
    return board


def _set_names(sets: str | Iterable[str]) -> list[str]:
    names = list(dict.fromkeys(several(sets) or SETS))
    if unknown := [name for name in names if name not in SETS]:
        raise UsageError(f'There is no public set "{unknown[0]}". The public sets are {", ".join(SETS)}.')
    return names


def _named_and_added(
    methods: Sequence[Place | Function], add: Mapping[str, Place | Function]
) -> tuple[list[Place], dict[str, Place | Function]]:
    """Separate the methods that ncdb runs from the folders and functions that supply their own scores."""
    added = dict(add)
    for function in filter(callable, methods):
        name = getattr(function, "__name__", type(function).__name__).strip("<>")
        if added.setdefault(name, function) != function:
            raise NcdbError(
                f'Two methods would be called "{name}". Name them, as in add={{"mine": function}}.'
            )
    for name in added:
        require_usable_name(name)
    named = [one for one in methods if not callable(one)]
    if sets := [one for one in named if one in SETS]:
        raise UsageError(f'"{sets[0]}" is a set, not a method. Name the sets before --method.')
    return named, added


def _marked(seen: Iterable[str], added: Iterable[str], sets: Sequence[str]) -> set[tuple[str, str]]:
    """Return the pairs of an added method and a set that --seen names."""
    marked = set()
    for text in seen:
        name, _, only = text.partition(":")
        if name not in added:
            raise NcdbError(
                f"--seen {text} names no method that is being added. Give --add {name}=FOLDER too."
            )
        marked |= {(name, one) for one in (_set_names(only) if only else sets)}
    return marked


def _score_files(name: str, folder: Place, sets: Sequence[str]) -> dict[str, Path]:
    """Return the folder's score file for each set that it has."""
    if not (isinstance(folder, str | Path) and (path := home_expanded(folder)).is_dir()):
        raise NcdbError(f"--add {name}: {folder!s:.200} is not a folder. Name one that has {sets[0]}.csv.")
    files = {
        one: file for one in sets for end in reversed(_ENDINGS) if (file := path / f"{one}.{end}").is_file()
    }
    if not files:
        wanted = ", ".join(f"{one}.csv" for one in sets)
        raise NcdbError(f"--add {name}: {path} has none of {wanted}. Name each score file after its set.")
    return files


def _add(
    name: str,
    source: Mapping[str, Path] | Function,
    runs: Sequence[SetRun],
    marked: set[tuple[str, str]],
    inputs: Inputs,
) -> dict[str, _Outcome]:
    """Store the scores of a function or of a folder's files. A file may have several methods."""
    files = {} if callable(source) else source
    with_roles = [(file, score_tables.ROLES) for file in files.values()]
    shares = share_columns(inputs.columns, with_roles, inputs.encoding) if files else []
    columns = dict(zip(files, shares, strict=True))
    lacking = {run.public.name: "The method has no score file for this set." for run in runs}
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    for run in (run for run in runs if callable(source) or run.public.name in files):
        key, language = run.public.name, run.public.language
        table = call_function(source, name, run.sample(), language) if callable(source) else files[key]
        try:
            own = run.add(name, table, inputs.encoding, columns.get(key, {}), (name, key) in marked)
        except UnsuitedError as error:
            if files:
                log.warning("%s", error)
            lacking[key], own = NO_SCORE, {}
        for method, fingerprint in own.items():
            stored[method][key] = fingerprint
    return {
        method: _Outcome({**lacking, **dict.fromkeys(sets)}, [((), one) for one in sets.values()])
        for method, sets in (dict(sorted(stored.items())) or {name: {}}).items()
    }


def _score(methods: Mapping[str, Sequence[Method]], runs: Sequence[SetRun]) -> dict[str, _Outcome]:
    """Score each run with each of its language's methods, unless it has those scores."""
    outcomes: dict[str, _Outcome] = defaultdict(_Outcome)
    due: list[tuple[Method, SetRun, Sample]] = []
    # All is planned first, so that a missing model or a job's cost shows at once.
    for run in runs:
        for method in methods[run.public.language]:
            outcome = outcomes[method.name]
            outcome.reasons[run.public.name] = reason = None if run.public.sentences else _refusal(method)
            if not reason:
                outcome.versions.append((method.models, method.fingerprint))
                if not run.has(method.record):
                    due.append((method, run, run.sample()))
    for first in next(iter(methods.values())):
        first.foresee((method, sample) for method, _, sample in due if method.name == first.name)
    drivers = {method: Driver(method) for method, _, _ in due}
    for number, (method, run, sample) in enumerate(due, 1):
        log.info("Scoring %s with %s (%d of %d).", run.public.name, method.name, number, len(due))
        run.score(drivers[method], sample, is_default=method.name == DEFAULT_METHOD)
    return outcomes


def _refusal(method: Method) -> str | None:
    """Return why the method can't score compounds from their words alone, if it can't."""
    try:
        method.score_words([])
    except UnsuitedError as error:
        return str(error)
    return None
