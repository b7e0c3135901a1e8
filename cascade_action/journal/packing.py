"""Values as bytes, for what only the release that wrote it will read. What lasts has a shape in `formats`."""

import hashlib
import json
import zlib
from base64 import urlsafe_b64encode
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


def _json(value: object) -> bytes:
    # Pydantic's own JSON refuses a lone surrogate, such as stands for a byte of a path that is not UTF-8.
    plain = _adapter(cast(Any, type(value))).dump_python((value,))
    return json.dumps(plain, separators=(",", ":"), default=lambda data: urlsafe_b64encode(data).decode()).encode()


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Within a tuple, since pydantic takes no settings for a dataclass by itself."""
    return TypeAdapter(tuple[kind], config=ConfigDict(val_json_bytes="base64"))
