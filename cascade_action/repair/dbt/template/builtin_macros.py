"""Cascade's own versions of the common macros of dbt, dbt_utils and fivetran_utils, which a fresh checkout lacks.

Each reads the same columns and gives the same outputs as its original. Its SQL need not be the same.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import sqlglot

from cascade_action.repair.dbt.template.adapter import (
    Adapter,
    DbtRelation,
    TableColumn,
    Trace,
    UnknownColumns,
    samples_for,
)
from cascade_action.repair.dbt.template.marks import unmarked
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import SAMPLE_VALUES

Macros = dict[str, Callable[..., Any]]

# Name: (parameters, DuckDB SQL). `$x` takes an argument's text; `{x}` is a date part and is needed to transpile.
_EXPRESSIONS = {
    "any_value": ("expression", "any_value($expression)"),
    "array_append": ("array new_element", "list_append($array, $new_element)"),
    "array_concat": ("array_1 array_2", "list_concat($array_1, $array_2)"),
    "bool_or": ("expression", "bool_or($expression)"),
    "cast_bool_to_text": ("field", "cast($field as text)"),
    "current_timestamp": ("", "current_timestamp"),
    "current_timestamp_backcompat": ("", "current_timestamp"),
    "current_timestamp_in_utc_backcompat": ("", "current_timestamp"),
    "date_trunc": ("datepart date", "date_trunc('{datepart}', $date)"),
    "dateadd": (
        "datepart interval from_date_or_timestamp",
        "($from_date_or_timestamp + ($interval) * interval 1 {datepart})",
    ),
    "datediff": ("first_date second_date datepart", "date_diff('{datepart}', $first_date, $second_date)"),
    "hash": ("field", "md5(cast($field as text))"),
    "last_day": ("date datepart", "last_day($date)"),
    "length": ("expression", "length($expression)"),
    "position": ("substring_text string_text", "strpos($string_text, $substring_text)"),
    "replace": ("field old_chars new_chars", "replace($field, $old_chars, $new_chars)"),
    "right": ("string_text length_expression", "right($string_text, $length_expression)"),
    "safe_divide": ("numerator denominator", "($numerator) / nullif(($denominator), 0)"),
    "split_part": ("string_text delimiter_text part_number", "split_part($string_text, $delimiter_text, $part_number)"),
    "timestamp_add": ("datepart interval from_timestamp", "($from_timestamp + ($interval) * interval 1 {datepart})"),
    "timestamp_diff": ("first_date second_date datepart", "date_diff('{datepart}', $first_date, $second_date)"),
    "string_agg": ("field_to_agg delimiter", "string_agg($field_to_agg, $delimiter)"),
}
_TYPES = {
    "string": "text",
    "timestamp": "timestamp",
    "float": "double",
    "numeric": "decimal(28, 6)",
    "bigint": "bigint",
    "int": "int",
    "boolean": "boolean",
}


def builtin_macros(dialect: Dialect, adapter: Adapter, trace: Trace) -> Macros:
    """The macros by name. All three packages share them, as macros have moved between those over the years."""
    tables = _TableMacros(dialect, adapter, trace)
    return {
        **_plain_macros(dialect.grammar),
        **{name: getattr(tables, name) for name in vars(_TableMacros) if not name.startswith("_")},
    }


@lru_cache
def _plain_macros(dialect: str) -> Macros:
    key = partial(_surrogate_key, dialect)
    return {
        **{name: partial(_expression, dialect, name) for name in _EXPRESSIONS},
        **{f"type_{name}": partial(_type, dialect, kind) for name, kind in _TYPES.items()},
        "generate_surrogate_key": key,
        "surrogate_key": key,
        "cast": _cast,
        "safe_cast": _cast,
        "concat": lambda fields: " || ".join(map(str, fields)),
        "array_construct": lambda inputs=(), data_type=None: f"array[{_listed(inputs)}]",
        "string_literal": lambda value: f"'{value}'",
        "escape_single_quotes": lambda expression: str(expression).replace("'", "''"),
        "except": lambda: "except distinct" if dialect == "bigquery" else "except",
        "intersect": lambda: "intersect distinct" if dialect == "bigquery" else "intersect",
        "group_by": lambda n: "group by " + _listed(range(1, min(n, 10_000) + 1)),
        "safe_add": lambda *fields: " + ".join(f"coalesce({field}, 0)" for field in _flat(fields)),
        "safe_subtract": lambda *fields: " - ".join(f"coalesce({field}, 0)" for field in _flat(fields)),
        "slugify": lambda string: re.sub(r"\W", "", re.sub(r"[ -]+", "_", str(string).lower())),
        "listagg": _listagg,
        "date_spine": _date_spine,
        "generate_series": lambda upper_bound: "select 1 as generated_number",
        "_is_relation": lambda *_: "",
        "_is_ephemeral": lambda *_: "",
    }


class _TableMacros:
    def __init__(self, dialect: Dialect, adapter: Adapter, trace: Trace) -> None:
        self._dialect = dialect
        self._adapter = adapter
        self._trace = trace

    def get_filtered_columns_in_relation(self, *arguments: Any, **options: Any) -> list[str]:
        given = dict(zip(("from", "except"), arguments, strict=False)) | options
        return [column.name for column in self._columns(given["from"], given.get("except"))]

    def star(self, *arguments: Any, **options: Any) -> str:
        names = ("from", "relation_alias", "except", "prefix", "suffix", "quote_identifiers")
        given = dict(zip(names, arguments, strict=False)) | options
        qualifier = f"{given['relation_alias']}." if given.get("relation_alias") else ""
        prefix, suffix, excluded = given.get("prefix") or "", given.get("suffix") or "", given.get("except") or []
        quote = self._adapter.quote if given.get("quote_identifiers", True) else str
        try:
            columns = self._columns(given["from"], excluded)
        except UnknownColumns as unknown:
            # The real macro names each column, so the changed ones are named here too and `*` stands for the others.
            named = [column.quoted for column in unknown.changed if column.name.lower() not in _lowered(excluded)]
            if prefix or suffix or ((excluded or named) and not self._dialect.star_excludes):
                raise
            others = f" {self._dialect.star_excludes} ({_listed([*excluded, *named])})" if excluded or named else ""
            return _listed([f"{qualifier}*{others}", *(qualifier + name for name in named)])
        return _listed(
            qualifier + quote(column.name) + (f" as {quote(prefix + column.name + suffix)}" if prefix or suffix else "")
            for column in columns
        )

    def union_relations(self, *arguments: Any, **options: Any) -> str:
        names = ("relations", "column_override", "include", "exclude", "source_column_name", "where")
        given = dict(zip(names, arguments, strict=False)) | options
        tables = [
            (each, self._included(each, given.get("include"), given.get("exclude"))) for each in given["relations"]
        ]
        superset = {column.name: column for _, columns in tables for column in columns}
        types = {unmarked(name).lower(): kind for name, kind in (given.get("column_override") or {}).items()}
        label = given.get("source_column_name", "_dbt_source_relation")
        where = f" where {given['where']}" if given.get("where") else ""
        selects = []
        for position, (relation, columns) in enumerate(tables):
            own = {column.name for column in columns}
            items = [f"'{position}' as {label}"] if label else []
            for name, column in superset.items():
                value = column.quoted if name in own else "null"
                value = _cast(value, types[name.lower()]) if name.lower() in types else value
                items.append(value if value == column.quoted else f"{value} as {column.quoted}")
            selects.append(f"(select {_listed(items)} from {relation}{where})")
        return "\nunion all\n".join(selects)

    def unpivot(self, relation: Any = None, cast_to: str = "varchar", exclude: Any = None, **options: Any) -> str:
        relation, kept = relation or options.get("table"), list(exclude or [])
        field, value = options.get("field_name", "field_name"), options.get("value_name", "value")
        selects = []
        for column in self._columns(relation, [*kept, *(options.get("remove") or [])]):
            items = [*kept, f"'{column.name}' as {field}", f"cast({column.quoted} as {cast_to}) as {value}"]
            selects.append(f"select {_listed(items)} from {relation}")
        return "\nunion all\n".join(selects)

    def pivot(self, column: str, values: Iterable[Any], alias: bool = True, agg: str = "sum", **options: Any) -> str:
        items = []
        for value in values:
            test = f"{column} {options.get('cmp', '=')} '{str(value).replace(chr(39), '')}'"
            case = f"case when {test} then {options.get('then_value', 1)} else {options.get('else_value', 0)} end"
            name = f"{options.get('prefix', '')}{value}{options.get('suffix', '')}"
            name = self._adapter.quote(name) if options.get("quote_identifiers", True) else re.sub(r"\W+", "_", name)
            items.append(f"{agg}({'distinct ' if options.get('distinct') else ''}{case})" + f" as {name}" * alias)
        return _listed(items)

    def deduplicate(self, relation: Any, partition_by: str, order_by: str) -> str:
        rank = f"row_number() over (partition by {partition_by} order by {order_by})"
        return f"select * from {_named(relation)} qualify {rank} = 1"

    def get_column_values(self, table: Any, column: str, order_by: str = "count(*) desc", **options: Any) -> list[str]:
        where = f" where {options['where']}" if options.get("where") else ""
        self._trace.queries.append(
            f"select {column} as value from {_named(table)}{where} group by {column} order by {order_by}"
        )
        return list(SAMPLE_VALUES)

    def get_relations_by_pattern(
        self, schema_pattern: str, table_pattern: str, *_: Any, **__: Any
    ) -> list[DbtRelation]:
        return self._adapter.relations_like([str(schema_pattern)], str(table_pattern))

    def get_relations_by_prefix(self, schema: str, prefix: str, *_: Any, **__: Any) -> list[DbtRelation]:
        return self._adapter.relations_like([str(schema)], f"{prefix}%")

    def get_table_types_sql(self) -> str:
        return "table_type"

    def get_single_value(self, query: str, default: Any = None) -> str:
        self._trace.queries.append(str(query))
        return samples_for(str(query), self._trace, self._dialect)[0]

    def fill_staging_columns(self, source_columns: list[TableColumn], staging_columns: list[Mapping[str, Any]]) -> str:
        """A column that the table lacks becomes NULL, so a rename breaks nothing but the data."""
        present, items = {column.name.lower() for column in source_columns}, []
        for column in staging_columns:
            name = column["name"]
            written = name
            if column.get("quote"):
                written = self._adapter.quote(name.upper() if self._dialect.folds_to_upper else name)
            if unmarked(name).lower() not in present:
                items.append(f"cast(null as {column['datatype']}) as {column.get('alias', written)}")
            else:
                items.append(f"{written} as {column['alias']}" if "alias" in column else written)
        return _listed(items)

    def _included(self, relation: Any, include: list[str] | None, exclude: list[str] | None) -> list[TableColumn]:
        """A table whose columns are not known may have any that are asked for."""
        try:
            return [c for c in self._columns(relation, exclude) if not include or c.name.lower() in _lowered(include)]
        except UnknownColumns:
            if not include:
                raise
            names = map(self._dialect.stored, sorted(_lowered(include)))
            return [TableColumn(name, "", self._adapter.quote(name)) for name in names]

    def _columns(self, relation: Any, excluded: Iterable[str] | None) -> list[TableColumn]:
        unwanted = _lowered(excluded)
        return [c for c in self._adapter.get_columns_in_relation(relation) if c.name.lower() not in unwanted]


def _expression(dialect: str, macro: str, /, *arguments: Any, **options: Any) -> str:
    parameters, template = _EXPRESSIONS[macro]
    given = dict(zip(parameters.split(), arguments, strict=False)) | options
    part = re.sub(r"\W", "", str(given.get("datepart", "")))
    sql = _transpiled(template.format(datepart=part).replace("$", "dbt__argument_"), dialect)
    return re.sub(r"dbt__argument_(\w+)", lambda found: str(given[found[1]]), sql)


@lru_cache(maxsize=1024)
def _transpiled(sql: str, dialect: str) -> str:
    """Or else as it is, since sqlglot leaves out a call that it cannot translate."""
    written = sqlglot.transpile(sql, read="duckdb", write=dialect, unsupported_level=sqlglot.ErrorLevel.IGNORE)[0]
    return written if all(argument in written for argument in re.findall(r"dbt__argument_\w+", sql)) else sql


@lru_cache
def _type(dialect: str, kind: str) -> str:
    return sqlglot.exp.DataType.build(kind, dialect="duckdb").sql(dialect)


def _surrogate_key(dialect: str, *fields: Any, field_list: Iterable[Any] = ()) -> str:
    text = _type(dialect, "text")
    parts = (f"coalesce(cast({field} as {text}), '')" for field in [*_flat(fields), *field_list])
    return "md5(" + " || '-' || ".join(parts) + ")"


def _named(relation: Any) -> Any:
    if "(" in str(relation):
        raise ValueError("the macro takes a table, not a subquery")
    return relation


def _cast(field: Any, type: Any) -> str:
    return f"cast({field} as {type})"


def _listagg(measure: Any, delimiter_text: str = "','", order_by_clause: Any = None, limit_num: Any = None) -> str:
    return f"string_agg({measure}, {delimiter_text} {order_by_clause or ''})"


def _date_spine(datepart: str, start_date: Any, end_date: Any) -> str:
    return f"select {start_date} as date_{datepart} union all select {end_date}"


def _flat(fields: Iterable[Any]) -> list[Any]:
    return [item for field in fields for item in (field if isinstance(field, list | tuple) else [field])]


def _listed(items: Iterable[Any]) -> str:
    return ", ".join(map(str, items))


def _lowered(names: Iterable[str] | None) -> set[str]:
    return {unmarked(str(name)).lower() for name in names or ()}
