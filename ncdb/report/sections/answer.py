"""The result in plain words."""

from ncdb.report.context import MissingData, Record, Report

TITLE = "The answer"


def build(report: Report) -> Record:
    if report.run is None:
        raise MissingData("This warehouse has no run.", "ncdb load --ratings FILE --corpus PATH")
    return {}
