"""Goes through statements in order. Every arm of a condition is taken, and a loop has a turn for each known item."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from cascade_action.repair.python.code import functions
from cascade_action.repair.python.code.budget import charged_to, spend
from cascade_action.repair.python.code.expressions import Evaluator
from cascade_action.repair.python.code.flow import Fate, Flow, Modules, dotted
from cascade_action.repair.python.code.module import FunctionNode
from cascade_action.repair.python.code.pieces import leaves
from cascade_action.repair.python.code.values import (
    ClassValue,
    Frame,
    FunctionValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    merged,
    strings_in,
)
from cascade_action.sql.limits import CannotTell

_Names = dict[str, Value]


def flow_of(path: str, modules: Modules) -> Flow:
    """The whole pass over one module. Raises `CannotTell`."""
    flow = Flow(path, modules, _execute)
    try:
        with charged_to(flow.budget, modules.budget):
            functions.close(flow.globals_of(path), flow)
    except RecursionError:
        raise CannotTell("its Python is nested too deeply") from None
    return flow


def _execute(body: Sequence[ast.stmt], frame: Frame, flow: Flow) -> bool:
    return _Statements(frame, flow).block(body)


def _is_made_from(value: Value, string: StringValue) -> bool:
    if value is string:
        return True
    own = {piece.literal for piece in leaves(string.parts) if piece.literal}
    return not own or any(piece.literal in own for each in strings_in(value) for piece in leaves(each.parts))


def _is_text(node: ast.stmt) -> bool:
    is_string = isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant | ast.JoinedStr)
    return is_string and not ast.unparse(node).startswith("_")


class _Statements(Evaluator):
    def __init__(self, frame: Frame, flow: Flow) -> None:
        super().__init__(frame, flow)
        self._jumps: list[tuple[ast.stmt, _Names]] = []  # out of the current turn of a loop

    def block(self, body: Sequence[ast.stmt]) -> bool:
        """Whether it can come to its end. What follows a `return` is seen all the same."""
        spend(len(body))
        return all([self._statement(each) for each in body])  # noqa: C419

    def _statement(self, node: ast.stmt) -> bool:  # noqa: C901 - one case for each kind of node
        match node:
            case ast.Expr():
                is_docstring = isinstance(node.value, ast.Constant)
                self.flow.sink(self.value(node.value), Fate.PROSE if is_docstring else Fate.LOCAL)
            case ast.Assign(value=given) | ast.AnnAssign(value=ast.expr() as given):
                value = self.value(given)
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._assign(target, value)
            case ast.AugAssign():
                span = self.flow.span(node.value, self.frame)
                self.flow.sink(more := self.value(node.value), Fate.PART)
                self.assign(node.target, self.operation(self.value(node.target), node.op, more, span))
            case ast.Return():
                self.frame.returned += [self.value(node.value)] if node.value else []
                return False
            case ast.Raise() | ast.Assert():
                for said in filter(None, (node.exc,) if isinstance(node, ast.Raise) else (node.test, node.msg)):
                    self.flow.sink(self.value(said), Fate.PROSE)
                return isinstance(node, ast.Assert)
            case ast.If():
                self.value(node.test)
                return self._arms([partial(self.block, node.body), partial(self.block, node.orelse)])
            case ast.While():
                self.value(node.test)
                return self._arms([partial(self._loop, node, [Opaque("turn")]), lambda: True])
            case ast.For() | ast.AsyncFor():
                self._loop(node, self.items(node.iter))
            case ast.Break() | ast.Continue():
                self._jumps.append((node, dict(self.frame.names)))
            case ast.With() | ast.AsyncWith():
                for each in node.items:
                    value = self.value(each.context_expr)
                    if each.optional_vars:
                        self.assign(each.optional_vars, value)
                return self.block(node.body)
            case ast.Try() | ast.TryStar():
                return self._try(node)
            case ast.Match():
                self.flow.sink(self.value(node.subject), Fate.PASSED)
                return self._arms([*(partial(self._case, each) for each in node.cases), lambda: True])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._define(node.name, self._function(node))
            case ast.ClassDef() if self._is_of_no_use(node):
                self.frame.names[node.name] = Opaque(node.name)
            case ast.ClassDef():
                self._define(node.name, self._class(node))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
        return True

    def _assign(self, target: ast.expr, value: Value) -> None:
        if getattr(target, "attr", getattr(target, "id", "")) in ("doc_md", "__doc__", "__all__"):
            self.flow.sink(value, Fate.PROSE)
        else:
            self.assign(target, value)

    def _arms(self, arms: Sequence[Callable[[], bool]]) -> bool:
        before, outcomes = self.frame.names, []
        for arm in arms:
            spend(len(before) // 4)
            self.frame.names = dict(before)
            if arm():
                outcomes.append(self.frame.names)
            else:
                self.flow.sink(
                    ListValue(tuple(v for n, v in self.frame.names.items() if before.get(n) is not v)), Fate.LOCAL
                )
        names = outcomes[0] if outcomes else before
        for other in outcomes[1:]:
            key = object()
            names = other | names | {n: merged(key, names[n], v) for n, v in other.items() if names.get(n, v) is not v}
        self.frame.names = names
        return bool(outcomes)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, items: Sequence[Value]) -> bool:
        """An unknown item stands for any number of turns, so a string that one turn replaces gets a second."""
        outer, broken = self._jumps, list[_Names]()

        def turn(item: Value) -> None:
            self._jumps = []
            if not isinstance(node, ast.While):
                self.assign(node.target, item)
            self.block(node.body)
            self._or_as_in([names for jump, names in self._jumps if isinstance(jump, ast.Continue)])
            broken.extend(names for jump, names in self._jumps if isinstance(jump, ast.Break))

        for item in items:
            before = [dict(self.frame.names)] if isinstance(item, Opaque) else []
            turn(item)
            if self._or_as_in(before):
                turn(item)
                self._or_as_in(before)
        self._jumps = outer
        self.block(node.orelse)
        self._or_as_in(broken)
        return True

    def _try(self, node: ast.Try | ast.TryStar) -> bool:
        """A handler may take over after any statement."""
        states = list[_Names]()

        def attempt() -> bool:
            can_end = True
            for each in node.body:
                states.append(dict(self.frame.names))
                can_end &= self.block([each])
            return can_end & self.block(node.orelse)

        def handle(handler: ast.ExceptHandler) -> bool:
            self._or_as_in(states)
            return self.block(handler.body)

        return self._arms([attempt, *(partial(handle, each) for each in node.handlers)]) & self.block(node.finalbody)

    def _or_as_in(self, states: Sequence[_Names]) -> bool:
        """Adds to each variable the string that it held then, unless it is made from that. Whether any was added."""
        names, is_added = self.frame.names, False
        for state in states:
            spend(len(state) // 4)
            for name, was in state.items():
                if isinstance(was, StringValue) and not _is_made_from(names.get(name, was), was):
                    names[name], is_added = merged(object(), names[name], was), True
        return is_added

    def _case(self, case: ast.match_case) -> bool:
        names = (getattr(each, "name", None) for each in ast.walk(case.pattern))
        self.frame.names |= {name: Opaque(name) for name in names if name}
        return self.block(case.body)

    def _define(self, name: str, value: FunctionValue | ClassValue) -> None:
        self.frame.names[name] = value
        self.frame.defined.append(value)

    def _function(self, node: FunctionNode) -> FunctionValue:
        declared, dag = node.args, self.flow.dag
        positional = [*declared.posonlyargs, *declared.args]
        pairs = [*zip(reversed(positional), reversed(declared.defaults), strict=False)]
        pairs += [
            (name, default) for name, default in zip(declared.kwonlyargs, declared.kw_defaults, strict=True) if default
        ]
        defaults = {name.arg: self.value(default) for name, default in pairs}
        decorators = frozenset(getattr(self.value(each), "name", "").rpartition(".")[2] for each in node.decorator_list)
        own_dag, self.flow.dag = self.flow.dag if self.flow.dag is not dag else None, dag
        return FunctionValue(node, self.frame, defaults, decorators, self.flow.entries, own_dag)

    def _is_of_no_use(self, node: ast.ClassDef) -> bool:
        """Such as an ORM's models in another module, which would be gone through again for each importer."""
        calls = [each for each in node.body if isinstance(getattr(each, "value", None), ast.Call)]
        is_declared = bool(node.bases) and len(calls) > 1 and not any(map(_is_text, node.body[1:]))
        return self.frame.path != self.flow.path and is_declared and not self._module.has_sql_in(node)

    def _class(self, node: ast.ClassDef) -> ClassValue:
        frame = Frame(self.frame.path, self.frame, is_class=True)
        self.flow.execute(node.body, frame)
        self.frame.defined += (each for each in frame.defined if isinstance(each, ClassValue))
        for each in node.decorator_list:
            self.value(each)
        return ClassValue(node, frame, tuple(map(self.value, node.bases)), self.flow.entries)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        path = self.frame.path
        for each in node.names:
            if isinstance(node, ast.Import):
                first = each.name.partition(".")[0]
                self.frame.names[each.asname or first] = Opaque(each.name if each.asname else first, path)
                continue
            module = "." * node.level + (node.module or "")
            if each.name == "*":
                self.frame.starred.append(Opaque(module, path))
            else:
                self.frame.names[each.asname or each.name] = Opaque(dotted(module, each.name), path)
