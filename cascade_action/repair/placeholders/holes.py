"""Tells from a hole's place whether it is a table, a value, a column or a clause, and makes the SQL parse with it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from cascade_action.repair.placeholders.context import (
    BEFORE_ITEM,
    BEFORE_NAME,
    BEFORE_READ_TABLE,
    BEFORE_TABLE,
    SqlContext,
    ends_operand,
)
from cascade_action.repair.placeholders.rendering import HOLE, Replacement, Values

# Where its place leaves a doubt, a placeholder's name decides.
_OF_COLUMNS = re.compile(r"(?<![a-z])(?:col|column|field|dim|dimension|metric|expr|expression)s?(?![a-z])")
_OF_VALUES = re.compile(
    r"(?<![a-z])(?:ds|ts|dt|date|datetime|time|timestamp|year|month|week|day|hour|start|end|min|max|limit|threshold"
    r"|id|env|version|rate|value(?!\.))s?(?![a-z])"
)
_WITH_FROM = ("extract", "trim", "substring", "overlay")
_COMPARISONS = ("=", "<", ">", "!", "between", "in", "like")


class Place(Enum):
    READ_TABLE = auto()
    WRITTEN_TABLE = auto()
    QUERY = auto()
    OTHER_NAME = auto()
    VALUE = auto()
    COLUMN = auto()
    CLAUSE = auto()


class Hole(NamedTuple):
    """A word or a dotted name with a hole in it."""

    start: int
    end: int
    text: str  # in lower case
    place: Place

    @property
    def is_table(self) -> bool:
        return self.place in (Place.READ_TABLE, Place.WRITTEN_TABLE, Place.QUERY)

    @property
    def replacement(self) -> Replacement | None:
        """SQL that parses in its place; None if it parses as it is.

        A constant binds to no column, so the rest of the statement can still be repaired.
        """
        if self.place in (Place.READ_TABLE, Place.WRITTEN_TABLE, Place.OTHER_NAME):
            return None
        if self.place is Place.QUERY:
            return Replacement(self.start, self.end, f"select * from {self.text}")
        constant = "'" + re.sub(r"[^\w.]", "", self.text) + "'"
        return Replacement(self.start, self.end, " " if self.place is Place.CLAUSE else constant)


def holes_in(context: SqlContext, values: Values) -> list[Hole]:
    """The holes outside strings and comments, each with its place: in `from {table}` it is `READ_TABLE`."""
    found: list[Hole] = []
    before, clause = ";", None  # a clause is left out, so the next token follows what came before it
    for index in dict.fromkeys(context.index(each.start()) for each in HOLE.finditer(context.code)):
        text = context.token(index)
        names = " ".join(values.holes.get(hole, "") for hole in HOLE.findall(text))
        names = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", names).lower()
        before = before if clause == index - 1 else context.token(index - 1)
        place = _place(context, index, before, names)
        clause = index if place is Place.CLAUSE else None
        found.append(Hole(*context.spans[index], re.sub(r"[\[\]]", "", text), place))
    return found


def _place(context: SqlContext, index: int, before: str, names: str) -> Place:
    text, after, opener = context.token(index), context.token(index + 1), context.opener(index)
    within, outer = context.token(opener), context.token(opener - 1)
    is_operator = before == "from" and (outer == "distinct" or context.token(context.opener(opener) - 1) in _WITH_FROM)
    if (before in BEFORE_TABLE and not is_operator) or (before == "," and within == "from"):
        is_read = (before in BEFORE_READ_TABLE or before == ",") and context.token(index - 2) != "delete"
        return Place.READ_TABLE if is_read else Place.WRITTEN_TABLE
    is_qualifier = not HOLE.search(text.rpartition(".")[2])
    if (before in BEFORE_NAME and not is_operator) or is_qualifier or before == "with":
        return Place.OTHER_NAME
    if before in (";", "all", "union") or (ends_operand(before) and before not in ("date", "timestamp")):
        return Place.CLAUSE
    if before == "(" and outer in ("from", "join", "as", "using", "stream") and after == ")":
        return Place.READ_TABLE if outer == "stream" else Place.QUERY
    if after == "(" or (before == "," and after == "as" and context.token(index + 2) == "("):
        return Place.OTHER_NAME
    return Place.COLUMN if _is_column(context, index, before, names) else Place.VALUE


def _is_column(context: SqlContext, index: int, before: str, names: str) -> bool:
    text, after, opener = context.token(index), context.token(index + 1), context.opener(index)
    within, outer = context.token(opener), context.token(opener - 1)
    is_left = after in _COMPARISONS
    if not HOLE.fullmatch(text):
        return not text[0].isdigit() and not (_OF_VALUES.search(names) and text.startswith(tuple(HOLE.findall(text))))
    if _OF_COLUMNS.search(names):
        return True
    if _OF_VALUES.search(names) or (before == "and" and context.token(index - 3) == "between"):
        return False
    if before == "(":
        return is_left or outer not in ("in", "values", "top", ",")
    if before == ",":
        return within != "(" or (outer not in ("in", "values", ",") and context.token(opener - 2) in BEFORE_TABLE)
    return before in BEFORE_ITEM or before == "set"
