"""Exports the candidates of `ncdb.label` to a sheet, with the likeliest idioms first."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ncdb.drafts import atomic_write, require_writable
from ncdb.errors import NcdbError
from ncdb.inputs.labels import VERDICT_CHOICES, VERDICTS
from ncdb.inputs.records import Compound, Sample
from ncdb.inputs.sources import Place
from ncdb.inputs.text import counted
from ncdb.labels.classify.vector_sets import find_vector_set
from ncdb.labels.lexicon import label_sets
from ncdb.languages import DEFAULT_LANGUAGE, get_language
from ncdb.languages.identifying import identify_language
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import Driver
from ncdb.methods.multilingual.method import COVERED
from ncdb.methods.registry import DEFAULT_METHOD, choose_method
from ncdb.warehouse import Warehouse

log = logging.getLogger(__name__)


def check_sheet_path(out: Path) -> None:
    if out.suffix.lower() != ".xlsx":
        raise NcdbError(f"--export {out}: end the name with .xlsx. A spreadsheet can save it as CSV.")
    if out.exists():
        raise NcdbError(f"{out} exists, and may hold verdicts. Name a new file, or delete it first.")
    require_writable(out)


def export_candidates(
    db: Place,
    name: str,
    out: Path,
    vector_set: str | None,
    language: str | None,
    device: str,
    *,
    by_score: bool,
) -> None:
    """Write a label set's unchecked candidates to a sheet, with the likeliest idioms first."""
    from ncdb.reporting.sheets import Choices, write_sheet

    with Warehouse.open(db) as warehouse:
        vector_set = find_vector_set(warehouse, vector_set, name)
        candidates = label_sets.list_candidates(warehouse, name)
        words = sorted(label_sets.list_words(warehouse, name))
    # The warehouse is closed meanwhile, since even a reader would block a writer.
    scores = _scores(candidates, language or _language_of(words), device) if by_score and candidates else {}
    with Warehouse.open(db) as warehouse:
        sheet = label_sets.candidate_sheet(warehouse, name, vector_set, scores)
    choices = Choices("verdict", VERDICTS, f"Choose or write {VERDICT_CHOICES}. If unsure, leave it empty.")
    with atomic_write(out) as draft:
        write_sheet(sheet.column_names, zip(*sheet.to_pydict().values(), strict=True), draft, choices)
    log.info(
        f"Wrote {counted(len(sheet), 'candidate')} to {out}. "
        f'In the column "verdict" write {VERDICT_CHOICES}, '
        f"then run: ncdb label --verdicts {out}"
    )


def _language_of(words: Sequence[str]) -> str:
    try:
        return identify_language(words)
    except NcdbError:
        # A wrong guess costs little: the method uses the language only to restore capitals.
        return DEFAULT_LANGUAGE


def _scores(compounds: Sequence[Compound], language: str, device: str) -> dict[str, float]:
    """Score the compounds from their words alone. If that fails, a sheet in another order still serves."""
    without = "The sheet is ordered without the default method's score"
    if language not in COVERED.split():
        log.warning("%s, since its models do not know %s.", without, get_language(language).name)
        return {}
    log.info("Scoring the candidates, so that the likeliest idioms come first. --no-score skips this.")
    driver = Driver(choose_method(DEFAULT_METHOD, MethodOptions(language, device)), shows_caveat=False)
    try:
        scores = driver.score(Sample.without_corpus(compounds))
    except NcdbError as error:
        log.warning("%s, which needs its models. %s", without, str(error).partition("\n")[0])
        return {}
    names = [compound.name for compound in compounds]
    return dict(zip(names, scores.look_up([(name, None, None) for name in names])[:, 0], strict=True))
