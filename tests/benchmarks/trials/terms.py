"""The values that the trial and its witnesses share."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Table(NamedTuple):
    """A table's name in lower case. The database is empty where the warehouse has none."""

    database: str
    schema: str
    name: str

    def __str__(self):
        return ".".join(filter(None, self))


@dataclass(frozen=True)
class Rename:
    table: Table
    sources: tuple[dict, ...]  # the manifest's entries for the table
    old: str
    new: str

    def __str__(self):
        return f"{self.table}.{self.old}"


class Fault(StrEnum):
    WRONG = "wrong"
    MISSED = "silent miss"
    UNJUDGED = "to read"


class Finding(NamedTuple):
    fault: Fault
    path: str
    reason: str


def word(name):
    """The pattern of a name that is no part of a longer one."""
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])", re.IGNORECASE)
