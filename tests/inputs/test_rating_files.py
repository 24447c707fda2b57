from collections import Counter

import pytest

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.sampling import sample_rated
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound

FLEA_MARKET = Compound("flea market", "flea", "market")
THREE = {("flea market", "modifier"): 0.5, ("flea market", "head"): 4.5, ("flea market", "compound"): 1.5}


@pytest.fixture
def read(tmp_path):
    def read(*contents, has_corpus=False, **options):
        paths = [tmp_path / f"{name}.txt" for name in "ab"[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, "utf-8")
        return read_ratings(paths, Inputs(**options), has_corpus=has_corpus)

    return read


def values(rating_set):
    return {(rating.compound, rating.target): rating.rating for rating in rating_set.ratings}


@pytest.mark.parametrize(
    "content",
    [
        "compound,modifier_rating,head_rating,compound_rating\nflea market,0.5,4.5,1.5\n",
        "Ratings\n\nModifier;Head;Head Rating;Modifier rating;Rating\nFlea;Market;4,5;0,5;1,5\n",
        "compound,modifier,head,rating\n# From the pilot, 2020\nflea market,0.5,4.5,1.5\n",
        "#word\tWord1_mean Word1_std Word2_mean Word2_std Cpd_mean Cpd_std\n"
        "flea-n market-n\t0.5 1 4.5 1 1.5 1\n",
        "compound_lemma\tcompositionality\theadLemma\tmodifierLemma\tavgHead\tavgModifier\n"
        "flea_market\t1.5\tmarket\tFlea\t4.5\t0.5\n",
    ],
    ids=["tidy", "sheet", "numbers under head", "Reddy", "Cordeiro"],
)
def test_layouts_give_the_same_set(read, content):
    rating_set = read(content)
    assert (rating_set.compounds, values(rating_set)) == ((FLEA_MARKET,), THREE)


@pytest.mark.parametrize("top", ["", "compound\n", "# My list\n\n"])
def test_a_bare_list_has_no_ratings(read, top):
    rating_set = read(f"{top}flea market\nApfel+Saft\nFlea_Market\n")
    assert rating_set.compounds == (FLEA_MARKET, Compound("Apfelsaft", "Apfel", "Saft"))
    assert not rating_set.ratings


def test_ticks_under_label_leave_no_compound_out(read):
    assert len(read("compound,label\nflea market,x\ntea cup,\nbus stop,x\n").compounds) == 3
    assert len(read("compound,label\nflea market,x\ntea cup,c\nbus stop,x\n").compounds) == 1


def test_labels_never_take_the_place_of_numbers_unnoticed(read, caplog):
    answers = "compound,rater,score,label\nflea market,a,1,idiomatic\nflea market,b,2,idiomatic\n"
    assert values(read(answers)) == {("flea market", "compound"): 1.5}
    assert values(read("compound,label,mean\nflea market,nc,1.5\n")) == {("flea market", "compound"): 0}
    assert 'its labels are the ratings. To take the ratings from another column ("mean"' in caplog.text


def test_empty_ratings_leave_the_compound_listed_and_other_cells_stay(read):
    rating_set = read(
        "id,compound,head_rating,head_std,subset\n#1,flea market,4.5,0.25,old\n#2,zoo shop,,,\n"
    )
    (rating,) = rating_set.ratings
    assert (rating.target, rating.std, rating.columns) == ("head", 0.25, {"id": "#1", "subset": "old"})
    assert len(rating_set.compounds) == 2


def test_files_combine_and_chosen_headers_serve_the_file_that_has_them(read):
    first = "item,m,h\nFlea Market,0.5,4.5\n"
    columns = {"compound": "item", "modifier_rating": "m", "head_rating": "h"}
    assert values(read(first, columns=columns)).keys() < THREE.keys()
    both = read(
        "compound,m\nflea market,1.5\n", "compound,rating\nzoo shop,2\n", columns={"compound_rating": "m"}
    )
    assert (both.name, [rating.rating for rating in both.ratings]) == ("a+b", [1.5, 2])
    assert (
        values(read("compound,modifier,head\nflea market,0.5,4.5\n", "stim,rating\nflea_market,1.5\n"))
        == THREE
    )


def test_unknown_numbers_are_pointed_out(read, caplog):
    assert not read("compound,mark\nflea market,2\n").ratings
    assert '"mark"), add --column compound_rating=NAME' in caplog.text


@pytest.mark.parametrize(
    ("contents", "columns", "message"),
    [
        (
            ["compound,rating\nflea market,1\nFlea_market,2\n"],
            {},
            "a.txt, line 3: .* also on line 2, with another",
        ),
        (["compound,rating\na b,1\n", "compound,rating\na b,2\n"], {}, "b.txt, line 2: .* line 2 of .*a.txt"),
        (
            ["compound,rating\nflea market,high\n"],
            {},
            'a.txt, line 2: "high" in column "rating" is not a number',
        ),
        (
            ["item,mean\nflea market,1\n"],
            {},
            'The headers are "item", "mean". Name it with --column compound=',
        ),
        (["compound,mean\nflea market,1\n"], {"head_rating": "avg"}, 'no column for "avg". The headers are'),
        (["compound\nflea market\n"], {"colour": "x"}, "no such role. The roles are compound, modifier"),
        (["compound,modifier,head\nflea market,gravy,train\n"], {}, "line 2: .* is not made of"),
        (["B52\n"], {}, 'line 1: the modifier and head of "b52" are unknown'),
        (["compound,rating\n"], {}, "lists no compounds"),
    ],
)
def test_faults_are_named(read, contents, columns, message):
    with pytest.raises(NcdbError, match=message):
        read(*contents, columns=columns)


def test_a_bad_rating_writes_nothing(cli, tmp_path):
    (tmp_path / "r.csv").write_text("compound,rating\nflea market,1\nflea market,2\n")
    (tmp_path / "c.txt").write_text("A flea market opened.\n")
    result = cli(
        "load", "--ratings", tmp_path / "r.csv", "--corpus", tmp_path / "c.txt", "--db", tmp_path / "w.db"
    )
    assert (result.code, sorted(path.name for path in tmp_path.iterdir())) == (1, ["c.txt", "r.csv"])
    assert "r.csv, line 3" in result.err


def test_wrong_parses_are_left_out_and_rival_ones_named(read, caplog):
    rating_set = read(
        "c1,c2,stim,correctParse,ratingcmp\ncar,pool,carpool,yes,80\ncarp,ool,carpool,no,10\n"
        "sea,bedrock,seabedrock,yes,50\nseabed,rock,seabedrock,yes,60\n"
    )
    assert (rating_set.compounds, values(rating_set)) == (
        (Compound("carpool", "car", "pool"),),
        {("carpool", "compound"): 80},
    )
    assert "seabedrock" in caplog.text


PER_SENTENCE = (
    "ContextID\tCompound\tMod\tHead\tModAvg\tModStd\tHeadAvg\tHeadStd\tContext\n"
    'c1\tflea market\tflea\tmarket\t0.5\t0.1\t4.5\t0.2\t"A flea market of ideas.\n'
    "c2\tflea market\tflea\tmarket\t1.5\t0.1\t3.5\t0.2\tTwo markets opened.\n"
)


def test_ratings_per_sentence_are_their_own_corpus(read):
    rating_set = read(PER_SENTENCE)
    sample = sample_rated(rating_set)
    (sequence,) = sample.sequences["flea market"]
    assert (sequence.text, sequence.line, sequence.columns) == (
        '"A flea market of ideas.',
        2,
        {"ContextID": "c1"},
    )
    assert {(r.target, r.rating, r.std) for r in rating_set.ratings if r.sequence == sequence.id} == {
        ("modifier", 0.5, 0.1),
        ("head", 4.5, 0.2),
    }
    assert "a.txt line 3 (flea market)." in sample.notes[0]


def test_an_example_beside_each_compound_is_no_rated_sentence(read):
    content = "id,compound,rating,sentence\n1,flea market,2,A flea market opened.\n"
    assert read(content).sentences
    rating_set = read(content, has_corpus=True)
    assert (rating_set.sentences, rating_set.ratings[0].sequence) == ((), None)


@pytest.mark.parametrize(
    ("pattern", "name", "n_compounds", "n_ratings"),
    [
        ("en280/ratings.tsv", "en280", 280, {"compound": 280, "head": 280, "modifier": 280}),
        ("upstream/prajitdhar/**/*.txt", None, 280, {"compound": 280, "head": 280, "modifier": 280}),
        ("ratings/nctti_en.tsv", "nctti_en", 280, {"compound": 279}),
        ("ratings/juhasz.csv", "juhasz", 628, {"compound": 628}),
        ("ratings/LADEC*", "LADECv1-2019", 8366, {"compound": 8109, "head": 8109, "modifier": 8109}),
        ("static/labels-de.tsv", "labels-de", 5566, {"compound": 2580}),
    ],
)
def test_published_files_load_as_they_are(data, pattern, name, n_compounds, n_ratings):
    rating_set = read_ratings(sorted(data.glob(pattern)))
    assert name in (None, rating_set.name)
    assert len(rating_set.compounds) == n_compounds
    assert Counter(rating.target for rating in rating_set.ratings) == n_ratings
