"""Moves a renamed column's description, tags and terms within `editableSchemaMetadata`. Pure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from cascade_action.catalog.documents import ACTOR
from cascade_action.catalog.patches import LABEL_LISTS, pointer
from cascade_action.model.passport import ColumnMove
from cascade_action.model.schema import Column, Json, Schema, column_name
from cascade_action.util.groups import grouped

COLUMN_EDITS = "editableSchemaMetadata"
ENTRIES = "editableSchemaFieldInfo"  # its list, with an entry for each column

_LABELS = ("globalTags", "glossaryTerms")
_NOTE = re.compile(r"(?:\n\n|^)Renamed from `(?P<name>[^`\n]*)`\.(?: See <[^\n]*>\.)?\Z")

_Entries = dict[str, Json]  # by field path


@dataclass(frozen=True)
class Transfer:
    move: ColumnMove
    sources: tuple[str, ...]  # field paths that may hold the column's documentation; none once it has been moved
    remembered: bool = True  # whether Cascade will know next time that this was done


def operations(aspect: Json | None, transfers: Sequence[Transfer], schema: Schema) -> list[Json]:
    """The patch that is still needed. `schema` is the dataset's now."""
    before = {entry["fieldPath"]: entry for entry in (aspect or {}).get(ENTRIES, [])}
    after, columns = dict(before), {column.name: column for column in schema}
    filled = {column_name(transfer.move.new_path) for transfer in transfers if transfer.sources}
    paths = grouped((column_name(path), path) for path in before)
    places = {path: place for place, path in enumerate(before)}
    for transfer in transfers:
        if transfer.sources:
            # A name that another rename fills now stands for that other column.
            names = {column_name(path) for path in transfer.sources} - filled
            olds = {path for name in names for path in paths.get(name, ()) if path in after}
            _carry(after, transfer, sorted(olds, key=places.__getitem__), columns)
        _update_links(after, transfer.move)
    removed = [{"op": "remove", "path": pointer(ENTRIES, path)} for path in before if path not in after]
    changed = (path for path in after if after[path] != before.get(path))
    return [*removed, *({"op": "add", "path": pointer(ENTRIES, path), "value": after[path]} for path in changed)]


def label_aspects(tags: Iterable[str], terms: Iterable[str]) -> Json:
    """The URNs of tags and terms, as a column's entry holds them."""
    return {
        "globalTags": {"tags": [{"tag": urn} for urn in tags]},
        "glossaryTerms": {"terms": [{"urn": urn} for urn in terms]},
    }


def _carry(entries: _Entries, transfer: Transfer, old_paths: list[str], columns: dict[str, Column]) -> None:
    move = transfer.move
    path = _path_of(entries, move.new_path)
    column = columns.get(column_name(path), Column(""))
    olds, new = [entries[old] for old in old_paths], entries.get(path, {"fieldPath": path})
    ingested = {"description": move.description} | label_aspects(move.tags, move.terms)
    if not transfer.remembered and not olds:  # what is there may be an earlier move, less what a person took off
        ingested = {field: value for field, value in ingested.items() if field not in new}
    carried = _labels([*olds, ingested], new, {*column.tags, *column.terms})
    edited = next((old["description"] for old in olds if old.get("description")), "")
    # An edited description hides the ingested one, so the new column's own is covered only by what covered the old.
    if not new.get("description") and (edited or not column.description):
        text = edited or ingested.get("description", "")
        if (text or carried) and (description := _described(text, move, column)):
            carried["description"] = description
    if carried:
        entries[path] = new | carried
    for old in old_paths:
        if column_name(old) not in columns:
            shown, left = (_without_note(entry.get("description", "")) for entry in (new, entries[old]))
            _clear(entries, old, keep_description=bool(new.get("description")) and left not in ("", shown))


def _labels(olds: list[Json], new: Json, ingested: set[str]) -> Json:
    """The new entry's tags and terms, where the old ones add to them."""
    merged: Json = {}
    for aspect in _LABELS:
        field, key = LABEL_LISTS[aspect]
        present = new.get(aspect, {}).get(field, [])
        known = ingested | {label[key] for label in present}
        more = {label[key]: label for old in reversed(olds) for label in old.get(aspect, {}).get(field, [])}
        if missing := [label for urn, label in more.items() if urn not in known]:
            blank = {"auditStamp": {"time": 0, "actor": ACTOR}} if aspect == "glossaryTerms" else {}
            merged[aspect] = new.get(aspect, blank) | {field: [*present, *missing]}
    return merged


def _clear(entries: _Entries, path: str, *, keep_description: bool) -> None:
    """Takes what was moved off the old entry. A description that could not be moved stays there."""
    moved = {*_LABELS} if keep_description else {*_LABELS, "description"}
    entries[path] = {field: value for field, value in entries[path].items() if field not in moved and value}
    if entries[path].keys() == {"fieldPath"}:
        del entries[path]


def _update_links(entries: _Entries, move: ColumnMove) -> None:
    """Updates the links in the "Renamed from" note, if it is still there: pull requests may open after the move."""
    path = _path_of(entries, move.new_path)
    description = entries.get(path, {}).get("description", "")
    note = _NOTE.search(description)
    if move.links and note and note["name"] == _shown(move.old_path):
        entries[path] = entries[path] | {"description": _with_note(description[: note.start()], move)}


def _described(text: str, move: ColumnMove, column: Column) -> str:
    note, plain = _NOTE.search(text), _without_note(text)
    if note and note["name"] == _shown(move.new_path):  # the rename is undone
        return "" if plain == column.description else plain
    return _with_note(plain, move)


def _without_note(text: str) -> str:
    return _NOTE.sub("", text)


def _with_note(text: str, move: ColumnMove) -> str:
    links = ", ".join(f"<{quote(link, safe=':/?#@&=%+')}>" for link in move.links)
    note = f"Renamed from `{_shown(move.old_path)}`." + (f" See {links}." if links else "")
    return f"{text}\n\n{note}" if text else note


def _shown(path: str) -> str:
    return re.sub(r"[`\n]", " ", column_name(path))


def _path_of(entries: _Entries, path: str) -> str:
    """The path of the column's entry, which DataHub's pages may have saved under its v1 or its v2 path."""
    name = column_name(path)
    return name if path not in entries and name in entries else path
