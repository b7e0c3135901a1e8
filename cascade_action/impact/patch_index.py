"""Finds the parts of a patch by cause and file, so that asking about one incident costs no more among many."""

from collections.abc import Callable, Collection, Sequence
from operator import attrgetter
from typing import Generic, TypeVar

from cascade_action.model.change import TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Proof, Reading
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

Part = TypeVar("Part", bound=FileEdit | Proof | Leftover | Reading | TableChange)


class _Parts(Generic[Part]):
    def __init__(self, parts: Sequence[Part], key_of: Callable[[Part], str] = attrgetter("path")) -> None:
        self._parts = parts
        self._key_of = key_of

    def due_to(self, causes: Collection[str], key: str | None = None) -> tuple[Part, ...]:
        """Those with any of the causes, in the patch's order. As in `TableChange.is_among`, no causes means all."""
        wanted: Collection[str | None] = causes or (None,)
        places = {place for cause in wanted for place in self._places.get((cause, key), ())}
        return tuple(self._parts[place] for place in sorted(places))

    @cached_property
    def _places(self) -> dict[tuple[str | None, str | None], list[int]]:
        """By cause and key, either of which is None for any."""
        return grouped(
            ((cause, key), place)
            for place, part in enumerate(self._parts)
            for key in (None, self._key_of(part))
            for cause in (None, *part.causes)
        )


class PatchIndex:
    """The key of an output is its table in lower case, and that of any other part its path."""

    def __init__(self, patch: Patch) -> None:
        self.edits = _Parts(patch.edits)
        self.leftovers = _Parts(patch.leftovers)
        self.proofs = _Parts(patch.proofs)
        self.readers = _Parts(patch.readers)
        self.outputs = _Parts(patch.outputs, lambda output: output.table.lower())


def by_cause(patch: Patch) -> dict[str, Patch]:
    """The edits, leftovers, proofs and outputs that each cause led to."""
    index = PatchIndex(patch)
    kinds = (patch.edits, patch.leftovers, patch.proofs, patch.outputs)
    return {
        cause: Patch(
            index.edits.due_to([cause]),
            index.leftovers.due_to([cause]),
            index.proofs.due_to([cause]),
            outputs=index.outputs.due_to([cause]),
        )
        for cause in dict.fromkeys(cause for parts in kinds for part in parts for cause in part.causes)
    }
