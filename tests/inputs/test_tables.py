import bz2
import csv
import gzip
import json
import lzma
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from ncdb.errors import NcdbError
from ncdb.inputs import text
from ncdb.inputs.tables.reader import read_table
from ncdb.inputs.text import MAX_LINE, read_lines

ROLES = {"word": ["noun"], "score": ["mean"]}
CLEAN = [("café", 1.5), ("b, c", None), ("head", -2)]


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def read(path, **options):
    return [(row.text("word"), row.number("score")) for row in read_table(path, ROLES, **options).rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'word,score\ncafé,1.5\n"b, c",\nhead,-2'),
        ("a.csv", "\ufeffsep=;\r\nNOUN;Mean\r\ncafé;1,5\r\n;\r\n\r\nb, c;NA\r\nhead;−2\r\n"),
        ("a.csv", 'My scores,\nMade by,me\n\nscore, word\n"1,5", café \n, "b, c"\n-2, head\n'),
        ("a.csv", "word\tscore\rcafé\t1.5\rb, c\rword\tscore\rhead\t-2\t\r"),
        ("a.txt", '"word"\t"score"\n"1"\t"café"\t1.5\n"2"\t"b, c"\tNA\n"3"\t"head"\t-2e0\n'),
        ("a.csv", "word|score\ncafé|1.5\nb, c|-\nhead|-2\n"),
        ("a.tsv.gz", gzip.compress("word\tscore\ncafé\t1.5\nb, c\t\nhead\t-2\n".encode())),
        ("a.tsv.bz2", bz2.compress("word\tscore\ncafé\t1.5\nb, c\t\nhead\t-2\n".encode())),
        ("A.TSV.XZ", lzma.compress("word\tscore\ncafé\t1.5\nb, c\t\nhead\t-2\n".encode())),
        ("a.jsonl", "\n".join(json.dumps({"word": word, "score": score}) for word, score in CLEAN)),
    ],
    ids=range(10),
)
def test_files_as_people_save_them_read_as_the_clean_one(tmp_path, name, content):
    assert read(write(tmp_path, name, content)) == CLEAN


def test_xlsx_is_read_from_the_sheet_with_the_headers(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notes on the data"])
    sheet = workbook.create_sheet()
    for row in [["Scores"], [], [None, "Word", "Score"], *([None, *row] for row in CLEAN)]:
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == CLEAN


def test_a_quote_in_a_plain_tsv_is_text(tmp_path):
    sentences = ['"Never closed', "A row between.", '"Wholly quoted."', 'It ends in one"']
    path = write(tmp_path, "a.tsv", "id\tword\n" + "".join(f"1\t{sentence}\n" for sentence in sentences))
    assert [(row.line, row.text("word")) for row in read_table(path, ROLES).rows] == list(
        enumerate(sentences, 2)
    )


def test_early_direct_speech_does_not_make_a_tsv_quoted(tmp_path):
    sentences = ['"Yes."', *['"No, never."', "Well, no."] * 300, '"Go," she said.']
    path = write(tmp_path, "a.tsv", "word\n" + "\n".join(sentences))
    assert [word for word, _ in read(path)] == sentences


def test_a_tsv_from_excel_loses_the_quotes_around_commas(tmp_path):
    path = write(tmp_path, "a.tsv", 'word\tscore\n"Yes, do."\t"1,5"\nNo.\t2\n')
    assert read(path) == [("Yes, do.", 1.5), ("No.", 2)]


cells = st.text("ab ,;\t\"'\n|é", max_size=8).map(lambda inner: f"x{inner}y")


@settings(max_examples=300)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t"), st.booleans())
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, delimiter, quotes_all):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=delimiter, quoting=int(quotes_all)).writerows([("word", "note"), *rows])
    assert [tuple(row.cells.values()) for row in read_table(path, ROLES).rows] == rows


def test_a_count_has_thousands_where_a_measurement_has_decimals(tmp_path):
    rows = list(read_table(write(tmp_path, "a.tsv", "score\n1,234\n1.234.567\n1 234,5\n"), ROLES).rows)
    assert [row.number("score") for row in rows] == [1.234, 1234567, 1234.5]
    assert [row.count("score") for row in rows] == [1234, 1234567, 1234.5]


def test_a_column_number_reads_a_file_without_a_header(tmp_path):
    path = write(tmp_path, "a.tsv", "café\t1.5\nb, c\t\nhead\t-2\n")
    assert read(path, columns={"word": "1", "score": "2"}) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "word,score\n\na,n/a?\n", r'a.csv, line 3: "n/a\?" in column "score" is not a number'),
        ("a.csv", "word,score\na,inf\n", "line 2: .* not a number"),
        ("a.csv", "word,score\na,1\nb,1,5\n", "line 3: found 3 cells in a table of 2 columns"),
        ("a.csv", 'word,score\na,1\n"b,1\nc,2\n', 'line 3: a cell opens with "'),
        ("a.csv", "word,score,score\na,1,2\n", 'two columns are called "score"'),
        ("a.csv", "item,value\nnoun,1\n", 'no column for the word. The headers are "item", "value"'),
        ("a.csv", "word\ncafé\n".encode("cp1252"), "a.csv, line 2: not utf-8 text.*--encoding"),
        ("a.csv", "word\ncafe\n".encode("utf-16-le"), "a.csv, line 1: not utf-8 text.*--encoding"),
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(b"word\na\n")[:-6], "cut off"),
        ("a.jsonl", '{"word": "a"}\n[1]\n', "line 2: not a JSON object"),
        ("a.xlsx", "word\na\n", "not a readable .xlsx"),
        ("a.parquet", "word\na\n", "not a readable Parquet"),
    ],
    ids=range(13),
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(NcdbError, match=message):
        read(write(tmp_path, name, content), required=["word"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named(tmp_path, encoding):
    path = write(tmp_path, "a.csv", "word,score\ncafé,1\n".encode(encoding))
    assert read(path, encoding=encoding) == [("café", 1)]
    with pytest.raises(NcdbError, match="--encoding base64 is unknown"):
        read(path, encoding="base64")


@pytest.mark.parametrize("name", ["a.pkl", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("protocol", [0, 5])
def test_a_pickle_is_never_loaded(tmp_path, name, protocol):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(NcdbError, match=name):
        read(write(tmp_path, name, pickle.dumps(Trap(), protocol)), required=["word"])
    assert not (tmp_path / "sprung").exists()


@given(st.lists(st.text("aé🙂 \u2028", max_size=9)), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 7))
def test_lines_do_not_depend_on_where_blocks_end(tmp_path_factory, lines, line_end, block_bytes):
    path = write(tmp_path_factory.getbasetemp(), "lines.txt", "".join(line + line_end for line in lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", block_bytes)
        assert list(read_lines(path)) == list(enumerate(lines, 1))


def test_a_line_may_be_as_long_as_the_limit(tmp_path):
    assert len(read(write(tmp_path, "a.tsv", "word\n" + "a" * MAX_LINE + "\n"))[0][0]) == MAX_LINE


@pytest.mark.parametrize("name", ["line.tsv", "quoted.csv", "cell.parquet"])
def test_past_the_limit_the_file_and_line_are_named(tmp_path, name):
    if name == "cell.parquet":
        pq.write_table(pa.table({"word": ["a", "a" * (MAX_LINE + 1)]}), tmp_path / name)
    else:
        cell = "a" * (MAX_LINE + 1) if name == "line.tsv" else '"' + ("a" * 1000 + "\n") * (MAX_LINE // 1000)
        write(tmp_path, name, f"word,score\n{cell}")
    with pytest.raises(NcdbError, match=f"{name}, line 2: .* limit of 10,000,000 characters"):
        read(tmp_path / name)
