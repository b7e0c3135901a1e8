"""The values of a migration's Python. What a library would make stays a `Symbol` or a `LibraryCall`."""

import ast
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from cascade_action.sql import limits


class _NotKnown(Enum):
    UNKNOWN = 0


UNKNOWN = _NotKnown.UNKNOWN  # only running the code would tell
NOT_FOLLOWED = "?"  # the package of a name whose origin is not known

Variables = MutableMapping[str, object]


@dataclass(frozen=True)
class Symbol:
    """An imported name, as `alembic.op.execute`, or an attribute of a call's result, as `execute` of `get_bind()`."""

    path: str
    owner: "LibraryCall | None" = None

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def package(self) -> str:
        """That of the first call in a chain: `alembic` for `op.get_bind().execute`."""
        return self.owner.callee.package if self.owner else self.path.partition(".")[0]


@dataclass(frozen=True)
class LibraryCall:
    callee: Symbol
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]
    line: int = field(repr=False, compare=False)  # in the migration, also for a call within an imported helper
    is_certain: bool = field(repr=False, compare=False)  # no unknown condition decides whether it is made
    is_spread: bool = False  # some of its arguments come from a `*` or `**` that is not known

    @property
    def name(self) -> str:
        return self.callee.name

    def argument(self, place: int | None, *names: str, default: object = None) -> object:
        """The argument with one of these keywords, or at this place."""
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        if place is not None and place < len(self.arguments):
            return self.arguments[place]
        return UNKNOWN if self.is_spread else default

    def text(self, place: int | None, *names: str, default: str | None = None) -> str:
        """An argument that must be known text. `default` stands for one that is left out or None."""
        value = self.argument(place, *names)
        value = default if value is None else value
        if isinstance(value, LibraryCall) and value.name in ("f", "quoted_name", "conv"):
            return value.text(0)
        if not isinstance(value, str):
            raise NotReadable(f"gives {self.name} a name that Cascade cannot work out")
        return value


@dataclass(frozen=True, eq=False)
class LocalFunction:
    node: ast.FunctionDef | ast.Lambda = field(repr=False)
    variables: Variables = field(repr=False)  # around its definition
    path: str = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LocalFunction) and ast.dump(self.node) == ast.dump(other.node)

    def __hash__(self) -> int:
        return hash(self.path)


@dataclass(frozen=True, eq=False)
class LocalClass:
    name: str
    bases: Sequence[object] = field(repr=False)
    attributes: Variables = field(repr=False)


class NotReadable(Exception):
    """The reason follows the file and line in a gap."""


def parts_of(value: object) -> Iterator[object]:
    """The value, and all that its lists, tuples and dicts hold."""
    parts = [value]
    for part in parts:
        yield part
        parts += part.items() if isinstance(part, dict) else part if isinstance(part, list | tuple) else ()
        if len(parts) > limits.PYTHON_STEPS:  # a list may hold itself
            raise NotReadable(f"has a value of more than the limit of {limits.PYTHON_STEPS:,} parts")


def is_plain(value: object) -> bool:
    """Whether all of it is known data."""
    return all(isinstance(part, str | int | float | list | tuple | dict | None) for part in parts_of(value))


def truth_of(value: object) -> bool | None:
    """None if it is not known."""
    return bool(value) if is_plain(value) else None


def items_of(value: object) -> list[object]:
    """What a loop over the value gives. An UNKNOWN among them stands for any number of items."""
    return list(value) if isinstance(value, list | tuple | dict) else [UNKNOWN]
