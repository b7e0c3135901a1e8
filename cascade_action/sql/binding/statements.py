"""Parses a file's SQL and binds each statement: queries, CREATE … AS, INSERT, MERGE, UPDATE and DELETE."""

import logging
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from sqlglot import Dialect as Grammar
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from cascade_action.model.patch import Role
from cascade_action.sql.binding.expressions import last_name
from cascade_action.sql.binding.indirect_reads import note_expressions
from cascade_action.sql.binding.queries import Binder
from cascade_action.sql.binding.scope import ExpressionSite, Notes, Scope, Source, columns_of
from cascade_action.sql.binding.shorthands import PIPE_INPUT, spelled_out
from cascade_action.sql.binding.sources import name_of
from cascade_action.sql.binding.values import Relation, Tables, contents, meaning, named_contents, reads_of, tagged
from cascade_action.sql.dialects import Clause, Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.syntax.tokens import statements_of, tokens_of
from cascade_action.sql.syntax.trees import restated

TOO_DEEP = "its SQL is nested too deeply"
_SHARED_CLAUSES = ("on", "using_cond", "order", "limit")
_VERSIONS = ("old", "new")

# sqlglot warns of each statement that it keeps as text; those are reported as `Unparsed` instead.
logging.getLogger("sqlglot").addFilter(lambda record: "Falling back to parsing as" not in str(record.msg))


@dataclass(frozen=True)
class Unparsed:
    text: str
    start: int
    offset: int  # of the place where parsing stopped
    reason: str

    @property
    def extent(self) -> range:
        return range(self.start, self.start + len(self.text))


@dataclass(frozen=True)
class Statement:
    node: exp.Expr
    result: Relation  # a statement that writes to an existing table has only `rows`
    builds: tuple[str, ...] = ()  # the table or view that it creates
    start: int = 0
    end: int = 0

    @property
    def is_query(self) -> bool:
        return isinstance(self.node, exp.Query | exp.Pivot)


@dataclass(frozen=True)
class Bound:
    sql: str
    dialect: Dialect
    statements: tuple[Statement, ...]
    unparsed: tuple[Unparsed, ...]
    notes: Notes


def bind(sql: str, dialect: Dialect, tables: Tables, exact: bool = True) -> Bound:
    built: dict[tuple[str, ...], Relation] = {}

    def find(name: tuple[str, ...]) -> Relation:
        return built.get(name) or tables(name)

    binder = Binder(dialect, find, exact)
    statements = []
    try:
        parsed = _parse(sql, dialect)
        for start, end, node in parsed:
            if isinstance(node, exp.Expr):
                statement = _statement(node, binder)
                note_expressions(_calls_and_types(sql, dialect)[start], dialect, find, binder.notes)
                statements.append(replace(statement, start=start, end=end))
                built[statement.builds] = statement.result
    except RecursionError:
        raise CannotTell(TOO_DEEP) from None
    return Bound(
        sql,
        dialect,
        tuple(statements),
        tuple(item for _, _, item in parsed if isinstance(item, Unparsed)),
        binder.notes,
    )


def unparsed_in(sql: str, dialect: Dialect) -> list[Unparsed]:
    try:
        return [item for _, _, item in _parse(sql, dialect) if isinstance(item, Unparsed)]
    except RecursionError:
        raise CannotTell(TOO_DEEP) from None


def query_text(bound: Bound, statement: Statement) -> str:
    """The query that a statement is, or that it stores; empty if there is none that can run by itself."""
    if statement.is_query and not statement.builds:
        text = bound.sql[statement.start : statement.end]
        is_piped = "|>" in text and any(node.alias == PIPE_INPUT for node in statement.node.find_all(exp.Subquery))
        return statement.node.sql(bound.dialect.grammar) if is_piped else text
    inner = statement.node.args.get("expression")
    is_whole = isinstance(inner, exp.Query) and not statement.node.args.get("with_")
    return str(inner.sql(bound.dialect.grammar)) if inner and is_whole else ""


def extra_commas(sql: str, dialect: Dialect) -> int:
    """How many commas separate nothing. The parser lets them pass, and a warehouse does not."""
    try:
        kinds = [token.token_type for token in tokens_of(sql, dialect)]
    except SqlglotError:
        return 0  # it is among the unparsed
    openers = (TokenType.SELECT, TokenType.DISTINCT, TokenType.COMMA, TokenType.L_PAREN)
    ends = (TokenType.FROM, TokenType.R_PAREN, TokenType.HAVING, TokenType.ORDER_BY, TokenType.SEMICOLON)
    closers = () if dialect.takes_trailing_comma else ends
    return sum(
        (second is TokenType.COMMA and first in openers) or (first is TokenType.COMMA and second in closers)
        for first, second in pairwise([*kinds, TokenType.SEMICOLON])
    )


def offset_of(node: exp.Expr) -> int | None:
    """Where a node is in the SQL, going by the first part of it, or else around it, that has a position."""
    around: exp.Expr | None = node
    while around is not None:
        starts = [part.meta["start"] for part in around.walk() if part.meta.get("start")]
        if starts:
            return int(min(starts))
        around = around.parent
    return None


@lru_cache(maxsize=256)
def _calls_and_types(sql: str, dialect: Dialect) -> dict[int, list[exp.Expr]]:
    """By where each statement starts. One text is bound many times, and a search of its tree is an eighth of that."""
    trees = ((start, node) for start, _, node in _parse(sql, dialect) if isinstance(node, exp.Expr))
    return {start: list(node.find_all(exp.Anonymous, exp.DataType)) for start, node in trees}


@lru_cache(maxsize=256)
def _parse(sql: str, dialect: Dialect) -> tuple[tuple[int, int, exp.Expr | Unparsed], ...]:
    """The trees are shared, so nothing may alter them."""
    try:
        chunks = list(statements_of(sql, dialect))
    except SqlglotError:
        return ((0, len(sql), Unparsed(sql, 0, len(sql), "a quote or a comment is never closed")),)
    return tuple((chunk[0].start, chunk[-1].end + 1, _parse_one(dialect, chunk, sql)) for chunk in chunks)


def _parse_one(dialect: Dialect, tokens: list[Token], sql: str) -> exp.Expr | Unparsed:
    start = tokens[0].start
    text = sql[start : tokens[-1].end + 1]
    try:
        node = Grammar.get_or_raise(dialect.grammar).parser().parse(spelled_out(_without_data_clause(tokens)), sql)[0]
        node = node and restated(node, dialect)
    except CannotTell as problem:
        return Unparsed(text, start, start, problem.reason)
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        stop = next((t.start for t in tokens if (t.line, t.col) == (first.get("line"), first.get("col"))), start)
        return Unparsed(text, start, stop, f"parsing stops at {str(first.get('highlight', ''))[:40]!r}")
    except (SqlglotError, AttributeError, IndexError, KeyError, TypeError, ValueError):
        return Unparsed(
            text, start, start, "the parser fails on it"
        )  # sqlglot's function builders trust their arguments
    if node is None or not _is_understood(node):
        return Unparsed(
            text, start, start, f"{' '.join(text.split()[:2]).upper()} is not a statement that Cascade follows"
        )
    return node


def _without_data_clause(tokens: list[Token]) -> list[Token]:
    """The parser takes the last words of `create … as select … with no data` for a part of the query."""
    for clause in (["with", "data"], ["with", "no", "data"]):
        if [token.text.lower() for token in tokens[-len(clause) :]] == clause:
            return tokens[: -len(clause)] or tokens
    return tokens


def _is_understood(node: exp.Expr) -> bool:
    if isinstance(node, exp.Create):
        is_table = node.kind in ("TABLE", "VIEW", "SCHEMA", "DATABASE", "SEQUENCE")
        takes_columns = node.find(exp.LikeProperty, exp.InheritsProperty, exp.PartitionedOfProperty)
        hides_query = node.expression and not isinstance(node.expression, exp.Query) and node.expression.find(exp.Table)
        return is_table and not (node.args.get("clone") or takes_columns or hides_query)
    if isinstance(node, exp.Insert) and node.args.get("source"):
        return False  # `insert into a table b`, as sqlglot 30.12 parses it
    if isinstance(node, exp.Query):
        return not node.find(exp.Insert, exp.Update, exp.Delete)
    return isinstance(node, exp.Insert | exp.Merge | exp.Update | exp.Delete | exp.Anonymous | exp.Pivot | exp.Drop)


def _statement(node: exp.Expr, binder: Binder) -> Statement:
    top = ExpressionSite(Scope(), Clause.FROM, Role.CARRIES, {})
    if isinstance(node, exp.Query | exp.Pivot):
        into = node.args.get("into")
        return Statement(node, binder.query(node, top), name_of(into.this) if into else ())
    if isinstance(node, exp.Create) and isinstance(node.expression, exp.Query):
        return _create(node, binder, top)
    if isinstance(node, exp.Create | exp.Drop):  # it reads nothing, and has to stay as it is
        return Statement(node, Relation(meaning(node.sql(comments=False)), ()))
    place = binder.with_ctes(node, top)._replace(scope=Scope(), role=Role.SHAPES)
    if isinstance(node, exp.Insert):
        effect = _insert(node, binder, place)
    elif isinstance(node, exp.Anonymous):
        effect = binder.expressions.shape(node, place)
    else:
        effect = _modification(node, binder, place)
    return Statement(node, Relation(meaning(node.key, effect), ()))


def _create(node: exp.Create, binder: Binder, place: ExpressionSite) -> Statement:
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    result = binder.query(node.expression, binder.with_ctes(node, place))
    names = node.this.expressions if isinstance(node.this, exp.Schema) else []
    result = binder.sources.with_column_list(result, names)
    if options := node.args.get("properties"):  # such as PARTITION BY, which names the new table's columns
        words = {name.name.lower() for name in options.find_all(exp.Identifier)}
        keys = [field for field in result.fields if field.name.lower() in words]
        binder.notes.touch(reads_of(keys), Role.SHAPES, options)
        result = result._replace(rows=meaning(result.rows, named_contents(keys)))
    return Statement(node, result, name_of(table))


def _insert(node: exp.Insert, binder: Binder, place: ExpressionSite) -> object:
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    names = node.this.expressions if isinstance(node.this, exp.Schema) else []
    rows = (
        binder.query(node.expression, place._replace(scope=Scope(), role=Role.COMPUTES))
        if node.expression
        else Relation(b"", ())
    )
    target = table.copy()
    if alias := target.args.get("alias"):  # PostgreSQL's `insert into t as x (a, b)`
        names = names or table.args["alias"].columns
        alias.set("columns", None)
    binder.sources.bind([target], place)
    own = place.scope.sources[0]
    written = _targets(names, [own], binder) if names else contents(own.entries)
    place.scope.sources.append(Source(("excluded",), "excluded", own.entries, table))
    describe = named_contents if node.args.get("by_name") else contents
    rest = [binder.expressions.shape(node.args.get(key), place) for key in ("conflict", "where")]
    rest.append(_returned(node, own, binder, place))
    rest.append(binder.expressions.shape(table.args.get("partition") or node.args.get("partition"), place))
    return place.scope.rows, written, rows.rows, describe(rows.entries), rest


def _modification(node: exp.Expr, binder: Binder, place: ExpressionSite) -> object:
    """MERGE, UPDATE or DELETE."""
    using, start = node.args.get("using") or [], node.args.get("from_")
    others = [*(using if isinstance(using, list) else [using]), *([start.this] if start else [])]
    binder.sources.bind([node.this, *others], place)
    named = [place.scope.source_named(name_of(each)) for each in node.args.get("tables") or []]
    is_joined = isinstance(node, exp.Update) and bool(node.this.args.get("joins"))  # it may write to any of them
    targets = [source for source in named if source] or place.scope.sources[: None if is_joined else 1]
    for target in [] if is_joined else targets:
        _note_written(target, binder)
    actions = [node] if not node.args.get("whens") else node.args["whens"].expressions
    shared = [binder.expressions.shape(node.args.get(key), place) for key in _SHARED_CLAUSES]
    shared.append(_returned(node, targets[0], binder, place))
    return place.scope.rows, shared, [_action(action, targets, binder, place) for action in actions]


def _returned(node: exp.Expr, target: Source, binder: Binder, place: ExpressionSite) -> object:
    """RETURNING, which has further names for the row before the statement and after it."""
    versions = [
        Source((name,), name, tuple(tagged(e, name) for e in target.entries), target.node) for name in _VERSIONS
    ]
    scope = Scope(None, [*place.scope.sources, *versions], place.scope.columns)
    return binder.returned(node.args.get("returning"), place._replace(scope=scope))


def _action(action: exp.Expr, targets: list[Source], binder: Binder, place: ExpressionSite) -> object:
    shape = binder.expressions.shape
    if isinstance(action, exp.When) and not action.args.get("matched"):  # only one side has a row, and bare names
        own = [each for each in place.scope.columns if (each.source in targets) == bool(action.args.get("source"))]
        place = place._replace(scope=Scope(None, place.scope.sources, own))
    when = [shape(action.args.get(key), place) for key in ("matched", "source", "condition")]
    then = action.args.get("then") or action
    if isinstance(then, exp.Insert) and isinstance(then.this, exp.Tuple):
        incoming = [column for column in place.scope.columns if column.source not in targets]
        values = shape(then.expression, place._replace(scope=Scope(None, place.scope.sources[1:], incoming)))
        return when, _targets(then.this.expressions, targets, binder), values
    assignments = then.args.get("expressions") if isinstance(then, exp.Update) else None
    if isinstance(assignments, list) and assignments and all(isinstance(item, exp.EQ) for item in assignments):
        names = [name for item in assignments for name in (item.this.expressions or [item.this])]
        values = [shape(item.expression, place) for item in assignments]
        return when, _targets(names, targets, binder), values, shape(then.args.get("where"), place)
    if isinstance(then, exp.Insert | exp.Update):  # `insert *`, `insert row` and `update set *` take every column
        whole = binder.lookup.row(place.scope.columns, place, action).whole
        return when, whole, shape(then.args.get("expression"), place)
    return when, then.key, then.name if isinstance(then, exp.Var) else shape(then.args.get("where"), place)


def _targets(names: list[exp.Expr], tables: list[Source], binder: Binder) -> list[object]:
    """The columns that a statement writes to."""
    found: list[object] = []
    for node in names:
        name = last_name(node) or node.find(exp.Identifier)
        qualified = [table for table in tables if table.path[-1:] == (node.text("table").lower(),)]
        columns = [column for table in qualified or tables for column in columns_of(table)]
        if match := name and binder.lookup.among(columns, name):
            _note_written(match.source or tables[0], binder)
            binder.notes.touch(match.field.value.all_reads, Role.SHAPES, node)
            found.append(match.field.value.whole)
    return found


def _note_written(target: Source, binder: Binder) -> None:
    if not target.is_table:
        binder.notes.fault(("written", target.path[-1:]), "it would write to a subquery", target.node)
