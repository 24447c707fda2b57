"""Turns a template into the messages that ask for one rating."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs import records
from ncdb.inputs.records import TARGETS, Compound, Target
from ncdb.inputs.text import read_lines
from ncdb.languages import get_language

log = logging.getLogger(__name__)

Messages = list[dict[str, str]]

SHIPPED = Path(__file__).with_name("prompt.txt")
_NAMES = ("compound", "modifier", "head", "language", "sentences", "target")
# Other braces stay as they are, so that a prompt can show JSON.
_PLACEHOLDER = re.compile(r"\{(\w+)\}|\{\{ ?(\w+) ?\}\}")
_EXAMPLE_ANSWER = re.compile(r"^\[assistant\](.*)$", re.MULTILINE)
_MAX_CONTEXT = 400
"""The most characters on each side of the compound. A table's cell may hold a whole document."""


class Prompt:
    """A template. Each line `[assistant] 5` ends a message of the user's, and gives an example's answer."""

    def __init__(self, path: Path) -> None:
        self.turns = _turns(path)
        names = {one or other for turn in self.turns for one, other in _PLACEHOLDER.findall(turn)}
        known = ", ".join(f"{{{name}}}" for name in _NAMES)
        if unknown := sorted(names.difference(_NAMES)):
            raise NcdbError(f"{path}: {{{unknown[0]}}} is not a placeholder. The placeholders are {known}.")
        if not any(self.turns) or (names and not self.turns[-1]):
            raise NcdbError(f"{path}: the prompt must end with a question. Write one, with some of {known}.")
        if not names:
            # These are only instructions, so the usual question follows them.
            self.turns[-1] = f"{self.turns[-1]}\n\n{_turns(SHIPPED)[-1]}".strip()
            names = set(_NAMES)
        if names <= {"language"}:
            raise NcdbError(f"{path}: the prompt never names the compound. Put {{compound}} in it.")
        self.has_sentences = "sentences" in names
        self.targets = TARGETS if "target" in names else TARGETS[:1]
        if "target" not in names:
            log.info("%s has no {target}, so the head and the modifier get no scores.", path)

    def messages(
        self, compound: Compound, target: Target, sentences: Sequence[records.Sequence], language: str
    ) -> Messages:
        part = "the whole of" if target == "compound" else f'the word "{getattr(compound, target)}" in'
        values = {
            "compound": compound.name,
            "modifier": compound.modifier,
            "head": compound.head,
            "language": get_language(language).name,
            "sentences": "\n".join(f"Sentence: {_excerpt(sentence)}" for sentence in sentences),
            "target": f'{part} "{compound.name}"',
        }
        turns = self.turns if sentences else [turn.replace("\n{sentences}\n", "\n") for turn in self.turns]
        return [
            {
                "role": "assistant" if place % 2 else "user",
                "content": _PLACEHOLDER.sub(lambda found: values[found[1] or found[2]], turn),
            }
            for place, turn in enumerate(turns)
        ]


def _turns(path: Path) -> list[str]:
    text = "\n".join(line for _, line in read_lines(path))
    return [turn.strip() for turn in _EXAMPLE_ANSWER.split(text)]


def _excerpt(sentence: records.Sequence) -> str:
    offsets = sentence.modifier + sentence.head
    return " ".join(sentence.text[max(0, min(offsets) - _MAX_CONTEXT) : max(offsets) + _MAX_CONTEXT].split())
