"""Takes DataHub URNs apart and puts them together, without loading the SDK."""

import re
from functools import lru_cache
from typing import NamedTuple

DBT = "dbt"  # the platform of dbt's nodes, which describe tables of a warehouse

_DATASET = re.compile(r"urn:li:dataset:\(urn:li:dataPlatform:([^,]+),(.+),([^,]+)\)", re.DOTALL)
_FIELD_PREFIX = "urn:li:schemaField:("
_ESCAPES = {",": "%2C", "(": "%28", ")": "%29", "\u241f": "%E2%90%9F"}


class DatasetKey(NamedTuple):
    platform: str
    name: str
    env: str

    @property
    def urn(self) -> str:
        return f"urn:li:dataset:(urn:li:dataPlatform:{self.platform},{_escape(self.name)},{self.env})"


def entity_type(urn: str) -> str:
    parts = urn.split(":", 3)
    return parts[2] if len(parts) == 4 else ""


@lru_cache(maxsize=4096)  # a walk asks about the same few URNs again and again
def dataset_key(urn: str) -> DatasetKey | None:
    """None for the URN of anything but a dataset."""
    found = _DATASET.fullmatch(urn)
    return DatasetKey(found[1], _unescape(found[2]), found[3]) if found else None


def platform_of(urn: str) -> str:
    """Empty for the URN of anything but a dataset."""
    key = dataset_key(urn)
    return key.platform if key else ""


def ends_with(name: str, last_parts: str) -> bool:
    """Whether a dotted name ends with these parts, in any letter case: `wh.raw.orders` with `RAW.orders`."""
    return f".{name}".lower().endswith(f".{last_parts}".lower())


def field_urn(parent: str, path: str) -> str:
    return f"{_FIELD_PREFIX}{parent},{_escape(path)})"


def split_field_urn(urn: str) -> tuple[str, str] | None:
    """The parent's URN and the field path; None for the URN of anything but a column."""
    if not (urn.startswith(_FIELD_PREFIX) and urn.endswith(")")):
        return None
    parent, _, path = urn[len(_FIELD_PREFIX) : -1].rpartition(",")
    return (parent, _unescape(path)) if parent else None


def short_name(urn: str) -> str:
    """What people call the entity, as far as its URN tells."""
    if key := dataset_key(urn):
        return key.name
    identity = urn.split(":", 3)[-1]
    if not identity.startswith("("):
        return _unescape(identity)
    parts = identity[1:-1].split(",")
    on_platform = len(parts) == 3 and parts[0].startswith("urn:li:dataPlatform:")
    return _unescape(parts[1] if on_platform else parts[-1])


def _escape(text: str) -> str:
    for character, code in _ESCAPES.items():
        text = text.replace(character, code)
    return text


def _unescape(text: str) -> str:
    for character, code in _ESCAPES.items() if "%" in text else ():
        text = text.replace(code, character)
    return text
