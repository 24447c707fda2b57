import tracemalloc
from hashlib import blake2b

import pytest
from elsewhere import Elsewhere
from hypothesis import given
from hypothesis import strategies as st

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.inputs.records import MIN_LENGTHS

COMPOUNDS = [parse_compound(name) for name in ("flea market", "gravy train", "train station")]


def write(folder, files):
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return [folder / name for name in files]


@pytest.mark.parametrize("sample", ["hash", "first"])
def test_the_sample_does_not_depend_on_who_scans_what(tmp_path, monkeypatch, sample):
    lines = [f"The {COMPOUNDS[n % 3].name} number {n % 17} was shut all day." for n in range(60)]
    conllu = [
        "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(one.split(), 1)) for one in lines
    ]
    files = {
        "a.txt": lines,
        "b.txt": [" ".join(lines[n : n + 9]) for n in range(30)],
        "c.conllu": conllu,
        "d.tsv": ["sentence", *lines[::-1]],
        "e.txt": [],
        "flea_market.txt": ["A flea market is no gravy train.", "A flea-market stall."],
    }
    inputs = Inputs(sample=sample, max_sequences=4, group_by="file")
    corpus = find_corpus(write(tmp_path, files), inputs)
    expected = sample_corpus(corpus, COMPOUNDS, inputs)
    monkeypatch.setattr("ncdb.inputs.text.BLOCK_BYTES", 100)
    monkeypatch.setattr("ncdb.inputs.corpus.sampling.SECONDS_ALONE", -1)
    for module in ("blocks", "sampling"):
        monkeypatch.setattr(f"ncdb.inputs.corpus.{module}.BLOCK_SIZE", 300)
    for is_remote, n_tasks in [(True, 1), (True, 99), (False, 4)]:
        workers = Elsewhere()
        workers.is_remote, workers.n_tasks = is_remote, lambda n=n_tasks: n
        assert sample_corpus(corpus, COMPOUNDS, inputs, workers) == expected


def texts(sample):
    return {name: [sequence.text for sequence in found] for name, found in sample.sequences.items()}


sentences = st.builds(
    lambda words, number, length: f"{words}{number}" + " word" * length,
    st.sampled_from(["flea market", "gravy train station", "nothing"]),
    st.sampled_from(["", *(f" {number}" for number in range(12))]),
    st.sampled_from([0, 16, 17]),
)


@given(
    st.lists(st.lists(sentences, max_size=40), min_size=1, max_size=3),
    st.builds(
        Inputs,
        sample=st.sampled_from(["hash", "first"]),
        seed=st.integers(0, 2),
        max_sequences=st.integers(1, 6),
    ),
)
def test_the_sample_is_the_first_of_one_fixed_order(tmp_path_factory, files, sampling):
    paths = write(tmp_path_factory.getbasetemp(), {f"{9 - n}.txt": lines for n, lines in enumerate(files)})
    sample = sample_corpus(find_corpus(paths), COMPOUNDS, sampling, Elsewhere())
    for compound in COMPOUNDS:
        holding = [line for lines in files for line in lines if compound.name in line]
        order = list(dict.fromkeys(holding))
        if sampling.sample == "hash":
            order.sort(key=lambda text: blake2b(f"{sampling.seed}\n{text}".encode(), digest_size=8).digest())
        wanted = {
            text
            for length in MIN_LENGTHS
            for text in [text for text in order if len(text.split()) >= length][: sampling.max_sequences]
        }
        assert texts(sample)[compound.name] == [text for text in order if text in wanted]
        assert sample.n_occurrences[compound.name] == len(holding)


def test_file_order_changes_nothing_not_even_the_source(tmp_path):
    lines = [f"A flea market, number {number}." for number in range(60)]
    paths = write(tmp_path, {"a.txt": lines[:40], "b.txt": lines[20:]})
    forward, backward = (
        sample_corpus(find_corpus(files), COMPOUNDS, Inputs(max_sequences=15))
        for files in (paths, paths[::-1])
    )
    assert forward == backward


def test_memory_does_not_grow_with_the_corpus(tmp_path):
    def peak(n_lines):
        paths = write(
            tmp_path, {"a.txt": (f"A flea market {number} " + "word " * 30 for number in range(n_lines))}
        )
        tracemalloc.start()
        sample_corpus(find_corpus(paths), COMPOUNDS)
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    peak(1_500)  # The first scan also builds the tables of the search.
    assert peak(15_000) < 1.2 * peak(4_000)


BOTH = "A flea market on a gravy train."


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": ["compound\tsentence", f"Flea_Market\t{BOTH}", "zoo shop\tA zoo shop on a gravy train."]},
        {"flea_market.txt": [BOTH], "zoo_shop.txt": ["A zoo shop on a gravy train."]},
    ],
    ids=["column", "files"],
)
def test_picked_sentences_serve_only_their_compound(tmp_path, files):
    corpus = find_corpus(write(tmp_path, files))
    assert texts(sample_corpus(corpus, COMPOUNDS)) == {
        "flea market": [BOTH],
        "gravy train": [],
        "train station": [],
    }
    assert texts(sample_corpus(corpus, COMPOUNDS[1:2])) == {"gravy train": []}
    assert all(map(corpus.is_picked, corpus.files))


def test_a_file_that_only_shares_a_compounds_name_is_searched_for_all(tmp_path):
    corpus = find_corpus(write(tmp_path, {"newspaper.txt": [BOTH, "It rained.", "A newspaper said so."]}))
    sample = sample_corpus(corpus, [parse_compound("news+paper"), *COMPOUNDS[:2]])
    assert set(sample.n_occurrences.values()) == {1}
    assert not corpus.is_picked(corpus.files[0])


def test_each_group_has_its_own_sample(tmp_path):
    rows = [f"{1990 if n else 2000}\tA flea market, number {n}." for n in range(40)]
    paths = write(tmp_path, {"a.tsv": ["Decade\ttext", *rows, rows[1].replace("1990", "2000"), f"\t{BOTH}"]})
    sampling = Inputs(max_sequences=3)
    sample = sample_corpus(find_corpus(paths, Inputs(group_by="decade")), COMPOUNDS[:1], sampling)
    assert [(g.name, g.n_occurrences, len(g.sequences)) for g in sample.groups] == [
        ("1990", 39, 3),
        ("2000", 2, 2),
    ]
    assert {id for group in sample.groups for id in group.sequences} <= {
        s.id for s in sample.sequences["flea market"]
    }
    assert "1 use with no decade" in sample.notes[0]
    ungrouped = sample_corpus(find_corpus(paths), COMPOUNDS[:1], sampling)
    assert sample.sequences["flea market"][:3] == ungrouped.sequences["flea market"]
    with pytest.raises(NcdbError, match=r'--group-by genre\. The headers are "Decade", "text"'):
        sample_corpus(find_corpus(paths, Inputs(group_by="genre")), COMPOUNDS)


@pytest.mark.parametrize(("group_by", "names"), [("file", ["new/a", "old/a"]), ("folder", ["new", "old"])])
def test_files_and_folders_are_groups(tmp_path, group_by, names):
    corpus = find_corpus(
        write(tmp_path, {"old/a.txt": [BOTH], "new/a.txt": [BOTH]}), Inputs(group_by=group_by)
    )
    assert [group.name for group in sample_corpus(corpus, COMPOUNDS[:1]).groups] == names
    with pytest.raises(NcdbError, match="plain text has no columns"):
        find_corpus([tmp_path], Inputs(group_by="decade"))


@pytest.mark.parametrize(
    ("lines", "inputs", "note"),
    [
        (["a flea_market here"], Inputs(), "a hyphen in 1 more sentence: flea market. --spellings"),
        (["flea market"], Inputs(), "Left out 1 sentence of fewer than 3 tokens: flea market"),
        (["two flea markets"], Inputs(), "--plurals"),
        (["two flea markets"], Inputs(lemmas=True), "--lemmas had no effect"),
        ([], Inputs(), "no text in 1 corpus file"),
    ],
)
def test_notes_say_what_would_find_more(tmp_path, lines, inputs, note):
    sample = sample_corpus(find_corpus(write(tmp_path, {"a.txt": lines})), COMPOUNDS, inputs)
    assert not any(sample.sequences.values())
    assert note in " ".join(sample.notes)


def test_the_research_sentences_are_all_found_as_they_stand(data):
    corpus = find_corpus([data / "en280/sentences.tsv.gz"])
    compounds = read_ratings([data / "en280/ratings.tsv"]).compounds
    sample = sample_corpus(corpus, compounds, Inputs(sample="first", max_sequences=1000))
    assert sum(map(len, sample.sequences.values())) == 22_597
