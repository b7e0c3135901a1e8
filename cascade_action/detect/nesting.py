"""Nested fields. A schema lists a struct, and then each of its fields under a dotted name."""

from collections.abc import Iterator, Mapping

from cascade_action.model.schema import Column, Schema

ROOT = ""


class Tree:
    """A schema's columns with their nesting. `a.b` is a field of `a` only if there is a column `a`."""

    def __init__(self, schema: Schema) -> None:
        self.columns = {column.name: column for column in schema}
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[Column]] = {}
        for name, column in self.columns.items():
            parent = next((outer for outer in ancestors(name) if outer in self.columns), ROOT)
            self._parents[name] = parent
            self._children.setdefault(parent, []).append(column)

    def parent(self, name: str) -> str:
        return self._parents[name]

    def children(self, name: str) -> list[Column]:
        return self._children.get(name, [])


def within_struct(old: str, new: str) -> str:
    """A field's new name in full, since it may be given alone: `address.town` for `address.city` and `town`."""
    struct = old.rpartition(".")[0]
    return f"{struct}.{new}" if struct and "." not in new else new


def ancestors(name: str) -> Iterator[str]:
    """`a.b` and `a` for `a.b.c`."""
    while name := name.rpartition(".")[0]:
        yield name


def leaf(name: str, parent: str) -> str:
    return name[len(parent) + 1 :] if parent else name


def follow(name: str, renames: Mapping[str, str]) -> str:
    """A field's name after renames of itself or of a struct that holds it."""
    for outer in (name, *ancestors(name)):
        if outer in renames:
            return renames[outer] + name[len(outer) :]
    return name
