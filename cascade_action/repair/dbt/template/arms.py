"""Prepares a template so that rendering tells which of its arms were reached, and can be made to reach the others.

An arm is text that a test may skip: a part of an `if`, a `for` or `a if b else c`, the right side of `and` or `or`, or
an entry of a dict that a key picks.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from cascade_action.repair.dbt.template.data_flow import DataFlow, Inputs
from cascade_action.sql.branches import FORCED
from cascade_action.sql.text import words_of
from cascade_action.util.lazy import cached_property

COVERAGE = "dbt__coverage"  # the name under which a template finds its `ArmCoverage`

_VARYING_PARAMETERS = "dbt__varying"
_ESCAPED_MARKS = re.compile(r"\\+ue000\d+\\+ue001|\\+ue002")
_MESSAGES = ("raise_compiler_error", "warn", "log", "print")


@dataclass(frozen=True, eq=False)
class Arm:
    """What some Jinja says, as far as that can be told without rendering it."""

    line: int
    macro: str  # the one that it is in, if any
    text: str  # its SQL and its strings
    names: frozenset[str]  # as in `Inputs`
    tables: tuple[tuple[str, ...], ...]  # such as ("source", "shop", "orders")

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.text)


@dataclass(frozen=True, eq=False)
class Guard:
    """A test, a loop's list or a dict's key, with the arms that it has a say in."""

    key: str  # the same wherever it means the same, so that `x == 1` and `x != 1` are forced together
    inputs: Inputs
    words: frozenset[str]  # in its strings
    arms: tuple[Arm, ...]


@dataclass(frozen=True)
class Outline:
    whole: Arm
    parts: dict[str, Arm | Guard | Inputs]  # by the id that the template passes


def make_arms_forcible(template: nodes.Template, template_id: str) -> Outline:
    only = template.body[0] if len(template.body) == 1 else None
    scope = only if isinstance(only, nodes.Macro) else template
    tracer = _Tracer(scope, template_id)
    whole = tracer.arm(scope.body, 1)
    tracer.trace(scope.body)
    varying = _call("varying_among", _by_name(tracer.flow.parameters))
    scope.body.insert(0, nodes.Assign(nodes.Name(_VARYING_PARAMETERS, "store"), varying))
    template.set_lineno(1)
    return Outline(whole, tracer.parts)


class _Tracer(NodeTransformer):
    def __init__(self, scope: nodes.Template | nodes.Macro, template_id: str) -> None:
        self.flow = DataFlow(scope)
        self.parts: dict[str, Arm | Guard | Inputs] = {}
        self._id = template_id
        self._macro = scope.name.removeprefix("macro_") if isinstance(scope, nodes.Macro) else ""

    def arm(self, parts: Sequence[nodes.Node], line: int) -> Arm:
        found = [node for part in parts for node in _without_messages(part)]
        texts = [node.data for node in found if isinstance(node, nodes.TemplateData)]
        texts += [node.value for node in found if isinstance(node, nodes.Const) and isinstance(node.value, str)]
        tables = tuple(table for node in found if (table := _table_call(node)))
        return Arm(line, self._macro, "\n".join(texts), self.flow.inputs(*parts).names, tables)

    def trace(self, body: list[nodes.Node]) -> None:
        """What follows `{% if x %}{{ return(…) }}{% endif %}` counts as the `else` of that `if`."""
        body[:] = [
            self.visit_If(statement, body[position + 1 :])
            if isinstance(statement, nodes.If) and _leaves(statement)
            else self.visit(statement)
            for position, statement in enumerate(body)
        ]

    def visit_Macro(self, node: nodes.Macro) -> nodes.Node:  # noqa: N802
        self.trace(node.body)
        return node

    def visit_If(self, node: nodes.If, following: Sequence[nodes.Node] = ()) -> nodes.Node:  # noqa: N802
        clauses = [node, *node.elif_]
        bodies = [*(clause.body for clause in clauses), node.else_]
        skipped = [*bodies[:-1], [*node.else_, *following]]
        arms = [self._arm_of(parts) for parts in skipped]
        variables = self.flow.variables(part for parts in skipped for part in parts)
        for position, clause in enumerate(clauses):
            clause.test = self._test(clause.test, arms[position:], variables)
        for body, arm in zip(bodies, arms, strict=True):
            self._enter_body(body, arm)
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:  # noqa: N802
        arms = [self._arm_of(node.body), self._arm_of(node.else_)]
        variables = self.flow.variables([*node.body, *node.else_])
        width = len(node.target.items) if isinstance(node.target, nodes.Tuple) else 0
        node.iter = self._guarded("items", node.iter, f"for {node.iter!r}", arms, variables, nodes.Const(width))
        node.test = node.test and self._test(node.test, arms, variables)
        self._enter_body(node.body, arms[0])
        self._enter_body(node.else_, arms[1])
        return node

    def visit_CondExpr(self, node: nodes.CondExpr) -> nodes.Node:  # noqa: N802
        values = [node.expr1, *([node.expr2] if node.expr2 else [])]
        arms = [self._arm_of([value]) for value in values]
        node.test = self._test(node.test, arms, self.flow.variables(values))
        node.expr1 = self._entered(arms[0], self.visit(node.expr1))
        node.expr2 = node.expr2 and self._entered(arms[1], self.visit(node.expr2))
        return node

    def visit_And(self, node: nodes.And | nodes.Or) -> nodes.Node:  # noqa: N802
        """Outside a test, as in `is_big() and 'where x' or ''`."""
        arm = self._arm_of([node.right])
        node.left = self._test(node.left, [arm], self.flow.variables([node.right]), is_value=True)
        node.right = self._entered(arm, self.visit(node.right))
        return node

    visit_Or = visit_And  # noqa: N815

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:  # noqa: N802
        if isinstance(node.arg, nodes.Const | nodes.Slice):
            return self.generic_visit(node)
        node.node = self._picked_from(node.node, node.arg)
        node.arg = self.visit(node.arg)
        return node

    def _picked_from(self, entries: nodes.Expr, key: nodes.Expr) -> nodes.Expr:
        return _call("entries", self._guard(key, f"key {key!r}", ()), _load(_VARYING_PARAMETERS), self.visit(entries))

    def visit_Call(self, node: nodes.Call) -> nodes.Node:  # noqa: N802
        """A macro cannot tell by itself which of its arguments may differ from run to run."""
        has_key = bool(node.args) and not isinstance(node.args[0], nodes.Const)
        if isinstance(node.node, nodes.Getattr) and node.node.attr == "get" and has_key:
            node.node.node = self._picked_from(node.node.node, node.args[0])
        else:
            node.node = self.visit(node.node)
        node.args = [self._passed(argument) for argument in node.args]
        for keyword in node.kwargs:
            keyword.value = self._passed(keyword.value)
        node.dyn_args = node.dyn_args and self._passed(node.dyn_args)
        node.dyn_kwargs = node.dyn_kwargs and self._passed(node.dyn_kwargs)
        return node

    def _passed(self, argument: nodes.Expr) -> nodes.Expr:
        inputs = self.flow.inputs(argument)
        visited: nodes.Expr = self.visit(argument)
        return _call("passed", self._part(inputs), _load(_VARYING_PARAMETERS), visited) if any(inputs) else visited

    def _test(
        self, test: nodes.Node, arms: Sequence[Arm | None], variables: list[str], is_value: bool = False
    ) -> nodes.Expr:
        assert isinstance(test, nodes.Expr)
        if isinstance(test, nodes.And | nodes.Or) and not is_value:
            test.left, test.right = (self._test(side, arms, variables) for side in (test.left, test.right))
            return test
        if isinstance(test, nodes.Not):
            test.node = self._test(test.node, arms, variables)
            return test
        key = repr(test).replace("op='ne'", "op='eq'").replace("op='notin'", "op='in'")
        return self._guarded("test", test, key, arms, variables)

    def _guarded(
        self,
        method: str,
        value: nodes.Node,
        key: str,
        arms: Sequence[Arm | None],
        variables: list[str],
        *more: nodes.Expr,
    ) -> nodes.Expr:
        values = nodes.List([_load(name) for name in variables])
        return _call(
            method, self._guard(value, key, arms), _load(_VARYING_PARAMETERS), values, self.visit(value), *more
        )

    def _guard(self, value: nodes.Node, key: str, arms: Sequence[Arm | None]) -> nodes.Const:
        place = f" in {self._macro}" if self._macro and self.flow.variables([value]) else ""
        key, words = FORCED + _ESCAPED_MARKS.sub("", key) + place, self.arm([value], 1).words
        return self._part(Guard(key, self.flow.inputs(value), words, tuple(filter(None, arms))))

    def _arm_of(self, parts: Sequence[nodes.Node]) -> Arm | None:
        """None if there is nothing to reach: it is empty, or it stops dbt with an error."""
        statements = [part for part in parts if isinstance(part, nodes.Output | nodes.ExprStmt)]
        calls = [*parts, *(node for statement in statements for node in statement.iter_child_nodes())]
        if not parts or any(_called(call) == "raise_compiler_error" for call in calls):
            return None
        return self.arm(parts, parts[0].lineno)

    def _enter_body(self, body: list[nodes.Node], arm: Arm | None) -> None:
        self.trace(body)
        if arm:
            body.insert(0, nodes.ExprStmt(self._entered(arm, nodes.Const(None))))

    def _entered(self, arm: Arm | None, value: nodes.Expr) -> nodes.Expr:
        """The arm is noted first, as its value may be a `return(…)`."""
        return nodes.Or(_call("enter", self._part(arm)), value) if arm else value

    def _part(self, part: Arm | Guard | Inputs) -> nodes.Const:
        key = f"{self._id}:{len(self.parts)}"
        self.parts[key] = part
        return nodes.Const(key)


def _without_messages(node: nodes.Node) -> Iterator[nodes.Node]:
    """The node and all within it, but for words to people and the keys of `branches.py`."""
    yield node
    if _called(node) not in _MESSAGES:
        children = node.args[1:] if isinstance(node, nodes.Call) and _called(node).startswith("dbt__") else None
        for child in node.iter_child_nodes() if children is None else children:
            yield from _without_messages(child)


def _table_call(node: nodes.Node) -> tuple[str, ...]:
    if isinstance(node, nodes.Call) and _called(node) in ("ref", "source"):
        written = [str(argument.value) for argument in node.args if isinstance(argument, nodes.Const)]
        if written and len(written) == len(node.args):
            return _called(node), *written
    return ()


def _leaves(node: nodes.If) -> bool:
    calls = node.find_all(nodes.Call)
    return bool(node.find(nodes.Break) or node.find(nodes.Continue)) or any(_called(call) == "return" for call in calls)


def _called(node: nodes.Node) -> str:
    """The last part of the name that a call calls; empty for any other node."""
    function = node.node if isinstance(node, nodes.Call) else None
    return getattr(function, "attr", None) or getattr(function, "name", "")


def _load(name: str) -> nodes.Name:
    return nodes.Name(name, "load")


def _by_name(names: list[str]) -> nodes.Dict:
    return nodes.Dict([nodes.Pair(nodes.Const(name), _load(name)) for name in names])


def is_coverage_call(call: nodes.Call) -> bool:
    """Whether this module put the call in. Its mark is one that no template can write."""
    return isinstance(call.node, nodes.Getattr) and call.node.ctx == COVERAGE


def _call(method: str, *arguments: nodes.Expr) -> nodes.Call:
    return nodes.Call(nodes.Getattr(_load(COVERAGE), method, COVERAGE), list(arguments), [], None, None)
