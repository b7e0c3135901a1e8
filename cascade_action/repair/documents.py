"""Reads YAML as nodes with positions, so that edits leave the rest of a file alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.constructor import SafeConstructor

from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import MEGABYTE

_Loader: type[yaml.SafeLoader] = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_MAX_NESTING = 200
_MAX_ITEMS = 1_000_000
_MAX_VISITS = 100  # of one node in a walk, which anchors could make endless

KeyPath = tuple[object, ...]  # the keys and list positions that lead to a value


class Document:
    def __init__(self, text: str, path: str = "") -> None:
        self.text = text
        self.path = path
        self.root = _composed(text)

    @property
    def top(self) -> "Cursor":
        return Cursor(self, self.root)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_BREAK.finditer(self.text))]

    @cached_property
    def _shared(self) -> set[int]:
        """The nodes that an alias repeats, with all below them."""
        visits: Counter[int] = Counter()
        pending = [self.root] if "*" in self.text and self.root else []
        for node in pending:
            visits[id(node)] += 1
            if visits[id(node)] <= 2:
                pending += (
                    [part for pair in node.value for part in pair] if isinstance(node, MappingNode) else items(node)
                )
        return {key for key, count in visits.items() if count > 1}

    def is_shared(self, node: Node) -> bool:
        return id(node) in self._shared

    def span(self, node: Node) -> tuple[int, int]:
        start, end = (
            self._line_starts[mark.line] + mark.column if mark.line < len(self._line_starts) else len(self.text)
            for mark in (node.start_mark, node.end_mark)
        )
        return start, end


_IN_USE = WeakValueDictionary[tuple[str, str], Document]()


def document_of(text: str, path: str) -> Document:
    """Parsed once for all who hold it, such as a project before its patch and after it. No one may alter its nodes."""
    return _IN_USE.get((text, path)) or _IN_USE.setdefault((text, path), Document(text, path))


@dataclass(frozen=True, eq=False)
class Cursor:
    """A node and the way to it, which tells apart the uses of one anchor. The node is None where nothing is written."""

    document: Document
    node: Node | None
    keys: KeyPath = ()
    parent: "Cursor | None" = None

    def __bool__(self) -> bool:
        return self.node is not None

    @property
    def text(self) -> str:
        """A scalar's value; empty for null and for anything else."""
        return scalar(self.node)

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes", "on")

    @property
    def line(self) -> int:
        return self.node.start_mark.line + 1 if self.node else self.parent.line if self.parent is not None else 1

    def child(self, *keys: str) -> "Cursor":
        cursor = self
        for key in keys:
            cursor = cursor._below(key, child(cursor.node, key))
        return cursor

    def items(self) -> list["Cursor"]:
        return [self._below(index, node) for index, node in enumerate(items(self.node))]

    def values(self) -> list["Cursor"]:
        """Those of a mapping."""
        return [self._below(key.value, value) for key, value in pairs(self.node)]

    def walk(self, follows: Callable[["Cursor"], bool] = lambda value: True) -> Iterator["Cursor"]:
        """It and all below it, breadth first. `follows` says whether to go into a mapping's value."""
        pending, visits = [self], Counter[int]()
        for cursor in pending:
            visits[id(cursor.node)] += 1
            if cursor and visits[id(cursor.node)] <= _MAX_VISITS:
                yield cursor
                pending += [*filter(follows, cursor.values()), *cursor.items()]

    def _below(self, key: object, node: Node | None) -> "Cursor":
        return Cursor(self.document, node, (*self.keys, key), self)


def pairs(node: Node | None) -> list[tuple[Node, Node]]:
    """A mapping's own entries, then the others that `<<` merges in. Of two own entries with one key, the last."""
    found: dict[object, tuple[Node, Node]] = {}
    pending, seen = [node], set()
    while pending:
        mapping = pending.pop()
        if isinstance(mapping, MappingNode) and id(mapping) not in seen:
            seen.add(id(mapping))
            own = {key.value: (key, value) for key, value in mapping.value if isinstance(key, ScalarNode)}
            if merge := own.pop("<<", None):
                pending += reversed(items(merge[1]) or [merge[1]])
            found.update({key: pair for key, pair in own.items() if key not in found})
    return list(found.values())


def child(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        own = (
            {name.value: value for name, value in node.value if name.value in (key, "<<")}
            if isinstance(node, MappingNode)
            else {}
        )
        node = next((value for name, value in pairs(node) if name.value == key), None) if "<<" in own else own.get(key)
    return node


def items(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else []


def scalar(node: Node | None, *keys: str) -> str:
    node = child(node, *keys)
    return node.value if isinstance(node, ScalarNode) and not node.tag.endswith(":null") else ""


def walk(root: Node | None, follows: Callable[[Node, str], bool] = lambda mapping, key: True) -> Iterator[Node]:
    """Each node once, breadth first. `follows` says whether to go into the value of a mapping's key."""
    pending, seen = [root], set()
    for node in pending:
        if node is not None and id(node) not in seen:
            seen.add(id(node))
            yield node
            pending += [value for key, value in pairs(node) if follows(node, str(key.value))] + items(node)


def data_of(node: Node | None) -> Any:
    return _constructed(node, _CopyingConstructor())


def load_text(text: str) -> Any:
    """The data as PyYAML itself gives it, and so as dbt sees it."""
    return _constructed(_composed(text), SafeConstructor())


class _CopyingConstructor(SafeConstructor):
    """PyYAML resolves `<<` by rewriting the nodes, and those of a `Document` are still needed as they are written."""

    def construct_mapping(self, node: MappingNode, deep: bool = False) -> dict[Any, Any]:
        return super().construct_mapping(MappingNode(node.tag, pairs(node)), deep)


def _constructed(node: Node | None, constructor: SafeConstructor) -> Any:
    try:
        return None if node is None else plain_data(constructor.construct_document(node))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _invalid(error) from None


def plain_data(value: Any) -> Any:
    """A copy that a template may alter. Anchors can make a small file stand for a huge value, so it is counted."""
    remaining = iter(range(_MAX_ITEMS))

    def copy(item: Any) -> Any:
        if next(remaining, None) is None:
            raise CannotTell(f"a value in its YAML has more than the limit of {_MAX_ITEMS:,} parts")
        if isinstance(item, dict):
            return {key: copy(part) for key, part in item.items()}
        return [copy(part) for part in item] if isinstance(item, list) else item

    return copy(value)


def _composed(text: str) -> Node | None:
    if len(text) > limits.YAML_BYTES:
        raise CannotTell(f"it is larger than the limit of {limits.YAML_BYTES // MEGABYTE} MB")
    text = re.sub("[\ud800-\udfff]", "?", text)
    try:
        _refuse_deep_nesting(text)
        root: Node | None = yaml.compose(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise _invalid(error) from None
    return root


def _refuse_deep_nesting(text: str) -> None:
    """The C parser builds nodes by recursion, with no check on its stack."""
    if text.count("[") + text.count("{") + text.count("- -") + text.count("? ") < 2000:
        return
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_NESTING:
            raise CannotTell(f"its YAML is nested more than the limit of {_MAX_NESTING} levels deep")


def _invalid(error: Exception) -> CannotTell:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).splitlines()[0]
    return CannotTell(f"it is not valid YAML: {problem}", mark.line + 1 if mark else 1)
