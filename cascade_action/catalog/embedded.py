"""A catalog without a server: a metadata file, with events and Cascade's writes laid over it."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cascade_action.catalog.aspects import checked, digest, key_aspect, parse
from cascade_action.catalog.edges import column_edges_of, edges_of
from cascade_action.catalog.local import Stamp, by_digest, stamp_of, value_after
from cascade_action.catalog.metadata_file import Entities, as_proposal, read_entities
from cascade_action.catalog.names import Listing
from cascade_action.catalog.overlay import AspectKey, EventStamp, Overlay
from cascade_action.catalog.protocol import Aspects, Edge, Versioned, Write
from cascade_action.catalog.siblings import CAUSES, missing_siblings
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.model.event import Event
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type
from cascade_action.util.garbage import collector_paused
from cascade_action.util.lazy import cached_property

_Index = dict[str, list[tuple[AspectKey, Edge]]]  # by destination, with the aspect that holds each edge


class _File:
    """The metadata file at one moment. One that cannot be read has a `problem` and no entities."""

    def __init__(self, path: Path) -> None:
        self.stamp: Stamp = stamp_of(path)
        self.entities: Entities = {}
        self.problem = ""
        try:
            self.entities = read_entities(path)
        except CascadeError as error:
            self.problem = str(error)

    def value(self, key: AspectKey) -> Json | None:
        return self.entities.get(key.urn, {}).get(key.name)

    def base(self, key: AspectKey) -> str | None:
        return None if self.problem else digest(self.value(key))

    def incoming(self, urn: str) -> list[tuple[AspectKey, Edge]]:
        found = self._edges.get(urn, [])
        return found + self._column_edges.get(urn, []) if entity_type(urn) == "schemaField" else found

    @cached_property
    def listing(self) -> Listing:
        with collector_paused():
            return Listing(self.entities)

    @cached_property
    def _edges(self) -> _Index:
        return self._index(edges_of)

    @cached_property
    def _column_edges(self) -> _Index:
        return self._index(column_edges_of)

    @collector_paused()
    def _index(self, derive: Callable[[str, str, Json], Iterator[Edge]]) -> _Index:
        index: _Index = defaultdict(list)
        for urn, aspects in self.entities.items():
            for name, value in aspects.items():
                for edge in derive(urn, name, value):
                    index[edge.destination].append((AspectKey(urn, name), edge))
        return index


class EmbeddedCatalog:
    """A `Catalog` that never changes its file, and reads it anew when others do. Threads and processes may share it."""

    def __init__(self, path: Path, state_dir: Path) -> None:
        self._path = path
        self._overlay = Overlay(state_dir / "catalog.sqlite")
        self._file: _File | None = None
        self._lock = threading.RLock()

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        with self._opened() as file:
            return self._read(file, urns, names)

    def versioned(self, urns: Collection[str], name: str) -> dict[str, Versioned]:
        return by_digest(self.aspects(urns, [name]), urns, name)

    def series(self, urn: str, name: str, limit: int) -> list[Json]:
        return list(self.aspects([urn], [name]).get(urn, {}).values())[:limit]

    def incoming(self, urns: Collection[str], relationships: Collection[str]) -> list[Edge]:
        with self._opened() as file:
            filed = [found for urn in urns for found in file.incoming(urn)]
            covered = self._overlay.presence({key.urn for key, _ in filed})
            edges = {edge for key, edge in filed if key not in covered}.union(self._overlay.incoming(urns))
        return sorted(edge for edge in edges if edge.relationship in relationships)

    def find_datasets(self, name: str) -> list[str]:
        with self._opened() as file:
            return self._alive(file, {*file.listing.names.find(name), *self._overlay.listing().names.find(name)})

    def list_entities(self, kind: str) -> list[str]:
        with self._opened() as file:
            return self._alive(file, file.listing.by_type[kind] | self._overlay.listing().by_type[kind])

    def write(self, writes: Sequence[Write]) -> None:
        with self._opened(writing=True) as file:
            for write in writes:
                key = AspectKey(write.urn, write.aspect_name)
                self._overlay.put(key, value_after(write, self._value(file, key)), file.base(key))
                self._overlay.note_written(key)

    def apply(self, event: Event) -> None:
        """Does what the server did when it sent this event, even while the file cannot be read.

        Raises `Refused` for a malformed aspect or name, and `Unavailable` if the event could not be stored.
        """
        deleted = event.change_type == "DELETE"
        try:
            value = None if deleted else checked(event.aspect_name, parse(event.aspect or "null"))
        except (ValueError, RecursionError) as error:
            raise Refused(f"the event's {event.aspect_name} of {event.urn} is malformed: {error}") from None
        key = AspectKey(event.urn, event.aspect_name or key_aspect(event.urn))
        stamp = EventStamp.of(event)
        with self._lock:
            file = self._current_file()
            with self._overlay.transaction(writing=True):
                if deleted and key.name == key_aspect(key.urn):
                    self._delete_entity(file, key.urn, stamp)
                elif self._is_newer(key, stamp) and not self._is_repeated(key, event):
                    self._store_event(file, key, value, stamp)

    def export(self) -> list[Json]:
        """Each aspect that Cascade wrote, whole and as it now stands, as the entries of a metadata file."""
        if not self._overlay.path.exists():
            return []
        with self._opened() as file:
            values = {key: self._value(file, key) for key in self._overlay.written()}
        return [as_proposal(*key, value) for key, value in values.items() if value is not None]

    def close(self) -> None:
        with self._lock:
            self._overlay.close()

    @contextmanager
    def _opened(self, *, writing: bool = False) -> Iterator[_File]:
        with self._lock:
            file = self._current_file()
            if file.problem:  # an ingestion may be writing it now
                raise Unavailable(file.problem)
            with self._overlay.transaction(writing=writing):
                yield file

    def _current_file(self) -> _File:
        if self._file is None or self._file.stamp != stamp_of(self._path):
            self._file = None  # frees the old entities before the new ones are read
            file = _File(self._path)
            self._withdraw_replaced(file)
            self._file = file
        return self._file

    def _withdraw_replaced(self, file: _File) -> None:
        """Withdraws each overlaid value that has since changed in the file, as a new ingestion replaces it."""
        if file.problem:
            return
        with self._overlay.transaction(writing=True):
            for key, base in self._overlay.bases().items():
                if base is None:
                    self._overlay.note_base(key, digest(file.value(key)))
                elif base != file.base(key):
                    self._overlay.withdraw(key)

    def _read(self, file: _File, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        overlaid = self._overlay.values(urns, names)
        found: dict[str, Aspects] = {}
        for urn in urns:
            values = file.entities.get(urn, {}) | overlaid.get(urn, {})
            if aspects := {name: value for name in names if (value := values.get(name)) is not None}:
                found[urn] = aspects
        # A server gives each entity a key aspect; files seldom hold one.
        for urn in self._existing(file, [urn for urn in urns if key_aspect(urn) in names]):
            found.setdefault(urn, {}).setdefault(key_aspect(urn), {})
        return found

    def _alive(self, file: _File, urns: Collection[str]) -> list[str]:
        removed = (
            urn for urn, aspects in self._read(file, urns, ["status"]).items() if aspects["status"].get("removed")
        )
        return sorted(self._existing(file, urns).difference(removed))

    def _existing(self, file: _File, urns: Collection[str]) -> set[str]:
        """The URNs among these that have any aspect now."""
        overlaid = self._overlay.presence(urns) if urns else {}
        filed = (urn for urn in urns if any((urn, name) not in overlaid for name in file.entities.get(urn, ())))
        return {*filed, *(key.urn for key, there in overlaid.items() if there)}

    def _value(self, file: _File, key: AspectKey) -> Json | None:
        return self._overlay.values([key.urn], [key.name]).get(key.urn, {}).get(key.name, file.value(key))

    def _keys(self, file: _File, urn: str) -> list[AspectKey]:
        """Every aspect that the entity has now."""
        filed = {AspectKey(urn, name): True for name in file.entities.get(urn, ())}
        return [key for key, there in (filed | self._overlay.presence([urn])).items() if there]

    def _is_newer(self, key: AspectKey, stamp: EventStamp) -> bool:
        """Whether neither this event nor a later one, such as the entity's deletion, has been applied."""
        last = self._overlay.last_event(key)
        if last and (last == stamp or last.time > stamp.time):
            return False
        of_entity = self._overlay.last_event(AspectKey(key.urn, key_aspect(key.urn)))
        return not (of_entity and of_entity.is_deletion and of_entity.time > stamp.time)

    def _is_repeated(self, key: AspectKey, event: Event) -> bool:
        """Whether the event has the last one's millisecond without starting from its value, and so is a repeat."""
        last = self._overlay.last_event(key)
        if not (last and last.time == event.time and event.previous and event.aspect):
            return False
        return EventStamp.of(replace(event, aspect=event.previous)) != last

    def _store_event(self, file: _File, key: AspectKey, value: Json | None, stamp: EventStamp) -> None:
        self._overlay.put(key, value, file.base(key))
        self._overlay.note_event(key, stamp)
        if key.name in CAUSES and entity_type(key.urn) == "dataset":
            pair = missing_siblings(key.urn, lambda urn, name: self._value(file, AspectKey(urn, name)))
            for urn, siblings in pair.items():
                self._overlay.put(AspectKey(urn, "siblings"), siblings, file.base(AspectKey(urn, "siblings")))

    def _delete_entity(self, file: _File, urn: str, deletion: EventStamp) -> None:
        entity = AspectKey(urn, key_aspect(urn))
        if self._is_newer(entity, deletion):
            for key in {entity, *self._keys(file, urn)}:
                if self._is_newer(key, deletion):
                    self._overlay.put(key, None, file.base(key))
                    self._overlay.note_event(key, deletion)
