import numpy as np
import pyarrow as pa
import pytest
from pages import NOTE, ODD_COMPOUND, RUN, SCRIPT
from synthetic import letters, load_random, write_inputs

import ncdb


@pytest.fixture(scope="session")
def folder(built_once):
    """A warehouse that fills every section, and its report in `out`. Its text is full of markup."""
    return built_once("full-report", fill_every_section)


def fill_every_section(folder):
    db = folder / "ncdb.duckdb"
    ratings, corpus = write_inputs(folder, n_compounds=30)
    ratings.write_text(ratings.read_text().replace("moda heada", ODD_COMPOUND))
    text = corpus.read_text().replace("moda heada", ODD_COMPOUND).replace("\t2010", f"\t{SCRIPT}")
    text = text.replace("The modb headb ", "The film Modb Headb ").replace(
        "film Modb Headb a\t", "modb headb a\t"
    )
    corpus.write_text(text.replace("The ", f"😀 {SCRIPT} "), encoding="utf-8")
    ratings = ratings.rename(folder / "judgements.tsv")
    load_random(
        db, ratings, corpus, layers=(2, 2), max_sequences=10, run=f"other {RUN}", note="Another caveat."
    )
    load_random(db, ratings, corpus, layers=(0, 1), group_by="decade", run=RUN, note=NOTE)

    uses = [line.split("\t") for line in corpus.read_text(encoding="utf-8").splitlines()[1::4]]
    rated = [{"compound": name, "sentence": text, "compound_rating": len(text) % 5} for name, text, _ in uses]
    ncdb.ratings([ratings, pa.Table.from_pylist(rated)], db=db, rating_set="judgements")
    heads = [{"head": f"head{letters(n)}", "ambiguity": 10**n // 7**n} for n in range(30)]
    ncdb.properties(table=pa.Table.from_pylist(heads), db=db)

    parts = [(f"mod{letters(n)}", f"head{letters(n % 30)}") for n in range(90)]
    labels = [
        {"compound": m + h, "modifier": m, "head": h, "label": "c" if n % 4 else "nc"}
        for n, (m, h) in enumerate(parts)
    ]
    ncdb.label(labels=pa.Table.from_pylist(labels), db=db)
    words = sorted({word for m, h in parts for word in (m, h, m + h, f"{m}_{h}")})
    vectors = np.random.default_rng(0).normal(size=(len(words), 4)).astype(str)
    (folder / "glove.txt").write_text(
        "\n".join(" ".join([word, *row]) for word, row in zip(words, vectors, strict=True))
    )
    ncdb.vectors(folder / "glove.txt", db=db)
    ncdb.classify(model="sim(h,c)", seeds=2, db=db)
    ncdb.report(db=db, out=folder / "out", rating_set="judgements")
