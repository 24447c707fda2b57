"""Picks the reader for a lexicon."""

from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.text import ending, plain_name
from ncdb.labels.lexicon.germanet import is_germanet, read_germanet
from ncdb.labels.lexicon.lexicon import Lexicon
from ncdb.labels.lexicon.lmf import read_lmf
from ncdb.labels.lexicon.princeton import read_omw_tab, read_wordnet

WORDNET = "wordnet"


def read_lexicon(source: str, encoding: str = "utf-8") -> Lexicon:
    path = Path(source)
    if source.lower() == WORDNET:
        return Lexicon(WORDNET, read_wordnet())
    if not path.exists():
        raise NcdbError(f'{path}: no such file or folder. --lexicon takes a path, or "{WORDNET}".')
    if is_germanet(path):
        lexicon = read_germanet(path)
    else:
        synsets = read_omw_tab(path, encoding) if ending(path) in (".tab", ".tsv", ".txt") else read_lmf(path)
        lexicon = Lexicon(plain_name(path.resolve()).name, synsets)
    if not any(synset.lemmas for synset in lexicon.synsets):
        raise NcdbError(f"{path} has no nouns. Check --lexicon.")
    if not any(synset.hypernyms for synset in lexicon.synsets):
        raise NcdbError(
            f"{path} has no hypernym links of its own. If it borrows those of WordNet, give its .tab file."
        )
    return lexicon
