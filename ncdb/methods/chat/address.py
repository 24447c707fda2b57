"""Where the server is, and the secrets that go to it and nowhere else."""

import os
import re
from base64 import b64encode
from urllib.parse import unquote, urlsplit

from ncdb.errors import UsageError

KEY_VARIABLE = "NCDB_API_KEY"
EXAMPLE = "http://127.0.0.1:11434/v1"

_TELLING_LENGTH = 4
"""A server may quote only part of a secret. A word with this many of its characters in a row is hidden."""


class Address:
    """The base of an API. `url` has no name or password, so it can be shown."""

    def __init__(self, given: str) -> None:
        try:
            parts = urlsplit(given.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            (parts.hostname or "").encode("idna")
        except ValueError:
            is_valid = False
        if not is_valid or not given.isprintable() or parts.query or parts.fragment or "@" in parts.path:
            # The address is not quoted, since it may hold a password.
            raise UsageError(
                f"--server must be an address such as {EXAMPLE}, without ? or #. "
                f"A key goes in {KEY_VARIABLE}."
            )
        login, _, host = parts.netloc.rpartition("@")
        self.url = (
            f"{parts.scheme}://{host.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions')}"
        )
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} has characters that are not valid in a key. Set it again.")
        if key and login:
            raise UsageError(f"Give either {KEY_VARIABLE} or a name and password in --server, and not both.")
        name, _, password = map(unquote, login.partition(":"))
        encoded = b64encode(f"{name}:{password}".encode()).decode() if login else ""
        self.authorization = f"Basic {encoded}" if login else f"Bearer {key}" if key else None
        self._pieces = {
            secret[start : start + _TELLING_LENGTH]
            for secret in filter(None, [key, encoded, *name.split(), *password.split()])
            for start in range(max(1, len(secret) - _TELLING_LENGTH + 1))
        }

    def without_secrets(self, text: str) -> str:
        return re.sub(r"\S+", lambda word: "***" if any(map(word[0].count, self._pieces)) else word[0], text)
