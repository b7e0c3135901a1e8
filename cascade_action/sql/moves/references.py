"""Where rendered SQL names a moved table, by its old name or its new one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from cascade_action.sql.analysis.project_binder import Found
from cascade_action.sql.binding.sources import name_of
from cascade_action.sql.binding.statements import Statement, Unparsed
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Name, Table
from cascade_action.sql.session import session_of

_PART = r"""(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|\w[\w$]*(?:-\w+)*)"""
_TOKEN = re.compile(
    rf"--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*'|(?P<name>{_PART}(?:\.{_PART})*)|(?P<sign>\S)", re.DOTALL
)
_BEFORE_TABLE = {"from", "join", "into", "update", "table", "view", "exists", "only", "references", "like", "clone"}
_BEFORE_TABLE |= {"truncate", "copy", "analyze", "analyse", "vacuum", "optimize", "lock", "describe"}
# Statements about a table as a whole, in which ON is followed by a table and no name is a query's own.
_MAINTENANCE = re.compile(
    r"(?:truncate|grant|revoke|analy[sz]e|vacuum|optimize|lock|describe|refresh|comment\s+on|alter\s+table|copy)\b"
    r"|create\s+(?:\w+\s+){0,3}?(?:index|table|stream)\b",
    re.IGNORECASE,
)
_MAKES_MOVE = re.compile(
    r"rename\s+table\b|alter\s.*\b(?:rename\s+(?:to|as)|set\s+schema|swap\s+with|transfer)\b", re.IGNORECASE | re.DOTALL
)
_SCOPES = (exp.Select, exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create)


class WrittenName(NamedTuple):
    """A dotted name in SQL."""

    start: int
    end: int
    parts: tuple[tuple[int, int], ...]  # where each is, without its quotes


@dataclass(frozen=True, eq=False)
class TableReference:
    move: Move
    found: Found | None  # why it is held to be the old table; None for the new one
    table: Table
    written: WrittenName
    statement: range
    node: exp.Table | None  # None in a statement that is not parsed
    is_certain: bool = True  # that a table stands at this place
    is_created: bool = False


def references_in(binder: MoveBinder, branch: BoundBranch) -> list[TableReference]:
    """The references to moved tables, but for those that make the move or tidy up after it, such as a DROP."""
    finder = _Finder(binder, branch)
    found = [each for statement in branch.bound.statements for each in finder.in_statement(statement)]
    found += [each for item in branch.bound.unparsed for each in finder.in_unparsed(item)]
    views = {each.move for each in found if _is_view_of_new_table(each, found)}
    created = {(each.move, not each.found) for each in found if each.is_created}
    return [
        each
        for each in found
        if not (each.found and each.move in views)
        and ((each.move, not each.found) in created or not (each.node and each.node.find_ancestor(exp.Drop)))
    ]


def written_name(sql: str, parts: list[exp.Expr]) -> WrittenName | None:
    """Where a dotted name and its parts are written. The parser gives tokens, and BigQuery's may hold several parts."""
    starts = [part.meta["start"] for part in parts if "start" in part.meta]
    pattern = r"\s*\.+\s*".join(rf"""["`\[]?({re.escape(part.name)})["`\]]?""" for part in parts)
    reach = sum(len(part.name) + 8 for part in parts)
    for start in starts[-1:]:
        for found in re.compile(rf"(?<![\w$]){pattern}").finditer(sql, max(0, start - reach), start + reach):
            if found.start() <= start < found.end():
                return WrittenName(*found.span(), tuple(found.span(n + 1) for n in range(len(parts))))
    return None


def scope_of(node: exp.Expr) -> exp.Expr | None:
    """The query or statement whose FROM item or target it is."""
    return node.find_ancestor(*_SCOPES)


def items_called(name: str, root: exp.Expr) -> list[exp.Expr]:
    """The FROM items and targets that go by this name in lower case."""
    items = root.find_all(exp.Table, exp.Subquery, exp.Lateral, exp.Unnest, exp.Values)
    return [each for each in items if each.alias_or_name.lower() == name and not isinstance(each.parent, exp.Lock)]


def words_in(sql: str, stretch: range) -> list[re.Match[str]]:
    """The dotted names and the signs, outside comments and strings."""
    return [found for found in _TOKEN.finditer(sql, stretch.start, stretch.stop) if found.lastgroup]


def _is_view_of_new_table(reference: TableReference, others: list[TableReference]) -> bool:
    """Whether the old name is created from the new table, to keep it working."""
    beside = (each for each in others if each.statement == reference.statement and each.move is reference.move)
    return reference.is_created and reference.found is not None and any(each.found is None for each in beside)


class _Finder:
    def __init__(self, binder: MoveBinder, branch: BoundBranch) -> None:
        self._binder, self._branch, self._sql = binder, branch, branch.rendered.sql
        self._session = session_of(self._sql, binder.dialect)
        self._stored = {node.this.meta.get("start") for node, _ in branch.notes.tables}
        self._temporary = {_created(each.node) for each in branch.bound.statements if _is_temporary(each.node)}
        self._last_names = {diff.name.table for diff in binder.diffs.values()}

    def in_statement(self, statement: Statement) -> Iterator[TableReference]:
        root, stretch = statement.node, range(statement.start, statement.end)
        ctes = {cte.alias.lower() for cte in root.find_all(exp.CTE)}
        for node in root.find_all(exp.Table):
            parts = name_of(node)
            if not parts or parts in self._temporary or isinstance(node.parent, exp.Lock) or _is_other_item(node):
                continue
            is_created = isinstance(root, exp.Create | exp.Query) and node is _target(root)
            is_stored = node.this is not None and node.this.meta.get("start") in self._stored
            if len(parts) == 1 and parts[0] in ctes and not (is_stored or is_created):
                continue
            if (moved := self._moved(parts)) and (written := written_name(self._sql, node.parts)):
                yield TableReference(*moved, written, stretch, node, is_created=is_created)

    def in_unparsed(self, item: Unparsed) -> Iterator[TableReference]:
        stretch, is_maintenance = item.extent, bool(_MAINTENANCE.match(item.text))
        words = [] if _MAKES_MOVE.match(item.text) else words_in(self._sql, stretch)
        has_query = any(word[0].lower() in ("select", "with") for word in words)
        for before, word in pairwise(words):
            spans = [part.span() for part in re.compile(r"""[^."`\[\]]+""").finditer(self._sql, *word.span())]
            parts = tuple(self._sql[first:last].lower() for first, last in spans)
            is_placed = before[0].lower() in _BEFORE_TABLE or (is_maintenance and before[0].lower() in ("on", ","))
            if not parts or parts[-1] not in self._last_names or parts in self._temporary:
                continue
            if (is_placed or len(parts) > 1) and (moved := self._moved(parts)):
                is_bare_table = is_maintenance and not has_query and before[0] != ","
                is_certain = is_placed and (len(parts) > 1 or is_bare_table)
                is_created = words[0][0].lower() == "create" and before[0].lower() in ("table", "view", "exists")
                written = WrittenName(*word.span(), tuple(spans))
                yield TableReference(*moved, written, stretch, None, is_certain or len(parts) > 2, is_created)

    def _moved(self, parts: tuple[str, ...]) -> tuple[Move, Found | None, Table] | None:
        matcher, rendered = self._binder.matcher, self._branch.rendered
        table = self._branch.tables.get(parts) or matcher.table(self._session.completing(parts), rendered)
        if leaving := self._binder.leaving(table):
            return *leaving, table
        move = self._binder.arriving(table)
        return (move, None, table) if move else None


def is_resolved_by_template(reference: TableReference, branch: BoundBranch) -> bool:
    """Whether the template gave this name, at this place or at another."""
    sql = branch.rendered.sql
    name = Name.of(*(sql[start:end] for start, end in reference.written.parts))
    return bool(reference.table.ids) and name in branch.rendered.tables


def _target(root: exp.Expr) -> exp.Expr | None:
    holder = root if isinstance(root, exp.Create) else root.args.get("into")
    return holder.this.find(exp.Table) if holder and holder.this else None


def _created(root: exp.Expr) -> tuple[str, ...]:
    target = _target(root)
    return name_of(target) if isinstance(target, exp.Table) else ()


def _is_temporary(root: exp.Expr) -> bool:
    into = root.args.get("into")
    return bool(into.args.get("temporary") if into else root.find(exp.TemporaryProperty))


def _is_other_item(node: exp.Table) -> bool:
    """The `o` of `update o set … from raw.orders o`, which stands for an item of its FROM."""
    owner = node.parent
    if (
        node.db
        or node.alias
        or not isinstance(owner, exp.Update | exp.Delete)
        or node.arg_key not in ("this", "tables")
    ):
        return False
    return any(each is not node and scope_of(each) is owner for each in items_called(node.name.lower(), owner))
