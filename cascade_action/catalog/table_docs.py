"""What a moved table's new dataset gains from the old one: descriptions, tags, terms and owners. Pure.

Each function takes the old and the new dataset's aspects, and gives the aspect that the new one should have.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cascade_action.catalog.column_docs import COLUMN_EDITS, ENTRIES, label_aspects
from cascade_action.catalog.documents import ACTOR
from cascade_action.catalog.edges import strings_at
from cascade_action.catalog.patches import LABEL_LISTS
from cascade_action.catalog.protocol import Aspects
from cascade_action.model.passport import Tag
from cascade_action.model.schema import Column, Json, column_name, read_schema, same_names
from cascade_action.util.groups import grouped

DESCRIPTION = "editableDatasetProperties"
LISTS = {name: LABEL_LISTS[name] for name in ("globalTags", "glossaryTerms")} | {"ownership": ("owners", "owner")}

_STAMP = {"time": 0, "actor": ACTOR}
_REQUIRED: dict[str, Json] = {"glossaryTerms": {"auditStamp": _STAMP}, "ownership": {"lastModified": _STAMP}}
_STAY = (*(tag.urn for tag in Tag), "urn:li:tag:dbt:")  # the beginnings of tags that their own tool brings


@dataclass(frozen=True)
class OldColumn:
    column: Column  # as it was ingested
    new_name: str
    own: Aspects  # of the column's own entity


def with_listed(name: str, olds: Sequence[Aspects], current: Json | None, ingested: Iterable[str] = ()) -> Json | None:
    """Tags, terms or owners, with those of the old ones that are missing. An owner keeps the role that it has."""
    field, key = LISTS[name]
    present = (current or {}).get(field, [])
    known = {*ingested, *(entry[key] for entry in present)}
    missing = []
    for old in olds:
        entries = old.get(name, {}).get(field, [])
        missing += [entry for entry in entries if entry[key] not in known and not entry[key].startswith(_STAY)]
        known.update(entry[key] for entry in entries)
    return (current or _REQUIRED.get(name, {})) | {field: [*present, *missing]} if missing else current


def with_description(olds: Sequence[Aspects], new: Aspects, current: Json | None) -> Json | None:
    """The aspect with the old description. `olds` are the old table and then its siblings."""
    written = _first(text for old in reversed(olds) for text in strings_at(old.get(DESCRIPTION), "description"))
    was, now = (_first(strings_at(each.get("datasetProperties"), "description")) for each in (olds[0], new))
    return _described(current, written, was, now, {"created": _STAMP, "lastModified": _STAMP})


def with_columns(
    columns: Sequence[OldColumn], olds: Sequence[Aspects], new: Aspects, current: Json | None
) -> Json | None:
    """The aspect with the old columns' descriptions, tags and terms.

    What the columns' own entities hold goes here too, since DataHub's Editor role may not write to those.
    """
    schema = {column.name: column for column in read_schema(new["schemaMetadata"])}
    spelling = same_names((each.new_name for each in columns), schema)
    entries = {entry["fieldPath"]: entry for entry in (current or {}).get(ENTRIES, [])}
    paths, before = {column_name(path): path for path in entries}, dict(entries)
    edits_of = _edits(olds, [each.column.name for each in columns])
    for each in (each for each in columns if each.new_name in spelling):
        column = schema[spelling[each.new_name]]
        path = paths.get(column.name, column.field_path or column.name)
        if entry := _column_entry(each, edits_of(each.column.name), column, entries.get(path)):
            entries[path] = {"fieldPath": path} | entry
    if entries == before:
        return current
    return (current or {"created": _STAMP, "lastModified": _STAMP}) | {ENTRIES: list(entries.values())}


def _edits(olds: Sequence[Aspects], names: Sequence[str]) -> Callable[[str], list[Json]]:
    """A lookup of what people wrote about a column, on a sibling first, where its letter case may differ."""
    found: list[tuple[Mapping[str, str], Mapping[str, list[Json]]]] = []
    for old in reversed(olds):
        entries = old.get(COLUMN_EDITS, {}).get(ENTRIES, [])
        by_name = grouped((column_name(entry["fieldPath"]), entry) for entry in entries)
        found.append((same_names(names, by_name), by_name))
    return lambda name: [entry for spelling, by_name in found if name in spelling for entry in by_name[spelling[name]]]


def _column_entry(old: OldColumn, edits: Sequence[Json], new: Column, entry: Json | None) -> Json | None:
    texts = [edit.get("description", "") for edit in edits]
    texts += strings_at(old.own.get("documentation"), "documentations.documentation")
    entry = _described(entry, _first(texts), old.column.description, new.description, {})
    ingested = label_aspects(old.column.tags, old.column.terms)
    for name in ingested:
        if labels := with_listed(name, [*edits, old.own, ingested], (entry or {}).get(name), (*new.tags, *new.terms)):
            entry = (entry or {}) | {name: labels}
    return entry


def _described(current: Json | None, written: str, was: str, now: str, blank: Json) -> Json | None:
    """`current` with the old description: the one that a person has `written`, or else the ingested one.

    `was` and `now` are the old and the new ingested ones. An edited description hides that, so none covers a new text.
    """
    text = written or was
    if not text or text == now or now not in ("", was) or (current or {}).get("description"):
        return current
    return (current or blank) | {"description": text}


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")
