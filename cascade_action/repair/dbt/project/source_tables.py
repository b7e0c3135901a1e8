"""A table that a dbt source declares."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from glob import escape

from yaml import Node

from cascade_action.repair.dbt.project.properties import YamlEntry
from cascade_action.repair.dbt.project.table_names import Part, TableNames
from cascade_action.repair.documents import Cursor, child, scalar
from cascade_action.sql.names import UNKNOWN, Table
from cascade_action.util.lazy import cached_property

_PLAIN_NAME = re.compile(r"(?!.*(?:\d{8}|_yyyymmdd)$)\w+", re.IGNORECASE)  # no template, and no shard of a table


@dataclass(frozen=True, eq=False)
class SourceTable:
    """One item of a source's `tables`. There may be thousands, so its place is worked out only on demand."""

    source: str
    name: str
    identifier: str  # as it is written
    entry: YamlEntry  # of the whole source
    at: Cursor
    _entries: Sequence[Node]  # the source's, after those that override it
    _names: TableNames

    @property
    def node(self) -> Node:
        assert self.at.node
        return self.at.node

    @cached_property
    def declared(self) -> Table:
        """The table as its YAML has it, whatever the project's own `source` macro does."""
        return self._names.source(self.entry.file.package, partial(first_value, self._entries), self.identifier)

    @cached_property
    def table(self) -> Table:
        package = self.entry.file.package
        table = self._names.through_source(self.declared, self.source, self.name, package)
        return as_source(table, self.source, self.name, package.name)

    @property
    def is_overridden(self) -> bool:
        return len(self._entries) > 1

    @cached_property
    def is_enabled(self) -> bool:
        configs = [config for each in (self.node, *self._entries) if (config := child(each, "config"))]
        return is_on(self._names.part(first_value(configs, "enabled"), self.entry.file.package, True))

    @property
    def last_names(self) -> set[str]:
        """The last part of each name that it may have."""
        if _PLAIN_NAME.fullmatch(self.identifier) and self._names.keeps_identifiers(self.entry.file.package):
            return {self.identifier.lower()}
        return {name.table for name in (*self.table.names, *self.table.possible_names)}


def first_value(nodes: Sequence[Node | None], key: str) -> str:
    """The value of a key in the first of these mappings that has one; or empty."""
    return next(filter(None, (scalar(node, key) for node in nodes)), "")


def as_source(table: Table, source: str, name: str, package: str = "") -> Table:
    """The table with the id and the label that `source(source, name)` gives it."""
    ids = (f"source.{escape(package) or '*'}.{escape(source)}.{escape(name)}",)
    return replace(table, ids=ids, label=f"source('{source}', {'…' if UNKNOWN in name else repr(name)})")


def is_on(enabled: Part | None) -> bool:
    """Whether a node with this value of `enabled` is built. None stands for no value."""
    return enabled is None or enabled.value != "false"
