"""Decides whether a load continues a run that was read under earlier rules for sentences and matching."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Sample
from ncdb.warehouse.runs import StoredRun

READING = {"reading": 2}
"""Part of a signature. Raise it whenever the same files and options can give other sentences."""


def has_same_text(run: StoredRun, signature: Mapping[str, Any]) -> bool:
    """Say whether the run was read under earlier rules, from the same files and with the same options."""
    is_older_load = "layers" in run.signature and not READING.items() <= run.signature.items()
    return is_older_load and _as_given(run.signature) == _as_given(signature)


def as_signed_by(run: StoredRun, signature: Mapping[str, Any]) -> dict[str, Any]:
    """Return the signature with what it says of the text replaced by what the run's says."""
    own = {part: run.signature[part] for part in ("corpus", "matching", *READING) if part in run.signature}
    return {part: value for part, value in signature.items() if part not in READING} | own


def n_changed(stored: Sample, corpus: Corpus, inputs: Inputs, max_sequences: int) -> int:
    """Draw a stored sample again, and count the compounds that now get other sentences."""
    drawn = sample_corpus(corpus, stored.compounds, replace(inputs, max_sequences=max_sequences))
    return sum(
        [(item.text, item.passage) for item in sequences]
        != [(item.text, item.passage) for item in drawn.sequences.get(name, ())]
        for name, sequences in stored.sequences.items()
    )


def _as_given(signature: Mapping[str, Any]) -> tuple[object, ...]:
    """Return what a signature says of the text, without what ncdb itself has told from the files."""
    options = {**signature["corpus"], **signature["matching"], "language": None, "split_cells": None}
    return sorted(file["sha256"] for file in options.pop("files", ())), options
