"""Reads YAML as nodes with positions, so that edits leave the rest of a file alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.util.text import MEGABYTE

_Loader: type[yaml.SafeLoader] = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_MAX_NESTING = 200
_MAX_ITEMS = 1_000_000


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = _composed(text)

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


def pairs(node: Node | None) -> Iterator[tuple[Node, Node]]:
    """A mapping's own entries, then those that `<<` merges in."""
    pending, seen = [node], set()
    for mapping in pending:
        if isinstance(mapping, MappingNode) and id(mapping) not in seen:
            seen.add(id(mapping))
            yield from ((key, value) for key, value in mapping.value if key.value != "<<")
            pending += [m for key, value in mapping.value if key.value == "<<" for m in items(value) or [value]]


def child(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = next((value for name, value in pairs(node) if name.value == key), None)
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
    try:
        return None if node is None else plain_data(yaml.SafeLoader("").construct_document(node))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _invalid(error) from None


def load_text(text: str) -> Any:
    return data_of(_composed(text))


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
