"""Scores without a corpus."""

from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound, Sample
from ncdb.methods.base import Method, MethodOptions
from ncdb.methods.driver import Driver
from ncdb.warehouse.samples import stored_sample
from ncdb.warehouse.scores import Scores


class Letters(Method):
    name = "letters"
    description = "The longer the name, the more literal the compound."

    def score(self, sample):
        raise AssertionError

    def score_words(self, compounds):
        return Scores.of([len(item.name) for item in compounds], compound=[item.name for item in compounds])


def test_runs_without_sentences_differ_only_by_language(tmp_path):
    def store(name, **options):
        sample = Sample.without_corpus([Compound(name, *name.split())])
        return Driver(Letters(MethodOptions())).store_as_run(
            warehouse, sample, None, Inputs(**options), False
        )

    with updating(tmp_path / "w.duckdb") as warehouse:
        assert store("tea cup") == store("flea market", seed=3, max_sequences=5) == "words"
        assert store("carte blanche", language="fr") == "words-2"
        assert not stored_sample(warehouse, "words").has_corpus
        query = (
            "select compound, score, n_sequences, n_used from method_scores where run = 'words' order by 1"
        )
        assert warehouse.rows(query) == [("flea market", 11, 0, 0), ("tea cup", 7, 0, 0)]
        assert warehouse.rows("select n_compounds, n_sequences from runs order by run") == [(2, 0), (1, 0)]
