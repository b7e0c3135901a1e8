"""Keeps Cascade's own secrets out of the text that it stores, logs and sends.

Each secret is remembered where it enters the process, so that any part can hide all of them.
"""

import json
import logging
import math
import re
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from urllib.parse import quote, quote_plus, unquote, urlsplit

_MASK = "***"
_SHORTEST = 4  # masking the value of DBT_THREADS=1 would only garble the output
_PIECE = 8  # characters in a row, by which a secret that was cut or wrapped is still known
_WORD = re.compile(r"[a-z_]{,16}")  # such as the password `postgres`, which is also part of many a dataset's name
_URL_PASSWORD = re.compile(r"//[^/:@]*:([^/]+)@")
_ESCAPE = re.compile(r"%[0-9A-F]{2}")


class _Secrets:
    """Some secrets, each with the time at which it stops working, and all the ways in which they may be written."""

    def __init__(self, expiry: dict[str, float]) -> None:
        self.expiry = expiry

    @cached_property
    def forms(self) -> set[str]:
        return {form for secret in self.expiry for form in _forms(secret)}

    @cached_property
    def pieces(self) -> set[str]:
        return {form[start : start + _PIECE] for form in self.forms for start in range(len(form) - _PIECE + 1)}

    @cached_property
    def unmistakable(self) -> set[str]:
        """The forms that can be nothing else. One that could be an ordinary word counts only within a URL."""
        return {form if len(form) >= _PIECE and not _WORD.fullmatch(form) else f":{form}@" for form in self.forms}


_known = _Secrets({})  # replaced and never changed, so readers need no lock
_lock = threading.Lock()


def remember(*secrets: str | None, until: float = math.inf) -> None:
    """Masks these from now on. `until`, in seconds since the epoch, is for a token that expires."""
    global _known
    new = {text: until for secret in secrets if len(text := (secret or "").strip()) >= _SHORTEST}
    with _lock:
        if not new.items() <= _known.expiry.items():
            now = time.time()
            _known = _Secrets({secret: end for secret, end in _known.expiry.items() if end > now} | new)


def remember_credentials(url: str | None) -> None:
    """Remembers the password in a URL, and any parameter that is named like a secret."""
    named = re.findall(r"[?&;][\w-]*(?:password|token|secret|key|sig)=([^&#]+)", url or "", re.IGNORECASE)
    found = (*_URL_PASSWORD.findall(url or ""), *named)
    remember(*found, *map(unquote, found))


def remember_webhook(url: str) -> None:
    """Remembers a webhook's path, which lets anyone post. Its host and words such as `/services/` are no secret."""
    remember_credentials(url)
    try:
        address = urlsplit(url)
    except ValueError:
        remember(url)
        return
    parts = re.split(r"[/&=]", f"{address.path}/{address.query}")
    remember(*([part for part in parts if len(part) >= _PIECE and not _WORD.fullmatch(part)] or [url]))


def mask(text: str, others: Iterable[str] = ()) -> str:
    """What another program said, with `***` for each secret or piece of one, and for each of `others`."""
    known = _known
    wholes = (form for form in known.forms if len(form) < _PIECE)
    pieces = ((at, at + _PIECE) for at in range(len(text)) if text[at : at + _PIECE] in known.pieces)
    return _covered(text, [*pieces, *_places(text, (*wholes, *(each for each in others if len(each) >= _SHORTEST)))])


def mask_whole(text: str) -> str:
    """Cascade's own words, or a user's code, with `***` for each whole secret. Names that resemble one stay."""
    return _covered(text, list(_places(text, _known.unmistakable)))


def _forms(secret: str) -> Iterator[str]:
    """The secret as it is, escaped for JSON or a URL, and in base64. A key's lines count by themselves too."""
    secret = secret.replace("\\n", "\n") if secret.startswith("-----") else secret
    yield from (line for line in secret.splitlines() if len(line) >= _PIECE and not line.startswith("-----"))
    data = secret.encode(errors="replace")
    escaped = (quote(data), quote(data, safe=""), quote_plus(data))
    yield from (secret, json.dumps(secret)[1:-1], *escaped)
    yield from (_ESCAPE.sub(lambda escape: escape[0].lower(), each) for each in escaped)
    for encode in (b64encode, urlsafe_b64encode):
        yield encode(data).decode()
        # Within a longer text, such as `user:password`, it starts at any of three places in a group of bytes.
        for offset in range(3):
            yield encode(bytes(offset) + data).decode()[math.ceil(offset * 4 / 3) : (offset + len(data)) * 4 // 3]


def _places(text: str, secrets: Iterable[str]) -> Iterator[tuple[int, int]]:
    for secret in secrets:
        if secret in text:
            yield from (found.span() for found in re.finditer(re.escape(secret), text))


def _covered(text: str, places: list[tuple[int, int]]) -> str:
    """The text with one mask for each run of places that touch or overlap."""
    if not places:
        return text
    hidden = {at for start, end in places for at in range(start, end)}
    runs = groupby(enumerate(text), lambda each: each[0] in hidden)
    return "".join(_MASK if is_hidden else "".join(character for _, character in run) for is_hidden, run in runs)


def _mask_record(record: logging.LogRecord) -> bool:
    if (message := mask_whole(record.getMessage())) != record.getMessage():
        record.msg, record.args = message, None
    if record.exc_info:  # a formatter uses this text if it is there
        record.exc_text = mask_whole(logging.Formatter().formatException(record.exc_info))
    return True


logging.getLogger("datahub_actions.cascade").addFilter(_mask_record)
