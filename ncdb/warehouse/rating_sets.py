"""Names and stores sets of ratings, and says which runs they concern."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from ncdb.inputs.records import Compound, RatingSet
from ncdb.warehouse import Warehouse
from ncdb.warehouse.runs import digest, stored_runs, unused_name

_OVERLAP = """(
    select run, rating_set from covered_compounds inner join stored_rated_compounds using (compound)
    where not is_of_benchmark(run) and not is_of_benchmark(rating_set) and not is_of_labels(rating_set)
    union all
    -- A label set has thousands of compounds. A run that shares a few must not take over its leaderboard.
    select run, rating_set from (
        select *, count(*) over (partition by rating_set) as n_listed
        from stored_rated_compounds where is_of_labels(rating_set)
    ) inner join stored_compounds using (compound)
    where not is_of_benchmark(run) group by run, rating_set, n_listed having count(*) >= n_listed / 2
)"""


@dataclass(frozen=True)
class NewRatings:
    """Ratings that are to be stored."""

    ratings: RatingSet
    sources: Sequence[object] = ()
    """The files or tables that they were read from."""
    chosen_name: str | None = None

    @cached_property
    def files(self) -> list[str]:
        """Their absolute paths. Ratings that come from a table in memory have none."""
        paths = [source.resolve() for source in self.sources if isinstance(source, Path)]
        return sorted(map(str, paths)) if len(paths) == len(self.sources) else []

    @cached_property
    def digest(self) -> str:
        compounds = sorted((item.name, item.modifier, item.head) for item in self.ratings.compounds)
        judgements = sorted(
            (item.compound, item.sequence or "", item.target, item.rating, item.std, dict(item.columns))
            for item in self.ratings.ratings
        )
        return digest([compounds, judgements])

    def name_in(self, warehouse: Warehouse) -> str:
        """Return the name to store under. A default name replaces only an older state of the same files."""
        if self.chosen_name is not None:
            return self.chosen_name
        wanted = self.ratings.name
        query = """
            select rating_set, digest, files, avg(list_contains(?, compound)::integer) as share_kept
            from stored_rating_sets inner join stored_rated_compounds using (rating_set)
            where of_labels is null group by rating_set, digest, files order by rating_set != ?, rating_set
        """
        stored = warehouse.rows(query, [compound.name for compound in self.ratings.compounds], wanted)
        same = [name for name, hashed, *_ in stored if hashed == self.digest and name.startswith(wanted)]
        corrected = [name for name, _, files, kept in stored if files and files == self.files and kept > 0.5]
        return next(iter(same + corrected), None) or unused_name(wanted, (name for name, *_ in stored))

    def is_stored(self, warehouse: Warehouse, name: str) -> bool:
        query = "select 1 from stored_rating_sets where rating_set = ? and digest = ?"
        return bool(warehouse.rows(query, name, self.digest))

    def insert(self, warehouse: Warehouse, name: str) -> None:
        warehouse.insert(
            "stored_rating_sets", [{"files": self.files, "digest": self.digest}], rating_set=name
        )
        compounds = [{"compound": compound.name, **asdict(compound)} for compound in self.ratings.compounds]
        warehouse.insert("stored_rated_compounds", compounds, rating_set=name)
        judgements = [
            {
                "compound": item.compound,
                "sequence": item.sequence,
                "target": item.target,
                "rating": item.rating,
                "std": item.std,
                "other_columns": dict(item.columns),
            }
            for item in self.ratings.ratings
        ]
        warehouse.insert("stored_ratings", judgements, rating_set=name)


def scored_compounds(warehouse: Warehouse, run: str | None) -> list[Compound]:
    """List the compounds of a run, or else all that have scores. New ratings must take their spellings."""
    query = """
        select compound, modifier, head from (
            select compound, modifier, head, run, loaded_at
            from stored_compounds inner join stored_runs using (run)
            union all by name
            select compound, modifier, head from stored_rated_compounds
            where compound in (select compound from stored_method_scores) and not is_of_benchmark(rating_set)
        )
        where coalesce(run = $1, $1 is null and not is_of_benchmark(run))
        qualify row_number() over (partition by compound order by loaded_at desc, modifier, head) = 1
        order by loaded_at desc, compound
    """
    return [Compound(*row) for row in warehouse.rows(query, run)]


def runs_covering(warehouse: Warehouse, rating_set: str) -> list[str]:
    """List the runs that can score any compound of the rating set, except those made for another set."""
    others = {run.name for run in stored_runs(warehouse) if run.words_of not in (None, rating_set)}
    query = f"select distinct run from {_OVERLAP} where rating_set = ? order by all"
    return [run for run in warehouse.column(query, rating_set) if run not in others]


def rating_sets_covered(warehouse: Warehouse, run: str) -> list[str]:
    return warehouse.column(f"select distinct rating_set from {_OVERLAP} where run = ? order by all", run)
