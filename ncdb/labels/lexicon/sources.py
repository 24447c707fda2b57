"""Picks the reader for a lexicon, and reads WN-LMF wordnets such as OdeNet with the optional package wn."""

from collections import defaultdict
from collections.abc import Sequence
from lzma import LZMAError
from pathlib import Path
from tarfile import TarError
from typing import Any

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound
from ncdb.inputs.text import ending, plain_name
from ncdb.labels.lexicon.germanet import read_germanet
from ncdb.labels.lexicon.princeton import read_omw_tab, read_wordnet
from ncdb.labels.lexicon.wordnet import Lexicon, Synset, is_noun

WORDNET = "wordnet"

_LONG_LIST = 50
_MIN_KNOWN_SHARE = 0.05
_OTHER_LEXICONS = """Give --lexicon a wordnet of the compounds' language. For German, ncdb reads:
  wn-wikt-deu.tab, which is free, from the folder wns/wikt of https://github.com/omwn/omw-data
  OdeNet, which is free, from https://github.com/hdaSprachtechnologie/odenet/releases
  GermaNet's folder, which needs a licence, from https://uni-tuebingen.de/en/142806
The first address has .tab files for many other languages too."""


def read_default_lexicon(compounds: Sequence[Compound], language: str | None) -> Lexicon:
    """Read the English WordNet, unless the language or the compounds show that another lexicon is needed."""
    if language not in (None, "en"):
        raise NcdbError(f"The default lexicon, WordNet, is English, not {language}. {_OTHER_LEXICONS}")
    n_known = sum(is_noun(compound.name) for compound in compounds)
    if len(compounds) >= _LONG_LIST and n_known < _MIN_KNOWN_SHARE * len(compounds):
        raise NcdbError(
            f"The default lexicon, the English WordNet, has only {n_known:,} of the {len(compounds):,} "
            f"compounds. {_OTHER_LEXICONS} If the compounds are English, add --lexicon {WORDNET}."
        )
    return read_lexicon(WORDNET)


def read_lexicon(source: str, encoding: str = "utf-8") -> Lexicon:
    path = Path(source)
    if source.lower() == WORDNET:
        return Lexicon(WORDNET, read_wordnet())
    if not path.exists():
        raise NcdbError(f'{path}: no such file or folder. --lexicon takes a path, or "{WORDNET}".')
    if (path / "gn_relations.xml").is_file():
        lexicon = read_germanet(path)
    else:
        synsets = (
            read_omw_tab(path, encoding) if ending(path) in (".tab", ".tsv", ".txt") else _read_lmf(path)
        )
        lexicon = Lexicon(plain_name(path.resolve()).name, synsets)
    if not any(synset.lemmas for synset in lexicon.synsets):
        raise NcdbError(f"{path} has no nouns. Check --lexicon.")
    if not any(synset.hypernyms for synset in lexicon.synsets):
        raise NcdbError(
            f"{path} has no hypernym links of its own. If it borrows those of WordNet, give its .tab file."
        )
    return lexicon


def _read_lmf(path: Path) -> list[Synset]:
    """Read a file, an archive or a package folder directly, without adding it to wn's own database."""
    try:
        import wn
        from wn import lmf, project
    except ImportError:
        raise NcdbError(
            f"{path}: reading WN-LMF needs wn. In ncdb's folder, run: pip install '.[lmf]'"
        ) from None
    try:
        lexicons = [
            lexicon
            for package in project.iterpackages(path)
            for lexicon in lmf.load(package.resource_file(), progress_handler=None)["lexicons"]
        ]
        return _noun_synsets(lexicons)
    # wn checks required attributes with assertions.
    except (wn.Error, AssertionError, LookupError, ValueError, EOFError, LZMAError, TarError) as error:
        raise NcdbError(
            f"{path} cannot be read as WN-LMF ({str(error) or 'a required attribute is missing'}). --lexicon "
            'takes "wordnet", a .tab file, a WN-LMF file, or the folder of GermaNet\'s gn_relations.xml.'
        ) from error


def _noun_synsets(lexicons: list[Any]) -> list[Synset]:
    lemmas: dict[str, list[str]] = defaultdict(list)
    for entry in (entry for lexicon in lexicons for entry in lexicon.get("entries", [])):
        if (entry.get("lemma") or {}).get("partOfSpeech") == "n":
            forms = [form.get("writtenForm") for form in (entry["lemma"], *entry.get("forms", []))]
            for sense in entry.get("senses", []):
                lemmas[sense.get("synset")].extend(filter(None, forms))
    glosses: dict[str, str] = {}
    hypernyms: dict[str, set[str]] = defaultdict(set)
    for synset in (synset for lexicon in lexicons for synset in lexicon.get("synsets", [])):
        if synset.get("partOfSpeech") == "n" or synset["id"] in lemmas:
            glosses[synset["id"]] = "; ".join(gloss["text"] for gloss in synset.get("definitions", []))
        # Some wordnets state a link in one direction only.
        for link in synset.get("relations", []):
            if link["relType"] in ("hypernym", "instance_hypernym"):
                hypernyms[synset["id"]].add(link["target"])
            elif link["relType"] in ("hyponym", "instance_hyponym"):
                hypernyms[link["target"]].add(synset["id"])
    return [
        Synset(key, next(iter(lemmas[key]), key), gloss, tuple(lemmas[key]), tuple(sorted(hypernyms[key])))
        for key, gloss in glosses.items()
    ]
