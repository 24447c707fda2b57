"""Runs made from seeded random vectors, through the real sampling, sweep and publishing, and a toy method."""

import zlib
from dataclasses import dataclass, field
from unittest import mock

import numpy as np

from ncdb.api.load import read_request, run_load
from ncdb.encode.models import EncoderSpec
from ncdb.encode.vectors import RoleVectors
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import RATING_SCALE, Method
from ncdb.workers import Workers

WIDTH = 6


def random_vectors(text, n_layers, has_cls=True):
    """One passage's role means and piece counts. They ignore digits, so that compounds can be made to tie."""
    generator = np.random.default_rng(zlib.crc32(text.translate(dict.fromkeys(b"0123456789")).encode()))
    means = generator.normal(0.3, 1, (4, n_layers, WIDTH)).astype(np.float32)
    n_pieces = np.array([*generator.integers(1, 4, 2), generator.integers(1, 30), has_cls], np.int32)
    means[n_pieces == 0] = 0
    return means, n_pieces


@dataclass
class RandomWorkers(Workers):
    fail_after: int | None = None
    """Chunks to return before a Ctrl-C."""
    encoded: list = field(default_factory=list)
    n_at_once: int = 0

    def n_tasks(self):
        return self.n_at_once

    def start(self, spec, device, workers, n_passages):
        def encode_chunks(chunks):
            for number, chunk in enumerate(chunks):
                if number == self.fail_after:
                    raise KeyboardInterrupt
                self.encoded += chunk
                items = [random_vectors(passage.text, spec.n_layers, spec.has_cls) for passage in chunk]
                means, n_pieces = map(np.stack, zip(*items, strict=True))
                yield RoleVectors(means, n_pieces, np.zeros(len(chunk), bool))

        return encode_chunks


class Stated(Method):
    name, description, scale = "stated", "Takes the number at the sentence's end.", RATING_SCALE

    def score(self, sample):
        return aggregate(sample, [float(passage.text.split()[-1]) for _, passage in sample.occurrences])


def letters(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def write_inputs(folder, n_compounds=8, n_sentences=12, seed=0):
    """Writes ratings.tsv and corpus.tsv, and returns their paths."""
    generator = np.random.default_rng(seed)
    ratings = ["compound\tcompound_rating\thead_rating\tmodifier_rating\tsubset"]
    corpus = ["compound\tsentence\tdecade"]
    for number in range(n_compounds):
        compound = f"mod{letters(number)} head{letters(number)}"
        ratings.append(
            "\t".join([compound, *map(str, generator.integers(0, 11, 3) / 2), f"part{number % 2}"])
        )
        for index in range(n_sentences):
            sentence = f"The {compound} {letters(index)}" + " word" * 20 * (index % 2)
            corpus.append(f"{compound}\t{sentence}\t{1990 + index % 3 * 10}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ratings.tsv").write_text("\n".join(ratings) + "\n")
    (folder / "corpus.tsv").write_text("\n".join(corpus) + "\n")
    return folder / "ratings.tsv", folder / "corpus.tsv"


def load_random(
    db,
    ratings,
    corpus,
    *,
    layers=(0, 2),
    has_cls=True,
    max_sequences=12,
    group_by=None,
    workers=None,
    **request,
):
    """`ncdb load --sample first` with random vectors in place of a model's."""
    model = request.setdefault("model", "random")
    spec = EncoderSpec(model, f"{model}-revision", *layers, "float32", WIDTH, has_cls)
    inputs = {"sample": "first", "max_sequences": max_sequences, "group_by": group_by, "language": "en"}
    request = read_request(db, ratings, corpus, inputs, **request)
    workers = workers or RandomWorkers()
    with (
        mock.patch("ncdb.grid.load.plan.resolve_model", return_value=spec),
        mock.patch("ncdb.grid.load.steps.start_encoder", workers.start),
    ):
        return run_load(request, workers)
