"""Works out the expressions of a migration's Python from its syntax tree. Nothing is imported or run."""

import ast
import builtins
import operator
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from cascade_action.check.migrations.python_values import (
    NOT_FOLLOWED,
    UNKNOWN,
    LibraryCall,
    LocalClass,
    LocalFunction,
    NotReadable,
    Symbol,
    Variables,
    is_plain,
    items_of,
    truth_of,
)
from cascade_action.sql import limits

_OPERATORS: dict[type[ast.AST], Callable[..., object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, among: item in among,
    ast.NotIn: lambda item, among: item not in among,
}
_WIDE_FORMAT = re.compile(r"[%:][^\s%}]{0,3}(?:\d{5}|\*)")  # pads to a size that no name has


class ExpressionReader(ABC):
    def __init__(self) -> None:
        self._steps = 0
        self.path = ""  # of the module whose code is being read

    @abstractmethod
    def call(self, node: ast.Call, variables: Variables) -> object: ...

    @abstractmethod
    def member(self, symbol: Symbol) -> object:
        """What an imported name stands for."""

    @abstractmethod
    def assign(self, target: ast.expr, value: object, variables: Variables) -> None: ...

    @abstractmethod
    def in_doubt(self, is_doubtful: bool = True) -> AbstractContextManager[None]:
        """For code that may or may not run."""

    def value(self, node: ast.expr, variables: Variables) -> object:
        self.count(1)
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                found = variables.get(name, Symbol(f"{'builtins' if hasattr(builtins, name) else NOT_FOLLOWED}.{name}"))
                return self.member(found) if isinstance(found, Symbol) else found
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner, variables), name)
            case ast.Call():
                return self.call(node, variables)
            case ast.List(elements) | ast.Set(elements):
                return self.values(elements, variables)
            case ast.Tuple(elements):
                return tuple(self.values(elements, variables))
            case ast.Dict(keys, values):
                return self._dict(keys, values, variables)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops) | ast.SetComp(item, loops):
                return list(self._comprehension(item, loops, ChainMap({}, variables)))
            case ast.Lambda():
                return LocalFunction(node, variables, self.path)
        return self._operation(node, variables)

    def _operation(self, node: ast.expr, variables: Variables) -> object:
        match node:
            case ast.JoinedStr(parts):
                return self.computed(lambda *texts: "".join(texts), *self.values(parts, variables))
            case ast.FormattedValue(inner, -1 | 115, None):
                return self.computed(str, self.value(inner, variables))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return self.combined(sign, self.value(left, variables), self.value(right, variables))
            case ast.UnaryOp(ast.Not(), operand):
                return self.computed(operator.not_, self.value(operand, variables))
            case ast.BoolOp(sign, operands):
                return self._either(isinstance(sign, ast.Or), operands, variables)
            case ast.IfExp(test, body, other) if (truth := truth_of(self.value(test, variables))) is not None:
                return self.value(body if truth else other, variables)
            case ast.Subscript(owner, key):
                return _item(self.value(owner, variables), self.value(key, variables))
            case ast.NamedExpr(target, inner):
                self.assign(target, found := self.value(inner, variables), variables)
                return found
        with self.in_doubt():  # for the calls within it
            self.values(list(_expressions_in(node)), variables)
        return UNKNOWN

    def values(self, nodes: Sequence[ast.expr], variables: Variables) -> list[object]:
        found: list[object] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found += items_of(self.value(node.value, variables))
                self.count(len(found))
            else:
                found.append(self.value(node, variables))
        return found

    def attribute(self, owner: object, name: str) -> object:
        match owner:
            case Symbol(path, call):
                return self.member(Symbol(f"{path}.{name}", call))
            case LibraryCall():
                return Symbol(name, owner)
            case LocalClass(attributes=attributes):
                return attributes.get(name, UNKNOWN)
        return UNKNOWN

    def combined(self, sign: ast.AST, left: object, right: object) -> object:
        if isinstance(sign, ast.Add) and (isinstance(left, list | tuple) or isinstance(right, list | tuple)):
            joined = items_of(left) + items_of(right)
            self.count(len(joined))
            return joined
        return self.computed(_OPERATORS[type(sign)], left, right) if type(sign) in _OPERATORS else UNKNOWN

    def computed(self, function: Callable[..., object], *arguments: Any, **keywords: Any) -> object:
        """The result of one of Python's own functions on known data."""
        given = [*arguments, *keywords.values()]
        if not is_plain(given) or any(isinstance(each, str) and _WIDE_FORMAT.search(each) for each in given):
            return UNKNOWN
        try:
            result = function(*arguments, **keywords)
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
            return UNKNOWN
        self.count(len(result) // 100 if isinstance(result, str) else 0)
        return result

    def count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.PYTHON_STEPS:
            raise NotReadable(f"takes more than the limit of {limits.PYTHON_STEPS:,} steps to read")

    def _dict(self, keys: Sequence[ast.expr | None], values: Sequence[ast.expr], variables: Variables) -> object:
        found: dict[object, object] = {}
        for key, value in zip(keys, self.values(values, variables), strict=True):
            if key is None:
                found |= value if isinstance(value, dict) else {UNKNOWN: UNKNOWN}
            else:
                name = self.value(key, variables)
                found[name if isinstance(name, str | int) else UNKNOWN] = value
        return found

    def _either(self, stops_at: bool, operands: Sequence[ast.expr], variables: Variables) -> object:
        """`or` stops at a true operand, and `and` at a false one."""
        first = self.value(operands[0], variables)
        if (truth := truth_of(first)) is stops_at or not operands[1:]:
            return first
        with self.in_doubt(truth is None):
            rest = self._either(stops_at, operands[1:], variables)
        return UNKNOWN if truth is None else rest

    def _comprehension(
        self, item: ast.expr, loops: Sequence[ast.comprehension], variables: Variables
    ) -> Iterator[object]:
        if not loops:
            yield self.value(item, variables)
            return
        for each in items_of(self.value(loops[0].iter, variables)):
            self.assign(loops[0].target, each, variables)
            truths = [truth_of(self.value(test, variables)) for test in loops[0].ifs]
            if False not in truths:
                with self.in_doubt(is_doubtful := each is UNKNOWN or None in truths):
                    found = list(self._comprehension(item, loops[1:], variables))
                yield from [UNKNOWN] if is_doubtful else found


def _item(owner: Any, key: object) -> object:
    is_there = isinstance(owner, dict) and isinstance(key, str | int) and key in owner
    is_within = isinstance(owner, list | tuple) and isinstance(key, int) and key < len(owner) and UNKNOWN not in owner
    return owner[key] if is_there or is_within else UNKNOWN


def _expressions_in(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, ast.expr) else _expressions_in(child)
