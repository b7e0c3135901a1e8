"""Reads each dialect's statements that rename a table, move it to another schema, or swap two.

All text here has one space between its tokens.
"""

import re
from typing import NamedTuple

from cascade_action.sql.dialects import Dialect, LetterCase

_PART = r'(?:`[^`]+`|"[^"]+"|\[[^\]]+\]|[\w$#]+(?: - [\w$]+)*)'
_NAME = rf"{_PART}(?: ?\. ?{_PART})*"
_CLUSTER = r"(?: on cluster \S+)?"
_ALTER = rf"alter (?:\w+ )?(?:table|view) (?:if exists )?(?:only )?(?P<old>{_NAME})"
_PAIR = re.compile(rf"({_NAME}) to ({_NAME})", re.IGNORECASE)
_RENAMES = re.compile(
    rf"rename (?:tables? |object (?:: ?: )?)?(?P<pairs>{_NAME} to {_NAME}(?: , {_NAME} to {_NAME})*){_CLUSTER}",
    re.IGNORECASE,
)
_RENAME = re.compile(rf"{_ALTER} rename (?:to |as )?(?P<new>{_NAME})", re.IGNORECASE)
_SP_RENAME = re.compile(
    r"""(?:exec(?:ute)?\ )?(?:\S+\ \.\ )*sp_rename
    \ (?:@\ objname\ =\ )?N?'(?P<old>[^']+)'
    \ ,\ (?:@\ newname\ =\ )?N?'(?P<new>[^'.\[\]]+)'
    (?P<type>\ ,\ (?:@\ objtype\ =\ )?N?'object')?""",
    re.IGNORECASE | re.VERBOSE,
)
_NEW_SCHEMA = (
    re.compile(rf"{_ALTER} set schema (?P<schema>{_PART})", re.IGNORECASE),
    re.compile(rf"alter schema (?P<schema>{_PART}) transfer (?:object : ?: )?(?P<old>{_NAME})", re.IGNORECASE),
)
_SWAPS = (
    re.compile(rf"{_ALTER} swap with (?P<new>{_NAME})", re.IGNORECASE),
    re.compile(rf"exchange tables (?P<old>{_NAME}) and (?P<new>{_NAME}){_CLUSTER}", re.IGNORECASE),
)
# There a new name without a schema is in the session's schema, and not in the table's.
_BY_SESSION = ("clickhouse", "hive", "mysql", "snowflake")


class Renaming(NamedTuple):
    old: str  # dotted, in lower case
    new: str  # dotted, as the warehouse will spell it, with the parts that stay
    is_swap: bool = False
    may_be_column: bool = False  # sp_rename takes `a.b` for a column, if there is a table `a`
    doubt: str = ""


def renamings(statement: str, dialect: Dialect) -> list[Renaming]:
    """In the order in which they take effect; none for any other statement."""
    if found := _RENAMES.fullmatch(statement):
        return [_renaming(old, new, dialect) for old, new in _PAIR.findall(found["pairs"])]
    if found := _RENAME.fullmatch(statement):
        return [_renaming(found["old"], found["new"], dialect)]
    if found := _SP_RENAME.fullmatch(statement):
        return [_renaming(found["old"], f"[{found['new']}]", dialect)._replace(may_be_column=not found["type"])]
    for found in filter(None, (pattern.fullmatch(statement) for pattern in _NEW_SCHEMA)):
        return [_renaming(found["old"], f"{found['schema']}.{re.findall(_PART, found['old'])[-1]}", dialect)]
    for found in filter(None, (pattern.fullmatch(statement) for pattern in _SWAPS)):
        return [_renaming(found["old"], found["new"], dialect)._replace(is_swap=True)]
    return []


def _renaming(old: str, new: str, dialect: Dialect) -> Renaming:
    before, after = _parts(old, dialect), _parts(new, dialect)
    renaming = Renaming(".".join(before).lower(), ".".join([*before[: -len(after)], *after]))
    if before[1:] and not after[1:] and dialect.grammar in _BY_SESSION:
        return renaming._replace(doubt=f"gives {after[0]} no schema, so the table goes to that of the session")
    return renaming


def _parts(name: str, dialect: Dialect) -> list[str]:
    """Without quotes, within which BigQuery also takes dots."""

    def spelled(part: str) -> str:
        if part[0] in '`"[':
            return part[1:-1]
        return part.lower() if dialect.letter_case is LetterCase.KEPT_IN_QUOTES else part.replace(" ", "")

    return ".".join(map(spelled, re.findall(_PART, name))).split(".")
