"""`ncdb properties`: the frequency, productivity and ambiguity of heads."""

import shutil

import nltk
import pytest
from synthetic import load_random

import ncdb
from ncdb.errors import NcdbError
from ncdb.grid.analysis import properties
from ncdb.grid.analysis.head_counts import HeadCounter
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound, Sentence, Tokens

COMPOUNDS = ["flea market", "night owl", "gravy train", "crash course", "silver spoon"]
TEXT = """The Market opened, and a fish market closed.
In a market, the stock market's fall hit the FISH market and the markets.
It was an eerie market; a shop, market and supermarket followed.
The owl took the night train.
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")
    ratings, corpus = folder / "ratings.tsv", folder / "corpus.tsv"
    ratings.write_text(
        "compound\tcompound_rating\n" + "".join(f"{name}\t{n}\n" for n, name in enumerate(COMPOUNDS))
    )
    corpus.write_text(
        "compound\tsentence\n" + "".join(f"{name}\tI saw the {name} here.\n" for name in COMPOUNDS)
    )
    load_random(folder / "ncdb.duckdb", ratings, corpus, layers=(1, 1), max_sequences=10)
    return ratings, corpus


@pytest.fixture
def db(inputs, tmp_path):
    return shutil.copy(inputs[0].with_name("ncdb.duckdb"), tmp_path / "ncdb.duckdb")


@pytest.fixture
def wordnet(data, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(data / "nltk_data"), *nltk.data.path])


@pytest.fixture
def no_wordnet(monkeypatch):
    def refuse():
        raise NcdbError("WordNet is not installed. Run `python -m nltk.downloader wordnet`.")

    monkeypatch.setattr(properties, "load_wordnet", refuse)


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def stored(db, feature, column="value"):
    with ncdb.connect(db) as connection:
        return dict(
            connection.execute(
                f"select head, {column} from head_properties where feature = ?", [feature]
            ).fetchall()
        )


def tagged(text):
    words, lemmas, tags = map(list, zip(*(token.split("/") for token in text.split()), strict=True))
    return Sentence(" ".join(words), 1, tokens=Tokens(words, lemmas, tags, words))


@pytest.mark.usefixtures("wordnet")
def test_plain_text_gives_all_three_with_wordnet(cli, db, tmp_path):
    assert cli("properties", "--corpus", write(tmp_path / "news.txt", TEXT), "--db", db).code == 0
    assert stored(db, "frequency") == {"market": 7, "owl": 1, "train": 1, "course": 0, "spoon": 0}
    assert stored(db, "productivity") == {"market": 2, "owl": 0, "train": 1, "course": 0, "spoon": 0}
    assert stored(db, "productivity", "source")["owl"].endswith("news.txt, by WordNet's nouns")
    assert stored(db, "ambiguity")["market"] == 5


@pytest.mark.usefixtures("wordnet")
def test_en280_has_the_ambiguity_bands_of_table_8(cli, data, tmp_path):
    names = [compound.name for compound in read_ratings([data / "en280/ratings.tsv"]).compounds]
    corpus = write(tmp_path / "one-each.txt", "".join(f"I saw the {name} here.\n" for name in names))
    db = tmp_path / "ncdb.duckdb"
    load_random(db, data / "en280/ratings.tsv", corpus, layers=(1, 1), max_sequences=10)
    rows = cli("properties", "--db", db, "--format", "csv").rows
    bands = [(row["n_compounds"], round(float(row["mean"])), round(float(row["std"]))) for row in rows]
    assert bands == [("56", 2, 1), ("56", 5, 1), ("56", 13, 4)]


@pytest.mark.usefixtures("no_wordnet")
def test_a_tagged_corpus_needs_no_wordnet(cli, db, tmp_path):
    rows = [
        "stock stock NOUN",
        "markets market NOUN",
        "firms firm NOUN",
        "market market VERB",
        "big big ADJ",
        "market market NOUN",
    ]
    lines = ["\t".join([str(number), *row.split(), *"______"]) + "\n" for number, row in enumerate(rows, 1)]
    result = cli("properties", "--corpus", write(tmp_path / "news.conllu", "".join(lines)), "--db", db)
    assert (stored(db, "frequency")["market"], stored(db, "productivity")["market"]) == (3, 1)
    assert stored(db, "productivity", "source")["market"].endswith("by tags")
    assert "Ambiguity is left out. WordNet is not installed" in result.err


@pytest.mark.parametrize(
    ("compound", "text"),
    [
        (
            Compound("Apfelsaft", "Apfel", "Saft"),
            "Saft/Saft/NN Kirschsäfte/Kirschsaft/NN Obst-Saft/Obst-Saft/NN bösaft/bösaft/ADJA",
        ),
        (
            Compound("pé de moleque", "moleque", "pé"),
            "pé/pé/NOUN de/de/ADP cabra/cabra/NOUN pés/pé/NOUN rapaz/rapaz/NOUN pé/pé/NOUN frio/frio/ADJ",
        ),
    ],
)
def test_productivity_follows_the_shape_of_the_compounds(compound, text):
    counter = HeadCounter([compound])
    counter.add(tagged(text))
    assert counter.productivity(compound.head.lower()) == 2


@pytest.mark.usefixtures("no_wordnet")
def test_without_wordnet_it_says_how_to_get_it(cli, db, tmp_path):
    result = cli("properties", "--db", db)
    assert result.code == 1
    assert "nltk.downloader wordnet" in result.err
    result = cli("properties", "--corpus", write(tmp_path / "news.txt", TEXT), "--db", db)
    assert "Productivity is left out" in result.err
    assert stored(db, "frequency")["market"] == 7


@pytest.mark.usefixtures("no_wordnet")
def test_picked_sentences_are_no_basis_for_a_frequency(cli, db, inputs, tmp_path):
    for corpus in (inputs[1], write(tmp_path / "flea_market.txt", "A flea market opened.\n")):
        result = cli("properties", "--corpus", corpus, "--db", db)
        assert result.code == 1
        assert "no basis for a frequency" in result.err
    assert not stored(db, "frequency")
    result = cli("properties", "--corpus", write(tmp_path / "hits.txt", "A night owl sang.\n"), "--db", db)
    assert "no basis for a frequency" in result.err
    assert "no basis for a frequency" in stored(db, "frequency", "source")["owl"]


@pytest.mark.usefixtures("no_wordnet")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Word;Freq\nMarket;1.234\nowl;7\ntrain;\nzebra;3\n", {"market": 1234, "owl": 7}),
        ("word\tfrequency\nmarket\t1.234\nowl\t0.5\n", {"market": 1.234, "owl": 0.5}),
        ("word,count\nMarket,900\nmarket,20\n", {"market": 20}),
        ("compound,head,head_freq\nflea market,market,5\nstock market,market,5\n", {"market": 5}),
    ],
)
def test_tables_as_people_have_them(cli, db, tmp_path, text, expected):
    result = cli("properties", "--table", write(tmp_path / "heads.csv", text), "--db", db)
    assert stored(db, "frequency") == expected
    assert "no band: course" in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,frequency\nowl,many\n", 'line 2: "many"'),
        ("word,frequency\nowl,1\nowl,2\n", 'line 3: "owl" is listed earlier'),
        ("word,size\nowl,1\n", "--column frequency=NAME"),
        ("word,frequency\nzebra,1\n", "no value for any of the run's heads"),
    ],
)
def test_a_bad_table_is_named_and_nothing_is_stored(cli, db, tmp_path, text, message):
    result = cli("properties", "--table", write(tmp_path / "heads.csv", text), "--db", db)
    assert result.code == 1
    assert message in result.err
    assert not stored(db, "frequency")


def test_a_later_run_over_the_same_heads_gets_their_bands(cli, db, inputs, tmp_path):
    table = write(tmp_path / "heads.csv", "noun,n\nmarket,5\nowl,2\ntrain,6\ncourse,9\nspoon,3\n")
    assert cli("properties", "--table", table, "--column", "ambiguity=n", "--db", db).code == 0
    load_random(db, *inputs, layers=(2, 2), max_sequences=10, run="later")
    rows = cli(
        "query", "select distinct run, band from split_correlations", "--db", db, "--format", "csv"
    ).rows
    assert sorted(row["band"] for row in rows if row["run"] == "later") == ["high", "low", "mid"]
