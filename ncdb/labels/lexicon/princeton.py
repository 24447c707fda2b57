"""Reads WordNet's hierarchy, with its English lemmas or those of an Open Multilingual Wordnet tab file."""

import logging
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.text import read_lines, shorten
from ncdb.labels.lexicon.wordnet import Synset, load_wordnet

log = logging.getLogger(__name__)


@cache
def read_wordnet() -> list[Synset]:
    return [
        Synset(
            f"{synset.offset():08}-n",
            synset.lemma_names()[0].replace("_", " "),
            synset.definition(),
            tuple(synset.lemma_names()),
            tuple(f"{above.offset():08}-n" for above in synset.hypernyms() + synset.instance_hypernyms()),
        )
        for synset in load_wordnet().all_synsets("n")
    ]


def read_omw_tab(path: Path, encoding: str) -> list[Synset]:
    # NLTK's custom_lemmas reads these files too, but it drops letter case and alters the shared WordNet.
    lemmas: dict[str, list[str]] = defaultdict(list)
    glosses: dict[str, str] = {}
    for number, line in read_lines(path, encoding):
        if not line.strip() or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) < 2 or not re.fullmatch(r"\d{8}-[a-z]", cells[0]):
            raise NcdbError(
                f"{path}, line {number}: {shorten(line)} is not a row of an Open Multilingual Wordnet file. "
                "Those have a synset such as 12633638-n, deu:lemma and a word, with tabs between them."
            )
        synset, kind = cells[0], cells[1].rpartition(":")[2]
        if synset.endswith("-n") and len(cells) > 2:
            if kind == "lemma":
                lemmas[synset].append(cells[2])
            elif kind == "def":
                glosses.setdefault(synset, cells[-1])
    english = read_wordnet()
    if unknown := lemmas.keys() - {synset.id for synset in english}:
        log.warning(f"{path}: {len(unknown):,} of its {len(lemmas):,} noun synsets are not in WordNet 3.0.")
    return [
        synset._replace(
            name=lemmas[synset.id][0] if synset.id in lemmas else synset.name,
            gloss=glosses.get(synset.id, synset.gloss),
            lemmas=tuple(lemmas.get(synset.id, ())),
        )
        for synset in english
    ]
