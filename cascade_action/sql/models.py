"""What the engine needs from a format: pieces of SQL, and a way to look up the tables that they name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_DATABASE, UNKNOWN_SCHEMA, Name, Table
from cascade_action.sql.production import Production
from cascade_action.sql.rules import ModelRules
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import Overlay, has_quoted, has_table, has_word, lowered, text_of


@dataclass(frozen=True)
class Target:
    """The warehouse in which the SQL runs."""

    dialect: Dialect
    database: str = UNKNOWN_DATABASE
    schema: str = UNKNOWN_SCHEMA
    production: Production = field(default_factory=Production)

    def completed(self, name: Name) -> Name:
        """The name with this database and schema for the parts that it leaves out."""
        return Name(name.database or self.database, name.schema or self.schema, name.table)


class Model(ABC):
    """One piece of SQL: a whole file, or a string in one. The defaults suit SQL that no framework surrounds."""

    rules = ModelRules()

    def __init__(self, files: Mapping[str, bytes], path: str, target: Target, key: str = "") -> None:
        self.files = files
        self.path = path
        self.target = target
        self.key = key or path  # tells apart the models of one file, and is the same after an edit

    @abstractmethod
    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        """Its SQL under every condition, the default first. Raises `CannotTell` if there is none to be had.

        The proof passes patched files in `overlay`, and trusts nothing but what this returns.
        """

    def unchecked_branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        """Branches that name every table that `branches` does. They may be quicker, as their SQL need not be valid."""
        return self.branches(warehouse, overlay)

    @abstractmethod
    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        """Where the SQL of its branches is written. `words` are the names that an edit may touch."""

    @property
    def relation(self) -> str:
        """What it builds, dotted, with the parts that are known; empty if it builds nothing."""
        return ""

    @property
    def unique_id(self) -> str:
        """Its id in a framework that builds it; empty for SQL that is run as it stands."""
        return ""

    @property
    def table(self) -> Table:
        return Table(Name.of(self.relation), self.key)

    def text(self, overlay: Overlay) -> str:
        """The text of its whole file, from the overlay if that has it."""
        return overlay[self.path] if self.path in overlay else text_of(self.files[self.path])

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        """The tables that other models can read, by the name in their CREATE statement: `()` for a bare query."""
        names = (statement.builds for statement in branch.own_statements if statement.builds)
        return {parts: Table(self.target.completed(Name.of(*parts)), self.key) for parts in names}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        """Whether its text suggests that it reads the changed table, now that `problem` keeps it from being bound."""
        text, name = lowered(self.files[self.path]), diff.name
        is_in_parts = bool(name.schema) and has_word(text, name.schema) and has_quoted(text, [name.table])
        return is_in_parts or has_table(text, [name.table])


class Project(Protocol):
    """The models of one folder, in whatever formats. Any of them may read a table that another builds."""

    target: Target
    models: dict[str, Model]  # by key

    def tables_called(self, name: str) -> list[Table]:
        """The tables with this last part of a name that the project builds, or declares as its sources."""

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        """Every model that may read the table, and some that do not. It parses no SQL."""
