"""Binds a FROM clause: tables, subqueries, table functions and the joins between them."""

from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding import table_functions
from cascade_action.sql.binding.base_tables import has_old_columns, pseudo_columns
from cascade_action.sql.binding.derivations import may_lack_row, optional
from cascade_action.sql.binding.expressions import BindQuery, Expressions, is_exploded
from cascade_action.sql.binding.indirect_reads import note_table_function
from cascade_action.sql.binding.lookup import Lookup
from cascade_action.sql.binding.scope import (
    Doubt,
    ExpressionSite,
    Match,
    Scope,
    Source,
    Using,
    Visible,
    columns_of,
    known,
    possible,
)
from cascade_action.sql.binding.shorthands import PIPE_INPUT, is_shorthand
from cascade_action.sql.binding.values import (
    Entry,
    Field,
    Relation,
    Rest,
    Tables,
    Value,
    contents,
    meaning,
    named_contents,
    open_relation,
    reads_of,
    tagged,
)
from cascade_action.sql.names import UNKNOWN

_TABLE_NAME = ("this", "db", "catalog", "alias", "joins", "laterals", "pivots", "with_")
_MAKES_PLAIN_VALUES = (exp.Split, exp.GenerateSeries, exp.GenerateDateArray, exp.RegexpExtractAll, exp.JSONExtractArray)


def name_of(table: exp.Table) -> tuple[str, ...]:
    return tuple(part.name.lower() for part in table.parts)


def options_of(table: exp.Expr) -> list[str]:
    """What is said about how to read a table, such as a sample, a version or a hint."""
    return [str(option) for option in sorted(table.args.items()) if option[1] and option[0] not in _TABLE_NAME]


class Sources:
    def __init__(self, lookup: Lookup, expressions: Expressions, bind_query: BindQuery, tables: Tables) -> None:
        self._lookup = lookup
        self._notes = lookup.notes
        self._expressions = expressions
        self._bind_query = bind_query
        self._tables = tables

    def bind(self, items: list[exp.Expr], place: ExpressionSite) -> None:
        """Fills the place's scope from a first table and the joins and lateral views after it."""
        scope, steps = place.scope, list(_flattened(items))
        rows: list[object] = []
        for position, (join, node, depth) in enumerate(steps):
            relation = self._relation(node, place)
            if self._notes.derivations and _is_optional(steps, position):
                relation = relation._replace(entries=tuple(map(optional, relation.entries)))
            # Two items may hold the same column, as in a self-join.
            tag = self._expressions.tag(position, relation.rows, rows) if len(steps) > 1 else None
            source = self._source(_named(node), _tagged(relation.entries, tag))
            source.shows_all_of = relation.shows_all_of
            if relation.is_table:
                source.pseudo_column = pseudo_columns(self._lookup.dialect, relation.rows, tag)
            scope.sources += [source, *self._earlier_in_pipe(node, tag)]
            rows += [relation.rows, depth, self._join(join, source, place)]
        scope.rows = relation.rows if len(steps) == 1 else meaning(rows)

    def with_column_list(self, relation: Relation, names: list[exp.Expr]) -> Relation:
        """`t (a, b)` names the first columns by position."""
        if not names:
            return relation
        values = [entry.value for entry in relation.fields]
        rest = relation.entries[len(names) :]
        if relation.is_open:
            whole, reads = contents(relation.entries), reads_of(relation.entries)
            values = [Value(meaning(whole, position), reads) for position in range(len(names))]
            given = {self._lookup.fold(_identifier(name)) for name in names}
            others = (entry for entry in relation.entries if isinstance(entry, Rest) or entry.name not in given)
            rest = tuple(others) if relation.is_table else ()  # a table's list often stops short
        elif len(values) < len(names):
            self._notes.fault(("too few", len(names)), "a column list names more columns than there are", names[0])
        listed = [
            Field(self._lookup.fold(name), value, self._lookup.spelling(name))
            for name, value in zip(map(_identifier, names), values, strict=False)
        ]
        return relation._replace(entries=(*listed, *rest))

    def reshaped(self, relation: Relation, clauses: list[exp.Expr], node: exp.Expr) -> Relation:
        """PIVOT and its like make columns from names and group by all the others, so all of that must stay."""
        reads = reads_of(relation.entries)
        self._notes.touch(reads, Role.SHAPES, node)
        text = [
            (clause.key, key, _text(item)) for clause in clauses for key, item in clause.args.items() if key != "this"
        ]
        return open_relation(meaning(relation.rows, named_contents(relation.entries), text), reads)

    def _relation(self, node: exp.Expr, place: ExpressionSite) -> Relation:
        inner = node.this if isinstance(node, exp.Lateral) else node
        if isinstance(inner, exp.MatchRecognize):
            return self.reshaped(self._relation(inner.this, place), [inner], inner)
        if isinstance(inner, exp.Stream):
            return self._stream(inner, place)
        if isinstance(inner, exp.Table) and isinstance(inner.this, exp.Identifier | exp.Dot):
            relation = self._table(inner, place)
        elif read := table_functions.table_read(inner):
            relation = self._table_in_call(read, inner)
        elif isinstance(inner, exp.Query):
            sees_neighbours = isinstance(node, exp.Lateral) or self._lookup.dialect.subqueries_are_lateral
            scope = place.scope
            seen = Scope(scope.parent, [*scope.sources], [*scope.columns]) if sees_neighbours else Scope(scope.parent)
            relation = self._bind_query(inner, place._replace(scope=seen))
        else:
            relation = self._function(node, place)
            return self.reshaped(relation, pivots, node) if (pivots := node.args.get("pivots")) else relation
        if pivots := node.args.get("pivots"):
            return self.reshaped(relation, pivots, node)
        alias = node.args.get("alias") or inner.args.get("alias")
        return self.with_column_list(relation, alias.columns if alias else [])

    def _table(self, table: exp.Table, place: ExpressionSite) -> Relation:
        name = name_of(table)
        if len(name) == 1 and name[0] in place.ctes:
            relation = place.ctes[name[0]]
        elif self._lookup.dialect.columns_are_tables and _is_column(name, place.scope):
            parts = [part for part in table.parts if isinstance(part, exp.Identifier)]
            array = self._lookup.column(parts, place).value  # `from orders o, o.items` unnests a column
            self._notes.touch(array.all_reads, Role.SHAPES, table)
            return open_relation(meaning("elements", array.whole), array.all_reads)
        else:
            relation = self._stored(name, table, has_old_columns(table, self._lookup.dialect))
            self._notes.tables.append((table, relation))
        return _with_options(relation, options_of(table))

    def _stored(self, name: tuple[str, ...], node: exp.Expr, is_of_the_past: bool) -> Relation:
        relation = self._tables(name)
        self._notes.derivations += [each for each in relation.derivations if each not in self._notes.derivations]
        if is_of_the_past:
            reason = f"it reads an earlier version of {name[-1]}, which has the columns of that time"
            self._notes.doubts.append(Doubt(reads_of(relation.entries), reason, node))
        return relation._replace(is_table=True, shows_all_of=frozenset([relation.rows]))

    def _table_in_call(self, read: table_functions.TableRead, node: exp.Expr) -> Relation:
        dialect = self._lookup.dialect
        relation = self._stored(read.name, node, read.is_of_the_past or has_old_columns(node, dialect))
        added = (Field(dialect.fold(name, False), Value(meaning(relation.rows, name)), name) for name in read.adds)
        relation = relation._replace(entries=(*relation.entries, *added))
        return _with_options(relation, [*read.options, *options_of(node)])

    def _stream(self, node: exp.Stream, place: ExpressionSite) -> Relation:
        relation = self._relation(node.this, place)
        if not isinstance(node.this.unnest(), exp.Table):
            self._notes.fault((node.key, relation.rows), "STREAM needs a table, and not a subquery", node)
        return _with_options(relation, [node.key])

    def _earlier_in_pipe(self, node: exp.Expr, tag: int | None) -> list[Source]:
        """A table's alias lasts through the pipe operators that keep its columns."""
        if node.alias != PIPE_INPUT or node.args.get("pivots") or not is_shorthand(node.this):
            return []
        scope = next(each.scope for each in reversed(self._notes.expansions) if each.node.parent is node.this)
        return [Source(each.path, each.qualifier, _tagged(each.entries, tag), each.node) for each in scope.sources]

    def _function(self, node: exp.Expr, place: ExpressionSite) -> Relation:
        """UNNEST, FLATTEN, VALUES and the like."""
        alias = node.args.get("alias")
        place = place.at_least(Role.SHAPES)
        arrays = node.expressions if isinstance(node, exp.Unnest) else []
        call = node.this if isinstance(node, exp.Lateral | exp.Table) and node.this else node
        columns = alias.columns if alias else []
        holder = 0  # the column that holds the element
        if len(arrays) == 1:
            made = self._expressions.element(arrays[0], place)
            made = self._by_position(made, node) if len(columns) > 1 else made
        elif is_exploded(call) or isinstance(call, exp.Inline):
            made = self._expressions.element(call.this, place).tagged(call.key, bool(node.args.get("outer")))
            made = self._by_position(made, node) if isinstance(call, exp.Inline) and columns else made
            holder = len(columns) - 1  # after its position or its key
        else:
            note_table_function(node, place, self._tables, self._notes)
            made = self._expressions.value_without_alias(node, place)
        names = [*columns, node.args.get("offset")]
        fields: list[Entry] = [
            Field(
                self._lookup.fold(name),
                Value(meaning(made.meaning, position), made.reads, members=made.members if position == holder else ()),
                self._lookup.spelling(name),
            )
            for position, name in enumerate(_identifier(name) for name in names if isinstance(name, exp.Expr))
        ]
        opens_structs = self._lookup.dialect.unnest_opens_structs and any(map(_may_hold_structs, arrays))
        if not fields and is_exploded(call) and made.members and self._lookup.dialect.name != "duckdb":
            fields = [Field("col", made, "col", placed=False), Rest(made.meaning, frozenset(["col"]), reads=made.reads)]
        elif not fields or opens_structs:
            hidden = frozenset(member.name for member in made.members)
            fields += [*self._lookup.opened(made), Rest(made.meaning, hidden, reads=made.reads)]
        return Relation(made.meaning, tuple(fields))

    def _by_position(self, struct: Value, node: exp.Expr) -> Value:
        """A struct whose fields become columns with names of their own, so that only a lost field matters."""
        self._notes.touch(struct.all_reads, Role.SHAPES, node)
        fields = sorted(member.identity for member in struct.members if member.identity and not member.is_fallback)
        inner = [Value(b"", members=member.members).whole for member in struct.members if member.members]
        return Value(meaning(struct.meaning, fields, inner), struct.all_reads)

    def _source(self, node: exp.Expr, entries: tuple[Entry, ...]) -> Source:
        pivots = node.args.get("pivots") or []
        holders = [*pivots[-1:], node, *([node.this] if isinstance(node, exp.Lateral) else [])]
        alias = next((holder.args["alias"].this for holder in holders if holder.args.get("alias")), None)
        if isinstance(alias, exp.Identifier) and alias.name != PIPE_INPUT:
            return Source((alias.name.lower(),), self._lookup.spelling(alias), entries, node)
        if isinstance(node, exp.Table) and node.name:
            return Source(name_of(node), self._lookup.spelling(node.parts[-1]), entries, node)
        return Source((), "", entries, node)

    def _join(self, join: exp.Join | None, source: Source, place: ExpressionSite) -> object:
        scope, place = place.scope, place.at_least(Role.SHAPES)
        if join is None:
            scope.columns += columns_of(source)
            return None
        left, options = scope.columns, [join.side, join.kind if join.kind not in ("INNER", "OUTER") else ""]
        if join.args.get("using") or join.method == "NATURAL":
            condition: object = self._using(join, source, place)
        else:
            scope.columns = left + columns_of(source)
            condition = self._expressions.conjuncts(join.args.get("on"), place)
        rest = [self._expressions.shape(join.args.get(key), place) for key in ("match_condition", "expressions")]
        if join.kind in ("SEMI", "ANTI") and not self._lookup.dialect.semi_join_shows_right:
            scope.columns = left
        if pivots := join.args.get("pivots"):
            joined = Relation(b"", tuple(column.entry for column in scope.columns))
            source.entries = self.reshaped(joined, pivots, join).entries
            scope.columns = columns_of(source)
        return options, join.method if join.method != "NATURAL" else "", condition, rest

    def _using(self, join: exp.Join, source: Source, place: ExpressionSite) -> list[object]:
        left, right = place.scope.columns, columns_of(source)
        names = [_identifier(name) for name in join.args.get("using") or self._shared_names(left, right)]
        condition: list[object] = ["the last is an inequality"] * (join.method == "ASOF")
        if not join.args.get("using") and any(isinstance(column.entry, Rest) for column in left + right):
            condition.append(named_contents(column.entry for column in left + right))
        pairs = []
        for name in names:
            ours, theirs = self._lookup.among(left, name), self._lookup.among(right, name)
            if ours and theirs:
                pairs.append((name, ours, theirs))
                condition.append(self._expressions.equality(ours.field.value, theirs.field.value))
                self._notes.touch(reads_of([ours.field, theirs.field]), Role.SHAPES, name if name.meta else join)
        self._notes.usings.append(Using(join, pairs))
        for each in {column.source for column in left + right} if self._lookup.dialect.using_takes_keys else ():
            each.without_keys = _without_keys(each.starred, pairs)
        merged = [_merged(join, ours, theirs, source) for _, ours, theirs in pairs]
        others = _without_keys(left + right, pairs)
        place.scope.columns = (
            _in_left_order(merged, others, left) if self._lookup.dialect.using_keeps_position else merged + others
        )
        return condition

    def _shared_names(self, left: list[Visible], right: list[Visible]) -> list[exp.Expr]:
        theirs = {_lower_name(column.entry) for column in right}
        shared = [c.entry.name for c in left if isinstance(c.entry, Field) and c.entry.name.lower() in theirs]
        return [exp.to_identifier(name, quoted=True) for name in dict.fromkeys(shared)]


def _flattened(items: list[exp.Expr], depth: int = 0) -> Iterator[tuple[exp.Join | None, exp.Expr, int]]:
    """The tables in order. In `a join (b join c on p) on q`, `q` is bound after all three."""
    for item in items:
        join = item if isinstance(item, exp.Join) else None
        node = item.this if join else item
        while isinstance(node, exp.Subquery) and not node.alias and _holds_tables(node):
            node = node.this
        nested = [*(node.args.get("joins") or []), *(node.args.get("laterals") or [])]
        nested = [] if isinstance(node, exp.Select) else nested
        yield (None if nested else join), node, depth
        yield from _flattened(nested, depth + 1)
        if nested and join:
            yield join, exp.Values(alias=exp.TableAlias(columns=[exp.to_identifier(f"{UNKNOWN}joined")])), depth


def _is_optional(steps: list[tuple[exp.Join | None, exp.Expr, int]], position: int) -> bool:
    joins, nodes, depths = zip(*steps, strict=True)
    return may_lack_row(joins, nodes[position], position) or (any(depths) and any(j and j.side for j in joins))


def _named(node: exp.Expr) -> exp.Expr:
    """The part of a FROM item that has its name or its alias."""
    if not isinstance(node, exp.Stream):
        return node
    inner: exp.Expr = node.this
    return inner if inner.alias else inner.unnest()


def _tagged(entries: tuple[Entry, ...], tag: int | None) -> tuple[Entry, ...]:
    return entries if tag is None else tuple(tagged(entry, tag) for entry in entries)


def _with_options(relation: Relation, options: list[str]) -> Relation:
    return relation._replace(rows=meaning(relation.rows, options)) if options else relation


def _is_column(name: tuple[str, ...], scope: Scope) -> bool:
    sources = [outer.source_named(name[:1]) for outer in scope.outwards()] if len(name) > 1 else []
    columns = [column for source in sources if source for column in columns_of(source)]
    return bool(columns) and bool(
        known(columns, name[1]) or possible(columns, name[1]) or _has_fallback(columns, name[1])
    )


def _has_fallback(columns: list[Visible], name: str) -> bool:
    return any(isinstance(column.entry, Field) and column.entry.fallback == name for column in columns)


def _text(item: object) -> object:
    if isinstance(item, list):
        return [_text(element) for element in item]
    return item.sql(comments=False) if isinstance(item, exp.Expr) else item


def _holds_tables(node: exp.Subquery) -> bool:
    inner = node.this
    return isinstance(inner, exp.Table) or (isinstance(inner, exp.Subquery) and bool(inner.args.get("joins")))


def _without_keys(columns: list[Visible], pairs: list[tuple[exp.Identifier, Match, Match]]) -> list[Visible]:
    values = {match.field.value for _, *sides in pairs for match in sides}
    keys = frozenset(name.name.lower() for name, _, _ in pairs)
    return [
        Visible(owner, entry._replace(excluded=entry.excluded | keys) if isinstance(entry, Rest) else entry)
        for owner, entry in columns
        if isinstance(entry, Rest) or not (entry.value in values and _is_called(entry, keys))
    ]


def _in_left_order(keys: list[Visible], others: list[Visible], left: list[Visible]) -> list[Visible]:
    """DuckDB leaves a USING column where the left table has it. The standard puts it first."""
    names = [_lower_name(column.entry) for column in left]

    def position(key: Visible) -> int:
        name = _lower_name(key.entry)
        return names.index(name) if name in names else 0

    columns = list(others)
    for key in sorted(keys, key=position):
        columns.insert(position(key), key)
    return columns


def _merged(join: exp.Join, left: Match, right: Match, source: Source) -> Visible:
    if join.side == "FULL":
        reads = reads_of([left.field, right.field])
        value = Value(meaning("coalesce", left.field.value.whole, right.field.value.whole), reads)
        return Visible(source, Field(left.field.name, value, left.field.spelling, any_case=left.field.any_case))
    match = right if join.side == "RIGHT" else left
    return Visible(match.source or source, match.field)


def _may_hold_structs(array: exp.Expr) -> bool:
    if isinstance(array, exp.Array):
        return not all(isinstance(element, exp.Literal) for element in array.expressions)
    return not isinstance(array, _MAKES_PLAIN_VALUES)


def _is_called(field: Field, names: frozenset[str]) -> bool:
    return field.name.lower() in names or field.fallback in names


def _lower_name(entry: Entry) -> str:
    return entry.name.lower() if isinstance(entry, Field) else ""


def _identifier(node: exp.Expr) -> exp.Identifier:
    return node.find(exp.Identifier) or exp.to_identifier(node.name)
