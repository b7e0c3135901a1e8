"""A table's columns, and how to read them from DataHub's `schemaMetadata` aspect."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

_V2_ANNOTATION = re.compile(r"\[(?:version|type|key)=[^\]]*\]\.?")


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # a nested field is dotted: address.city
    type: str = ""  # in the warehouse's own words; empty when unknown
    nullable: bool = True
    key: bool = False
    description: str = ""
    family: str = ""  # DataHub's coarse type, such as NumberType
    field_path: str = ""  # DataHub's spelling of the name, where it differs


Schema = tuple[Column, ...]


def column_name(field_path: str) -> str:
    """A v2 path holds the column's type, so only the bare name is stable across a retype."""
    if not field_path.startswith("[version="):
        return field_path
    return _V2_ANNOTATION.sub("", field_path).rstrip(".")


def read_schema(aspect: Mapping[str, Any]) -> Schema:
    """Reads plain JSON, because the SDK's classes turn every type they do not know into a boolean."""
    columns: dict[str, Column] = {}
    for field in aspect["fields"]:
        path = field["fieldPath"]
        name = column_name(path)
        if name and name not in columns:  # a union lists its field again for each member type
            columns[name] = Column(
                name=name,
                type=field.get("nativeDataType") or "",
                nullable=bool(field.get("nullable", False)),
                key=bool(field.get("isPartOfKey", False)),
                description=field.get("description") or "",
                family=next(iter(field.get("type", {}).get("type", {})), "").rpartition(".")[2],
                field_path="" if path == name else path,
            )
    return tuple(columns.values())
