"""Reads one aspect's JSON in any of DataHub's spellings, and gives it in the one that GMS sends."""

import hashlib
import json
import re
from typing import Any

from cascade_action.catalog.protocol import ABSENT
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type

_AVRO_NAMESPACE = "com.linkedin.pegasus2avro."
_NULL = re.compile(r"null\s*[,}]")


def decoder_for(text: str) -> json.JSONDecoder:
    """A decoder that converts Avro's nulls and namespace if the text has any; that one is slower."""
    return _AVRO if _AVRO_NAMESPACE in text or _NULL.search(text) else _PLAIN


def parse(text: str) -> Any:
    return decoder_for(text).decode(text)


def checked(name: str, value: Any) -> Json:
    """The value itself. Raises `ValueError` for one that a server would not store and Cascade could misread."""
    if not isinstance(value, dict):
        raise ValueError(f"{name} is not a JSON object")
    if name == "schemaMetadata":
        fields = value.get("fields")
        if not isinstance(fields, list) or not all(map(_has_path, fields)):
            raise ValueError("schemaMetadata needs a list of `fields`, each with a `fieldPath`")
    return value


def digest(value: Json | None) -> str:
    """A hash of the value, which serves as its version where there is no server."""
    if value is None:
        return ABSENT
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()


def key_aspect(urn: str) -> str:
    """The aspect that an entity has for as long as it exists."""
    kind = entity_type(urn)
    return "corpUserKey" if kind == "corpuser" else f"{kind}Key"


def _has_path(field: Any) -> bool:
    return isinstance(field, dict) and isinstance(field.get("fieldPath"), str)


def _as_pegasus(pairs: list[tuple[str, Any]]) -> Json:
    if len(pairs) == 1 and pairs[0][0].startswith(_AVRO_NAMESPACE):
        return {"com.linkedin." + pairs[0][0].removeprefix(_AVRO_NAMESPACE): pairs[0][1]}
    return {key: value for key, value in pairs if value is not None and key != "fieldDiscriminator"}


_PLAIN = json.JSONDecoder()
_AVRO = json.JSONDecoder(object_pairs_hook=_as_pegasus)
