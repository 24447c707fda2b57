"""The part of a run's signature that stands for its corpus."""

import hashlib
from collections.abc import Iterable
from dataclasses import fields
from io import BufferedReader
from typing import Any, cast

from ncdb.inputs.compounds import fold
from ncdb.inputs.corpus.files import RUNNING_TEXT, Corpus, file_key, loose_key
from ncdb.inputs.options import CorpusOptions
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import MemoryTable, Readable
from ncdb.inputs.text import (
    open_bytes,
)


def corpus_signature(
    corpus: Corpus, *, ordered: bool = False, compounds: Iterable[Compound] = ()
) -> dict[str, Any]:
    """Identify the corpus by its contents and options, regardless of where its files are.

    Warehouses store the result, so it must not change for the same files and options. Set `ordered` if
    the sample depends on the order of the files.
    """
    files, places = [], corpus.file_groups()
    listed = {loose_key(fold(compound.name)) for compound in compounds}
    for file in corpus.files:
        entry = {"sha256": checksum(file), "format": corpus.format_of(file)}
        is_listed = loose_key(file_key(file)) in listed and corpus.is_reserved_by_name(file)
        if corpus.is_about_its_name(file) or (is_listed and not corpus.is_picked(file)):
            entry["compound"] = file_key(file)
        files.append(entry | ({"group": places[file]} if places else {}))
    splits_cells = corpus.split_cells or any(
        corpus.splits_all_cells(file) for file in corpus.files if corpus.is_table(file)
    )
    is_split = splits_cells or any(entry["format"] in (*RUNNING_TEXT, "tei") for entry in files)
    # Options at their default are left out, so that a new option leaves stored runs valid.
    options = {
        option.name: list(value) if isinstance(value, tuple) else value
        for option in fields(CorpusOptions)
        if (value := getattr(corpus, option.name)) != option.default
    }
    options.pop("corpus_format", None)  # Each file's entry has its format.
    options |= {
        "encoding": corpus.encoding,
        "language": is_split and corpus.language,
        "split_cells": splits_cells,
    }
    files = files if ordered else sorted(files, key=lambda entry: list(entry.values()))
    return {"files": files} | {name: value for name, value in options.items() if value}


def checksum(file: Readable) -> str:
    if isinstance(file, MemoryTable):
        return file.sha256()
    with open_bytes(file, decompress=False) as stream:
        return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()
