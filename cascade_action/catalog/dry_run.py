"""The catalog of a dry run: it reads the real one, and writes only to a metadata file."""

import json
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from cascade_action.catalog.aspects import digest
from cascade_action.catalog.local import Stamp, by_digest, stamp_of, value_after
from cascade_action.catalog.metadata_file import as_proposal, read_entries
from cascade_action.catalog.protocol import Aspects, Catalog, Edge, Versioned, Write
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.model.schema import Json
from cascade_action.util.files import file_errors, write_whole
from cascade_action.util.lazy import cached_property

FILE_NAME = "writeback.json"

_BASE = "cascadeBase"


@dataclass(frozen=True)
class _AspectDraft:
    urn: str
    name: str
    value: Json
    base: str  # digest of the real value that it was made from; once that changes, the real one shows again

    @cached_property
    def line(self) -> bytes:
        """Its entry in the file, which is kept because each write saves all entries."""
        metadata = {"systemMetadata": {"properties": {_BASE: self.base}}}
        return json.dumps(as_proposal(self.urn, self.name, self.value) | metadata).encode()


_Drafts = dict[tuple[str, str], _AspectDraft]  # by URN and aspect name


class DryRunCatalog:
    """A `Catalog` whose reads of aspects see its own writes. Edges and searches come from the real catalog alone."""

    def __init__(self, inner: Catalog, folder: Path) -> None:
        self._inner = inner
        self._path = folder / FILE_NAME
        self._stamp: Stamp = ()
        self._drafts: _Drafts = {}
        self._lock = threading.RLock()

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        found, drafts = dict(self._inner.aspects(urns, names)), self._current_drafts()
        for urn, name in product(urns, names):
            draft = drafts.get((urn, name))
            if draft and draft.base == digest(found.get(urn, {}).get(name)):
                found[urn] = found.get(urn, {}) | {name: draft.value}
        return found

    def versioned(self, urns: Collection[str], name: str) -> dict[str, Versioned]:
        return by_digest(self.aspects(urns, [name]), urns, name)

    def series(self, urn: str, name: str, limit: int) -> list[Json]:
        return self._inner.series(urn, name, limit)

    def incoming(self, urns: Collection[str], relationships: Collection[str]) -> list[Edge]:
        return self._inner.incoming(urns, relationships)

    def find_datasets(self, name: str) -> list[str]:
        return self._inner.find_datasets(name)

    def list_entities(self, kind: str) -> list[str]:
        return self._inner.list_entities(kind)

    def write(self, writes: Sequence[Write]) -> None:
        real = self._inner.aspects({write.urn for write in writes}, {write.aspect_name for write in writes})
        with self._lock:
            drafts = dict(self._current_drafts())
            for write in writes:
                value = real.get(write.urn, {}).get(write.aspect_name)
                key = write.urn, write.aspect_name
                base, draft = digest(value), drafts.get(key)
                current = draft.value if draft and draft.base == base else value
                drafts[key] = _AspectDraft(*key, value_after(write, current), base)
            self._save(drafts)

    def _current_drafts(self) -> _Drafts:
        with self._lock:
            stamp = stamp_of(self._path)
            if stamp != self._stamp:
                self._drafts = self._load() if stamp else {}
                self._stamp = stamp
            return self._drafts

    def _load(self) -> _Drafts:
        try:
            return {
                (entry["entityUrn"], entry["aspectName"]): _AspectDraft(
                    entry["entityUrn"],
                    entry["aspectName"],
                    entry["aspect"]["json"],
                    entry["systemMetadata"]["properties"][_BASE],
                )
                for entry in read_entries(self._path)
            }
        except (CascadeError, KeyError, TypeError):
            raise Unavailable(f"{self._path} is not as Cascade left it; delete it and it is written again") from None

    def _save(self, drafts: _Drafts) -> None:
        lines = b",\n".join(drafts[key].line for key in sorted(drafts))
        with file_errors("write", self._path, Unavailable):
            write_whole(self._path, b"[\n" + lines + b"\n]\n")
        self._drafts, self._stamp = drafts, stamp_of(self._path)
