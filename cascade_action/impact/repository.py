"""A configured repository, and what its SQL and its patch say about one model."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from cascade_action.config.settings import RepoConfig
from cascade_action.impact.patch_index import PatchIndex
from cascade_action.model.change import TableChange
from cascade_action.model.patch import Patch, Reading
from cascade_action.model.urns import DatasetKey
from cascade_action.repair import Codebase
from cascade_action.repair.codebase import joint_reading
from cascade_action.repair.readings import ModelReadings
from cascade_action.repair.semantic_model import SemanticModel
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property


def package_of(unique_id: str) -> str:
    """`shop` in `model.shop.orders`."""
    return unique_id.partition(".")[2].partition(".")[0]


def tidy_path(path: str) -> str:
    """`models/orders.sql` for `./models//orders.sql`, also with backslashes."""
    return str(PurePosixPath(path.replace("\\", "/")))


class ModelIndex:
    """The keys of a repository's models, by the ids that a catalog may know them under."""

    def __init__(self, codebase: Codebase) -> None:
        self.by_unique_id: dict[str, list[str]] = defaultdict(list)
        for key, model in codebase.models.items():
            self.by_unique_id[model.unique_id].append(key)
        self.packages = {package_of(unique_id) for unique_id in self.by_unique_id if unique_id}
        semantic = (model for model in codebase.models.values() if isinstance(model, SemanticModel))
        self.semantic = grouped(((model.platform, model.kind, model.name.lower()), model) for model in semantic)


@dataclass(frozen=True, eq=False)
class AnalysedRepo:
    config: RepoConfig
    codebase: Codebase  # at the default branch
    patch: Patch = field(default_factory=Patch)  # for all the changes that it has to follow
    former_readers: Mapping[str, Collection[str]] = field(default_factory=dict)  # by table; see `DatasetChange`

    @cached_property
    def index(self) -> ModelIndex:
        return ModelIndex(self.codebase)

    @cached_property
    def listed_names(self) -> dict[str, list[str]]:
        """The datasets that `files` lists, by path."""
        return grouped((tidy_path(path), name) for name, path in self.config.files.items())

    @cached_property
    def listed_paths(self) -> dict[str, list[str]]:
        """The paths that `files` lists, by the dataset's name or URN in lower case."""
        return grouped((name.lower(), tidy_path(path)) for name, path in self.config.files.items())

    @cached_property
    def readings(self) -> ModelReadings:
        return ModelReadings(self.codebase)

    @cached_property
    def patch_index(self) -> PatchIndex:
        return PatchIndex(self.patch)

    @cached_property
    def edited(self) -> frozenset[str]:
        return frozenset(edit.path for edit in self.patch.edits)


@dataclass(frozen=True)
class RepoFile:
    """A file that builds a dataset, or that only queries some; or one of several models in a file."""

    repository: AnalysedRepo
    key: str  # as `Codebase` takes it

    @property
    def path(self) -> str:
        model = self.repository.codebase.models.get(self.key)
        return model.path if model else self.key

    @property
    def relation(self) -> str:
        """The table that it builds; empty if it builds nothing, or is no longer there."""
        model = self.repository.codebase.models.get(self.key)
        return model.relation if model else ""

    @property
    def semantic(self) -> SemanticModel | None:
        """Its model, if that is a view, an explore or a cube."""
        model = self.repository.codebase.models.get(self.key)
        return model if isinstance(model, SemanticModel) else None

    @property
    def name(self) -> str:
        return f"{self.semantic.kind}.{self.semantic.name}" if self.semantic else self.relation or self.path

    @property
    def made_up_urn(self) -> str:
        """A URN for a file that has no dataset in the catalog."""
        return DatasetKey("cascade", f"{self.repository.config.name}/{self.key}", "PROD").urn

    @property
    def exists(self) -> bool:
        return bool(self.repository.codebase.models_at(self.key))

    @property
    def is_edited(self) -> bool:
        return self.path in self.repository.edited

    def read(self, table: str, columns: Collection[str], builder: "RepoFile | None" = None) -> Reading:
        """How it uses these columns of a table. `builder` builds that table, and `table` is its name here."""
        readings, names = self.repository.readings, tuple(sorted(columns))
        own = builder if builder and builder.repository is self.repository else None
        return (own and readings.of_input(self.key, own.key, names)) or readings.of_table(self.key, table, names)

    def reading_for(self, change: TableChange) -> Reading | None:
        """The repair engine's reading, if it saw this file read the changed table."""
        in_file = self.repository.patch_index.readers.due_to(change.causes, self.path)
        own = [each for each in in_file if self.key == self.path or each.relation == self.relation]
        return joint_reading(own) if own else None

    def broken_by(self, change: TableChange) -> Reading | None:
        """How it reads the changed columns, as the repair engine found; None if the SQL has to be read again.

        The engine skips a suggested rename, and reads a model that is already repaired as it was before.
        Its readings do not tell apart the views of one file, nor follow a column through a notebook's cells.
        """
        is_told = not self.semantic and all(each.certain for each in change.changes)
        reading = self.reading_for(change) if is_told else None
        if reading and self.relation and not reading.relation:
            return None
        return reading if reading and (not reading.uses or self.is_edited or self.has_leftovers(change)) else None

    def needs_patch(self, change: TableChange) -> bool:
        """Whether it follows the change only once the patch is merged, be the edit in it or in a macro."""
        index = self.repository.patch_index
        return bool(index.edits.due_to(change.causes, self.path) or index.proofs.due_to(change.causes, self.path))

    def has_leftovers(self, change: TableChange) -> bool:
        return bool(self.repository.patch_index.leftovers.due_to(change.causes, self.path))

    def altered_by_patch(self, change: TableChange) -> frozenset[str]:
        """Its columns, folded, that go or change once the patch is merged."""
        outputs = self.repository.patch_index.outputs.due_to(change.causes, self.relation.lower())
        changes = (one for each in outputs for one in each.changes)
        return frozenset(one.column.casefold() for one in changes if one.breaking and one.column)

    def missing(self, columns: Collection[str]) -> frozenset[str]:
        """Those of these columns that the model is known not to have any more."""
        if not self.exists:
            return frozenset(columns)
        models = self.repository.codebase.models_at(self.key) if columns else ()
        if fields := [each.field_names() for each in models if isinstance(each, SemanticModel)]:
            return frozenset() if None in fields else frozenset(columns).difference(*filter(None, fields))
        outputs = self.repository.readings.outputs(self.key) if columns else None
        if outputs is None or outputs.doubt:
            return frozenset()
        present = {column.name.casefold() for column in outputs.columns}
        return frozenset(name for name in columns if name not in present and name.partition(".")[0] not in present)
