"""--bin, and the order of groups."""

import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.options import Inputs
from ncdb.inputs.periods import bin_of_cell, in_group_order, places_of
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import as_readable

TEXT = "They found a gold mine in the hills."


def sample(source, **options):
    corpus = find_corpus([as_readable(source, "corpus")], Inputs(**options))
    return sample_corpus(corpus, [Compound("gold mine", "gold", "mine")])


def counts(source, **options):
    return {group.name: group.n_occurrences for group in sample(source, **options).groups}


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (
            "1980",
            "1987|1987.0|1987,0|1980|1989.9|1987-03|19870304|19870304120000|1987-03-04T23:10:05.2001+1000",
        ),
        (
            "1980",
            "03/04/1987|4.3.1987|4 March 1987|March 4, 1987|4. März 1987|1987年3月4日|1987/03/04|1987Q2",
        ),
        ("1980", "Wed Mar 04 20:19:24 +1100 1987|c. 1987|[1987?]|1980s|1980er|1981-1989|1987/88"),
        ("800", "800|0804-12-25"),
        ("-50", "-44|−41"),
        ("", "NA|nan|n/a"),
    ],
)
def test_numbers_and_dates_fall_into_bins(expected, cells):
    assert {bin_of_cell(cell, "year", 10, "c.csv", 2) for cell in cells.split("|")} == {expected}


@given(st.datetimes(datetime.datetime(1000, 1, 1), datetime.datetime(2099, 12, 31)), st.integers(1, 100))
def test_every_usual_spelling_of_a_time_has_the_bin_of_its_year(time, width):
    spellings = ("%Y", "%Y-%m", "%Y%m%d", "%d/%m/%Y %H:%M", "%m-%d-%Y", "%Y/%m/%d", "%c", "%Y-%m-%d %X.%f")
    bins = {bin_of_cell(time.strftime(spelling), "date", width, "c.csv", 2) for spelling in spellings}
    assert bins == {str(time.year - time.year % width)}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("03/04/87", "century is unclear"),
        ("4-Mar-87", "century is unclear"),
        ("1985-1995", "may be 1985 or 1995"),
        ("1999/00", "may be 1999 or 2000"),
        ("1.987", "may be the year 1987"),
        ("31840", "too large for a year"),
        ("1541862000", "too large for a year"),
        *((cell, "neither a plain number nor a date") for cell in ("1200 BC", "spring", "inf")),
    ],
)
def test_an_unclear_value_is_refused_with_its_row_and_cause(tmp_path, cell, cause):
    (path := tmp_path / "c.tsv").write_text(f"year\ttext\n1987\t{TEXT}\n{cell}\t{TEXT}\n")
    with pytest.raises(NcdbError, match=f'c.tsv, line 3: "{cell}" in column "year" .*{cause}'):
        sample(path, group_by="year", bin=10)


@pytest.mark.parametrize("kind", ["frame", "csv", "xlsx", "parquet"])
def test_typed_cells_are_binned_and_empty_ones_are_in_no_group(tmp_path, kind):
    dates = pd.to_datetime(["1987-03-04 10:00", "1989-12-31 00:00", None, "2001-01-01 00:00"])
    source = pd.DataFrame({"Date": dates, "year": dates.year, "text": TEXT})
    if kind != "frame":
        getattr(source, f"to_{kind.replace('xlsx', 'excel')}")(source := tmp_path / f"c.{kind}", index=False)
    for column in ("date", "year"):
        assert counts(source, group_by=column, bin=10) == {"1980": 2, "2000": 1}
    assert sample(source, group_by="year", bin=10).notes == (
        "Found 1 use with no year, and so with no group.",
    )


def test_years_in_the_names_of_files_and_folders(tmp_path):
    for name in ("1980s/fic_1981_7.txt", "1980s/news_1987_25.txt", "1990s/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(TEXT)
    assert counts(tmp_path, group_by="folder", bin=20) == {"1980": 3}
    assert counts(tmp_path, group_by="file", bin=10) == {"1980": 2, "1990": 1}
    with pytest.raises(NcdbError, match='"1990s/a" may be 1990 or 1999'):
        sample(tmp_path, group_by="file", bin=5)
    with pytest.raises(NcdbError, match="--bin needs --group-by"):
        sample(tmp_path, bin=5)
    plain, binned = (
        corpus_signature(find_corpus([tmp_path], Inputs(group_by="file", bin=n))) for n in (None, 10)
    )
    assert binned.keys() - plain.keys() == {"bin"}


def test_groups_have_an_order_only_if_each_has_a_place_of_its_own():
    assert in_group_order(["1000", "-50", "900", "-100"]) == ["-100", "-50", "900", "1000"]
    assert places_of(["1950-1999", "1900s", "news_2010"]) == {
        "1900s": 1900,
        "1950-1999": 1950,
        "news_2010": 2010,
    }
    assert list(places_of(["2021-01", "20200702", "2020-01-01"]).values()) == [2020, 2020.5, 2021]
    for names in (["1990", "unknown"], ["fic_1990", "news_1990"], ["author1", "author2"]):
        assert not places_of(names)
        assert in_group_order(names[::-1]) == names
