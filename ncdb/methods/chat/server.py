"""Sends one request at a time with the `openai` client, and explains what goes wrong.

Importing the client takes most of a second, so this module is imported only when there is something to ask.
"""

import json
import logging
import re
from typing import Any

import httpx2
import msgspec
import openai

from ncdb.errors import NcdbError
from ncdb.inputs.text import shorten
from ncdb.methods.chat.address import EXAMPLE, KEY_VARIABLE, Address
from ncdb.methods.chat.answers import Answer, read_answer
from ncdb.methods.chat.prompt import Messages

log = logging.getLogger(__name__)

_RETRIES = 6
_TIMEOUT = httpx2.Timeout(300, connect=5)
"""In seconds. A local server may first have to load a large model."""
_NOTABLE_WAIT = 3

_SWITCHES = ("chat_template_kwargs", "reasoning_effort")
_DISPENSABLE = {
    "chat_template_kwargs": "chat_template_kwargs|enable_thinking",
    "reasoning_effort": "reasoning.?effort",
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "logprobs": "logprobs",
}
"""The settings that a server may refuse, the least needed first, and how its message would name them."""
_ABOUT_THE_TEXT = re.compile(r"(?i)context.(length|size|window)|too long|content.(filter|policy|management)")


class _HttpClient(httpx2.Client):
    """Sends only ncdb's own headers, and only to the address: it follows no redirect."""

    def __init__(self, address: Address) -> None:
        # A proxy could read plain HTTP, but HTTPS only passes through it.
        super().__init__(trust_env=address.url.startswith("https:"), limits=openai.DEFAULT_CONNECTION_LIMITS)
        self._address = address
        self._has_reached = False

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        # The request is built anew, because `openai` adds headers from variables meant for OpenAI's service.
        headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "ncdb"}
        if self._address.authorization:
            headers["Authorization"] = self._address.authorization
        if self.is_closed:
            raise NcdbError("The job was stopped.")
        try:
            response = super().send(
                self.build_request(
                    "POST", request.url, content=request.content, headers=headers, timeout=_TIMEOUT
                )
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            # `openai` would try again, which is right only for a server that has been up.
            if self._has_reached:
                raise
            raise _unreachable(self._address, error) from None
        self._has_reached = True
        return response


class Server:
    """A connection that several threads may share. The client retries 408, 409, 429, 5xx and timeouts."""

    def __init__(self, address: Address, model: str, settings: dict[str, Any]) -> None:
        self._address, self._model, self._settings = address, model, settings
        try:
            self._client = openai.OpenAI(
                base_url=address.url,
                api_key="replaced by _HttpClient",
                max_retries=_RETRIES,
                on_retry=self._note_wait,
                http_client=_HttpClient(address),
            )
        except (httpx2.InvalidURL, ValueError, ImportError) as error:  # The last two are a proxy's.
            raise _unreachable(address, error) from None
        self._has_noted_wait = False

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: Messages) -> Answer | None:
        """Return the answer, or None if the server refuses this text but may take another."""
        settings = self._settings
        try:
            body = {"model": self._model, "messages": messages, **settings}
            reply = self._client.post("/chat/completions", cast_to=httpx2.Response, body=body)
        except openai.APIConnectionError as error:
            raise _unreachable(self._address, error.__cause__ or error) from None
        except openai.APIStatusError as error:
            reply = error.response
        if reply.status_code in (400, 403, 413, 422):
            if _ABOUT_THE_TEXT.search(_message(reply)):
                return None
            if fewer := self._without_refused(settings, reply):
                self._settings = fewer
                return self.ask(messages)
        try:
            return read_answer(_body(reply), self._model)
        except msgspec.ValidationError:
            raise NcdbError(self._explain(reply)) from None

    def _without_refused(self, settings: dict[str, Any], reply: httpx2.Response) -> dict[str, Any] | None:
        """Return the settings to try next, if the server may have refused one that a score can do without."""
        named = [
            key for key, name in _DISPENSABLE.items() if key in settings and re.search(name, reply.text, re.I)
        ]
        if not named and reply.status_code != 403 and self._model not in _message(reply):
            named = [key for key in _SWITCHES if key in settings]
        if not named:
            return None
        fewer = {key: value for key, value in settings.items() if key.removeprefix("top_") != named[0]}
        return fewer | ({"max_completion_tokens": settings["max_tokens"]} if named[0] == "max_tokens" else {})

    def _explain(self, reply: httpx2.Response) -> str:
        status = reply.status_code
        if status in (401, 403):
            given = "Check the key" if self._address.authorization else "It needs a key. Put that"
            advice = f"{given} in {KEY_VARIABLE}."
        elif 300 <= status < 400:
            advice = "ncdb follows no redirect, since text goes only where you say. Correct --server."
        elif status in (408, 409, 429) or status >= 500:
            advice = "The answers so far are kept. Try again later, perhaps with a lower --parallel."
            if wait := self._address.without_secrets(reply.headers.get("Retry-After", "")):
                advice += f" The server's Retry-After is {shorten(wait)}."
        else:
            advice = (
                f'Check that it has the model "{self._model}", '
                f"and that --server is the base of an OpenAI-compatible API, such as {EXAMPLE}."
            )
        said = shorten(self._address.without_secrets(" ".join(_message(reply).split())), 300)
        return f"The server {self._address.url} gave no answer, but status {status}: {said}. {advice}"

    def _note_wait(self, event: Any) -> None:
        if (event.planned_delay >= _NOTABLE_WAIT or event.reason == "timeout") and not self._has_noted_wait:
            self._has_noted_wait = True
            log.info("The server is busy or failing. Trying again in %.1f seconds.", event.planned_delay)


def _body(reply: httpx2.Response) -> object:
    try:
        # msgspec would refuse a token that is half a character, and a logprob of -Infinity.
        return json.loads(reply.text)
    except ValueError:
        return reply.text


def _message(reply: httpx2.Response) -> str:
    """Return the message in an error's JSON, or else the whole body."""
    body = _body(reply)
    for key in ("error", "message"):
        body = body.get(key, body) if isinstance(body, dict) else body
    return str(body)


def _unreachable(address: Address, error: BaseException) -> NcdbError:
    return NcdbError(
        f"The server {address.url} does not answer: {address.without_secrets(str(error)).rstrip('.')}. "
        "Start it, or check --server, and run the command again. Any answers so far are kept."
    )
