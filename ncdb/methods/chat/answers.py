"""Reads the score in a server's reply, and keeps it so that no request is paid for twice."""

import math
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from ncdb.errors import NcdbError
from ncdb.methods.unstored import cache_folder
from ncdb.warehouse.runs import digest

N_LIKELIEST = 20

# Some servers give a token as the vocabulary spells it, with a sign for its space.
_BLANKS = " \t\r\n▁ĠĊ"
_DIGITS = {str(digit): digit for digit in range(6)}
_THOUGHT = re.compile(r"<think>.*?(</think>|$)|\[THINK\].*?(\[/THINK\]|$)", re.DOTALL)
_SCALE = re.compile(r"\b0 ?(to|and|[-–]) ?5\b|(/|out of) ?5\b")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


class Answer(msgspec.Struct, frozen=True):
    """All that is kept of a reply. Its text is not, since it may repeat the user's."""

    score: float | None
    is_from_text: bool = False


class _Token(msgspec.Struct):
    token: str = ""
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Choice(msgspec.Struct):
    message: _Message
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Reply(msgspec.Struct):
    choices: tuple[_Choice]


def read_answer(reply: object, model: str) -> Answer:
    """Read the parsed JSON of a chat completion. Anything else raises `msgspec.ValidationError`."""
    [choice] = msgspec.convert(reply, _Reply).choices
    content = choice.message.content or ""
    text = _THOUGHT.sub("", content)
    # A server that hides the thinking spends all the tokens on it, and returns nothing.
    is_hidden = not content and choice.finish_reason == "length"
    has_thought = text != content or choice.message.reasoning or choice.message.reasoning_content or is_hidden
    if has_thought and not text.strip():
        raise NcdbError(
            f"The model {model} thinks before it answers, although ncdb asked the server to turn that off. "
            "A score needs the answer's first token. Turn thinking off in the server's settings, "
            "or choose a model that does not reason."
        )
    tokens = (choice.logprobs and choice.logprobs.content) or [_Token()]
    # Some tokenizers put the space before a digit in a token of its own.
    first = next((token for token in tokens if token.token.strip(_BLANKS)), tokens[0])
    if has_thought or not first.top_logprobs:
        return Answer(_stated_digit(text), is_from_text=True)
    return Answer(_mean_digit(first.top_logprobs))


def _mean_digit(likeliest: list[_Token]) -> float | None:
    chances = [(math.exp(min(one.logprob, 0)), one.token) for one in likeliest if one.logprob is not None]
    digits = [
        (chance, digit)
        for chance, token in sorted(chances, reverse=True)[:N_LIKELIEST]
        if chance and (digit := _DIGITS.get(token.strip(_BLANKS))) is not None
    ]
    total = sum(chance for chance, _ in digits)
    return sum(chance * digit for chance, digit in digits) / total if digits else None


def _stated_digit(text: str) -> float | None:
    """Read "4", "**4**/5" or "I would say 4". Of several numbers, none is taken."""
    numbers = set(_NUMBER.findall(_SCALE.sub("", text.strip().partition("\n")[0])))
    return _DIGITS.get(numbers.pop()) if len(numbers) == 1 else None


class KeptAnswers:
    """The answers of one model on one server, by the hashes of their requests.

    Each is added to a file as one line. So a kill loses at most that line, and commands can share the file.
    """

    def __init__(self, address: str, model: str) -> None:
        readable = re.sub(r"[^\w.-]", "_", model)[:60]
        self.path: Path = cache_folder() / "chat" / f"{readable}-{digest([address, model], 8)}.jsonl"
        self.by_key: dict[str, Answer] = {}
        with suppress(OSError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(msgspec.DecodeError, UnicodeError):
                    key, self.by_key[key] = msgspec.json.decode(line, type=tuple[str, Answer])

    def add(self, key: str, answer: Answer) -> None:
        self.by_key[key] = answer
        self._append(b"\n" + msgspec.json.encode((key, answer)))

    def require_writable(self) -> None:
        self._append(b"")

    def _append(self, content: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(content)
        except OSError as error:
            raise NcdbError(
                f"{self.path}: the model's answers cannot be kept there: {error.strerror}. "
                "Make room, or set XDG_CACHE_HOME to another folder."
            ) from None
