"""Notes the tables that SQL reaches where no name can be bound: through a function, a string or a row type."""

import re
from collections.abc import Iterable

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding import table_functions
from cascade_action.sql.binding.scope import Doubt, ExpressionSite, Notes, Scope, known, possible
from cascade_action.sql.binding.values import Relation, Tables, reads_of
from cascade_action.sql.dialects import Dialect

_STATEMENT = re.compile(r"[\s(]*(?:select|with|insert|update|delete|merge)\b", re.IGNORECASE)


def note_table_function(node: exp.Expr, place: ExpressionSite, tables: Tables, notes: Notes) -> None:
    """A function that is not known may do anything with a table whose name it gets."""
    for call in table_functions.unknown_calls(node):
        for name in table_functions.names_given(call, lambda column: _is_in_sight(column, place.scope)):
            relation = (place.ctes.get(name[0]) if len(name) == 1 else None) or tables(name)
            _note_any_column(relation, _given(name, call), call, notes)
        for text in table_functions.queries_given(call):
            _note_query(text, call, tables, notes)


def note_expressions(nodes: Iterable[exp.Expr], dialect: Dialect, tables: Tables, notes: Notes) -> None:
    """Of a statement's calls and types, as in `query_to_xml('select …')`, `table_to_xml('t')` and `null::orders`."""
    for node in nodes:
        if isinstance(node, exp.Anonymous):
            for text in filter(_STATEMENT.match, table_functions.queries_given(node)):
                _note_query(text, node, tables, notes)
            if node.name.lower().startswith("table_to_xml"):
                for name in table_functions.names_given(node, lambda _: True):
                    _note_any_column(tables(name), _given(name, node), node, notes)
        elif dialect.name == "postgres" and (kind := node.args.get("kind")):
            name = table_functions.split_name(kind.sql() if isinstance(kind, exp.Expr) else kind)
            _note_any_column(tables(name), f"it uses the row type of {name[-1]}, which has its columns", node, notes)


def _given(name: tuple[str, ...], call: exp.Expr) -> str:
    return f"it gives {name[-1]} to {call.name or 'a function'}, which may read any of its columns"


def _note_any_column(relation: Relation, reason: str, node: exp.Expr, notes: Notes) -> None:
    reads = reads_of(relation.entries)
    notes.touch(reads, Role.SHAPES, node)
    notes.doubts.append(Doubt(reads, reason, node))


def _note_query(text: str, call: exp.Expr, tables: Tables, notes: Notes) -> None:
    notes.strings.setdefault(text, call)
    for name in table_functions.names_in_query(text):
        tables(name)  # which makes the model one of that table's readers


def _is_in_sight(column: exp.Column, scope: Scope) -> bool:
    first = column.parts[0].name.lower()
    return any(
        outer.source_named((first,)) if column.table else known(outer.columns, first) or possible(outer.columns, first)
        for outer in scope.outwards()
    )
