"""What differs between warehouses: letter case, quotes, where an alias can be seen, and what `*` can do."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from cascade_action.config.dialect_names import dialect_of
from cascade_action.errors import CascadeError
from cascade_action.sql.syntax import reserved_words

DEFAULT_DIALECT = "duckdb"


class Clause(Enum):
    FROM = auto()
    SELECT = auto()
    WHERE = auto()
    GROUP = auto()
    HAVING = auto()
    QUALIFY = auto()
    ORDER = auto()  # within an expression; a bare name in ORDER BY is an output everywhere
    WINDOW = auto()  # within OVER; a dialect that does not list it goes by the clause around that
    SUBQUERY = auto()  # in a subquery, for the aliases of the query around it


class Sight(Enum):
    """Which one a name means when it is both an input column and an alias in the select list."""

    COLUMN_ONLY = auto()
    COLUMN_FIRST = auto()
    ALIAS_FIRST = auto()
    EITHER = auto()  # it depends on the version or on settings, so a repair has to be right both ways


class LetterCase(Enum):
    """Whether the letter case of a column's name counts."""

    IGNORED = auto()
    BY_COLLATION = auto()  # read as if it did not, and written as if it did
    KEPT_IN_QUOTES = auto()
    KEPT = auto()


class Restriction(Enum):
    """What most warehouses take and some do not. The value is the reason against an edit that brings it in."""

    UNNAMED_SUBQUERY = "a subquery in FROM needs an alias"
    UNNAMED_COLUMN = "each column of a subquery needs a name"
    NESTED_WITH = "a subquery cannot have a WITH"
    ORDERED_SUBQUERY = "a subquery cannot keep an order"
    STAR_IN_LIST = "a bare `*` cannot stand beside other columns"
    PREWHERE_ON_SUBQUERY = "PREWHERE needs a table"


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    grammar: str  # sqlglot's name for it
    adapters: tuple[str, ...]  # dbt's `target.type`, and then the adapters whose macros that one inherits
    sight: Mapping[Clause, Sight]
    is_known: bool = True  # if not, its SQL is read and never edited

    # Names
    quotes: str = '"'  # those that can open a name, the usual one first
    escapes_by_backslash: bool = False
    letter_case: LetterCase = LetterCase.IGNORED
    folds_to_upper: bool = False
    reserved: frozenset[str] = frozenset()  # beyond the common ones
    names_start_with_letter: bool = False

    # Aliases
    sight_in_aggregates: Sight = Sight.COLUMN_FIRST
    sees_later_aliases: bool = False
    table_alias_takes_as: bool = True
    struct_takes_aliases: bool = False

    # What a column without an alias is called
    names_expressions_by_text: bool = False  # what `select max(x)` calls its column holds the name `x`
    names_expressions_by_position: str = ""  # the `_c` of `_c0`
    names_casts_by_column: bool = False
    cast_names_vary: bool = False  # by column or not, with the version
    qualifies_clashing_columns: bool = False  # `id` is the left table's, and `select b.id` gives a column "b.id"

    # Queries
    star_renames: bool = False
    star_replaces: bool = False
    groups_by_whole_expressions: bool = False  # after `group by a + b`, `a + b + 1` may count as not grouped
    star_excludes: str = ""  # the keyword
    takes_trailing_comma: bool = False
    tables_are_values: bool = False  # as in `to_json(orders)`
    columns_have_methods: bool = False  # as in `status.upper()`
    columns_are_tables: bool = False  # as in `from orders o, o.items`
    unnest_opens_structs: bool = False  # and its alias hides a column of the same name
    subqueries_are_lateral: bool = False
    recurses_without_keyword: bool = False
    using_takes_keys: bool = False  # after a USING, its columns belong to neither table
    using_keeps_position: bool = False  # `*` leaves its columns where the left table has them
    semi_join_shows_right: bool = False  # the right table's columns stay in sight
    restrictions: tuple[Restriction, ...] = ()

    # Tables and scripts
    name_parts: int = 3  # with two, a table is in a schema, which the warehouse may call a database
    has_wildcard_tables: bool = False  # as in `events_*`
    databases_are_schemas: bool = False  # in `use database x`
    use_chooses_database: bool = False  # in `use x`; elsewhere that chooses a schema
    batch_separator: str = ""  # a pattern for the line that ends a batch
    needs_semicolons: bool = True

    @property
    def quote(self) -> str:
        return self.quotes[0]

    @property
    def quotes_keep_case(self) -> bool:
        return self.letter_case in (LetterCase.KEPT_IN_QUOTES, LetterCase.KEPT)

    @property
    def takes_any_case(self) -> bool:
        """Whether a plain name can be written in the letter case of the file around it."""
        return self.letter_case in (LetterCase.IGNORED, LetterCase.KEPT_IN_QUOTES)

    def fold(self, name: str, quoted: bool) -> str:
        """The form in which the warehouse compares a name."""
        if self.letter_case is LetterCase.KEPT or (quoted and self.quotes_keep_case):
            return name
        return name.upper() if self.folds_to_upper else name.lower()

    def stored(self, name: str) -> str:
        """The folded form of a catalog's name. DataHub shows plain names in lower case if they fold to upper."""
        return self.fold(name, quoted=not (self.folds_to_upper and name.islower()))

    def quoted(self, name: str, quote: str = "") -> str:
        """The name in quotes, escaped: in the usual ones, or in those that open with `quote`."""
        opening = quote or self.quote
        closing = "]" if opening == "[" else opening
        if self.escapes_by_backslash:
            return opening + name.replace("\\", "\\\\").replace(closing, "\\" + closing) + closing
        return opening + name.replace(closing, closing * 2) + closing

    def unquoted(self, spelling: str) -> str:
        return spelling[1:-1] if spelling.startswith(tuple(self.quotes)) else spelling

    def needs_quotes(self, folded: str) -> bool:
        is_special = folded.lower() in self.reserved or (self.names_start_with_letter and folded.startswith("_"))
        return is_special or not is_plain(folded) or self.fold(folded, quoted=False) != folded


_LATERAL = dict.fromkeys((Clause.SELECT, Clause.WHERE, Clause.GROUP, Clause.QUALIFY), Sight.COLUMN_FIRST) | {
    Clause.HAVING: Sight.ALIAS_FIRST,
    Clause.ORDER: Sight.EITHER,
}
_AFTER_GROUPING = {Clause.GROUP: Sight.COLUMN_FIRST, Clause.HAVING: Sight.ALIAS_FIRST, Clause.ORDER: Sight.EITHER}
_ORACLE_STATEMENTS = "alter|begin|commit;?|create|declare|delete|drop|grant|insert|merge|select|update|with"

_BIGQUERY = Dialect(
    "bigquery",
    grammar="bigquery",
    adapters=("bigquery",),
    sight=dict.fromkeys((Clause.GROUP, Clause.HAVING, Clause.ORDER), Sight.ALIAS_FIRST)
    | {Clause.QUALIFY: Sight.EITHER},
    quotes="`",
    escapes_by_backslash=True,
    sight_in_aggregates=Sight.EITHER,
    struct_takes_aliases=True,
    star_replaces=True,
    groups_by_whole_expressions=True,
    star_excludes="except",
    takes_trailing_comma=True,
    tables_are_values=True,
    columns_are_tables=True,
    unnest_opens_structs=True,
    has_wildcard_tables=True,
)
_CLICKHOUSE = Dialect(
    "clickhouse",
    grammar="clickhouse",
    adapters=("clickhouse",),
    sight=dict.fromkeys(Clause, Sight.ALIAS_FIRST) | {Clause.SUBQUERY: Sight.EITHER},
    quotes='`"',
    escapes_by_backslash=True,
    letter_case=LetterCase.KEPT,
    reserved=reserved_words.CLICKHOUSE,
    sight_in_aggregates=Sight.ALIAS_FIRST,
    sees_later_aliases=True,
    names_expressions_by_text=True,
    qualifies_clashing_columns=True,
    star_excludes="except",
    takes_trailing_comma=True,
    semi_join_shows_right=True,
    restrictions=(Restriction.PREWHERE_ON_SUBQUERY,),
    name_parts=2,
    databases_are_schemas=True,
)
_DATABRICKS = Dialect(
    "databricks",
    grammar="databricks",
    adapters=("databricks", "spark"),
    sight=_LATERAL | {Clause.WHERE: Sight.COLUMN_ONLY, Clause.QUALIFY: Sight.EITHER},
    quotes="`",
    struct_takes_aliases=True,
    names_expressions_by_text=True,
    star_excludes="except",
    databases_are_schemas=True,
)
_DUCKDB = Dialect(
    "duckdb",
    grammar="duckdb",
    adapters=("duckdb",),
    sight=_LATERAL,
    names_expressions_by_text=True,
    star_renames=True,
    star_replaces=True,
    star_excludes="exclude",
    takes_trailing_comma=True,
    tables_are_values=True,
    columns_have_methods=True,
    subqueries_are_lateral=True,
    using_keeps_position=True,
)
_HIVE = Dialect(
    "hive",
    grammar="hive",
    adapters=("hive",),
    sight={Clause.HAVING: Sight.EITHER, Clause.ORDER: Sight.EITHER},
    quotes="`",
    reserved=reserved_words.HIVE,
    names_start_with_letter=True,
    names_expressions_by_position="_c",
    cast_names_vary=True,
    restrictions=(Restriction.UNNAMED_SUBQUERY, Restriction.NESTED_WITH, Restriction.ORDERED_SUBQUERY),
    name_parts=2,
    databases_are_schemas=True,
)
_MYSQL = Dialect(
    "mysql",
    grammar="mysql",
    adapters=("mysql",),
    sight=_AFTER_GROUPING | {Clause.WINDOW: Sight.EITHER, Clause.SUBQUERY: Sight.COLUMN_FIRST},
    quotes="`",
    reserved=reserved_words.MYSQL,
    groups_by_whole_expressions=True,
    sees_later_aliases=True,
    names_expressions_by_text=True,
    restrictions=(Restriction.UNNAMED_SUBQUERY, Restriction.ORDERED_SUBQUERY),
    name_parts=2,
    databases_are_schemas=True,
)
_ORACLE = Dialect(
    "oracle",
    grammar="oracle",
    adapters=("oracle",),
    sight={Clause.GROUP: Sight.COLUMN_FIRST, Clause.HAVING: Sight.COLUMN_FIRST, Clause.ORDER: Sight.EITHER},
    letter_case=LetterCase.KEPT_IN_QUOTES,
    folds_to_upper=True,
    reserved=reserved_words.ORACLE,
    names_start_with_letter=True,
    table_alias_takes_as=False,
    names_expressions_by_text=True,
    columns_have_methods=True,
    recurses_without_keyword=True,
    restrictions=(Restriction.STAR_IN_LIST,),
    name_parts=2,
    # Before anything but a statement, a slash on a line of its own may be a division.
    batch_separator=rf"/(?=(?:\s|--.*\n)*+(?:\Z|(?:{_ORACLE_STATEMENTS})\s))",
)
_POSTGRES = Dialect(
    "postgres",
    grammar="postgres",
    adapters=("postgres",),
    sight={Clause.GROUP: Sight.COLUMN_FIRST},
    letter_case=LetterCase.KEPT_IN_QUOTES,
    names_casts_by_column=True,
    tables_are_values=True,
)
_REDSHIFT = Dialect(
    "redshift",
    grammar="redshift",
    adapters=("redshift", "postgres"),
    sight=_LATERAL | {Clause.QUALIFY: Sight.EITHER},
    names_casts_by_column=True,
    columns_are_tables=True,
)
_SNOWFLAKE = Dialect(
    "snowflake",
    grammar="snowflake",
    adapters=("snowflake",),
    sight=_LATERAL,
    letter_case=LetterCase.KEPT_IN_QUOTES,
    folds_to_upper=True,
    names_expressions_by_text=True,
    star_renames=True,
    star_replaces=True,
    star_excludes="exclude",
    takes_trailing_comma=True,
    recurses_without_keyword=True,
    use_chooses_database=True,
)
_SQLSERVER = Dialect(
    "sqlserver",
    grammar="tsql",
    adapters=("sqlserver", "fabric"),
    sight={},
    quotes='["',
    letter_case=LetterCase.BY_COLLATION,
    reserved=reserved_words.TSQL,
    columns_have_methods=True,
    recurses_without_keyword=True,
    restrictions=(
        Restriction.UNNAMED_SUBQUERY,
        Restriction.UNNAMED_COLUMN,
        Restriction.NESTED_WITH,
        Restriction.ORDERED_SUBQUERY,
    ),
    use_chooses_database=True,
    batch_separator=r"go(?:[ \t]+\d+)?",
    needs_semicolons=False,
)
_TRINO = Dialect(
    "trino", grammar="trino", adapters=("trino",), sight={Clause.ORDER: Sight.ALIAS_FIRST}, using_takes_keys=True
)

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        *(_BIGQUERY, _CLICKHOUSE, _DATABRICKS, _DUCKDB, _HIVE, _MYSQL),
        *(_ORACLE, _POSTGRES, _REDSHIFT, _SNOWFLAKE, _SQLSERVER, _TRINO),
        # sqlglot's `athena` picks Hive's quotes or Trino's for a whole script, by its first statement.
        replace(
            _TRINO,
            name="athena",
            adapters=("athena",),
            reserved=reserved_words.ATHENA,
            names_start_with_letter=True,
            names_expressions_by_position="_col",
        ),
        replace(_SQLSERVER, name="fabric", adapters=("fabric",), letter_case=LetterCase.KEPT),
        replace(_SQLSERVER, name="synapse", adapters=("synapse", "fabric")),
        replace(_MYSQL, name="mariadb", adapters=("mariadb",)),
        replace(
            _DATABRICKS,
            name="spark",
            grammar="spark",
            adapters=("spark",),
            reserved=reserved_words.SPARK,
            names_casts_by_column=True,
            star_excludes="",  # it came only with Spark 4
        ),
    )
}


def is_plain(name: str) -> bool:
    """Whether a name can be written without quotes, letter case and a dialect's own reserved words aside."""
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and name.lower() not in reserved_words.COMMON


def dialect_named(name: str) -> Dialect:
    """The dialect of a name that a person gave. Raises `CascadeError` if there is none."""
    known = dialect_of(name)
    if known is None:
        raise CascadeError(f"unknown SQL dialect {name!r}; choose one of {', '.join(sorted(DIALECTS))}")
    return DIALECTS[known]


@cache
def dialect_for(platform: str) -> Dialect:
    """The dialect in which to read a platform's SQL; a lenient one if Cascade does not know the platform."""
    if known := dialect_of(platform):
        return DIALECTS[known]
    name = platform.lower() or "unknown"
    return replace(_POSTGRES, name=name, adapters=(name,), sight=_LATERAL, is_known=False)
