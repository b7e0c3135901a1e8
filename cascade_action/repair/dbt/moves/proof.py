"""Proves an edit to files of sources from their data alone: each table is where it should be, and all else stays."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from cascade_action.repair.dbt.project.layout import as_mapping
from cascade_action.repair.documents import load_text
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name

DATABASE_KEYS, SCHEMA_KEYS = ("database", "project", "catalog"), ("schema", "dataset")
_NOT_INHERITED = ("name", "tables", "description", *DATABASE_KEYS, *SCHEMA_KEYS)

SourceKey = tuple[str, str]  # the arguments of `source()`


class Destination(NamedTuple):
    key: SourceKey
    name: Name  # with only the parts that change


class _Declared(NamedTuple):
    name: Name
    own: dict[str, Any]
    inherited: dict[str, Any]


def objection_to_sources(
    before: Iterable[str], after: Iterable[str], intended: Mapping[SourceKey, Destination], database: str
) -> str:
    """Why the edit is wrong; or empty. The texts are of the same files; `database` is that of a source without one."""
    try:
        old, new = ([as_mapping(load_text(text)) for text in texts] for texts in (before, after))
    except CannotTell as problem:
        return f"afterwards {problem.reason}"
    if [each | {"sources": None} for each in old] != [each | {"sources": None} for each in new]:
        return "something other than its sources would change"
    expected = []
    for key, table in _tables(old, database):
        goal = intended.get(key, Destination(key, table.name))
        name = Name(*(now or was for now, was in zip(goal.name, table.name, strict=True)))
        expected.append((goal.key, table._replace(name=name)))
    ours, theirs = (sorted(tables, key=lambda pair: pair[0]) for tables in (expected, _tables(new, database)))
    if len(dict(theirs)) - len(theirs) != len(dict(_tables(old, database))) - len(ours) or len(ours) != len(theirs):
        return "a table would be lost or declared twice"
    differing = (".".join(one[0]) for one, other in zip(ours, theirs, strict=True) if one != other)
    return next((f"{key} would have another name or other settings than it should" for key in differing), "")


def _tables(documents: list[dict[str, Any]], database: str) -> Iterator[tuple[SourceKey, _Declared]]:
    for source in (each for document in documents for each in _mappings(document.get("sources"))):
        inherited = {key: value for key, value in source.items() if key not in _NOT_INHERITED}
        place = _first(source, DATABASE_KEYS) or database, _first(source, (*SCHEMA_KEYS, "name"))
        for table in _mappings(source.get("tables")):
            own = {key: value for key, value in table.items() if key != "identifier"}
            name = Name(*place, _first(table, ("identifier", "name")))
            yield (str(source.get("name")), str(table.get("name"))), _Declared(name, own, inherited)


def _mappings(value: object) -> list[dict[str, Any]]:
    return [as_mapping(each) for each in value] if isinstance(value, list) else []


def _first(mapping: dict[str, Any], keys: Iterable[str]) -> str:
    return next((str(mapping[key]).lower() for key in keys if mapping.get(key)), "")
