"""What only a table has, and a subquery around it does not: pseudo-columns, a primary key, locks and hints."""

import re
from collections.abc import Callable, Iterator, Sequence

from sqlglot import exp

from cascade_action.sql.binding.scope import Notes, Reference, Scope, Source
from cascade_action.sql.binding.values import Entry, Field, Meaning, Rest, Value, meaning
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.expressions import DATE_PARTS
from cascade_action.sql.names import UNKNOWN

_POSTGRES = "ctid|tableoid|[xc]m(?:in|ax)"
_SPARK = "_metadata|_file|_pos|_spec_id|_partition|_deleted|_row_id"

# By grammar. No stored column can have these names.
_RESERVED = {
    "bigquery": r"_(?:partition|table_|file_|row_timestamp)\w*",
    "postgres": _POSTGRES,
    "redshift": rf"{_POSTGRES}|oid|insertxid|deletexid|\$\w+",
    "trino": r"\$\w+",
    "oracle": r"rowid|ora_rowscn|versions_\w+",
    "hive": r"input__file__name|block__offset__inside__file|row__id",
}
# A stored column can, and then hides the pseudo-column.
_UNRESERVED = {
    "snowflake": r"metadata\$(?!action|isupdate|row_id)\w+",  # `*` does list those of a stream
    "databricks": _SPARK,
    "spark": _SPARK,
    "duckdb": "rowid",
    "mysql": "_rowid",
    "tsql": r"\$\w+",
    "clickhouse": r"_(?:part\w*|block_\w+|sample_factor|shard_num|row_exists|disk_name|table|database|path|file|size"
    r"|time|topic|key|offset|timestamp\w*|headers)",
}
_KEEP_OLD_COLUMNS = ("databricks", "spark", "hive", "trino", "duckdb")  # in a table's earlier versions
_KEYWORD = re.compile(rf"{UNKNOWN}.*|current_\w+|\w*user|sys(?:date|timestamp)|localtime\w*|rownum|level|default")


def pseudo_columns(dialect: Dialect, rows: Meaning, tag: int | None) -> Callable[[str], Field | None]:
    """Finds a table's column that `*` leaves out, such as `ctid`. `tag` is that of its other columns."""

    def find(name: str) -> Field | None:
        if not (_is_among(_RESERVED, dialect, name) or _is_among(_UNRESERVED, dialect, name)):
            return None
        value = Value(meaning(rows, "pseudo-column", name.lower()))
        return Field(name, value if tag is None else value.tagged(tag), any_case=True)

    return find


def has_old_columns(table: exp.Expr, dialect: Dialect) -> bool:
    """Whether it is read as of an earlier version, in a warehouse that keeps each version's columns."""
    alias = table.args.get("alias")
    is_earlier = table.args.get("version") or table.args.get("when") or (alias and alias.find(exp.Parameter))
    return bool(is_earlier) and dialect.grammar in _KEEP_OLD_COLUMNS


def note_unlisted(name: str, sources: Sequence[Source], notes: Notes) -> None:
    """A name that no table lists may still be a column: a hidden one, or one that is newer than the catalog."""
    if not (_KEYWORD.fullmatch(name) or name in DATE_PARTS):
        reason = f"it uses {name}, which is not among the known columns, and a list of them would hide it"
        notes.needs.update({(name, table): reason for source in sources for table in source.shows_all_of})


def note_repeated(entries: Sequence[Entry], select: exp.Select, dialect: Dialect, notes: Notes) -> None:
    """`select *, rowid` has the column twice if the table stores one of that name."""
    unknown = [entry for entry in entries if isinstance(entry, Rest)]
    for name in (entry.name.lower() for entry in entries if unknown and isinstance(entry, Field)):
        if _is_among(_UNRESERVED, dialect, name) and any(rest.may_have(name) for rest in unknown):
            notes.fault(("may be twice", name), f"two columns may be called {name}", select)


def note_subqueries(select: exp.Select, scope: Scope, names: list[Reference], dialect: Dialect, notes: Notes) -> None:
    """Faults each FROM item that is no table where the SELECT needs one. `names` are those that the SELECT holds."""
    others = [(position, source) for position, source in enumerate(scope.sources) if not source.is_table]
    if not others:
        return
    clause = _clause_for_tables(select, dialect)
    keyed = _keyed(select, scope, names) if dialect.grammar == "postgres" and select.args.get("group") else set()
    for position, source in others:
        if clause:
            notes.fault((clause, scope.rows, position), f"{clause} needs a table, and not a subquery", source.node)
        if source in keyed:
            reason = "its GROUP BY relies on a table's primary key, which a subquery does not have"
            notes.fault(("primary key", scope.rows, position), reason, source.node)


def _is_among(patterns: dict[str, str], dialect: Dialect, name: str) -> bool:
    return dialect.grammar in patterns and re.fullmatch(patterns[dialect.grammar], name.lower()) is not None


def _clause_for_tables(select: exp.Select, dialect: Dialect) -> str:
    """PostgreSQL passes a lock on to a subquery's table, and Spark's hints go by the alias."""
    needs_table = {
        "a locking clause": select.args.get("locks") and dialect.grammar != "postgres",
        "a hint": select.args.get("hint") and dialect.grammar in ("oracle", "mysql", "postgres"),
        "SAMPLE": select.args.get("sample") and dialect.grammar == "clickhouse",
        "a full-text search": dialect.grammar in ("mysql", "tsql") and any(map(_searches_text, _own_nodes(select))),
    }
    return next((clause for clause, is_there in needs_table.items() if is_there), "")


def _searches_text(node: exp.Expr) -> bool:
    is_freetext = isinstance(node, exp.Anonymous) and node.name.lower() == "freetext"
    return is_freetext or isinstance(node, exp.MatchAgainst | exp.Contains)


def _own_nodes(select: exp.Select) -> Iterator[exp.Expr]:
    return select.walk(prune=lambda node: node is not select and isinstance(node, exp.Query))


def _keyed(select: exp.Select, scope: Scope, names: list[Reference]) -> set[Source]:
    """The FROM items of which one column is grouped by, and another is used without being grouped or aggregated."""
    matches = {id(reference.name): reference.match for reference in names}
    keys = _group_keys(select)
    grouped = [matches[id(key.this)] for key in keys if isinstance(key, exp.Column) and id(key.this) in matches]
    grouped_names = {(source, field.name) for source, field in grouped}
    later = [*select.expressions, *(select.args.get(key) for key in ("having", "order", "distinct"))]
    loose: set[Source] = set()

    def is_settled(node: exp.Expr) -> bool:
        is_aggregate = isinstance(node, exp.AggFunc | exp.Filter | exp.WithinGroup)
        return node in keys or (is_aggregate and not isinstance(node.parent, exp.Window))

    for node in (node for part in later if part for node in part.walk(prune=is_settled) if not is_settled(node)):
        match = matches.get(id(node.this)) if isinstance(node, exp.Column) else None
        if match and (match.source, match.field.name) not in grouped_names:
            is_alias = match.source is None and match.field.name.lower() in scope.aliases
            loose.update([match.source] if match.source else [] if is_alias else scope.sources)
        elif isinstance(node, exp.Column) and not match:  # `o.*`, or the whole row `o`
            loose.update(filter(None, [scope.source_named(((node.table or node.name).lower(),))]))
        elif isinstance(node, exp.Star) and node.parent is select:
            loose.update(scope.sources)
    by_position = len(grouped) < len(keys) and any(node.is_star for node in select.expressions)
    owners = {source for source, _ in grouped}
    return loose if by_position or None in owners else loose & owners


def _group_keys(select: exp.Select) -> list[exp.Expr]:
    """With the select list's expression for each number or alias."""
    outputs = {node.alias.lower(): node.unalias() for node in select.expressions if node.alias}
    outputs |= {str(number): node.unalias() for number, node in enumerate(select.expressions, 1) if not node.is_star}
    keys = list(select.args["group"].iter_expressions())
    for key in keys:
        if isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple | exp.Paren):
            keys += key.iter_expressions()
    named = (key.name.lower() for key in keys if key.is_int or (isinstance(key, exp.Column) and not key.table))
    return keys + [outputs[name] for name in named if name in outputs]
