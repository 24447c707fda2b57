"""Every compound, with its error and its most and least literal sentences."""

from ncdb.reporting.context import Record, Report
from ncdb.study.analysis.grid import Setting

TITLE = "Compounds"

# Characters of a sentence that are shown on either side of the compound.
CONTEXT = 110


def build(report: Report) -> Record:
    setting = _setting(report)
    target = report.targets[0] if report.targets else "compound"
    rows = report.ready("build/report/compounds", target=target, **setting._asdict())
    headings = {"compound": "compound", "score": "score"}
    if report.targets:
        headings |= {"rating": f"rating of the {target}", "rank_error": "error in ranks"}
    headings["n_used"] = "sentences"
    caption = f"Each compound's score by the setting {setting}."
    context = CONTEXT if len(rows) <= 4000 else CONTEXT // 2
    sentences = [
        [marked_pieces(sentence, context) for sentence in pair]
        for pair in zip(rows["most_literal"].to_pylist(), rows["least_literal"].to_pylist(), strict=True)
    ]
    return {
        "table": report.export("compounds", caption, rows.select(list(headings)), headings),
        "sentences": sentences,
        "anchors": row_anchors(report),
        "setting": setting,
    }


def row_anchors(report: Report) -> dict[str, str]:
    """The id of each compound's row, for links from the charts."""
    names = report.query("select compound from stored_compounds where run = $run order by compound")
    return {name: f"c{number}" for number, name in enumerate(names["compound"].to_pylist())}


def _setting(report: Report) -> Setting:
    """The best one, or without ratings the paper's, at the nearest layer that the run has."""
    if report.targets:
        query = "from best_settings where run = $run and rating_set = $rating_set and target = $target"
        return Setting.of(report.records(query, target=report.targets[0])[0])
    assert report.run
    layer = min(max(1, report.run["first_layer"]), report.run["last_layer"])
    return Setting(layer, layer, "avg", 3, report.run["max_sequences"], "comb-cont", "token")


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
