"""A table's columns, and how to read them from DataHub's `schemaMetadata` aspect."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from cascade_action.errors import CascadeError

Json = dict[str, Any]

# A type may hold brackets of its own: [type=int[]].
_V2_ANNOTATION = re.compile(r"\[(?:version|type|key)=.*?\](?:\.|$)")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # a nested field is dotted: address.city
    type: str = ""  # in the warehouse's own words; empty when unknown
    nullable: bool = True
    key: bool = False
    description: str = ""
    field_path: str = ""  # DataHub's spelling of the name, where it differs
    tags: tuple[str, ...] = ()  # URNs that ingestion put in the schema; people's edits are in another aspect
    terms: tuple[str, ...] = ()


Schema = tuple[Column, ...]


def column_name(field_path: str) -> str:
    """A v2 path holds the column's type, so only the bare name is stable across a retype."""
    if not field_path.startswith("[version="):
        return field_path
    return _V2_ANNOTATION.sub("", field_path).rstrip(".")


def read_schema(aspect: Mapping[str, Any]) -> Schema:
    """Reads plain JSON, because the SDK's classes turn every type they do not know into a boolean."""
    fields = aspect.get("fields") if isinstance(aspect, Mapping) else None
    if not isinstance(fields, list):
        raise CascadeError("the schema has no list of `fields`")
    columns: dict[str, Column] = {}
    for position, field in enumerate(fields, 1):
        try:
            column = _read_column(field)
        except (AttributeError, KeyError, TypeError):
            raise CascadeError(f"field {position} of the schema is not a valid SchemaField") from None
        if column.name:
            columns.setdefault(column.name, column)  # a union lists its field again for each member type
    return tuple(columns.values())


def _read_column(field: Json) -> Column:
    path = _text(field["fieldPath"])
    name = column_name(path)
    if path != field["fieldPath"] or not isinstance(field.get("type") or {}, dict):  # a name must be exact
        raise TypeError(field)
    tags, terms = field.get("globalTags"), field.get("glossaryTerms")
    return Column(
        name=name,
        type=_text(field.get("nativeDataType") or ""),
        nullable=bool(field.get("nullable")),
        key=bool(field.get("isPartOfKey")),
        description=_text(field.get("description") or ""),
        field_path="" if path == name else path,
        tags=tuple(_text(entry["tag"]) for entry in tags["tags"]) if tags else (),
        terms=tuple(_text(entry["urn"]) for entry in terms["terms"]) if terms else (),
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return storable(value)


def storable(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which JSON can hold and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def same_names(names: Iterable[str], among: Collection[str]) -> dict[str, str]:
    """Each name's spelling among others: the exact one, or else the only one that differs in letter case alone."""
    exact = set(among)
    wanted = list(names)
    found = {name: name for name in wanted if name in exact}
    spellings: dict[str, list[str]] = {}
    for other in exact - found.keys():
        spellings.setdefault(other.casefold(), []).append(other)
    for name in wanted:
        if name not in found and len(spellings.get(name.casefold(), ())) == 1:
            found[name] = spellings.pop(name.casefold())[0]
    return found
