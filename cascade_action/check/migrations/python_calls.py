"""Follows the calls in a migration's Python, and lists those that go to a library."""

import ast
import inspect
import textwrap
from abc import abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cascade_action.check.migrations.python_expressions import ExpressionReader
from cascade_action.check.migrations.python_values import (
    NOT_FOLLOWED,
    UNKNOWN,
    LibraryCall,
    LocalClass,
    LocalFunction,
    Symbol,
    Variables,
    items_of,
)
from cascade_action.sql import limits

_FUNCTIONS: dict[str, Callable[..., object]] = {
    "builtins.str": str,
    "builtins.len": len,
    "builtins.sorted": sorted,
    "builtins.enumerate": lambda items: list(enumerate(items)),
    "builtins.zip": lambda *lists, strict=False: list(zip(*lists, strict=strict)),
    "textwrap.dedent": textwrap.dedent,
    "inspect.cleandoc": inspect.cleandoc,
}
_OF_TEXT = frozenset(
    {"format", "join", "lower", "upper", "strip", "lstrip", "rstrip", "split", "startswith", "endswith"}
    | {"removeprefix", "removesuffix", "replace"}
)
_OF_CONTAINERS = frozenset({"get", "items", "keys", "values", "append", "extend"})


class CallReader(ExpressionReader):
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[LibraryCall] = []
        self.line = 1  # in the migration itself
        self.is_certain = True
        self._depth = 0

    @abstractmethod
    def result(self, function: LocalFunction, variables: Variables) -> object:
        """What the function's body returns."""

    @contextmanager
    def in_doubt(self, is_doubtful: bool = True) -> Iterator[None]:
        was, self.is_certain = self.is_certain, self.is_certain and not is_doubtful
        yield
        self.is_certain = was if is_doubtful else self.is_certain

    def call(self, node: ast.Call, variables: Variables) -> object:
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        owner = self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func, variables)
        arguments, keywords = self.values(node.args, variables), self._keywords(node.keywords, variables)
        is_spread = keywords.pop("", None) is UNKNOWN
        is_spread |= UNKNOWN in arguments and any(isinstance(each, ast.Starred) for each in node.args)
        if method and isinstance(owner, str | list | tuple | dict):
            return UNKNOWN if is_spread else self._of_data(owner, method, arguments, keywords)
        callee = self.attribute(owner, method) if method else owner
        if isinstance(callee, LocalFunction) and not is_spread and self._depth < limits.PYTHON_CALL_DEPTH:
            return self.follow(callee, arguments, keywords)
        if owner is UNKNOWN and method in _OF_TEXT | _OF_CONTAINERS:
            return UNKNOWN
        if not isinstance(callee, Symbol):
            name = callee.name if isinstance(callee, LocalClass) else method or ast.unparse(node.func)
            callee = Symbol(f"{NOT_FOLLOWED}.{name}")
        if callee.path in _FUNCTIONS:
            return self.computed(_FUNCTIONS[callee.path], *arguments, **keywords)
        if callee.path in ("builtins.list", "builtins.tuple"):
            return items_of(arguments[0]) if arguments else []
        if callee.path == "builtins.dict" and not (arguments or is_spread):
            return keywords
        self.locate(node)
        self.calls.append(LibraryCall(callee, tuple(arguments), keywords, self.line, self.is_certain, is_spread))
        return self.calls[-1]

    @abstractmethod
    def locate(self, node: ast.expr | ast.stmt) -> None: ...

    def follow(self, function: LocalFunction, arguments: Sequence[object], keywords: Mapping[str, object]) -> object:
        spec = function.node.args
        names = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        by_keyword = [each.arg for each in spec.kwonlyargs]
        defaults = [*zip(reversed(names), reversed(spec.defaults), strict=False)]
        defaults += [(name, node) for name, node in zip(by_keyword, spec.kw_defaults, strict=True) if node]
        own: dict[str, object] = dict.fromkeys((*names, *by_keyword), UNKNOWN)
        own |= {name: self.value(node, function.variables) for name, node in defaults}
        rest = {name: value for name, value in keywords.items() if name not in own}
        own |= dict(zip(names, arguments, strict=False)) | {name: keywords[name] for name in keywords.keys() - rest}
        own |= {spec.vararg.arg: tuple(arguments[len(names) :])} if spec.vararg else {}
        own |= {spec.kwarg.arg: rest} if spec.kwarg else {}
        outer = self.path, self._depth, self.is_certain
        self.path, self._depth = function.path, self._depth + 1
        result = self.result(function, ChainMap(own, function.variables))
        self.path, self._depth, self.is_certain = outer
        return result

    def _keywords(self, nodes: Sequence[ast.keyword], variables: Variables) -> dict[str, object]:
        """A `**` that is not known has the empty name."""
        found: dict[str, object] = {}
        for node in nodes:
            value = self.value(node.value, variables)
            is_known = isinstance(value, dict) and all(isinstance(key, str) for key in value)
            found |= {node.arg: value} if node.arg else value if is_known and isinstance(value, dict) else {"": UNKNOWN}
        return found

    def _of_data(self, owner: Any, method: str, arguments: list[object], keywords: dict[str, object]) -> object:
        """A list or dict that is changed in any other way than these is no longer known."""
        if isinstance(owner, dict) and method in ("items", "keys", "values"):
            return [UNKNOWN] if UNKNOWN in owner else list(getattr(owner, method)())
        if (isinstance(owner, str) and method in _OF_TEXT) or method in ("get", "copy", "index", "count"):
            return self.computed(lambda own, *a, **k: getattr(own, method)(*a, **k), owner, *arguments, **keywords)
        if isinstance(owner, list) and method in ("append", "extend") and arguments and self.is_certain:
            owner += arguments if method == "append" else items_of(arguments[0])
            self.count(len(owner))
        else:
            forget(owner)
        return UNKNOWN


def forget(container: object) -> None:
    if isinstance(container, list):
        container[:] = [UNKNOWN]
    elif isinstance(container, dict):
        container.clear()
        container[UNKNOWN] = UNKNOWN
