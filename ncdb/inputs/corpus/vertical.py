"""Reads vertical text (a token on each line, between XML-like tags) and tagged text (word/TAG word/TAG)."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.blocks import Piece
from ncdb.inputs.corpus.token_columns import LEMMA_ENDING, NO_LEMMA, Layout, choose_layout
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import MAX_LINE, lines_of, read_blocks, read_lines, too_long

_TAG = re.compile(r"\s*<(/?)([A-Za-z?!][^\s/>]*)([^\t]*)>\s*")
_NO_TOKEN = re.compile(r"\n([^\S\n]*+<[A-Za-z?!/][^\t\n]*>[^\S\n]*|[^\S\n]*)(?=\n)")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&#?\w{1,30};")
_SENTENCE_TAGS = ("s", "sentence")
_TEXT_TAGS = ("doc", "text")
_PARAGRAPH_TAGS = ("p", "head", "u", "div", "item", "speech")
_COLUMN_NAMES = {"word", "token", "form", "lemma", "pos", "upos", "tag", "textid"}
_FINAL = re.compile(r"[.!?…。]+")
_TEXT_MARK = re.compile(r"(?:@@|##)(\d+)|<[ph]>")
_TAGGED = {
    mark: re.compile(
        rf"\S+{re.escape(mark)}([A-Z{lower}][A-Z{lower}\d$*+:-]{{0,11}}|[^\w\s]{{1,3}})({re.escape(mark)}\S+)?"
    )
    # Lower case after an underscore is not a tag, but part of a word2vec phrase such as flea_market.
    for mark, lower in {"/": "a-z", "|": "a-z", "_": ""}.items()
}

_Run = tuple[int, str, str | None]
"""Consecutive tokens: the first line's number, their lines (each after a line break), and the tag or
empty line that follows them, if any."""


def vertical_pieces(path: Path, encoding: str, columns: Sequence[str] = ()) -> Iterator[Piece]:
    """Yield a piece for each sentence, with the attributes of the enclosing tags as their metadata.

    `columns` names the cells of a token in order. By default, they are inferred.
    """
    head = [line for _, line in islice(read_lines(path, encoding), 2000)]
    has_header = len(_COLUMN_NAMES.intersection("".join(head[:1]).lower().split("\t"))) > 2
    head = head[has_header:]
    layout = choose_layout([_decode(line).split("\t") for line in head if "\t" in line], columns)
    has_tags = any((tag := _TAG.fullmatch(line)) and tag[2] in _SENTENCE_TAGS for line in head)
    ends: tuple[str, ...] = (*_SENTENCE_TAGS, *_TEXT_TAGS, *(() if has_tags else _PARAGRAPH_TAGS))
    found = _token_runs(path, encoding)
    if has_header and (start := next(found, None)):
        found = chain([(2, "".join(start[1][1:].partition("\n")[1:]), start[2])], found)
    if not has_tags and not _ends_at_empty_lines(head, layout):
        found = _with_sentence_ends(found, layout, has_sent=any("\tSENT" in line for line in head))
    open_tags: dict[str, dict[str, str]] = {}
    runs: list[str] = []
    glued: set[int] = set()
    first = size = n_tokens = 0
    for number, run, after in chain(found, [(0, "", "</s>")]):
        if run:
            runs.append(run)
            first, size, n_tokens = first or number, size + len(run), n_tokens + run.count("\n")
            if size > MAX_LINE:
                raise too_long(path, first, "the sentence", "Put <s> and </s> around each sentence.")
        if after is None:
            continue
        tag = _TAG.fullmatch(after)
        if runs and (tag[2] in ends if tag else not has_tags):
            cells = {name: value for attributes in open_tags.values() for name, value in attributes.items()}
            yield Piece.of(size, _sentence, "".join(runs)[1:], layout, first, cells, glued)
            runs, glued, first, size, n_tokens = [], set(), 0, 0, 0
        if tag and tag[2] == "g":
            glued.add(n_tokens)
        elif tag and tag[1]:
            open_tags.pop(tag[2], None)
        elif tag and not runs and not tag[3].endswith(("/", "?")):
            open_tags.pop(tag[2], None)
            open_tags[tag[2]] = {
                f"{tag[2]}_id" if name == "id" else name: _decode("".join(value))
                for name, *value in _ATTRIBUTE.findall(tag[3])
            }


def tag_separator(lines: Sequence[str], share: float) -> str | None:
    """Return the character between word and tag, as in flea/NN, if over `share` of the tokens have it."""
    tokens = [token[:200] for line in lines[:20] for token in line.split(None, 30)[:30]]
    for mark, tagged in _TAGGED.items():
        if "".join(tokens).count(mark) <= share * len(tokens):  # This quick test rules out ordinary text.
            continue
        n_tagged = sum(
            mark in token and "://" not in token and bool(tagged.fullmatch(token)) for token in tokens
        )
        if n_tagged > max(2, share * len(tokens)):
            return mark
    return None


def tagged_pieces(path: Path, encoding: str, columns: Sequence[str] = ()) -> Iterator[Piece]:
    head = [line for _, line in islice(read_lines(path, encoding), 200) if line.strip()]
    if not (mark := tag_separator(head, share=0.5)):
        raise NcdbError(f"{path} has no words such as flea/NN or flea_NN. Name another --corpus-format.")
    counts = sorted(token.count(mark) for line in head for token in line.split())
    n_marks = counts[len(counts) // 2]
    rows = [token.rsplit(mark, n_marks) for line in head for token in line.split()][:2000]
    layout = choose_layout(rows, columns or (("word", "tag") if n_marks == 1 else ()))
    for first, block in read_blocks(path, encoding):
        yield Piece.of(len(block), _tagged_sentences, first, block, mark, n_marks, layout)


def _tagged_sentences(first: int, block: str, mark: str, n_marks: int, layout: Layout) -> Iterator[Sentence]:
    for number, line in lines_of(first, block):
        if tokens := ["\t".join(token.rsplit(mark, n_marks)) for token in line.split()]:
            yield from _sentence("\n".join(tokens), layout, number, {}, set())


def _word(line: str, layout: Layout) -> str:
    return "".join(line.split("\t")[layout.word : layout.word + 1]).strip()


def _ends_at_empty_lines(head: list[str], layout: Layout) -> bool:
    """Say whether empty lines separate sentences, as opposed to paragraphs or whole texts."""
    pairs = list(pairwise(head))
    n_empty = sum(bool(line.strip()) and not after.strip() for line, after in pairs[:-1])
    n_inner = sum(
        bool(_FINAL.fullmatch(_word(line, layout))) and _word(after, layout)[:1].isalnum()
        for line, after in pairs
    )
    return n_empty > 2 * n_inner


def _with_sentence_ends(runs: Iterator[_Run], layout: Layout, has_sent: bool) -> Iterator[_Run]:
    """Insert an empty line after final punctuation or TreeTagger's SENT, and any closing quotes."""
    has_ended, n_quotes = False, 0
    for first, run, after in runs:
        for number, line in enumerate(run.split("\n")[1:], first):
            word = _word(line, layout)
            is_final = "\tSENT" in line if has_sent else bool(_FINAL.fullmatch(word))
            closes = word in ("”", "’", "''", ")", "]") or (word in ('"', "“", "»", "«") and n_quotes % 2)
            mark = _TEXT_MARK.fullmatch(word)
            if mark or (has_ended and not is_final and not closes):
                yield number, "", f'<text id="{mark[1]}">' if mark and mark[1] else ""
                has_ended, n_quotes = False, 0
            if not mark:
                yield number, f"\n{line}", None
                has_ended = has_ended or is_final
                n_quotes += word in ('"', "„", "“", "”", "»", "«")
        if has_ended and after is not None and not after.startswith("<g"):
            yield first, "", ""
            has_ended, n_quotes = False, 0
        yield first, "", after


def _token_runs(path: Path, encoding: str) -> Iterator[_Run]:
    for number, block in read_blocks(path, encoding):
        *parts, last = _NO_TOKEN.split(f"\n{block}")
        for run, after in zip(parts[::2], parts[1::2], strict=True):
            yield number, run, after
            number += run.count("\n") + 1
        yield number, last[:-1], None


def _decode(text: str) -> str:
    # An entity must end in a semicolon. html.unescape alone would turn the "&copy" in a URL into ©.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _sentence(
    lines: str, layout: Layout, line: int, columns: dict[str, str], glued: set[int]
) -> list[Sentence]:
    # Slices of one list of cells are several times faster than a list for each token.
    cells = lines.replace("\n", "\t\n\t").split("\t")
    n_tokens = lines.count("\n") + 1
    step = (len(cells) + 1) // n_tokens
    is_even = len(cells) + 1 == step * n_tokens and cells[step - 1 :: step].count("\n") == n_tokens - 1

    def column(index: int | None) -> list[str]:
        if index is None:
            return []
        if is_even and index < step - 1:
            found = cells[index::step]
        else:
            found = ["".join(row.split("\t")[index : index + 1]) for row in lines.split("\n")]
        return list(map(_decode, found)) if "&" in lines else found

    words, lemmas = list(map(str.strip, column(layout.word))), column(layout.lemma)
    if layout.has_lemma_endings:
        lemmas = [LEMMA_ENDING.sub("", lemma) for lemma in lemmas]
    if not NO_LEMMA.isdisjoint(lemmas):
        lemmas = [word if lemma in NO_LEMMA else lemma for word, lemma in zip(words, lemmas, strict=True)]
    if glued:
        text = "".join(word if index in glued else f" {word}" for index, word in enumerate(words)).lstrip()
    else:
        text = " ".join(words)
    return [Sentence(text, line, columns, tokens=Tokens(words, lemmas, column(layout.tag), words))]
