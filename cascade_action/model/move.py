"""What is known of a table that may have moved, and the table that it became."""

from dataclasses import dataclass, field
from functools import cached_property

from cascade_action.model.schema import Schema
from cascade_action.model.urns import short_name

TABLE = ""  # stands for the table itself where a column is expected, as in a `Change` or an answer
_MOST_PARTS = 3  # of a name in SQL; a URN with more starts with a platform instance


@dataclass(frozen=True)
class Presence:
    """When Cascade saw a dataset come and go. A time is 0 if it did not."""

    came: int = 0
    run_id: str = ""  # of the ingestion that brought it
    went: int = 0


@dataclass(frozen=True)
class Identity:
    """What the catalog says of which table a dataset is."""

    instance: str = ""
    spelling: str = ""  # of its name's last part in the warehouse, since a URN may be lower-cased
    table_id: str = ""  # the platform's own, which a rename keeps
    replacement: str = ""  # the URN that its deprecation names


@dataclass(frozen=True)
class SeenTable:
    urn: str
    schema: Schema | None = None
    removed: bool = False
    presence: Presence = field(default_factory=Presence)
    identity: Identity = field(default_factory=Identity)
    renamed_from: frozenset[str] = frozenset()  # the upstream URNs whose lineage is a rename statement

    @cached_property
    def name(self) -> str:
        return short_name(self.urn)

    @cached_property
    def local_name(self) -> str:
        """Without the platform instance: `wh.raw.orders` for `eu.wh.raw.orders`."""
        prefix = f"{self.identity.instance}."
        if self.name.lower().startswith(prefix.lower()):
            return self.name[len(prefix) :]
        return ".".join(self.name.split(".")[-_MOST_PARTS:])

    @property
    def prefix(self) -> str:
        """The platform instance with its dot; empty if the URN has none."""
        return self.name.removesuffix(self.local_name)

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(column.name.casefold() for column in self.schema or ())


@dataclass(frozen=True)
class Pairing:
    """What a removed table became."""

    name: str  # dotted, with the old table's platform instance
    successor: str = ""  # its URN; empty if a person gave a name that the catalog lacks
    schema: Schema | None = None
    certain: bool = True
    evidence: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    is_unlikely: bool = False  # something speaks against it, or another candidate is as good
    is_same_table: bool = False  # only its URN is new
    via: tuple[str, ...] = ()  # the URNs that it had in between


def completed_name(given: str, old: str) -> str:
    """A new name with the leading parts that it leaves out: `wh.raw.purchases` for `purchases` and `wh.raw.orders`."""
    parts = given.split(".")
    return ".".join((*old.split(".")[: -len(parts)], *parts))
