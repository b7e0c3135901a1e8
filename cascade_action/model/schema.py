"""A table's columns, and how to read them from DataHub's `schemaMetadata` aspect."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cascade_action.errors import CascadeError
from cascade_action.model.field_paths import KEY, is_key, message_type, own_types
from cascade_action.model.field_paths import column_name as column_name
from cascade_action.model.urns import split_field_urn

Json = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # a nested field is dotted: address.city; so is a field of a topic's key: [key].id
    type: str = ""  # in the warehouse's own words; empty when unknown
    nullable: bool = True
    key: bool = False
    description: str = ""
    field_path: str = ""  # DataHub's spelling of the name, where it differs
    tags: tuple[str, ...] = ()  # URNs that ingestion put in the schema; people's edits are in another aspect
    terms: tuple[str, ...] = ()
    partition: bool = False  # marked as a partition key, which some connectors leave out
    native_type: str = ""  # DataHub's `nativeDataType`, where `type` was worked out from more than that
    foreign_key: str = ""  # the name of its constraint, and its place if that has several columns: fk_order(2)


Schema = tuple[Column, ...]


def read_schema(aspect: Mapping[str, Any]) -> Schema:
    """Reads plain JSON, because the SDK's classes turn every type they do not know into a boolean."""
    fields = aspect.get("fields") if isinstance(aspect, Mapping) else None
    if not isinstance(fields, list):
        raise CascadeError("the schema has no list of `fields`")
    listed: dict[str, list[Column]] = {}  # a union lists its field again for each member type
    foreign_keys = _foreign_keys(aspect)
    for position, field in enumerate(fields, 1):
        try:
            column = _read_column(field, foreign_keys)
        except (AttributeError, KeyError, TypeError):
            raise CascadeError(f"field {position} of the schema is not a valid SchemaField") from None
        if is_key(column.field_path) and KEY not in listed and column.name != KEY:
            listed[KEY] = [Column(KEY, "struct", nullable=False, key=True)]
        if column.name:
            listed.setdefault(column.name, []).append(column)
    return _with_elements({name: _with_members(*entries) for name, entries in listed.items()})


def _with_members(column: Column, *members: Column) -> Column:
    """The column with its union spelt out: `union<int,string>`."""
    types = sorted({member.type for member in members} - {"union", "null"})
    if not types or not re.search(r"\bunion>*$", column.type):
        return column
    before, _, after = column.type.rpartition("union")
    return replace(column, type=f"{before}union<{','.join(types)}>{after}", native_type=column.native_type or "union")


def _with_elements(columns: dict[str, Column]) -> Schema:
    """JSON Schema lists the element of an array as a field named after its type. That goes into the array's type."""
    parents = {name.rpartition(".")[0] for name in columns}
    for name in [name for name in reversed(columns) if "." in name and name not in parents]:
        outer, _, label = name.rpartition(".")
        array = columns.get(outer)
        if array and array.type == "array" and own_types(columns[name].field_path) == [label]:
            columns[outer] = replace(array, type=f"array<{columns.pop(name).type}>", native_type="array")
    return tuple(columns.values())


def _foreign_keys(aspect: Mapping[str, Any]) -> dict[str, str]:
    """`Column.foreign_key` by field path. Of a column's several constraints, it is the last by name."""
    found: dict[str, str] = {}
    try:
        for key in aspect.get("foreignKeys") or ():
            name, urns = _text(key.get("name") or ""), key.get("sourceFields") or ()
            for place, field in enumerate(map(split_field_urn, urns), 1):
                if name and field:
                    found[field[1]] = max(found.get(field[1], ""), f"{name}({place})" if len(urns) > 1 else name)
    except (AttributeError, TypeError):
        raise CascadeError("a foreign key of the schema is not a valid ForeignKeyConstraint") from None
    return found


def _read_column(field: Json, foreign_keys: Mapping[str, str]) -> Column:
    path = _text(field["fieldPath"])
    name = column_name(path)
    if path != field["fieldPath"] or not isinstance(field.get("type") or {}, dict):  # a name must be exact
        raise TypeError(field)
    tags, terms = field.get("globalTags"), field.get("glossaryTerms")
    native_type = _text(field.get("nativeDataType") or "")
    from_path = message_type(path, native_type, field.get("jsonProps"))
    return Column(
        name=name,
        type=storable(from_path or native_type),
        nullable=bool(field.get("nullable")),
        key=bool(field.get("isPartOfKey")),
        description=_text(field.get("description") or ""),
        field_path="" if path == name else path,
        tags=tuple(_text(entry["tag"]) for entry in tags["tags"]) if tags else (),
        terms=tuple(_text(entry["urn"]) for entry in terms["terms"]) if terms else (),
        partition=bool(field.get("isPartitioningKey")),
        native_type=native_type if from_path else "",
        foreign_key=foreign_keys.get(path, ""),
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
