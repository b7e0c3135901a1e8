"""A configured repository, and what its SQL and its patch say about one model."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from cascade_action.config.settings import RepoConfig
from cascade_action.model.change import Kind, TableChange
from cascade_action.model.patch import FileEdit, Patch, Proof, Reading
from cascade_action.model.urns import DatasetKey
from cascade_action.repair import Codebase


@dataclass(frozen=True, eq=False)
class AnalysedRepo:
    config: RepoConfig
    project: Codebase  # at the default branch
    patch: Patch = field(default_factory=Patch)  # for all the changes that it has to follow

    @cached_property
    def readings(self) -> dict[str, list[Reading]]:
        found: dict[str, list[Reading]] = {}
        for reading in self.patch.readers:
            found.setdefault(reading.path, []).append(reading)
        return found

    @cached_property
    def edited(self) -> frozenset[str]:
        return frozenset(edit.path for edit in self.patch.edits)


@dataclass(frozen=True)
class RepoFile:
    """A file that builds a dataset, or that only queries some."""

    repository: AnalysedRepo
    path: str

    @property
    def relation(self) -> str:
        """Empty for a file that builds nothing, or is no longer there."""
        model = self.repository.project.models.get(self.path)
        return model.relation if model else ""

    @property
    def name(self) -> str:
        return self.relation or self.path

    @property
    def made_up_urn(self) -> str:
        """For a model that the catalog does not know."""
        return DatasetKey("cascade", f"{self.repository.config.name}/{self.path}", "PROD").urn

    @property
    def exists(self) -> bool:
        return self.path in self.repository.project.models

    @property
    def is_edited(self) -> bool:
        return self.path in self.repository.edited

    def read(self, table: str, columns: Collection[str]) -> Reading:
        return self.repository.project.read(self.path, {table: sorted(columns)})

    def broken_by(self, change: TableChange) -> Reading | None:
        """The engine's reading, where it can stand in for a new one.

        It cannot for a doubtful rename, which the engine leaves alone, or a repaired model, which it reads as it was.
        """
        readings = self.repository.readings.get(self.path, ()) if all(each.certain for each in change.changes) else ()
        reading = next((each for each in readings if change.is_among(each.causes)), None)
        return reading if reading and (not reading.uses or self.is_edited or self.has_leftovers(change)) else None

    def needs_patch(self, change: TableChange) -> bool:
        """Whether it follows the change only once the patch is merged, be the edit in it or in a macro."""
        patch = self.repository.patch
        parts: tuple[FileEdit | Proof, ...] = (*patch.edits, *patch.proofs)
        return any(each.path == self.path and change.is_among(each.causes) for each in parts)

    def has_leftovers(self, change: TableChange) -> bool:
        return any(each.path == self.path and change.is_among(each.causes) for each in self.repository.patch.leftovers)

    def altered_by_patch(self, change: TableChange) -> frozenset[str]:
        """Its columns, folded, that go or change once the patch is merged."""
        outputs = (each for each in self.repository.patch.outputs if change.is_among(each.causes))
        changes = [one for each in outputs if each.table.lower() == self.relation.lower() for one in each.changes]
        return frozenset(one.column.casefold() for one in changes if one.breaking and one.kind is not Kind.DROP_TABLE)

    def missing(self, columns: Collection[str]) -> frozenset[str]:
        """Those of these columns that the model is known not to have any more."""
        if not self.exists:
            return frozenset(columns)
        outputs = self.repository.project.outputs(self.path) if columns else None
        if outputs is None or outputs.doubt:
            return frozenset()
        present = {column.name.casefold() for column in outputs.columns}
        return frozenset(name for name in columns if name not in present and name.partition(".")[0] not in present)
