"""What the commits that were merged into a default branch show of a table whose change is in doubt."""

from dataclasses import dataclass

from cascade_action.model.change import Change
from cascade_action.model.schema import Schema


@dataclass(frozen=True)
class MergeQuery:
    """Asks a repository what was merged about a table."""

    incident: str  # that asks
    dataset: str
    platform: str  # of the warehouse, also for a dbt node
    names: tuple[str, ...]  # a commit counts only if it adds or removes a line with one of these
    since: int
    before: Schema = ()  # the table's columns before the change; empty if the catalog still has them
    successor: str = ""  # for a table that is gone, the URN of the dataset that it may have become


@dataclass(frozen=True)
class MergedChange:
    """What one commit did to that table. A drop is `certain` only if nothing may have copied the column."""

    time: int
    source: str  # in words: `db/V2__fee.sql in app (pull request 12, commit 1a2b3c4d5e6f)`
    changes: tuple[Change, ...]  # a move has the table's full names
    rewritten: tuple[str, ...] = ()  # the columns, by old or new names, to which it may have given other values


@dataclass(frozen=True)
class MergedFate:
    """What became of a column by those commits, or of the table if `old` is `move.TABLE`."""

    old: str
    new: str | None  # None if it was dropped
    evidence: tuple[str, ...]


def table_word(name: str) -> str:
    """The part of a table's name that any migration of it has: Django's `shop_order` is the model `Order`."""
    return name.rpartition(".")[2].strip("_").rpartition("_")[2]
