"""Reads the common ways of saying what is to change, such as "rename email to contact_email in customers".

Every word must fit: a sentence that is understood in part is not understood.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.plan.column_types import is_type

LIMIT = 2000  # characters
SAME = "*"  # in a table's new name, a part that stays as it is

_QUOTED = r"""(?:"[^"]+"|`[^`]+`|'[^']+')"""
_PART = rf"(?:{_QUOTED}|[\w$]+(?:-[\w$]+)*)"
_NAME = rf"{_PART}(?:\.{_PART})*"
_TABLE = rf"(?:the )?(?:table |model |view )?(?P<table>urn:li:dataset:\(\S+\)|{_NAME})(?: table| model| view)?"
_IN_TABLE = rf"(?:in|from|on|of) {_TABLE}"
_COLUMN = rf"(?:the )?(?:columns? |fields? )?(?P<column>{_NAME})(?: columns?| fields?)?(?: {_IN_TABLE})?"
_TO = "(?:to|as|into|->|=>|→)"
_NEW_NAME = rf"(?P<to>{_NAME})"
_NEW_TYPE = r"(?:type |an? )?(?P<to>.+)"

_WHOLE_CLAUSES = (
    (Kind.RENAME, rf"rename {_COLUMN} {_TO} {_NEW_NAME}"),
    (Kind.RENAME, rf"change (?:the )?name of {_COLUMN} {_TO} {_NEW_NAME}"),
    (Kind.DROP, rf"(?:drop|remove|delete) {_COLUMN}"),
    (Kind.RETYPE, rf"(?:change|set) (?:the )?(?:data )?type of {_COLUMN} {_TO} {_NEW_TYPE}"),
    (Kind.RETYPE, rf"(?:retype|change|convert|cast|widen|narrow) {_COLUMN}(?: type)? {_TO} {_NEW_TYPE}"),
    (Kind.RETYPE, rf"alter {_COLUMN} (?:set data )?type (?P<to>.+)"),
)
_NAMED_TABLE = rf"(?:the )?(?:table|model|view) (?P<table>urn:li:dataset:\(\S+\)|{_NAME})"
_SCHEMA = "(?:schema|dataset)"
# Each with the new name that it gives. "move orders to landing" could mean a table or a schema.
_MOVES = (
    (rf"rename (?:{_NAMED_TABLE} |the table |it )?{_TO} {_NEW_NAME}", "{}"),
    (rf"rename (?:the )?(?P<table>{_NAME}) table {_TO} {_NEW_NAME}", "{}"),
    (rf"move (?:it|the table|{_TABLE}) {_TO} (?:the )?{_SCHEMA} {_NEW_NAME}", f"{{}}.{SAME}"),
    (rf"move (?:it|the table|{_TABLE}) {_TO} (?:the )?{_NEW_NAME} {_SCHEMA}", f"{{}}.{SAME}"),
    (rf"move (?:it|the table|{_TABLE}) {_TO} (?:the )?(?:database|catalog|project) {_NEW_NAME}", f"{{}}.{SAME}.{SAME}"),
    (rf"move (?:it|the table|{_TABLE}) {_TO} (?P<to>{_PART}\.{_NAME})", "{}"),
    (rf"set schema {_NEW_NAME}", f"{{}}.{SAME}"),
)
# After "and", the verb may be left out: "drop fax and pager".
_WITHOUT_VERB = {
    Kind.RENAME: rf"{_COLUMN} {_TO} {_NEW_NAME}",
    Kind.DROP: _COLUMN,
    Kind.RETYPE: rf"{_COLUMN} {_TO} {_NEW_TYPE}",
}
_OPENING = re.compile(rf"(?:(?:in|on) {_TABLE}[,:]? )", re.IGNORECASE)
_ALTER_TABLE = re.compile(rf"alter table (?P<table>{_NAME}) ", re.IGNORECASE)
_ENDING = re.compile(rf" {_IN_TABLE}$", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[-=]>|\w+|.")
_SEPARATORS = (",", ";", "and", "then")
_DEPTHS = {"(": 1, "<": 1, ")": -1, ">": -1}


@dataclass(frozen=True)
class Intention:
    """A request, not yet checked against the catalog. A new name keeps its quotes, which decide its letter case."""

    table: str  # empty when it was not said
    changes: tuple[Change, ...]


def read_wording(words: str) -> Intention | None:
    """The request in these words; None if no common phrasing fits."""
    if len(words) > LIMIT:
        raise CascadeError(f"that is more than {LIMIT:,} characters; give the change as flags")
    text = re.sub(rf"({_QUOTED})|\s+", lambda found: found[1] or " ", words).strip(" .!;")
    text = re.sub(r"^please ", "", text, flags=re.IGNORECASE)
    tables: list[str] = []
    changes: list[Change] = []
    if opening := _ALTER_TABLE.match(text) or _OPENING.match(text):
        tables.append(opening["table"])
        text = text[opening.end() :]
    for clause in _clauses(text):
        if ending := _ENDING.search(clause):
            tables.append(ending["table"])
            clause = clause[: ending.start()]
        found = _read_clause(clause, changes[-1].kind if changes else None)
        if found is None:
            return None
        changes.append(found[0])
        tables += filter(None, [found[1]])
    return _on_one_table(tables, changes) if changes else None


def unquoted(name: str) -> str:
    return re.sub(_QUOTED, lambda found: found[0][1:-1], name)


def name_parts(name: str) -> list[str]:
    """The parts of a table's new name, with their quotes; none if it is no such name."""
    part = rf"{_PART}|{re.escape(SAME)}"
    return re.findall(part, name) if re.fullmatch(rf"(?:{part})(?:\.(?:{part}))*", name) else []


def _clauses(text: str) -> Iterator[str]:
    """Splits at commas and "and", but not within quotes or a type such as `numeric(10, 2)`."""
    depth, clause = 0, ""
    for token in _TOKEN.findall(f"{text};"):
        depth += _DEPTHS.get(token, 0)
        if depth or token.lower() not in _SEPARATORS:
            clause += token
        elif clause.strip():
            yield clause.strip()
            clause = ""
    if depth:
        yield clause


def _read_clause(clause: str, previous: Kind | None) -> tuple[Change, str | None] | None:
    """The change, and the table if it is named in the middle."""
    for pattern, name in _MOVES:
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            return Change(Kind.MOVE_TABLE, to=name.format(found["to"])), found.groupdict().get("table")
    verbless = [(kind, pattern) for kind, pattern in _WITHOUT_VERB.items() if kind is previous]
    for kind, pattern in (*_WHOLE_CLAUSES, *verbless):
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            to = found.groupdict().get("to")
            # "change email to contact_email" could mean several things.
            if kind is not Kind.RETYPE or is_type(to or ""):
                return Change(kind, found["column"], to), found["table"]
    return None


def _on_one_table(tables: list[str], changes: list[Change]) -> Intention:
    """The changes with their one table, which may be named only as a column's prefix: "drop customers.fax"."""
    if not tables:
        for position, change in enumerate(changes):
            if not change.column:
                continue
            *table, column = re.findall(_PART, change.column)
            prefix = ".".join(table)
            tables += filter(None, [prefix])
            changes[position] = replace(change, column=column, to=change.to and change.to.removeprefix(f"{prefix}."))
    names = list({unquoted(table).lower(): unquoted(table) for table in tables}.values())
    if len(names) > 1:
        raise CascadeError(f"a plan is for one table, and this names {' and '.join(names)}; make one plan for each")
    return Intention("".join(names), tuple(replace(change, column=unquoted(change.column)) for change in changes))
