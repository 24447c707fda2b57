"""The load of the bundled sample."""

from pathlib import Path

from ncdb.api.load import read_request
from ncdb.grid.load.plan import LoadRequest
from ncdb.inputs.sources import SAMPLE_FOLDER


def demo_request(db: Path) -> LoadRequest:
    return read_request(
        db,
        SAMPLE_FOLDER / "ratings.tsv",
        SAMPLE_FOLDER / "sentences.tsv",
        {"max_sequences": 12, "language": "en"},
        # The names carry the caveat into every table and query that shows these results.
        rating_set="demo-model-labelled",
        run="demo-model-written",
        note="The sentences are model-written and the ratings model-labelled: a demonstration, not evidence.",
    )
