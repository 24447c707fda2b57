"""The load of the bundled sample."""

from pathlib import Path

from ncdb.grid.load.pipeline import LoadRequest
from ncdb.inputs.corpus.files import find_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings

SAMPLE_FOLDER = Path(__file__).resolve().parents[2] / "sample"


def demo_request(warehouse: Path) -> LoadRequest:
    ratings = SAMPLE_FOLDER / "ratings.tsv"
    return LoadRequest(
        warehouse,
        read_ratings([ratings]),
        (ratings,),
        find_corpus([SAMPLE_FOLDER / "sentences.tsv"]),
        sampling=Inputs(max_sequences=12),
        # The names carry the caveat into every table and query that shows these results.
        run="demo-model-written",
        rating_set="demo-model-labelled",
        note="The sentences are model-written and the ratings model-labelled: a demonstration, not evidence.",
    )
