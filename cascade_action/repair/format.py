"""What a kind of file has to provide in order to be repaired. `registry.py` lists the formats."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Protocol, runtime_checkable

from cascade_action.model.change import Change
from cascade_action.model.patch import Leftover
from cascade_action.model.schema import Schema
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps

SQL_SUFFIXES = (".sql", ".sql.j2", ".sql.jinja", ".sql.jinja2")


class Claim(Enum):
    """What a format does with a file. No later format is offered it."""

    SEARCHED = auto()  # it finds any reader in it, or knows that there can be none
    USED = auto()  # only to understand other files
    IGNORED = auto()


@dataclass(frozen=True)
class Hits:
    """Where the text search finds a changed table and its old column in one file, once the patch is applied."""

    path: str
    text: str
    diff: SchemaDiff
    change: Change
    tables: frozenset[int]  # offsets of the table's name and its aliases
    columns: frozenset[int]  # offsets of the column's name

    @property
    def offsets(self) -> frozenset[int]:
        return self.tables | self.columns


@dataclass(frozen=True)
class Explanation:
    """What a format has shown about some `Hits`. The default shows nothing, and leaves them all to the search."""

    explained: frozenset[int] = frozenset()  # the hits that are another table, or are not the changed column
    has_table: bool = False  # the file reads or describes the changed table, however it spells that
    reads: frozenset[int] = frozenset()  # the lines on which the old name is the changed column
    takes: frozenset[int] = frozenset()  # the lines that take the column in any way, such as by `*`
    is_rest_unread: bool = False  # the other hits are in code that it does not read, so only the first is reported


class Format(Protocol):
    """The files of one kind in one folder. It hands its SQL to the engine as models, and never edits SQL itself."""

    name: ClassVar[str]  # as reports show it

    claims: dict[str, Claim]  # by path
    models: dict[str, Model]  # by key; see also `FindsModels`

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        """`paths` are the files with its suffixes that are still unclaimed, sorted. It parses as little as it can."""

    def tables_called(self, name: str) -> list[Table]:
        """The tables with this last part of a name that it builds, or declares as its sources."""

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        """Every model of its own that may read the table, found by text alone."""

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        """The edits to try for one of its models: `Proposals` itself, unless it can edit its templates' code too."""

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        """For its readers that are not models, such as YAML. `binder.diffs` has every table that changes."""

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        """For what it declares about moved tables outside SQL, such as dbt's sources. It edits none for those `held`.

        It proves these edits itself. The engine edits the SQL of its models, and proves that in the patched project.
        """

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        """Those that must keep their meaning if a file gets this text. Raises `CannotTell` if more would change."""

    def with_constraints(self, table: Table, columns: Schema) -> Schema:
        """The columns, marked as keys or as never null where its files say so."""

    def aliases(self, name: str) -> set[str]:
        """The other words, in lower case, that stand for a table or a column of this name, such as a macro's name."""

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        """For a file that it claims as `SEARCHED`. It must not rely on `candidates` or `other_repairs`."""


@runtime_checkable
class FindsModels(Protocol):
    """A format that has to parse a file to know its models. They build nothing, and are not in `models`.

    That may have the whole file as the builder of its tables, which is read and never edited.
    """

    def models_in(self, path: str) -> Sequence[Model]:
        """For a file that it claims. Each one's key is the path, a `#`, and a word."""


@runtime_checkable
class KnowsDependents(Protocol):
    """A format that can tell which of its models a file may alter. In any other, each is compared."""

    def dependents(self, path: str) -> Collection[str]:
        """Their keys, for any file, also one that is not there."""


class BaseFormat:
    """The answers of a `Format` that has nothing but models, each of which is a whole file."""

    claims: dict[str, Claim]
    models: dict[str, Model]

    def tables_called(self, name: str) -> list[Table]:
        return []

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        return Proposals(binder, baseline, maps)

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        return []

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        return []

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        if path not in self.models:
            raise CannotTell("Cascade cannot prove another layout of this file")
        return [self.models[path]]

    def with_constraints(self, table: Table, columns: Schema) -> Schema:
        return columns

    def aliases(self, name: str) -> set[str]:
        return set()


def left_to_a_person(leftovers: Iterable[Leftover]) -> list[Repair]:
    """A repair with no edit for each distinct leftover."""
    return [Repair(each.causes, leftovers=(each,)) for each in dict.fromkeys(leftovers)]
