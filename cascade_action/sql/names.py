"""Tables and their names. A checkout has no dbt profile, so a name's database or schema is often not known."""

from dataclasses import dataclass
from typing import NamedTuple

# What stands in rendered SQL for a value that only a profile, the environment or the warehouse has.
UNKNOWN = "dbt__"
UNKNOWN_DATABASE = f"{UNKNOWN}database"
UNKNOWN_SCHEMA = f"{UNKNOWN}schema"
UNKNOWN_VALUE = f"{UNKNOWN}value"
OTHER_TABLES = f"{UNKNOWN}other_tables"  # in a list of tables, all those that do not change


class Name(NamedTuple):
    """In lower case. A part that is not known is empty or holds `UNKNOWN`."""

    database: str
    schema: str
    table: str

    @classmethod
    def of(cls, *parts: str) -> "Name":
        """From the last three parts: a catalog may put a platform instance before them."""
        *_, database, schema, table = (
            "",
            "",
            *(piece.strip('"`').lower() for part in parts for piece in part.split(".")),
        )
        return cls(database, schema, unsharded(table))

    @property
    def dotted(self) -> str:
        """The last parts, as far back as they are known."""
        if not _is_known(self.schema):
            return self.table
        return ".".join(self if _is_known(self.database) else self[1:])

    @property
    def has_schema(self) -> bool:
        return _is_known(self.schema)

    def agrees_with(self, other: "Name") -> bool:
        pairs = zip(self[:2], other[:2], strict=True)
        return self.table == other.table and all(a == b or not (_is_known(a) and _is_known(b)) for a, b in pairs)

    def says_all_of(self, other: "Name") -> bool:
        return all(_is_known(a) or not _is_known(b) for a, b in zip(self[:2], other[:2], strict=True))


@dataclass(frozen=True)
class Table:
    """Something that SQL can read."""

    name: Name
    model: str = ""  # the path of the file that builds it
    seed: str = ""
    is_this: bool = False  # what an incremental model built last time
    other_names: tuple[Name, ...] = ()  # under the vars of a project that uses this one as a package

    @property
    def names(self) -> tuple[Name, ...]:
        return self.name, *self.other_names

    def may_be(self, name: Name) -> bool:
        return any(own.agrees_with(name) for own in self.names)


def unsharded(table: str) -> str:
    """DataHub calls BigQuery's `events_*` just `events`."""
    return table.removesuffix("_*")


def _is_known(part: str) -> bool:
    return bool(part) and UNKNOWN not in part
