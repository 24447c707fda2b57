"""The leaderboard of score files against a ratings file."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.ranking import Entrant, Panel, as_table, panels_of, rank
from ncdb.inputs.records import RatingSet
from ncdb.inputs.scores import Scores, read_scores
from ncdb.inputs.text import list_some


def named_scores(name: str, groups: Mapping[str, Scores]) -> dict[str, Scores]:
    """Each group of a file from `ncdb score --group-by` is a method of its own."""
    return {f"{name}/{group}" if group else name: scores for group, scores in groups.items()}


def training_of(scores: Scores) -> list[str]:
    """A file that `ncdb score` wrote has seen what its method has."""
    if not scores.written_by:
        return []
    from ncdb.methods.registry import fitted_on

    return list(fitted_on(scores.written_by))


def entrant_of(name: str, scores: Scores, panel: Panel) -> Entrant:
    of_target = scores.by_target.get(panel.target, {})
    if panel.level == "sentence" and not any(sequence for _, sequence in of_target):
        of_target = {item: of_target[item[0], ""] for item in panel.items if (item[0], "") in of_target}
    return Entrant(name, panel.aligned(of_target), fitted_on=training_of(scores))


def require_overlap(source: object, scores: Scores, panels: list[Panel]) -> None:
    if any(entrant_of("", scores, panel).scored.any() for panel in panels):
        return
    targets, rated = sorted({panel.target for panel in panels}), {c for p in panels for c, _ in p.items}
    scored = {compound for of_target in scores.by_target.values() for compound, _ in of_target}
    if not scores.by_target.keys() & targets:
        raise NcdbError(
            f"{source} scores the {' and '.join(scores.by_target)}, but the ratings are of the "
            f"{' and '.join(targets)}. Name its column {targets[0]}_score."
        )
    if scored & rated and all(panel.level == "sentence" for panel in panels):
        raise NcdbError(
            f"{source} scores none of the rated sentences. They must be the same, letter for letter."
        )
    raise NcdbError(
        f"{source} scores none of the rated compounds. It has {list_some(sorted(scored), 3)}, "
        f"and the ratings have {list_some(sorted(rated), 3)}."
    )


def evaluate_files(files: Mapping[str, Path], ratings: RatingSet, encoding: str) -> pa.Table:
    panels = panels_of((item.target, item.compound, item.sequence, item.rating) for item in ratings.ratings)
    entrants: list[list[Entrant]] = [[] for _ in panels]
    for stem, path in files.items():
        groups = read_scores(path, (compound.name for compound in ratings.compounds), encoding)
        for name, scores in named_scores(stem, groups).items():
            require_overlap(path, scores, panels)
            for panel, entered in zip(panels, entrants, strict=True):
                entered.append(entrant_of(name, scores, panel))
    return as_table([row for pair in zip(panels, entrants, strict=True) for row in rank(*pair)])
