"""Reads SubRip and WebVTT subtitles as running text, in which a sentence goes on from cue to cue."""

import re
from collections.abc import Iterator
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.layout import SENTENCE_END
from ncdb.inputs.corpus.markup import Paragraphs
from ncdb.inputs.corpus.sentences import SOFT_BREAK
from ncdb.inputs.text import read_lines

TIMING = re.compile(r"\s*(\d+:)?\d+:\d+[.,]\d+ *--> *(\d+:)?\d+:\d+[.,]\d+")

_WORD_TIME = re.compile(r"<[\d:.]+>")
_NOT_SPEECH = re.compile(r"^(?:[-–]|>>|&gt;&gt;)\s*|\[[^\[\]]*\]|[♪♫]")
_TRAILING_DOTS = re.compile(r"(?:\.\.\.|…)(\r+)(?:\.\.\.|…) ?")
_PAUSE_MILLISECONDS = 2000
_MAX_UNPUNCTUATED = 300
"""Automatic captions have no full stops, so they are cut at a line's end after this many characters."""


def read_subtitles(path: Path, encoding: str) -> Paragraphs:
    """Yield stretches of speech. One ends at a pause, unless the sentence clearly goes on after it."""
    text, first, last, n_unpunctuated = "", 0, 0, 0
    for number, line, is_after_pause in _spoken_lines(path, encoding):
        goes_on = not line[0].isupper() and not text.islower()
        if text and ((is_after_pause and not goes_on) or n_unpunctuated > _MAX_UNPUNCTUATED):
            yield first, _TRAILING_DOTS.sub(r"\1", text)
            text, n_unpunctuated = "", 0
        first = first if text else number
        text += SOFT_BREAK * max(1, number - last) + line if text else line
        last = number
        n_unpunctuated = 0 if ". " in line or SENTENCE_END.search(line[-10:]) else n_unpunctuated + len(line)
    yield first, _TRAILING_DOTS.sub(r"\1", text)


def _spoken_lines(path: Path, encoding: str) -> Iterator[tuple[int, str, bool]]:
    """Yield each line's number and text, and whether a pause comes before it."""
    import pysubs2

    previous: list[str] = []
    end = 0
    for number, cue in _cues(path, encoding):
        format = "srt" if "," in cue.partition("-->")[0] else "vtt"
        for event in pysubs2.SSAFile.from_string(cue, format):
            lines = [" ".join(words) for line in event.plaintext.split("\n") if (words := line.split())]
            # Rolling captions show the end of each cue again at the start of the next.
            n_repeated = max(n for n in range(len(lines) + 1) if not n or lines[:n] == previous[-n:])
            n_repeated *= event.start <= end
            is_after_pause = event.start - end >= _PAUSE_MILLISECONDS
            for index, line in enumerate(lines[n_repeated:], n_repeated):
                if line := " ".join(_NOT_SPEECH.sub(" ", line).split()):
                    yield number + 1 + index, line, is_after_pause
                    is_after_pause = False
            previous, end = lines, event.end


def _cues(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield each cue from its times to the next empty line, with the number of its first line.

    Given the whole file, pysubs2 would read WebVTT's comments and the names of cues as text.
    """
    lines: list[str] = []
    first, is_open, has_text = 0, False, False
    for number, line in read_lines(path, encoding):
        has_text |= bool(line.strip()) and not line.startswith("WEBVTT")
        if TIMING.match(line):
            if lines:
                yield first, "\n".join(lines)
            first, lines, is_open = number, [line], True
        elif is_open := is_open and (bool(line) or len(lines) == 1):
            lines.append(_WORD_TIME.sub("", line))
    if lines:
        yield first, "\n".join(lines)
    elif has_text:
        raise NcdbError(
            f"{path} has no times such as 00:00:01,000 --> 00:00:03,500, so it holds no subtitles. "
            "Name its format with --corpus-format."
        )
