"""What ncdb guards when it writes a table, it restores when it reads one."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncdb.inputs.tables.reader import read_table
from ncdb.reporting.output import write_result


@pytest.mark.parametrize("ending", ["csv", "tsv"])
@given(starts=st.lists(st.text("=+-@'a1", max_size=3), min_size=1, max_size=5))
def test_guarded_text_reads_back(tmp_path_factory, ending, starts):
    out, texts = tmp_path_factory.getbasetemp() / f"guarded.{ending}", [f"{start}a b" for start in starts]
    write_result(pa.table({"sentence": texts, "score": [-1.5] * len(texts)}), out=out)
    rows = read_table(out, {"sentence": [], "score": []}).rows
    assert [(row.text("sentence"), row.text("score")) for row in rows] == [(text, "-1.5") for text in texts]
