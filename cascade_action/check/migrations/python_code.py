"""Reads a migration's Python statement by statement, with the helpers that it imports from folders of migrations."""

import ast
import posixpath
import re
import warnings
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cascade_action.check.migrations.python_calls import CallReader, forget
from cascade_action.check.migrations.python_values import (
    UNKNOWN,
    LocalClass,
    LocalFunction,
    NotReadable,
    Symbol,
    Variables,
    items_of,
    truth_of,
)
from cascade_action.repair.migrations import is_usual_place
from cascade_action.sql import limits
from cascade_action.util.lazy import cached_property

_LIBRARIES = ("alembic", "builtins", "django", "sqlalchemy")
_SAME_IN_BOTH = ("postgresql", "mysql", "oracle")  # the dialects for which SQLAlchemy and Django have one name
_DIALECT_NAME = re.compile(r"(?:^|\.)(?:dialect|engine)\.name$|^django\.db\.connection\.vendor$")


@dataclass(frozen=True)
class _Exit:
    """A `return`, `break` or `continue`."""

    node: ast.stmt
    value: object = None


class HelperModules:
    """The modules that a migration's imports are followed into."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files

    def path_of(self, dotted: str) -> str | None:
        paths = self._by_name.get(dotted, [])
        return paths[0] if len(paths) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Any folder above a module may be on Python's path."""
        found: dict[str, list[str]] = {}
        for path in (path for path in self.files if path.endswith(".py") and is_usual_place(path)):
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                found.setdefault(".".join(parts[start:]), []).append(path)
        return found


class MigrationCode(CallReader):
    def __init__(self, path: str, modules: HelperModules, database: str = "") -> None:
        """`database` is SQLAlchemy's name for the dialect, if that is known. Raises `NotReadable`."""
        super().__init__()
        self._own_path, self._modules, self._database = path, modules, database
        self._loaded: dict[str, Variables] = {}
        self._doubtful_exits: list[_Exit] = []
        self.variables = self._module(path)

    def locate(self, node: ast.expr | ast.stmt) -> None:
        self.line = node.lineno if self.path == self._own_path else self.line

    def member(self, symbol: Symbol) -> object:
        if self._database in _SAME_IN_BOTH and _DIALECT_NAME.search(symbol.path):
            return self._database
        module = symbol.path.rpartition(".")[0]
        if symbol.owner or symbol.package in _LIBRARIES or not (path := self._modules.path_of(module)):
            return symbol
        found = self._module(path).get(symbol.name, symbol)
        return self.member(found) if isinstance(found, Symbol) and found != symbol else found

    def result(self, function: LocalFunction, variables: Variables) -> object:
        if isinstance(function.node, ast.Lambda):
            return self.value(function.node.body, variables)
        outer, self._doubtful_exits = self._doubtful_exits, []
        end = self._block(function.node.body, variables)
        is_doubtful, self._doubtful_exits = self._doubtful_exits, outer
        return UNKNOWN if is_doubtful else end and end.value

    def assign(self, target: ast.expr | None, value: object, variables: Variables) -> None:
        match target:
            case ast.Name(name):
                variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                items = items_of(value)
                for each, item in zip(
                    targets, items if len(items) == len(targets) else [UNKNOWN] * len(targets), strict=True
                ):
                    self.assign(each, item, variables)
            case ast.Starred(inner):
                self.assign(inner, UNKNOWN, variables)
            case ast.Attribute(owner, name) if isinstance(found := self.value(owner, variables), LocalClass):
                found.attributes[name] = value if self.is_certain else UNKNOWN
            case ast.Subscript(owner):
                forget(self.value(owner, variables))

    def _module(self, path: str) -> Variables:
        if path not in self._loaded:
            outer, self.path = (self.path, self.is_certain), path
            self._loaded[path], self.is_certain, made = {}, True, len(self.calls)
            self._block(_parsed(self._modules.files[path], path).body, self._loaded[path])
            del self.calls[made:]  # no tool lets a module change the database as it is imported
            self.path, self.is_certain = outer
        return self._loaded[path]

    def _block(self, body: Sequence[ast.stmt], variables: Variables) -> _Exit | None:
        exits = len(self._doubtful_exits)
        for node in body:
            self.locate(node)
            if end := self._statement(node, variables):
                return end
            self.is_certain &= len(self._doubtful_exits) == exits
        return None

    def _statement(self, node: ast.stmt, variables: Variables) -> _Exit | None:
        match node:
            case ast.If(test, body, other):
                if (truth := truth_of(self.value(test, variables))) is not None:
                    return self._block(body if truth else other, variables)
                self._perhaps([body, other], variables)
            case ast.For():
                return self._loop(node, variables)
            case ast.With(items, body):
                for item in items:
                    self.assign(item.optional_vars, self.value(item.context_expr, variables), variables)
                return self._block(body, variables)
            case ast.Try(body, handlers, other, final):
                end = self._block([*body, *other], variables)
                self._perhaps([handler.body for handler in handlers], variables)
                return self._block(final, variables) or end
            case ast.While(test, body, other):
                self._forget_assigned(body, variables)
                self._perhaps([[ast.copy_location(ast.Expr(test), node), *body], other], variables)
            case ast.Match(subject, cases):
                self.value(subject, variables)
                self._perhaps([case.body for case in cases], variables)
            case ast.Return(ast.expr() as source):
                return _Exit(node, self.value(source, variables))
            case ast.Return() | ast.Break() | ast.Continue():
                return _Exit(node)
            case _:
                self._simple_statement(node, variables)
        return None

    def _simple_statement(self, node: ast.stmt, variables: Variables) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                variables.update(self._imports(node))
            case ast.FunctionDef(name):
                variables[name] = LocalFunction(node, variables, self.path)
            case ast.ClassDef(name, bases, _, body):
                attributes: Variables = {}
                self._block(body, ChainMap(attributes, variables))
                variables[name] = LocalClass(name, self.values(bases, variables), attributes)
            case ast.Assign(targets, source):
                value = self.value(source, variables)
                for target in targets:
                    self.assign(target, value, variables)
            case ast.AnnAssign(target, _, source) if source:
                self.assign(target, self.value(source, variables), variables)
            case ast.AugAssign(target, sign, source):
                self.assign(target, self.combined(sign, *self.values([target, source], variables)), variables)
            case ast.Expr(source):
                self.value(source, variables)
            case ast.Delete(targets):
                self.assign(ast.Tuple(targets), UNKNOWN, variables)
            case ast.Global() | ast.Nonlocal():
                raise NotReadable("changes a variable outside its function, which Cascade does not follow")

    def _loop(self, node: ast.For, variables: Variables) -> _Exit | None:
        for item in items_of(self.value(node.iter, variables)):
            self.assign(node.target, item, variables)
            if item is UNKNOWN:
                self._forget_assigned(node.body, variables)
                self._perhaps([node.body], variables)
            elif (end := self._block(node.body, variables)) and not isinstance(end.node, ast.Continue):
                return end if isinstance(end.node, ast.Return) else None
        return self._block(node.orelse, variables)

    def _perhaps(self, blocks: Sequence[Sequence[ast.stmt]], variables: Variables) -> None:
        """Reads blocks of which it is not known which runs. A variable that they disagree about is not known."""
        assigned: list[Variables] = []
        for block in blocks:
            assigned.append({})
            with self.in_doubt():
                if end := self._block(block, ChainMap(assigned[-1], variables)):
                    self._doubtful_exits.append(end)
        for name in {name for each in assigned for name in each}:
            values = [each[name] for each in (*assigned, variables) if name in each]
            variables[name] = values[0] if all(value == values[0] for value in values) else UNKNOWN

    def _forget_assigned(self, body: Sequence[ast.stmt], variables: Variables) -> None:
        """For a loop whose body is read once, although a variable may differ in each round."""
        names = (node for each in body for node in ast.walk(each) if isinstance(node, ast.Name))
        variables.update({n.id: UNKNOWN for n in names if isinstance(n.ctx, ast.Store) and n.id in variables})

    def _imports(self, node: ast.Import | ast.ImportFrom) -> dict[str, object]:
        if isinstance(node, ast.Import):
            names = ((each.asname, each.name, each.name.partition(".")[0]) for each in node.names)
            return {alias or first: Symbol(dotted if alias else first) for alias, dotted, first in names}
        package = posixpath.normpath(self.path + "/.." * node.level).replace("/", ".") if node.level else ""
        module = f"{package}.{node.module or ''}".strip(".")
        return {each.asname or each.name: Symbol(f"{module}.{each.name}") for each in node.names}


def _parsed(source: bytes, path: str) -> ast.Module:
    if len(source) > limits.PYTHON_BYTES:
        raise NotReadable(f"cannot be read: {path} is larger than the limit of {limits.PYTHON_BYTES:,} bytes")
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes such as `\d` in its strings
            return ast.parse(source)
    except (SyntaxError, ValueError, MemoryError) as error:
        raise NotReadable(f"cannot be read: {path} is not Python that Cascade can parse ({error})") from None
