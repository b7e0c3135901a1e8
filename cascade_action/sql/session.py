"""The database and schema that a script chooses for itself, with USE or `set search_path`."""

import re
from typing import NamedTuple

from cascade_action.sql.dialects import Dialect

_CHOICE = re.compile(
    r"""^[ \t]*(?:use\s+(?:(database|catalog|schema)\s+)?|set\s+(search_path)\s*(?:to|=)\s*)([\w."'`]+)\s*;""",
    re.IGNORECASE | re.MULTILINE,
)


class Session(NamedTuple):
    """A part is empty if the script does not choose it, or chooses it more than once."""

    database: str = ""
    schema: str = ""

    def completing(self, parts: tuple[str, ...]) -> tuple[str, ...]:
        if len(parts) == 1 and self.schema:
            parts = self.schema, *parts
        return (self.database, *parts) if len(parts) == 2 and self.database else parts


def session_of(sql: str, dialect: Dialect) -> Session:
    databases, schemas = set(), set()
    for kind, search_path, name in _CHOICE.findall(sql) if ";" in sql else ():
        *outer, last = re.sub("[\"'`]", "", name.lower()).split(".")
        databases.update(outer)
        if outer or search_path or _chooses_schema(kind.lower(), dialect):
            schemas.add(last)
        else:
            databases.add(last)
    return Session(*(chosen.pop() if len(chosen) == 1 else "" for chosen in (databases, schemas)))


def _chooses_schema(kind: str, dialect: Dialect) -> bool:
    if dialect.name == "databricks":  # where a database is a schema
        return kind != "catalog"
    return kind == "schema" or (not kind and dialect.name != "snowflake")
