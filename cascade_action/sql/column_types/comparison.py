"""Whether two types are the same to a warehouse. Each answer is None where that cannot be told."""

import re

from cascade_action.sql.column_types.values import BOOLEAN, MOMENT, NUMBER, TEXT, ColumnType

_INTEGERS = "TINYINT SMALLINT INT BIGINT"
_TEXTS = "TEXT VARCHAR NVARCHAR CHAR NCHAR BPCHAR"
# The names that each warehouse has for one type.
_SYNONYMS = {
    "postgres": ("CHAR BPCHAR",),
    "redshift": ("TEXT VARCHAR NVARCHAR", "CHAR NCHAR BPCHAR"),
    "snowflake": (f"{_INTEGERS} DECIMAL", "FLOAT DOUBLE", _TEXTS, "TIMESTAMP TIMESTAMPNTZ DATETIME"),
    "bigquery": (_INTEGERS, "FLOAT DOUBLE", _TEXTS, "TIMESTAMP DATETIME"),
    "duckdb": (_TEXTS, "TIMESTAMP TIMESTAMPNTZ DATETIME"),
}
# The further types that a driver reports by one name, which is all that dbt compares with a contract.
_REPORTED_AS_ONE = {"postgres": ("SMALLINT INT", "FLOAT DOUBLE", _TEXTS), "redshift": (_TEXTS,)}
_SIZES_COUNT = ("duckdb",)  # in a contract
_POSTGRES_NAMES = re.compile(
    r"(small|big)?int|integer|int[248]|numeric|decimal|real|float[48]?|double precision|text|string|varchar"
    r"|char(acter)?( varying)?|bool(ean)?|date|time(stamp)?(tz| with(out)? time zone)?|interval|uuid|jsonb?|bytea"
)


def fits_contract(actual: ColumnType, promised: ColumnType, dialect: str) -> bool | None:
    """dbt ignores the sizes."""
    is_same = _is_same_name(actual, promised, dialect, _REPORTED_AS_ONE.get(dialect, ()))
    is_nested = not actual.family or (dialect in _SIZES_COUNT and actual.name == "DECIMAL")
    return None if is_same and is_nested and actual.size != promised.size else is_same


def is_same_column(old: ColumnType, new: ColumnType, dialect: str) -> bool | None:
    """As `on_schema_change` sees it: the sizes count, but for those of text, which dbt widens."""
    if old.family == new.family == TEXT and old.origin != new.origin:
        is_sized = bool(old.size and new.size) and old.name == new.name
        return True if is_sized or dialect in ("snowflake", "bigquery", "duckdb") else None
    is_same = _is_same_name(old, new, dialect)
    if not is_same or old.origin == new.origin or "DECIMAL" not in (old.name, new.name):
        return is_same
    if old.size is None or new.size is None:
        return None
    if old.name == new.name and old.size == new.size:
        return True
    return False if dialect == "postgres" or (len(old.size) == len(new.size) == 2) else None


def is_longer(text: ColumnType, other: ColumnType) -> bool:
    """As dbt compares two types of text, where one without a length has 256."""
    one, two = (int(each.size[0]) if each.size and each.size[0].isdigit() else 256 for each in (text, other))
    return None not in (text.size, other.size) and one > two


def can_be_stored(value: ColumnType, column: ColumnType, dialect: str) -> bool | None:
    """Whether an INSERT takes such values without a cast."""
    if dialect == "bigquery":
        return True if _is_same_name(value, column, dialect) else False if value.family != column.family else None
    if value.family == column.family:
        return True
    if dialect != "postgres":
        return None
    return column.family == TEXT if {value.family, column.family} <= {NUMBER, TEXT, BOOLEAN, MOMENT} else None


def is_spelled_rightly(spelling: str, dialect: str) -> bool:
    """False if it may be another warehouse's name, as `number` is to PostgreSQL. sqlglot takes them all."""
    name = " ".join(re.sub(r"\(.*?\)|\[\]", " ", spelling.lower()).split())
    return dialect != "postgres" or bool(_POSTGRES_NAMES.fullmatch(name))


def _is_same_name(one: ColumnType, other: ColumnType, dialect: str, more: tuple[str, ...] = ()) -> bool | None:
    if one.name and one.name == other.name:
        return True
    if not (one.name and other.name):
        if one.origin == other.origin:
            return True
        if one.family == other.family == TEXT and any(_TEXTS in each for each in (*more, *_SYNONYMS.get(dialect, ()))):
            return True
        return False if one.family and other.family and one.family != other.family else None
    if any({one.name, other.name} <= set(each.split()) for each in (*more, *_SYNONYMS.get(dialect, ()))):
        return True
    return False if dialect in _SYNONYMS or one.family != other.family else None
