"""Finds the files of a corpus, and checks that they can be read."""

import glob
import logging
import os
from collections.abc import Sequence
from dataclasses import fields
from itertools import islice
from pathlib import Path

from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.archives import is_archive, on_disk
from ncdb.inputs.corpus.files import Corpus, first_cells
from ncdb.inputs.corpus.formats import (
    FORMAT_OF_ENDING,
    MARKED_UP,
    PLAIN,
    first_text,
)
from ncdb.inputs.corpus.garbling import first_garbled, report_garbling
from ncdb.inputs.options import CorpusOptions
from ncdb.inputs.sources import MemoryTable, Readable
from ncdb.inputs.text import (
    counted,
    data_files,
    ending,
    shorten,
)

log = logging.getLogger(__name__)

_N_CHECKED_FILES, _N_CHECKED_SENTENCES = 200, 20_000


def find_corpus(
    paths: Sequence[str | Readable],
    options: CorpusOptions = CorpusOptions(),
    *,
    keep_named_rows: bool = False,
    keep_lines: bool = False,
) -> Corpus:
    """Build a corpus from files, folders, globs and tables in memory. The keywords are fields of `Corpus`."""
    if options.bin and not options.group_by:
        raise UsageError("--bin needs --group-by, to name the column that has the years or numbers.")
    files: dict[Readable, Readable] = {}
    for given in paths:
        if isinstance(given, MemoryTable):
            files[given] = given
            continue
        path = Path(given).expanduser()
        found = [path] if on_disk(path).exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not found or not str(given):
            raise NcdbError(
                f"{given}: no such file or folder. Check the path after --corpus."
                + " If it is a compound, put it before --corpus." * bool(files and not path.suffix)
            )
        for file in (file for place in found for file in _files_in(place, options.corpus_format)):
            # A symbolic link keeps its own name, because its target may not have the format's ending.
            files.setdefault(file.resolve(), Path(os.path.abspath(file)))  # noqa: PTH100
    if not files:
        raise NcdbError(
            f"{', '.join(map(str, paths))}: found no corpus files. "
            "If they have unusual endings, add --corpus-format."
        )
    chosen = {option.name: getattr(options, option.name) for option in fields(CorpusOptions)}
    chosen["encoding"] = (chosen.pop("corpus_encoding") or options.encoding).lower()
    corpus = Corpus(tuple(files.values()), keep_named_rows, keep_lines, **chosen)
    # This detects every file's format, so that an unreadable file is reported before any long work.
    are_plain = [corpus.format_of(file) in (*PLAIN, *MARKED_UP) for file in corpus.files]
    if corpus.group_by not in (None, "file", "folder") and all(are_plain):
        raise NcdbError(f"--group-by {corpus.group_by}: plain text has no columns. Group by file or folder.")
    _check_encoding(corpus)
    return corpus


def _check_encoding(corpus: Corpus) -> None:
    """If one of the first files starts with garbled text, judge how much of the corpus is garbled."""
    files = corpus.files[:_N_CHECKED_FILES]
    for file in files:
        if isinstance(file, Path) and not corpus.is_table(file):
            start = first_text(file, corpus.encoding)
        else:
            start = "\n".join(first_cells(corpus.table(file))[1])
        if word := first_garbled(start):
            starts = (islice(corpus.sentences(each), _N_CHECKED_SENTENCES // len(files)) for each in files)
            report_garbling(
                file, word, (item.text for sentences in starts for item in sentences), corpus.encoding
            )
            return


def _files_in(place: Path, format: str | None) -> list[Path]:
    """List the corpus files at a path, which may be a file, a folder or an archive."""
    if not is_archive(place) and on_disk(place).is_file():
        inside = [] if place.exists() else data_files(on_disk(place))
        # A path in an archive may be a folder too.
        return [file for file in inside if place in file.parents] or [place]
    if not place.is_dir() and not is_archive(place):
        raise NcdbError(
            f"{place} is not a file or a folder. A corpus is read more than once, so save it to a file."
        )
    files = [
        inner for file in data_files(place) for inner in (data_files(file) if is_archive(file) else [file])
    ]
    unknown = {file for file in files if not format and ending(file) not in FORMAT_OF_ENDING}
    if unknown:
        log.warning(
            "%s: left out %s with an unknown ending, such as %s. --corpus-format reads them all.",
            place,
            counted(len(unknown), "file"),
            shorten(min(unknown).name),
        )
    return [file for file in files if file not in unknown]
