"""Tables and their names. A checkout has no connection settings, so a name is a pattern: known text and holes."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

# Holes stand in rendered SQL for values that only the environment or the warehouse has. Any format may use them.
UNKNOWN = "cascade__"
UNKNOWN_DATABASE = f"{UNKNOWN}database"  # the connection's
UNKNOWN_SCHEMA = f"{UNKNOWN}schema"  # the connection's
UNKNOWN_VALUE = f"{UNKNOWN}value"  # `_1`, `_2` and so on may follow, to tell values apart
SAMPLE_VALUES = (f"{UNKNOWN_VALUE}_1", f"{UNKNOWN_VALUE}_2")  # what a template's query gives
OWN_AGGREGATE = f"{UNKNOWN_VALUE}_0"  # or one that sums up the model's own rows, as for its latest id
OTHER_TABLES = f"{UNKNOWN}other_tables"  # in a list of tables, all those that do not change

_PLACE_OF = f"{UNKNOWN}place_of_"
_HOLE = re.compile(rf"{_PLACE_OF}\w*|{UNKNOWN_DATABASE}|{UNKNOWN_SCHEMA}|{UNKNOWN_VALUE}(?:_\d+)?")
_INTERNAL_NAME = re.compile(rf"{_HOLE.pattern}|{UNKNOWN}\w*", re.IGNORECASE)
# DataHub folds BigQuery's shards into `events` or `events_yyyymmdd`. SQL reads them as `events_*` or `events_20*`.
SHARDS = "_yyyymmdd"
_ALL_SHARDS = re.compile(rf"(?<=[^\W\d_])_?\d*\*$|(?<=\d)_\d*\*$|{SHARDS}$")
_ONE_SHARD = re.compile(rf"(?<=\w)[_$]?(?:\d{{8}}|{UNKNOWN_VALUE}(?:_\d+)?)$")


class Name(NamedTuple):
    """In lower case. A part that is left out is empty."""

    database: str
    schema: str
    table: str

    @classmethod
    def of(cls, *parts: str) -> "Name":
        """The name of the last three parts, as a catalog may put a platform instance first: `eu.wh.raw.orders`."""
        *_, database, schema, table = (
            "",
            "",
            *(piece.strip('"`[]').lower() for part in parts for piece in part.split(".")),
        )
        return cls(database, schema, _ALL_SHARDS.sub("", table).replace("*", UNKNOWN_VALUE))

    @property
    def dotted(self) -> str:
        """The last parts, as far back as they are known: `raw.orders` if the database is a hole."""
        if not is_known(self.schema):
            return self.table
        return ".".join(self if is_known(self.database) else self[1:])

    @property
    def pattern(self) -> str:
        """For people: `legacy_*.orders`. It is empty if nothing is known."""
        return re.sub(r"^(?:\*?\.)+(?:\*$)?", "", ".".join(_HOLE.sub("*", part) for part in self))

    @property
    def has_schema(self) -> bool:
        return is_known(self.schema)

    @property
    def is_complete(self) -> bool:
        return all(map(is_known, self))

    @property
    def has_dot(self) -> bool:
        """Whether a part has one of its own, as in `raw."orders.v2"`. `of` makes no such name."""
        return any("." in part for part in self)

    @property
    def owner(self) -> str:
        """What `place_of` was given for its schema; or empty."""
        return self.schema.removeprefix(_PLACE_OF) if self.schema.startswith(_PLACE_OF) else ""

    def agrees_with(self, other: "Name") -> bool:
        """Whether some values of their holes make them one name: `legacy_*.orders` and `legacy_eu.orders`."""
        return _agree(self.table, other.table) and _agree(self.schema, other.schema) and _agree(self[0], other[0])


@dataclass(frozen=True)
class Table:
    """Something that SQL can read."""

    name: Name  # in production, as far as the code and the settings tell
    model: str = ""  # the key of the model whose SQL builds it
    csv: str = ""  # or the key of the one whose file holds its rows
    is_earlier_build: bool = False  # the reading model's own table, as its last build left it
    other_names: tuple[Name, ...] = ()  # under the settings of another project that includes this one
    possible_names: tuple[Name, ...] = ()  # under values that production may have, and that the settings do not give
    ids: tuple[str, ...] = ()  # globs of its ids in a framework, as the catalog has them: `model.shop.orders`
    is_built_elsewhere: bool = False  # by a model of a project that is not at hand
    is_ephemeral: bool = False  # its SQL is put into that of its readers, so the warehouse has no such table
    is_guess: bool = False  # nothing shows that production takes `name` rather than a possible one
    is_redirected: bool = False  # a macro changes what the framework's name for it reads, unknown to the catalog
    declared: "Table | None" = field(default=None, compare=False)  # what that name reads without the macro
    label: str = field(default="", compare=False)  # how the code refers to it, unless by its name

    @property
    def names(self) -> tuple[Name, ...]:
        return self.name, *self.other_names

    @property
    def key(self) -> str:
        return f"{self.model}:{self.name.table}" if self.model else ".".join(self.name)

    @property
    def identity(self) -> str:
        """As `key`, but it tells a model's table from that table as its last build left it."""
        return f"{self.key} as last built" if self.is_earlier_build else self.key

    @property
    def is_built(self) -> bool:
        return bool(self.model or self.csv)

    @property
    def is_shards(self) -> bool:
        return self.name.table.endswith(SHARDS)

    def may_be(self, name: Name) -> bool:
        return any(own.agrees_with(name) for own in self.names)

    def has_id(self, ids: frozenset[str], suffix: str = "") -> bool:
        return any(fnmatchcase(each, own + suffix) for own in self.ids for each in ids)


def place_of(owner: str) -> str:
    """The hole for the schema of a source or project that is not at hand, which is often called as its owner is."""
    return _PLACE_OF + re.sub(r"\W", "_", owner.lower())


def with_shards(table: Table, written: str) -> Table:
    """The table with the other names that a catalog may have for it, given the last part of its name in BigQuery.

    `events_*` also reads `events_intraday`, and `events_20260101` is listed as `events`. All shards together are
    called `events_yyyymmdd`, which keeps them apart from a plain table `events`.
    """
    name = table.name
    if names_shards(written):
        table = replace(table, name=name._replace(table=name.table + SHARDS), other_names=table.names)
    other = written[:-1].lower() + UNKNOWN_VALUE if written.endswith("*") else _ONE_SHARD.sub("", name.table)
    possible = [name._replace(table=other)] if other != name.table else []
    return replace(table, possible_names=(*table.possible_names, *possible))


def names_shards(written: str) -> bool:
    """Whether a name stands for all shards, as `events_*`, `events_20*` and `events_yyyymmdd` do."""
    return _ALL_SHARDS.search(written.lower()) is not None


def is_known(part: str) -> bool:
    return bool(part) and UNKNOWN not in part


def without_internal_names(message: str) -> str:
    """A message for people, with `…` for each hole: `raw.cascade__value_1_eu` gives `raw.…_eu`."""
    return _INTERNAL_NAME.sub("…", message)


def _agree(one: str, other: str) -> bool:
    if one == other or not one or not other:
        return True
    if UNKNOWN not in one and UNKNOWN not in other:
        return False
    ours, theirs = _glob(one), _glob(other)
    if "*" in ours and "*" in theirs:
        (start, *_, end), (their_start, *_, their_end) = ours.split("*"), theirs.split("*")
        starts = start.startswith(their_start) or their_start.startswith(start)
        return starts and (end.endswith(their_end) or their_end.endswith(end))
    return fnmatchcase(other, ours) if "*" in ours else fnmatchcase(one, theirs)


@lru_cache(maxsize=4096)
def _glob(part: str) -> str:
    return _HOLE.sub("*", re.sub(r"[\[?]", r"[\g<0>]", part))
