"""The aliases of one SELECT, for dialects in which a name can mean one that is defined further on."""

from collections.abc import Callable

from sqlglot import exp

from cascade_action.sql.binding.values import Field, Value
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell


class QueryAliases:
    """The aliases of one SELECT. Each is bound when a name first asks for it."""

    def __init__(self, select: exp.Select, dialect: Dialect, bind: Callable[[exp.Expr], Value]) -> None:
        self._dialect = dialect
        self._bind = bind
        self._nodes: dict[str, exp.Alias] = {}
        self._values: dict[tuple[str, int], Value] = {}
        self._in_progress: set[str] = set()
        for node in select.walk(prune=lambda node: node is not select and isinstance(node, exp.Query | exp.With)):
            if isinstance(node, exp.Alias):
                self._nodes.setdefault(self._fold(node.args["alias"]), node)

    def defines(self, folded: str) -> bool:
        return folded in self._nodes

    def meant_by(self, name: exp.Identifier, tables: int) -> Field | None:
        """The alias that a name means; None if there is none, or within that alias's own definition.

        `tables` is how many are in sight, as ON sees only some.
        """
        folded = self._fold(name)
        node = self._nodes.get(folded)
        if node is None or _is_within(name, node):
            return None
        if folded in self._in_progress:
            raise CannotTell(f"its alias {name.name} is defined in terms of itself, by way of another")
        if (folded, tables) not in self._values:
            self._in_progress.add(folded)
            self._values[folded, tables] = self._bind(node.this)
            self._in_progress.remove(folded)
        return Field(folded, self._values[folded, tables])

    def _fold(self, name: exp.Expr) -> str:
        return self._dialect.fold(name.name, bool(name.args.get("quoted")))


def _is_within(node: exp.Expr, ancestor: exp.Expr) -> bool:
    around = node.parent
    while around is not None and around is not ancestor:
        around = around.parent
    return around is not None
