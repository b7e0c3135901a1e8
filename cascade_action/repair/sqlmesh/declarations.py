"""Where SQLMesh's YAML describes a table: an external model, or an input of a unit test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from yaml import MappingNode, Node, ScalarNode

from cascade_action.repair.documents import Cursor, Document, pairs
from cascade_action.repair.sqlmesh.rendering import unquoted_name
from cascade_action.sql.names import UNKNOWN_VALUE, Name

_VARIABLE = re.compile(r"\{\{.*?\}\}|@\{\w+\}")


@dataclass(frozen=True)
class DescribedTable:
    entry: Cursor
    holder: Cursor  # the value that is its name, or the mapping in which its name is a key
    name_node: Node
    is_external: bool

    @property
    def name(self) -> Name:
        return name_in(self.name_node.value)

    @property
    def rows(self) -> list[Cursor]:
        """The mappings of a test that have a key for each column."""
        listed = self.entry.items() or self.entry.child("rows").items()
        return [row for row in listed if isinstance(row.node, MappingNode)]

    @property
    def texts(self) -> list[Cursor]:
        """Where it names columns in SQL or CSV."""
        audits = (each for each in self.entry.child("audits").walk() if each.keys[-1] != "name")
        return [each for each in (self.entry.child("query"), self.entry.child("rows"), *audits) if each.text]

    @property
    def types(self) -> Cursor:
        return self.entry.child("columns")


def name_in(written: str) -> Name:
    return Name.of(unquoted_name(_VARIABLE.sub(UNKNOWN_VALUE, written)))


def declarations_in(document: Document) -> Iterator[DescribedTable]:
    """A file of external models is a list, and one of tests a mapping."""
    for entry in document.top.items():
        if isinstance((name := entry.child("name")).node, ScalarNode):
            yield DescribedTable(entry, name, name.node, is_external=True)
    for test in document.top.values():
        inputs = test.child("inputs")
        for (key, _), entry in zip(pairs(inputs.node), inputs.values(), strict=True):
            yield DescribedTable(entry, inputs, key, is_external=False)
