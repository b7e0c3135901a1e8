"""What the value of an expression in a template can depend on, followed through the template's variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jinja2 import nodes

from cascade_action.sql.names import UNKNOWN

OWN_VAR = f"{UNKNOWN}var"  # any var in which Cascade itself passes a value to a template

_ANYTHING = "?"  # no template has this name, so nothing is known of it
_ALTERING_METHODS = ("append", "extend", "insert", "update", "setdefault", "pop", "remove", "clear")


class Inputs(NamedTuple):
    parameters: frozenset[str]  # of the macro
    names: frozenset[str]  # those that it does not set itself, such as `var` or `adapter.get_relation`


class DataFlow:
    """The variables of a model or a macro. It ignores their order, so it may find more inputs than a run has."""

    def __init__(self, scope: nodes.Template | nodes.Macro) -> None:
        self.parameters = [name.name for name in scope.args] if isinstance(scope, nodes.Macro) else []
        self._sources: dict[str, set[str]] = defaultdict(set, {name: set() for name in self.parameters})
        self._containers = {
            target.name
            for assignment in scope.find_all(nodes.Assign)
            if isinstance(target := assignment.target, nodes.Name)
            if assignment.find(nodes.List) or assignment.find(nodes.Dict)
        }
        if isinstance(scope, nodes.Macro):
            for name, default in zip(reversed(self.parameters), reversed(scope.defaults), strict=False):
                self._sources[name].update(_names(default))
        for statement in scope.body:
            self._read(statement, frozenset())

    def inputs(self, *parts: nodes.Node) -> Inputs:
        pending = [name for part in parts for name in _names(part)]
        variables, names = set(), set()
        for name in pending:
            variable = name.partition(".")[0]
            if variable not in self._sources:
                names.add(name)
            elif variable not in variables:
                variables.add(variable)
                pending += self._sources[variable]
        return Inputs(frozenset(variables.intersection(self.parameters)), frozenset(names))

    def variables(self, parts: Iterable[nodes.Node]) -> list[str]:
        """The template's own variables and parameters that these parts read."""
        read = {name.partition(".")[0] for part in parts for name in _names(part)}
        return sorted(read.intersection(self._sources) - {"loop"})

    def _read(self, node: nodes.Node, conditions: frozenset[str]) -> None:
        """A variable depends on what it is given, and on the conditions under which that happens."""
        for variable, origin in self._assignments(node):
            self._sources[variable].update(conditions, _names(origin) if origin else [_ANYTHING])
        if isinstance(node, nodes.If | nodes.CondExpr | nodes.For):
            tests = [node.test, getattr(node, "iter", None), *(each.test for each in getattr(node, "elif_", ()))]
            conditions = conditions.union(*(_names(test) for test in tests if test))
        for child in node.iter_child_nodes():
            self._read(child, conditions)

    def _assignments(self, node: nodes.Node) -> list[tuple[str, nodes.Node | None]]:
        match node:
            case nodes.Assign() | nodes.AssignBlock():
                return [(name, node) for name in _targets(node.target)]
            case nodes.For():
                return [(name, node.iter) for name in ("loop", *_targets(node.target))]
            case nodes.With():
                pairs = zip(node.targets, node.values, strict=True)
                return [(name, value) for target, value in pairs for name in _targets(target)]
            case nodes.Macro() | nodes.CallBlock():
                return [(parameter.name, None) for parameter in node.args]
            case nodes.Call():
                return [(name, node) for name in self._altered_by(node)]
        return []

    def _altered_by(self, call: nodes.Call) -> Iterator[str]:
        """`columns` for `columns.append(x)`, and for `add_to(columns)` if that is a list or a dict."""
        if isinstance(call.node, nodes.Getattr) and call.node.attr in _ALTERING_METHODS:
            yield from (name.name for name in call.node.find_all(nodes.Name) if name.name in self._sources)
        for argument in (*call.args, *(keyword.value for keyword in call.kwargs)):
            if isinstance(argument, nodes.Name) and argument.name in self._containers:
                yield argument.name


def _names(node: nodes.Node) -> Iterator[str]:
    """Those that it reads, with their first attribute. A dispatched macro counts as its default version."""
    match node:
        case nodes.Name(ctx="load"):
            yield node.name
        case nodes.Getattr(node=nodes.Name(name=name)):
            yield f"{name}.{node.attr}"
        case nodes.Call(node=nodes.Getattr(attr="dispatch"), args=[nodes.Const(value=str(macro)), *_]):
            yield from ("adapter.dispatch", f"default__{macro}")
        case nodes.Call(node=nodes.Name(name="var"), args=[nodes.Const(value=str(name))]) if name.startswith(UNKNOWN):
            yield OWN_VAR
        case _:
            for child in node.iter_child_nodes():
                yield from _names(child)
    if isinstance(node, nodes.Getattr) and node.attr in ("database", "schema"):
        yield "target"  # it decides where a relation is


def _targets(node: nodes.Node) -> list[str]:
    return [part.name for part in (node, *node.find_all(nodes.Name)) if isinstance(part, nodes.Name | nodes.NSRef)]
