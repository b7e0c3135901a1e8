"""A table's new name: from what a person types to the catalog's spelling, and from that to SQL's."""

import re
from dataclasses import replace

from cascade_action.errors import Contradiction
from cascade_action.model.change import Change, Kind
from cascade_action.sql.dialects import Dialect, LetterCase
from cascade_action.sql.editing.splices import in_case_of

_PART = re.compile(r"""(["`]?)(\w[\w$-]*)\1""")
_CASE_SENSITIVE_TABLES = ("bigquery", "mysql")  # by grammar; the letter case of their columns does not count
# Usual names of schemas. Of the words that are quoted everywhere, only these warehouses reserve them.
_RESERVED_ONLY_IN = {"raw": ("redshift", "oracle"), "snapshot": ("redshift",), "delta": ("redshift",)}


def checked_move(change: Change, old: str, dialect: Dialect) -> Change:
    """A move gets the parts of `old` that it leaves out, and is folded as SQL would fold it. Raises `Contradiction`."""
    if change.kind is not Kind.MOVE_TABLE:
        return change
    typed = change.to or ""
    found, kept = [_PART.fullmatch(part) for part in typed.split(".")], old.split(".")
    parts = [_as_catalogued(each[2], bool(each[1]), dialect) for each in found if each]
    if len(parts) < len(found):
        raise Contradiction(f"{typed!r} is no table's name: a part has only letters, digits, _, $ or -")
    if len(parts) > max(len(kept), 3):
        raise Contradiction(f"{typed!r} has too many parts: give a name such as wh.raw.purchases")
    name = ".".join([*kept[: -len(parts)], *parts])
    if name.lower() == old.lower():
        raise Contradiction(f"{old} has that name already, letter case aside")
    return replace(change, to=name, was=old)


def needs_quotes(name: str, dialect: Dialect) -> bool:
    """Whether a part of a table's name, as the catalog spells it, can only be written in quotes."""
    stored = dialect.stored(name)
    if reserving := _RESERVED_ONLY_IN.get(name.lower()):
        return dialect.name in reserving or dialect.fold(stored, quoted=False) != stored
    return dialect.needs_quotes(stored)


def spelled_like(written: str, name: str, dialect: Dialect) -> str:
    """A part that needs no quotes, in the letter case of `written` where any will do."""
    is_free = dialect.takes_any_case and dialect.grammar not in _CASE_SENSITIVE_TABLES
    return in_case_of(written, name) if is_free else name


def _as_catalogued(name: str, is_quoted: bool, dialect: Dialect) -> str:
    return name if is_quoted or dialect.letter_case is not LetterCase.KEPT_IN_QUOTES else name.lower()
