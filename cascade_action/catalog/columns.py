"""Moves a renamed column's documentation, that of its own entity, and its readers' column lineage to the new name.

A move is made once, so that what a person later takes off the new column stays off. The passport lists the moves made.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cascade_action.catalog import column_docs
from cascade_action.catalog.column_docs import COLUMN_EDITS, Transfer
from cascade_action.catalog.goals import AspectWriter, Goal, Key
from cascade_action.catalog.patches import LABEL_LISTS, pointer
from cascade_action.catalog.protocol import ABSENT, Amend, Upsert, Versioned, Write
from cascade_action.model.passport import ColumnMove
from cascade_action.model.schema import Json, Schema, column_name, read_schema
from cascade_action.model.urns import field_urn, split_field_urn
from cascade_action.util.groups import grouped

_MADE = "moved"  # among the passport's custom properties
_OWN_ASPECTS = (*LABEL_LISTS, "documentation")  # of a column's own entity


class _MadeMove(NamedTuple):
    dataset: str
    old_path: str
    new_path: str


class Moves:
    """One record's moves, beside those that its passport says were made."""

    def __init__(self, moves: Sequence[ColumnMove], properties: Mapping[str, str]) -> None:
        self._moves = moves
        self._made = _read_made(properties)
        self._moved_to = grouped(((made.dataset, made.old_path), made.new_path) for made in sorted(self._made))

    def transfers(self, *, remembered: bool) -> list[Transfer]:
        return [Transfer(move, self._sources(move), remembered) for move in self._moves]

    def passport_properties(self) -> dict[str, str]:
        """The passport's properties once the moves are made."""
        if not self._moves:
            return {}
        emptied = {(move.dataset, path) for move in self._moves for path in self._sources(move)}
        standing = {made for made in self._made if (made.dataset, made.new_path) not in emptied}
        return {_MADE: json.dumps(sorted(standing.union(map(_as_made, self._moves))), ensure_ascii=False)}

    def touched(self) -> set[Key]:
        """Every aspect that the moves read or write, but for lineage."""
        transfers = self.transfers(remembered=True)
        return {
            *((move.dataset, COLUMN_EDITS) for move in self._moves),
            *_needed(transfers),
            *(_own_key(each.move, each.move.new_path, name) for each in transfers for name in _OWN_ASPECTS),
        }

    def _sources(self, move: ColumnMove) -> tuple[str, ...]:
        """The paths that may hold the documentation: once `a` was moved to `b`, a move of `a` to `c` reads both."""
        if _as_made(move) in self._made:
            return ()
        return (move.old_path, *self._moved_to.get((move.dataset, move.old_path), ()))


def transfer_goals(writer: AspectWriter, transfers: Sequence[Transfer]) -> list[Goal]:
    found = writer.read(_needed(transfers))
    goals = [goal for transfer in transfers for goal in _own_goals(transfer, found)]
    for urn, together in grouped((each.move.dataset, each) for each in transfers).items():
        if (urn, "schemaMetadata") not in writer.failures:
            aspect = found.get((urn, "schemaMetadata"), Versioned(None, ABSENT)).value
            schema = read_schema(aspect) if aspect else ()
            goals.append(Goal((urn, COLUMN_EDITS), partial(_edit, urn, together, schema)))
    return goals


def lineage_goals(moves: Collection[ColumnMove]) -> list[Goal]:
    by_reader = grouped((reader, move) for move in moves for reader in move.readers)
    return [Goal((urn, "upstreamLineage"), partial(_repoint, urn, read)) for urn, read in by_reader.items()]


def _edit(urn: str, transfers: Sequence[Transfer], schema: Schema, current: Versioned) -> Write | None:
    # Conditional, since a patch alone would replace a description that a person saves at this moment.
    operations = column_docs.operations(current.value, transfers, schema)
    return Amend(urn, COLUMN_EDITS, operations, current.version) if operations else None


def _needed(transfers: Sequence[Transfer]) -> Iterator[Key]:
    for transfer in transfers:
        for path in transfer.sources:
            yield transfer.move.dataset, "schemaMetadata"
            yield from (_own_key(transfer.move, path, name) for name in _OWN_ASPECTS)


def _own_key(move: ColumnMove, path: str, name: str) -> Key:
    return field_urn(move.dataset, path), name


def _own_goals(transfer: Transfer, found: Mapping[Key, Versioned]) -> Iterator[Goal]:
    for name in _OWN_ASPECTS:
        olds = (found.get(_own_key(transfer.move, path, name)) for path in reversed(transfer.sources))
        if value := next((old.value for old in olds if old and old.value), None):
            key = _own_key(transfer.move, transfer.move.new_path, name)
            yield Goal(key, partial(_copy, key, value, transfer.remembered))


def _copy(key: Key, old: Json, may_merge: bool, current: Versioned) -> Write | None:
    if current.value is None:
        return Upsert(*key, old, ABSENT)
    shape = LABEL_LISTS.get(key[1])
    if not (shape and may_merge):
        return None
    field, identity = shape
    present = {entry[identity] for entry in current.value.get(field, [])}
    missing = [entry for entry in old.get(field, []) if entry[identity] not in present]
    operations = [{"op": "add", "path": pointer(field, entry[identity]), "value": entry} for entry in missing]
    return Amend(*key, operations) if operations else None


def _repoint(urn: str, moves: Sequence[ColumnMove], current: Versioned) -> Write | None:
    """The lineage with the new names, as an upsert: a patch cannot name an edge with several downstream columns."""
    lineage = current.value or {}
    entries = lineage.get("fineGrainedLineages", [])
    repointed, names = [], _NewNames(moves)
    for entry in entries:
        upstreams = entry.get("upstreams", [])
        renamed = [names.of(column) for column in upstreams]
        repointed.append(entry if renamed == upstreams else entry | {"upstreams": list(dict.fromkeys(renamed))})
    if repointed == entries:
        return None
    return Upsert(urn, "upstreamLineage", lineage | {"fineGrainedLineages": repointed}, current.version)


class _NewNames:
    def __init__(self, moves: Sequence[ColumnMove]) -> None:
        self._new = {(move.dataset, column_name(move.new_path)) for move in moves}
        # In lower case, since parsers of SQL often change the case.
        self._by_old = {(move.dataset, column_name(move.old_path).lower()): move for move in reversed(moves)}

    def of(self, column: str) -> str:
        """A column's URN after the moves."""
        dataset, path = split_field_urn(column) or ("", "")
        name = column_name(path)
        move = self._by_old.get((dataset, name.lower()))
        if move is None or (dataset, name) in self._new:
            return column
        return field_urn(dataset, column_name(move.new_path) if name == path else move.new_path)


def _as_made(move: ColumnMove) -> _MadeMove:
    return _MadeMove(move.dataset, move.old_path, move.new_path)


def _read_made(properties: Mapping[str, str]) -> set[_MadeMove]:
    try:
        return {_MadeMove(*map(str, made)) for made in json.loads(properties.get(_MADE, "[]"))}
    except (TypeError, ValueError):  # edited by hand; making a move again loses nothing
        return set()
