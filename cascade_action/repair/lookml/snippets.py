"""The pieces of SQL in a view or an explore, with those that Looker supplies where none is written."""

from collections.abc import Iterator
from dataclasses import dataclass

from cascade_action.repair.lookml.resolution import FIELDS, Resolved
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.sql.source_map import Span

IMPLIED = "\0"  # begins the path of SQL that is written nowhere; the rest of that path is the SQL
TABLE = "${TABLE}"
_STATEMENTS = ("sql_trigger", "sql_trigger_value", "sql_create", "sql_step", "sql_preamble")
_IN_PLACE_OF_SQL = ("sql", "case", "sql_latitude", "sql_start", "start_location_field", "based_on", "list_field")


@dataclass(frozen=True)
class Snippet:
    """An expression in a field, a join or an explore."""

    block: LookmlNode
    parameter: LookmlNode | None  # the one that holds it: `sql`, or a whole `case`; None if it is implied
    sql: LookmlNode
    number: int = 0  # among those of its parameter

    @property
    def slot(self) -> tuple[str, str, str, int]:
        """What identifies it. That is the same after an edit, and in a view that inherits it."""
        name = self.block.value if self.block.key != "explore" else ""
        return self.block.key, name, self.parameter.key if self.parameter else "sql", self.number

    @property
    def place(self) -> Span:
        """Where it is written, or else the field that implies it."""
        return (self.parameter or self.block).span


@dataclass(frozen=True)
class Joined:
    """The first view of an explore, or one that it joins."""

    alias: str
    view: str
    block: LookmlNode  # the explore or the join

    @property
    def clause(self) -> LookmlNode | None:
        """The SQL that it has in place of the JOIN that Looker would write."""
        return self.block.get("sql")


def implied(key: str, sql: str) -> LookmlNode:
    span = Span(IMPLIED + sql, 0, len(sql))
    return LookmlNode(key, span, sql, span)


def field_snippets(view: Resolved) -> Iterator[Snippet]:
    """A field without SQL reads the column of its own name, unless a parent that is not at hand gives it some."""
    for field in view.node.all(*FIELDS):
        yield from _written(field)
        has_column = field.key not in ("filter", "parameter") and field.text("type") != "count"
        if has_column and not (field.all(*_IN_PLACE_OF_SQL) or view.missing):
            yield Snippet(field, None, implied("sql", f"{TABLE}.{field.value}"))


def explore_snippets(explore: Resolved) -> Iterator[Snippet]:
    for block in (explore.node, *explore.node.all("join")):
        yield from (each for each in _written(block) if each.sql.key not in ("sql_table_name", *_STATEMENTS))


def statements_in(resolved: Resolved) -> list[LookmlNode]:
    """The SQL that Looker runs to build a table or to see whether it is stale, apart from a derived table's query."""
    return [node for node in resolved.node.walk() if node.key in _STATEMENTS]


def derived_query(view: Resolved) -> LookmlNode | None:
    derived = view.node.get("derived_table")
    return derived and derived.get("sql")


def has_own_table(view: Resolved) -> bool:
    return bool(view.node.all("sql_table_name", "derived_table"))


def is_only_parent(view: Resolved) -> bool:
    """Whether its fields are read from no table but those of its children."""
    return view.is_abstract and not has_own_table(view)


def views_of(explore: Resolved) -> list[Joined]:
    node = explore.node
    alias = node.text("view_name") or explore.name
    joins = (Joined(join.value, join.text("from") or join.value, join) for join in node.all("join"))
    return [Joined(alias, node.text("from") or alias, node), *joins]


def _written(block: LookmlNode) -> Iterator[Snippet]:
    for parameter in {child.key: child for child in block.children if child.is_sql or child.key == "case"}.values():
        for number, sql in enumerate(node for node in parameter.walk() if node.is_sql):
            yield Snippet(block, parameter, sql, number)
