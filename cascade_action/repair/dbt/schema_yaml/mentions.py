"""A place in YAML that may name a table's columns, and the way in which dbt reads it."""

from dataclasses import dataclass
from enum import Enum, auto

from cascade_action.repair.documents import Cursor


class Notation(Enum):
    SQL = auto()  # dbt puts it into a query on the table as it stands: `loaded_at_field: cast(at as timestamp)`
    QUOTED = auto()  # a name that dbt puts between the warehouse's quotes
    BARE = auto()  # a name that has to work without quotes: `standard_granularity_column`
    NAME = auto()  # a name that dbt only looks up: a version's `exclude`
    CSV = auto()  # rows under a header of names
    QUERY = auto()  # a query that stands in for the table
    KEYS = auto()  # a mapping from names: a unit test's row
    COLUMN_LIST = auto()  # `columns`, from which entries may go
    COLUMN = auto()  # one of those entries
    QUOTED_COLUMN = auto()  # the same, in a table whose columns are quoted unless they say otherwise


@dataclass(frozen=True, eq=False)
class Mention:
    at: Cursor
    notation: Notation = Notation.SQL
    implied: Cursor | None = None  # the value that counts while `at` has none of its own; it is never edited
    refusal: str = ""  # why it may not be edited, to follow "user_id changes in orders, "

    @property
    def value(self) -> Cursor:
        return self.implied or self.at
