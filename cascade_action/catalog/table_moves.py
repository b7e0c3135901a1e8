"""Copies a moved table's documentation to its new dataset.

Each part is copied once, so that what a person later takes off stays off. The passport lists the parts copied.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from cascade_action.catalog import table_docs
from cascade_action.catalog.column_docs import COLUMN_EDITS
from cascade_action.catalog.goals import AspectWriter, Goal, Key
from cascade_action.catalog.protocol import Aspects, Upsert, Versioned, Write
from cascade_action.catalog.table_docs import DESCRIPTION, LISTS, OldColumn
from cascade_action.model.passport import TableMove
from cascade_action.model.schema import Column, Json
from cascade_action.model.urns import field_urn
from cascade_action.util.groups import grouped

_COPIED = "copied"  # among the passport's custom properties
_OF_OLD = (DESCRIPTION, COLUMN_EDITS, *LISTS, "datasetProperties")
_OF_NEW = ("schemaMetadata", "status", "datasetProperties")
_OF_COLUMN = ("globalTags", "glossaryTerms", "documentation")

_Merge = Callable[[Json | None], Json | None]  # from an aspect of the new dataset to what it should be


class _CopiedPart(NamedTuple):
    dataset: str  # the new one
    aspect: str
    renamed: str = ""  # a renamed column is a part of its own, since that rename may become certain later


class TableCopy:
    """What is still to be copied for one record."""

    def __init__(self, move: TableMove | None, properties: Mapping[str, str]) -> None:
        self._move, self._copied = move, _read_copied(properties)
        self._wanted = set(_parts(move)) - self._copied if move else set()
        self._merges: dict[Key, _Merge] = {}
        self.keys: set[Key] = set()  # every aspect that was read for it, or is to be written

    def read(self, writer: AspectWriter) -> None:
        """Works out the copy, once the new dataset has been ingested and all that it takes can be read."""
        if not (self._move and self._wanted):
            return
        move = self._move
        new = self._read(writer, [move.new], _OF_NEW)[0]
        if "schemaMetadata" not in new or new.get("status", {}).get("removed"):
            return
        olds = self._read(writer, [move.old, *move.siblings], _OF_OLD)
        columns = [(old, name) for old, name in move.columns if _column_part(move, old, name) in self._wanted]
        own = self._read(writer, [field_urn(move.old, old.field_path or old.name) for old, _ in columns], _OF_COLUMN)
        if not self.keys.isdisjoint(writer.failures):
            return
        old_columns = [OldColumn(old, name, aspects) for (old, name), aspects in zip(columns, own, strict=True)]
        merges: dict[str, _Merge] = {
            DESCRIPTION: partial(table_docs.with_description, olds, new),
            COLUMN_EDITS: partial(table_docs.with_columns, old_columns, olds, new),
            **{name: partial(table_docs.with_listed, name, olds) for name in LISTS},
        }
        self._merges = {(move.new, part.aspect): merges[part.aspect] for part in sorted(self._wanted)}
        self.keys |= self._merges.keys()

    def merges(self, *, remembered: bool) -> list[tuple[Key, _Merge]]:
        """The merge for each aspect. If the passport cannot record it, an existing aspect is taken as copied."""
        return [(key, merge if remembered else partial(_if_absent, merge)) for key, merge in self._merges.items()]

    def passport_properties(self, failed: Collection[Key]) -> dict[str, str]:
        """The passport's properties once all but these aspects are written."""
        done = {part for part in self._wanted if part[:2] in self._merges and part[:2] not in failed}
        return {_COPIED: json.dumps(sorted(self._copied | done), ensure_ascii=False)} if done else {}

    def _read(self, writer: AspectWriter, urns: Sequence[str], names: Sequence[str]) -> list[Aspects]:
        keys = [(urn, name) for urn in urns for name in names]
        self.keys.update(keys)
        found = {key: each.value for key, each in writer.read(keys).items() if each.value is not None}
        return [{name: found[urn, name] for name in names if (urn, name) in found} for urn in urns]


def copy_goals(merges: Sequence[tuple[Key, _Merge]]) -> list[Goal]:
    return [Goal(key, partial(_write, key, each)) for key, each in grouped(merges).items()]


def _write(key: Key, merges: Sequence[_Merge], current: Versioned) -> Write | None:
    """The merged aspect, as a conditional write, so that nothing is lost of what a person saves meanwhile."""
    value = current.value
    for merge in merges:
        value = merge(value)
    return Upsert(*key, value, current.version) if value and value != current.value else None


def _if_absent(merge: _Merge, current: Json | None) -> Json | None:
    return merge(None) if current is None else current


def _parts(move: TableMove) -> Iterator[_CopiedPart]:
    yield from (_CopiedPart(move.new, name) for name in (DESCRIPTION, *LISTS))
    yield from (_column_part(move, old, name) for old, name in move.columns)


def _column_part(move: TableMove, old: Column, new_name: str) -> _CopiedPart:
    return _CopiedPart(move.new, COLUMN_EDITS, "" if old.name.lower() == new_name.lower() else new_name)


def _read_copied(properties: Mapping[str, str]) -> set[_CopiedPart]:
    try:
        return {_CopiedPart(*map(str, part)) for part in json.loads(properties.get(_COPIED, "[]"))}
    except (TypeError, ValueError):  # edited by hand; copying again overwrites nothing
        return set()
