"""Gets the answers to many requests: those that are kept from before, and the rest in parallel."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any

from ncdb.errors import NcdbError
from ncdb.inputs.text import counted
from ncdb.methods.chat.address import Address
from ncdb.methods.chat.answers import N_LIKELIEST, Answer, KeptAnswers
from ncdb.methods.chat.prompt import Messages
from ncdb.progress import progress
from ncdb.warehouse.runs import digest

log = logging.getLogger(__name__)

SETTINGS: dict[str, Any] = {
    # Enough to state a digit in a few words, in case the server returns no probabilities.
    "max_tokens": 16,
    "temperature": 0,
    "logprobs": True,
    "top_logprobs": N_LIKELIEST,
    # These turn thinking off: the first for Ollama and OpenAI, the second for llama.cpp and vLLM.
    "reasoning_effort": "none",
    "chat_template_kwargs": {"enable_thinking": False},
}


class Asker:
    """One model on one server."""

    def __init__(self, address: Address, model: str, parallel: int) -> None:
        self._address, self._model, self._parallel = address, model, parallel
        self._announced: set[str] = set()
        self._refused: set[str] = set()
        self._has_noted_text = False

    def announce(self, requests: Iterable[Messages]) -> None:
        """Say how many of these requests will be sent, unless an earlier announcement included them."""
        keys = set(map(self._key, requests))
        if not (missing := keys - self._kept.by_key.keys()) <= self._announced:
            self._announced = missing
            kept = (
                f" The answers to {len(keys - missing):,} more are already in {self._kept.path}."
                if keys - missing
                else ""
            )
            log.info(
                "Sending %s to %s at %s, up to %d at a time.%s",
                *(counted(len(missing), "request"), self._model, self._address.url, self._parallel, kept),
            )

    def answers(self, requests: Sequence[Messages]) -> list[Answer | None]:
        """Return the answer to each request, or None where the server refuses its text."""
        keys, known = list(map(self._key, requests)), self._kept.by_key
        missing = {
            key: messages
            for key, messages in zip(keys, requests, strict=True)
            if key not in known and key not in self._refused
        }
        if missing:
            self._send(missing, requests)
        self._note_text(keys)
        return [known.get(key) for key in keys]

    def _send(self, missing: dict[str, Messages], requests: Sequence[Messages]) -> None:
        try:
            from ncdb.methods.chat.server import Server
        except ImportError:
            raise NcdbError(
                "--method chat needs openai. In ncdb's folder, run: pip install '.[chat]'"
            ) from None
        self._kept.require_writable()
        self.announce(requests)
        server = Server(self._address, self._model, SETTINGS)
        failures: list[NcdbError] = []

        def ask(key: str) -> None:
            # After a failure nothing more is sent. Answers on their way are paid for, so they are awaited.
            try:
                if failures:
                    return
                if answer := server.ask(missing[key]):
                    self._kept.add(key, answer)
                else:
                    self._refused.add(key)
            except NcdbError as error:
                failures.append(error)

        first, *rest = missing
        # Ctrl-C does not wait for this pool's threads, as it would for those of concurrent.futures.
        with (
            closing(server),
            ThreadPool(self._parallel) as pool,
            progress("Asking", "request", total=len(missing)) as bar,
        ):
            # The first goes alone, to find a wrong key, a lack of logprobs, or a refused setting.
            for keys in ([first], rest):
                for _ in pool.imap_unordered(ask, keys):
                    bar.update()
                self._note_text(keys)
        if failures:
            raise failures[0]

    def _note_text(self, keys: Iterable[str]) -> None:
        """Warn, once, if any of these answers had to be read from the reply's text."""
        answers = filter(None, map(self._kept.by_key.get, keys))
        if not self._has_noted_text and any(answer.is_from_text for answer in answers):
            self._has_noted_text = True
            log.warning(
                "The server returned no probabilities (logprobs) for the digit, so it is read from the text. "
                "Many of these scores will be tied."
            )

    def _key(self, messages: Messages) -> str:
        return digest([self._address.url, self._model, messages, SETTINGS])

    @cached_property
    def _kept(self) -> KeptAnswers:
        return KeptAnswers(self._address.url, self._model)
