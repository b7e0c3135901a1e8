"""What an expression may be."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, TypeAlias, cast

from cascade_action.repair.placeholders.rendering import within_limit
from cascade_action.repair.python.code.budget import spend
from cascade_action.repair.python.code.pieces import Fork, TextPiece, expanded, forked, leaves, text_in

_PART_WEIGHT = 40  # in characters, towards the limit of a value's size
_CHARACTERS_PER_PART = 200  # that take as long to copy or search


@dataclass(frozen=True, eq=False)
class StringValue:
    parts: tuple[TextPiece | Fork[TextPiece], ...] = ()

    def __post_init__(self) -> None:
        size = within_limit(sum(len(piece.text) + _PART_WEIGHT for piece in leaves(self.parts)))
        spend(size // _CHARACTERS_PER_PART)

    @property
    def known(self) -> str | None:
        """Its text, if it can have only one."""
        pieces = [part for part in self.parts if isinstance(part, TextPiece) and not part.hole]
        return text_in(pieces) if len(pieces) == len(self.parts) else None


@dataclass(eq=False)
class ListValue:
    """A list, a tuple, a set or a generator."""

    parts: tuple["Value | Fork[Value]", ...] = ()
    is_open: bool = False  # it may have further items

    def __post_init__(self) -> None:
        within_limit(sum(_PART_WEIGHT for _ in leaves(self.parts)))

    @property
    def items(self) -> list["Value"]:
        """All that it may hold."""
        return [*cast(Iterator[Value], leaves(self.parts)), *[Opaque("item")] * self.is_open]

    @property
    def rows(self) -> list[tuple["Value", ...]]:
        """The ways in which it may be filled."""
        return cast(list[tuple[Value, ...]], expanded(self.parts))

    @property
    def is_fixed(self) -> bool:
        return not self.is_open and not any(isinstance(part, Fork) for part in self.parts)


@dataclass(eq=False)
class DictValue:
    entries: dict[object, "Value"] = field(default_factory=dict)  # by a string or a constant
    keys: dict[object, "Value"] = field(default_factory=dict)  # as they are written
    is_open: bool = False

    def updated(self, other: "Value") -> "DictValue":
        if not isinstance(other, DictValue):
            return DictValue(self.entries, self.keys, is_open=True)
        spend(len(self.entries) + len(other.entries))
        return DictValue(self.entries | other.entries, self.keys | other.keys, self.is_open or other.is_open)

    def stored(self, other: "Value") -> "DictValue":
        """`updated`, for a change in place. Whatever else holds this dict may see the old values or the new."""
        result = self.updated(other)
        both = ((key, old, result.entries[key]) for key, old in self.entries.items())
        self.entries = {key: old if old is new else any_of((old, new)) for key, old, new in both}
        return result


@dataclass(frozen=True)
class Constant:
    """A number, a boolean or None."""

    value: object


@dataclass(frozen=True)
class Opaque:
    """Anything else, by the name that the code has for it: `os.environ`."""

    name: str
    importer: str = ""  # the path of the module that imported it by this name, which may begin with dots
    arguments: DictValue | None = None  # those that made it, if it is a DAG or a parsed command line


@dataclass(frozen=True, eq=False)
class AnyOf:
    options: tuple["Value", ...]


class EntryPoint(NamedTuple):
    """A function, method or class that was followed with unknown arguments, as any code may call it."""

    path: str
    name: str
    is_method: bool = False
    is_class: bool = False
    is_registered: bool = False  # a decorator may hand it to other code


@dataclass(eq=False)
class Frame:
    """The names of a module, a class or one call."""

    path: str
    outer: "Frame | None" = None
    names: dict[str, "Value"] = field(default_factory=dict)
    returned: list["Value"] = field(default_factory=list)
    defined: list["FunctionValue | ClassValue"] = field(default_factory=list)
    starred: list["Opaque"] = field(default_factory=list)  # the modules of `import *`
    is_class: bool = False


@dataclass(eq=False)
class FunctionValue:
    node: ast.FunctionDef | ast.AsyncFunctionDef
    frame: Frame
    defaults: Mapping[str, "Value"]
    decorators: frozenset[str]  # the last part of each name
    entries: tuple[EntryPoint, ...]  # under which it was defined
    dag: "DictValue | None" = None  # the arguments of its `@dag`
    receiver: "Value | None" = None
    result: "Value | None" = None  # once it has been followed with unknown arguments


@dataclass(eq=False)
class ClassValue:
    node: ast.ClassDef
    frame: Frame
    bases: tuple["Value", ...]
    entries: tuple[EntryPoint, ...]
    any_instance: "InstanceValue | None" = None


@dataclass(eq=False)
class InstanceValue:
    of: ClassValue
    entries: tuple[EntryPoint, ...]
    attributes: dict[str, "Value"] = field(default_factory=dict)


Value: TypeAlias = (
    StringValue | ListValue | DictValue | Constant | Opaque | AnyOf | FunctionValue | ClassValue | InstanceValue
)
NONE = Constant(None)


def key_of(value: Value) -> object:
    """A value as a key or an index; None if it is not known."""
    return value.known if isinstance(value, StringValue) else value.value if isinstance(value, Constant) else None


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, AnyOf) else (value,)


def any_of(values: Iterable[Value]) -> Value:
    """A value that may be any of these. Of several unknown ones, the first stands for all."""
    found = dict.fromkeys(option for value in values for option in options_of(value))
    spend(len(found))
    unknown = [each for each in found if isinstance(each, Opaque)] if len(found) > 1 else []
    options = (
        tuple(each for each in found if not isinstance(each, Opaque) or each is unknown[0]) if unknown else (*found,)
    )
    return AnyOf(options) if len(options) > 1 else options[0] if options else NONE


def merged(key: object, first: Value, second: Value) -> Value:
    """The value after two arms. What both begin with is kept once, so ten optional filters make ten forks."""
    if first is second:
        return first
    if isinstance(first, StringValue) and isinstance(second, StringValue):
        return StringValue(forked(key, first.parts, second.parts))
    if isinstance(first, ListValue) and isinstance(second, ListValue):
        return ListValue(forked(key, first.parts, second.parts), first.is_open or second.is_open)
    if isinstance(first, DictValue) and isinstance(second, DictValue):
        both = first.updated(second)
        for name in first.entries.keys() & second.entries.keys():
            both.entries[name] = merged(key, first.entries[name], second.entries[name])
        return both
    options = options_of(any_of((first, second)))
    for kind in (ListValue, DictValue):  # or each `if` that adds to a container which may be unknown would double them
        if len(alike := [each for each in options if isinstance(each, kind)]) > 1:
            joint = reduce(lambda one, other: merged(object(), one, other), cast(list[Value], alike))
            options = (joint, *(each for each in options if not isinstance(each, kind)))
    return any_of(options)


def strings_in(value: Value) -> Iterator[StringValue]:
    """The strings that a value is or holds, at any depth."""
    pending, seen = [value], set[int]()
    for each in pending:
        spend(2)
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, StringValue):
            yield each
        elif isinstance(each, ListValue):
            pending += leaves(each.parts)
        elif isinstance(each, DictValue):
            pending += (*each.entries.values(), *each.keys.values())
        elif isinstance(each, AnyOf):
            pending += each.options
        elif isinstance(each, InstanceValue):
            pending += (*each.attributes.values(), each.of)
        elif isinstance(each, ClassValue):
            pending += each.frame.names.values()
