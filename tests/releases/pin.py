"""Records what a release writes, for tests/test_releases.py. Run it in a checkout of that release:

    python tests/releases/pin.py tests/releases/FORMAT

It uses only the public interface. The sentences, ratings, wordnet and vectors are model-written or random.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

import ncdb

SAMPLE = Path(ncdb.__file__).parent / "sample"
COMMANDS = """
load --ratings rated-sentences.csv --model model --layers 1 --run sentences
load --ratings ratings.csv --corpus corpus.csv --model model --layers 1 --max-sequences 2 --run small
methods
load --ratings ratings.csv --corpus corpus.csv --model model --max-sequences 11 --group-by decade --run tiny
properties --table heads.csv
label --compounds all.csv --lexicon wordnet.xml --name sample
label --labels labels.csv --name sample
label --verdicts verdicts.csv
label --frequencies counts.csv --min-frequency 1
vectors random.vec
classify --model sim(h,c) --seeds 1
classify --save kernel.safetensors
classify --save network.safetensors --model predict([c,m,h])
methods --no-encode --add mine=mine.csv --add idea=idea.sql --seen mine
score --corpus corpus.csv --max-sequences 2 --group-by decade
runs --compact
"""
CLASSIFIERS = ("kernel.safetensors", "network.safetensors")
KEPT = ("w.duckdb", "model", "ratings.csv", "corpus.csv", "rated-sentences.csv", "all.csv", *CLASSIFIERS)


def read(name):
    with (SAMPLE / name).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def write(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def write_inputs():
    generator, ratings = np.random.default_rng(0), read("ratings.tsv")
    names = [row["compound"] for row in ratings]
    sentences = [row for row in read("sentences.tsv") if row["compound"] in names[::3]]
    write("ratings.csv", ratings[::3])
    write("corpus.csv", [row | {"decade": 1990 + n % 2 * 10} for n, row in enumerate(sentences)])
    write("rated-sentences.csv", [row | {"rating": generator.integers(6)} for row in sentences[::4]])
    write("mine.csv", [{"compound": name, "score": generator.normal()} for name in names[3::3]])
    Path("idea.sql").write_text(
        "select compound, sequence, n_tokens as score from sequences where run = $run"
    )
    # Here a name is idiomatic, against the default's rule, so the fit must learn a correction of its own.
    uses = [(name, form, rating) for name in names for form, rating in ((name, 7), (name.title(), 1))]
    odd = [{"compound": n, "sentence": f"They talked about the {form}.", "rating": r} for n, form, r in uses]
    write("odd.csv", odd)
    words = sorted({word for name in names for word in [name, *name.split()]})
    heads = sorted({name.split()[1] for name in names})
    write("heads.csv", [{"head": head, "frequency": n, "ambiguity": n % 7} for n, head in enumerate(heads)])
    write("all.csv", [{"compound": name} for name in names])
    labels = ["c" if float(row["compound_rating"]) > 2.5 else "nc" for row in ratings]
    write("labels.csv", [{"compound": n, "label": label} for n, label in zip(names, labels, strict=True)])
    write("verdicts.csv", [{"compound": names[0], "verdict": "c"}])
    write("counts.csv", [{"word": word, "frequency": 9} for word in words])
    vectors = (" ".join([word.replace(" ", "_"), *map(str, generator.normal(size=4))]) for word in words)
    Path("random.vec").write_text("\n".join(vectors) + "\n")
    entries = "".join(
        f'<LexicalEntry id="w{n}"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        f'<Sense id="e{n}" synset="s{n}"/></LexicalEntry>'
        for n, word in enumerate(["juice", "apple juice"])
    )
    Path("wordnet.xml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">\n'
        '<LexicalResource><Lexicon id="x" label="x" language="en" email="" license="" version="1">'
        f'{entries}<Synset id="s0" ili="" partOfSpeech="n"/><Synset id="s1" ili="" partOfSpeech="n">'
        '<SynsetRelation relType="hypernym" target="s0"/></Synset></Lexicon></LexicalResource>'
    )
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word for word in words[::2] if " " not in word)]
    pieces += [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained("model")
    torch.manual_seed(0)
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(pieces), initializer_range=0.5, **shape)).save_pretrained("model")


def run(*arguments):
    command = [sys.executable, "-m", "ncdb", *arguments, "--db", "w.duckdb"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def pinned_scores(fitted):
    """Every compound of the sample, and the sentences of two, by each method."""
    corpus, scores = SAMPLE / "sentences.tsv", {}
    for name, method in {"multilingual": "multilingual", "paper": "paper", fitted.name: fitted}.items():
        uses = ncdb.score(["flea market", "red herring"], corpus, method=method, per_sentence=True)
        compounds = ncdb.score(None, corpus, method=method)
        scores[name] = {
            "compounds": compounds.drop_columns(["method", "warning"]).to_pydict(),
            "sentences": uses.select([f"{name}_score" for name in ("compound", "head", "modifier")])
            .drop_null()
            .to_pydict(),
        }
    return scores


def main(out):
    out.mkdir(parents=True, exist_ok=True)
    # The warehouse records its inputs' paths, so they should say nothing of whoever runs this.
    folder = Path(tempfile.gettempdir(), "ncdb-release")
    folder.mkdir()
    os.chdir(folder)
    try:
        write_inputs()
        for command in COMMANDS.strip().splitlines():
            run(*command.split())
        with tarfile.open(out / "warehouse.tar.xz", "w:xz") as archive:
            for name in KEPT:
                archive.add(name)
        predictions = {
            name: json.loads(run("classify", "--load", name, "--compounds", "all.csv", "--format", "json"))
            for name in CLASSIFIERS
        }
        (out / "predictions.json").write_text(json.dumps(predictions) + "\n")
        ncdb.fit("odd.csv", out=out / "method.json")
    finally:
        shutil.rmtree(folder)
    pinned = pinned_scores(out / "method.json")
    lines = (f'"{method}": {json.dumps(scores)}' for method, scores in pinned.items())
    (out / "scores.json").write_text("{" + ",\n".join(lines) + "}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
