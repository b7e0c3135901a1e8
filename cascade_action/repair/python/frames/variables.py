"""The places that may read the value which one statement gives to a variable."""

import ast
from collections.abc import Callable, Iterator

from cascade_action.repair.python.code.module import MUTATORS, FunctionNode, PythonModule, parameters_of
from cascade_action.repair.python.frames.reads import parents_in


class Variable:
    def __init__(self, module: PythonModule, name: str, statement: ast.stmt) -> None:
        self._parents, self._name, self._assignment = parents_in(module), name, statement
        self._outer = [statement, *self._ancestors(statement)]
        self._scope = next(each for each in self._outer if isinstance(each, FunctionNode | ast.ClassDef | ast.Module))
        self._nodes = module.nodes if self._scope is module.tree else list(ast.walk(self._scope))
        names = (each for each in self._nodes if isinstance(each, ast.Name) and each.id == name)
        self._places = [each for each in names if not any(map(self._has_its_own, self._functions_around(each)))]
        self._stores = [self._statement(each) for each in self._places if isinstance(each.ctx, ast.Store)]
        self._later = [each for each in self._stores if _start(each) > _start(statement)]
        self._last = min(filter(self._is_sure_to_run, self._later), key=_start, default=None)
        self.target = next(each for each in self._places if self._statement(each) is statement)

    def uses(self) -> Iterator[tuple[ast.Name, bool]]:
        """The places that may read the value, each with whether it is sure to."""
        first, last = _start(self._assignment), self._last
        loops = {each for each in self._outer if isinstance(each, ast.For | ast.While)}
        for place in (each for each in self._places if isinstance(each.ctx, ast.Load)):
            own = _start(self._statement(place))
            is_next_turn = own <= first and not last and not loops.isdisjoint(self._ancestors(place))
            if is_next_turn or self._functions_around(place):
                yield place, len(self._stores) == 1
            elif own > first and (last is None or own <= _start(last)):
                yield place, all(_start(each) >= own for each in self._later)

    def is_seen_elsewhere(self, is_imported: Callable[[str], bool]) -> bool:
        """Whether other code may read the value. A global that nothing here uses is there for other code."""
        if isinstance(self._scope, ast.Module):
            return not self._last and (not any(self.uses()) or is_imported(self._name))
        return isinstance(self._scope, ast.ClassDef) or self._name in _declared(self._nodes)

    def _is_sure_to_run(self, later: ast.stmt) -> bool:
        """Whether it is an assignment in the block of this one, or in a block around that."""
        blocks = (value for _, value in ast.iter_fields(self._parents[later]) if isinstance(value, list))
        is_beside = any(later in block and any(each in block for each in self._outer) for block in blocks)
        return is_beside and isinstance(later, ast.Assign)

    def _functions_around(self, place: ast.AST) -> list[FunctionNode | ast.Lambda]:
        around = list(self._ancestors(place))
        return [each for each in around[: around.index(self._scope)] if isinstance(each, FunctionNode | ast.Lambda)]

    def _has_its_own(self, function: FunctionNode | ast.Lambda) -> bool:
        nodes = list(ast.walk(function))
        stored = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        return self._name in (stored - _declared(nodes)) | parameters_of(function)

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def _statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in self._ancestors(node) if isinstance(each, ast.stmt))


def is_constant(module: PythonModule, place: ast.Name) -> bool:
    """Whether a name means a global there, which no method such as `append` alters and no inner block assigns."""
    parents = parents_in(module)
    node: ast.AST = place
    while node in parents:
        if isinstance(node := parents[node], FunctionNode | ast.Lambda) and place.id in parameters_of(node):
            return False
    for each in (parents[each] for each in module.nodes if isinstance(each, ast.Name) and each.id == place.id):
        targets = getattr(each, "targets", [getattr(each, "target", None)])
        is_assigned = any(getattr(one, "id", "") == place.id for one in targets)
        if getattr(each, "attr", "") in MUTATORS or (is_assigned and parents[each] is not module.tree):
            return False
    return True


def _declared(nodes: list[ast.AST]) -> set[str]:
    return {name for each in nodes if isinstance(each, ast.Global | ast.Nonlocal) for name in each.names}


def _start(statement: ast.stmt) -> tuple[int, int]:
    return statement.lineno, statement.col_offset
