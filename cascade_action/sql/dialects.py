"""What differs between warehouses: letter case, quotes, where an alias can be seen, and what `*` can do."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from cascade_action.errors import CascadeError

DEFAULT_DIALECT = "duckdb"


class Clause(Enum):
    FROM = auto()
    SELECT = auto()
    WHERE = auto()
    GROUP = auto()
    HAVING = auto()
    QUALIFY = auto()
    ORDER = auto()  # within an expression; a bare name in ORDER BY is an output everywhere


class Sight(Enum):
    """Which one a name means when it is both an input column and an alias in the select list."""

    COLUMN_ONLY = auto()
    COLUMN_FIRST = auto()
    ALIAS_FIRST = auto()
    EITHER = auto()  # it depends on the version or on settings, so a repair has to be right both ways


@dataclass(frozen=True)
class Dialect:
    name: str
    sight: Mapping[Clause, Sight]
    quote: str = '"'
    folds_to_upper: bool = False
    quotes_keep_case: bool = False
    star_renames: bool = False
    star_excludes: str = ""  # the keyword
    names_expressions_by_text: bool = False  # what `select max(x)` calls its column holds the name `x`
    names_casts_by_column: bool = False
    struct_takes_aliases: bool = False
    tables_are_values: bool = False  # as in `to_json(orders)`
    using_takes_keys: bool = False  # after a USING, its columns belong to neither table

    @property
    def takes_trailing_comma(self) -> bool:
        return self.name in ("bigquery", "duckdb", "snowflake")

    def fold(self, name: str, quoted: bool) -> str:
        """The form in which the warehouse compares a name."""
        if quoted and self.quotes_keep_case:
            return name
        return name.upper() if self.folds_to_upper else name.lower()

    def stored(self, name: str) -> str:
        """The folded form of a name from a catalog. DataHub shows Snowflake's plain names in lower case."""
        return self.fold(name, quoted=not (self.folds_to_upper and name.islower()))

    def quoted(self, name: str) -> str:
        escape = "\\" if self.name == "bigquery" else self.quote
        return self.quote + name.replace(self.quote, escape + self.quote) + self.quote

    def needs_quotes(self, folded: str) -> bool:
        return not is_plain(folded) or self.fold(folded, quoted=False) != folded


_LATERAL = dict.fromkeys((Clause.SELECT, Clause.WHERE, Clause.GROUP, Clause.QUALIFY), Sight.COLUMN_FIRST) | {
    Clause.HAVING: Sight.ALIAS_FIRST,
    Clause.ORDER: Sight.EITHER,
}
_BIGQUERY = dict.fromkeys((Clause.GROUP, Clause.HAVING, Clause.ORDER), Sight.ALIAS_FIRST) | {
    Clause.QUALIFY: Sight.EITHER
}
_DATABRICKS = _LATERAL | {Clause.WHERE: Sight.COLUMN_ONLY, Clause.QUALIFY: Sight.EITHER}

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "bigquery", _BIGQUERY, quote="`", star_excludes="except", struct_takes_aliases=True, tables_are_values=True
        ),
        Dialect(
            "databricks",
            _DATABRICKS,
            quote="`",
            star_excludes="except",
            struct_takes_aliases=True,
            names_expressions_by_text=True,
        ),
        Dialect(
            "duckdb",
            _LATERAL,
            star_renames=True,
            star_excludes="exclude",
            names_expressions_by_text=True,
            tables_are_values=True,
        ),
        Dialect(
            "postgres",
            {Clause.GROUP: Sight.COLUMN_FIRST},
            quotes_keep_case=True,
            names_casts_by_column=True,
            tables_are_values=True,
        ),
        Dialect("redshift", _LATERAL | {Clause.QUALIFY: Sight.EITHER}, names_casts_by_column=True),
        Dialect(
            "snowflake",
            _LATERAL,
            folds_to_upper=True,
            quotes_keep_case=True,
            star_renames=True,
            star_excludes="exclude",
            names_expressions_by_text=True,
        ),
        Dialect("trino", {Clause.ORDER: Sight.ALIAS_FIRST}, using_takes_keys=True),
    )
}

_PLATFORMS = {
    "postgresql": "postgres",
    "alloydb": "postgres",
    "motherduck": "duckdb",
    "spark": "databricks",
    "unity-catalog": "databricks",
    "athena": "trino",
    "presto": "trino",
    "starburst": "trino",
}

# Reserved in at least one of the dialects. Needless quotes are harmless, so one list serves them all.
_RESERVED = re.compile(
    r"""all|alter|analy[sz]e|and|anti|any|array|as|asc|asof|asymmetric|at|authorization|between|binary|both|by|case
    |cast|check|collate|collation|column|concurrently|connect|constraint|contains|create|cross|cube|current(_(catalog
    |date|path|role|schema|time|timestamp|user))?|deallocate|default|deferrable|define|delete|delta|desc|describe
    |disable|distinct|do|drop|else|enable|encode|end|enum|escape|except|exclude|execute|exists|explicit|extract|false
    |fetch|following|for|foreign|freeze|from|full|glob|grant|group|grouping|groups|hash|having|identity|if|ignore|ilike
    |in|increment|initially|inner|insert|intersect|interval|into|is|isnull|join|lambda|language|lateral|leading|left
    |like|limit|localtime|localtimestamp|lookup|merge|minus|natural|new|no|normalize|not|notnull|null|nulls|of|off
    |offline|offset|old|on|only|open|or|order|outer|over|overlaps|parallel|partition|percent|permissions|pivot|placing
    |positional|preceding|prepare|primary|proto|qualify|range|raw|recursive|references|regexp|respect|restore|returning
    |revoke|right|rlike|rollup|row|rows|sample|select|semi|session_user|set|show|similar|skip|snapshot|some|start|struct
    |summarize|symmetric|sysdate|system|table|tablesample|tag|then|to|top|trailing|treat|trigger|true|unbounded|union
    |unique|unnest|unpivot|update|user|using|values|variadic|verbose|wallet|when|whenever|where|window|with|within
    |without""",
    re.VERBOSE | re.IGNORECASE,
)


def is_plain(name: str) -> bool:
    """Whether a name can be written without quotes, letter case aside."""
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and not _RESERVED.fullmatch(name)


def dialect_of(platform: str) -> str | None:
    """The SQL dialect of a DataHub platform, if the engine knows it."""
    name = _PLATFORMS.get(platform.lower(), platform.lower())
    return name if name in DIALECTS else None


def dialect_named(name: str) -> Dialect:
    known = dialect_of(name)
    if known is None:
        raise CascadeError(f"unknown SQL dialect {name!r}; choose one of {', '.join(DIALECTS)}")
    return DIALECTS[known]
