"""Every compound, with its error and its most and least literal sentences."""

from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from markupsafe import Markup

from ncdb.reporting.context import Report
from ncdb.reporting.scatter import score_against_rating
from ncdb.reporting.templating import show
from ncdb.warehouse.database import Record

TITLE = "Compounds"

_HEADINGS = {
    "compound": "compound",
    "score": "score",
    "rating": "rating",
    "rank_error": "error in ranks",
    "head_score": "head: score",
    "head_rating": "head: rating",
    "modifier_score": "modifier: score",
    "modifier_rating": "modifier: rating",
    "n_used": "sentences",
}
# Characters of a sentence that are shown on either side of the compound.
CONTEXT = 110


def build(report: Report) -> Record:
    assert report.run
    target = report.leader["target"] if report.leader else [*report.targets, "compound"][0]
    method, sentence_method = _featured_methods(report, target)
    rows = report.ready("reporting/compounds", method=method, sentence_method=sentence_method, target=target)
    headings = {
        column: heading for column, heading in _HEADINGS.items() if rows[column].null_count < len(rows)
    }
    query = "select scale, description from methods_per_run where run = $run and method = $method"
    [source] = report.warehouse.records(query, method=method)
    caption = f"Each compound's scores by {method}. Scale: {source['scale']}."
    context = CONTEXT if len(rows) <= 4000 else CONTEXT // 2
    sentences = [
        [marked_pieces(sentence, context) for sentence in pair]
        for pair in zip(rows["most_literal"].to_pylist(), rows["least_literal"].to_pylist(), strict=True)
    ]
    anchors = {name: f"c{number}" for number, name in enumerate(sorted(rows["compound"].to_pylist()))}
    errors = report.warehouse.records(
        """
        select target, compound, score, rating from rated_scores
        where (run, rating_set, method, level) = ($run, $rating_set, $method, 'compound') and fold is null
        order by target, abs(rank_error) desc, compound
        """,
        method=method,
    )
    saved = rows.select(list(_HEADINGS)).append_column("method", pa.repeat(method, len(rows)))
    return {
        "table": report.export("compounds", caption, saved, headings),
        "charts": [
            _scatter(report, list(own), name, method, anchors)
            for name, own in groupby(errors, itemgetter("target"))
        ],
        "sentences": sentences,
        "anchors": anchors,
        "method": method,
        "sentence_method": sentence_method,
        "description": source["description"],
        "scale": source["scale"],
    }


def _featured_methods(report: Report, target: str) -> tuple[str, str]:
    """Choose whose scores of compounds to show, and whose of sentences: the leader's, or else the default's."""
    default = report.warehouse.value("select selected_method()")
    method = report.leader["method"] if report.leader else default
    # With too few compounds for halves, the best setting is not on the leaderboard.
    if method == "paper" and report.targets and "grid" not in report.board["method"].to_pylist():
        method = "grid"
    query = (
        "from scores_per_run where (run, method, target) = ($run, $method, $target) and sequence > '' limit 1"
    )
    return method, method if report.warehouse.rows(query, method=method, target=target) else default


def _scatter(report: Report, rows: list[Record], target: str, method: str, anchors: dict[str, str]) -> Markup:
    figure, places = score_against_rating(rows, target, method)
    points = [
        [
            *place,
            f"{row['compound']}: rating {show(row['rating'], digits=2)}, score {show(row['score'])}.",
            anchors.get(row["compound"]),
        ]
        for place, row in zip(places, rows, strict=True)
    ]
    return report.chart(f"scores-{target}", figure, f"Score against the rating of the {target}.", points)


def marked_pieces(sentence: Record | None, context: int) -> list[tuple[str, str]]:
    """The sentence around its compound, as runs of text with their role, if any."""
    if sentence is None:
        return []
    text = sentence["text"]
    (start, first_end, first), (second_start, end, second) = sorted(
        (sentence[f"{role}_start"], sentence[f"{role}_end"], role) for role in ("modifier", "head")
    )
    before, after = text[:start], text[end:]
    if len(before) > context:
        before = "… " + before[-context:].split(" ", 1)[-1]
    if len(after) > context:
        after = after[:context].rsplit(" ", 1)[0] + " …"
    between = text[first_end:second_start]
    return [
        (before, ""),
        (text[start:first_end], first),
        (between, ""),
        (text[second_start:end], second),
        (after, ""),
    ]
