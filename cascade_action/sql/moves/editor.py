"""Proposes edits that make a model's references follow a move, the smallest first. It proves nothing."""

from collections.abc import Iterator, Sequence
from itertools import product

from sqlglot import exp

from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, keywords_like, put
from cascade_action.sql.moves.binder import TABLE, Move
from cascade_action.sql.moves.references import TableReference, WrittenName, items_called, scope_of, written_name
from cascade_action.sql.moves.spelling import needs_quotes, spelled_like
from cascade_action.sql.source_map import SourceMap, SourceMaps


def move_proposals(
    references: Sequence[tuple[BoundBranch, TableReference]], maps: SourceMaps, dialect: Dialect
) -> Iterator[list[Splice]]:
    """The edits to try, with ever more parts of the name. Where the old name is a qualifier, an alias comes first."""
    for least_parts, may_alias in product(range(1, dialect.name_parts + 1), (True, False)):
        editors = (_Editor(each, maps.of(branch), dialect) for branch, each in references)
        yield list(dict.fromkeys(splice for editor in editors for splice in editor.edits(least_parts, may_alias)))


class _Editor:
    """For one reference in one branch. Text that a template or a placeholder gives has no place, and gets no edit."""

    def __init__(self, reference: TableReference, source_map: SourceMap, dialect: Dialect) -> None:
        self._reference, self._map, self._dialect = reference, source_map, dialect
        self._sql = source_map.sql
        self._move: Move = reference.move

    def edits(self, least_parts: int, may_alias: bool) -> Iterator[Splice]:
        node, written = self._reference.node, self._reference.written
        yield from self._renamed(written, max(least_parts, 3 - min(self._move.changed)))
        if node is None or node.alias or self._reference.is_created:
            return
        qualifiers = list(_qualifiers(node))
        is_aliased = may_alias and TABLE in self._move.changed and self._needs_alias(node, bool(qualifiers))
        if is_aliased:
            keyword = keywords_like(self._sql, "as ") * self._dialect.table_alias_takes_as
            start, end = written.parts[-1]
            name = self._dialect.quoted(node.name, self._quote(end)) if self._quote(end) else self._sql[start:end]
            yield from put(self._map.after(written.end), f" {keyword}{name}")
        for qualifier in filter(None, (written_name(self._sql, parts) for parts in qualifiers)):
            if not is_aliased:
                yield from self._renamed(qualifier, 1)
            elif len(qualifier.parts) > 1:
                start, end = qualifier.parts[-1]
                yield from put(self._map.span(qualifier.start, start - bool(self._quote(end))), "")

    def _needs_alias(self, node: exp.Table, is_qualifier: bool) -> bool:
        scope, old, new = scope_of(node), node.name.lower(), self._move.new.name.table
        if scope is None:
            return False
        is_taken = bool(items_called(new, scope)) or any(c.table.lower() == new for c in scope.find_all(exp.Column))
        if not isinstance(scope, exp.Select):  # several warehouses allow no alias for the table that is written
            return is_taken
        bare = {column.name.lower() for column in scope.find_all(exp.Column) if not column.table}
        is_value = self._dialect.tables_are_values and not bare.isdisjoint((old, new))
        names_columns = self._dialect.qualifies_clashing_columns and scope.args.get("joins") and scope.is_star
        return bool(is_qualifier or is_taken or is_value or names_columns)

    def _renamed(self, written: WrittenName, least_parts: int) -> Iterator[Splice]:
        first = 3 - len(written.parts)
        for position, (start, end) in enumerate(written.parts, first):
            if position in self._move.changed and self._sql[start:end].lower() != self._move.new.name[position]:
                yield from put(self._map.span(start, end), self._part(position, start, end))
        start, end = written.parts[0]
        missing = [each for each in range(3 - least_parts, first) if self._move.spelled[each]]
        if missing and self._map.span(start, end):
            quote = self._quote(end)
            parts = [self._part(position, start, end) for position in missing]
            text = "".join(f"{self._dialect.quoted(part, quote) if quote else part}." for part in parts)
            yield from put(self._map.before(written.start), text)

    def _part(self, position: int, start: int, end: int) -> str:
        """What to write in place of this text, within any quotes that it has."""
        dialect, name = self._dialect, self._move.spelled[position]
        exact = dialect.stored(name) if dialect.quotes_keep_case else name
        if quote := self._quote(end):
            return dialect.quoted(exact, quote)[1:-1]
        if needs_quotes(name, dialect):
            return dialect.quoted(exact)
        return spelled_like(self._sql[start:end], name, dialect)

    def _quote(self, end: int) -> str:
        """The one that opens the part which ends here; empty if it has none."""
        closing = self._sql[end : end + 1]
        is_in_one_pair = closing == "." and self._sql.count("`", self._reference.written.start, end) % 2 == 1
        return "`" if is_in_one_pair else {'"': '"', "`": "`", "]": "["}.get(closing, "")


def _qualifiers(table: exp.Table) -> Iterator[list[exp.Expr]]:
    """The other places that call the table by its name, each as the parts of that name."""
    scope, name = scope_of(table), table.name.lower()
    if scope is None:
        return
    rivals = {id(scope_of(each)) for each in items_called(name, scope)} - {id(scope)}
    own = [part.name.lower() for part in table.parts]
    for node in scope.find_all(exp.Column, exp.Table):
        if isinstance(node, exp.Table):
            is_repeated = isinstance(node.parent, exp.Lock | exp.Update | exp.Delete) and not (node.db or node.alias)
            parts = list(node.parts) if is_repeated and node is not table else []
        else:
            assert isinstance(node, exp.Column)
            names = [part.name.lower() for part in node.parts[:-1]]
            parts = list(node.parts[: len(names) - names[::-1].index(name)]) if name in names else []
        inner = scope_of(node)
        while inner is not None and inner is not scope and id(inner) not in rivals:
            inner = scope_of(inner)
        if parts and inner is scope and all(p.name.lower() == o for p, o in zip(parts[::-1], own[::-1], strict=False)):
            yield parts
