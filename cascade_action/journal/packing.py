"""Values as bytes, for what only the release that wrote it will read. What lasts has a shape in `formats`."""

import hashlib
import json
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

Value = TypeVar("Value")


def pack(value: object) -> bytes:
    return zlib.compress(_json(value), level=1)


def unpack(kind: type[Value], body: bytes) -> Value:
    return cast(Value, _adapter(cast(Any, kind)).validate_python(json.loads(zlib.decompress(body)))[0])


def key_of(*values: object) -> str:
    """A digest of strings and dataclasses, with all their fields."""
    return hashlib.sha256(b"\n".join(map(_json, values))).hexdigest()


class Keys:
    """Makes the digest of a frozen value once, however many keys it is part of. It keeps the values alive."""

    def __init__(self, key: Callable[[Any], str] = key_of) -> None:
        self._key = key
        self._known: dict[int, tuple[object, str]] = {}

    def of(self, value: object) -> str:
        if id(value) not in self._known:
            self._known[id(value)] = value, self._key(value)
        return self._known[id(value)][1]


def _json(value: object) -> bytes:
    # Pydantic's writer is slow to build, and refuses the lone surrogate that stands for a byte which is not UTF-8.
    return json.dumps([value], separators=(",", ":"), check_circular=False, default=_plain).encode()


def _plain(value: Any) -> object:
    if isinstance(value, bytes):
        return urlsafe_b64encode(value).decode()
    return {name: getattr(value, name) for name in _field_names(cast(Any, type(value)))}


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Within a tuple, since pydantic takes no settings for a dataclass by itself."""
    return TypeAdapter(tuple[kind], config=ConfigDict(val_json_bytes="base64"))
