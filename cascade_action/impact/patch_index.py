"""Finds the parts of a patch by file and cause, so that asking about one incident costs no more among many."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from cascade_action.model.change import TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Proof, Reading
from cascade_action.util.groups import grouped

Part = TypeVar("Part", bound=FileEdit | Proof | Leftover | Reading | TableChange)


class _PartsByKey(Generic[Part]):
    def __init__(self, parts: Iterable[tuple[str, Part]]) -> None:
        self._parts = grouped(parts)
        self._places = grouped(
            ((key, cause), place)
            for key, own in self._parts.items()
            for place, part in enumerate(own)
            for cause in part.causes
        )

    def due_to(self, change: TableChange, key: str) -> Iterator[Part]:
        """Those under this key for which `change.is_among` holds, in the patch's order."""
        parts = self._parts.get(key, [])
        places = {place for cause in change.causes for place in self._places.get((key, cause), ())}
        return (parts[place] for place in sorted(places)) if change.causes else iter(parts)


class PatchIndex:
    """The key of an output is its table in lower case, and that of any other part its path."""

    def __init__(self, patch: Patch) -> None:
        repairs: tuple[FileEdit | Proof, ...] = (*patch.edits, *patch.proofs)
        self.repairs = _PartsByKey((each.path, each) for each in repairs)
        self.leftovers = _PartsByKey((each.path, each) for each in patch.leftovers)
        self.readings = _PartsByKey((each.path, each) for each in patch.readers)
        self.outputs = _PartsByKey((each.table.lower(), each) for each in patch.outputs)
