"""Tells from the text of rendered SQL whether it is worth parsing, to look for a changed table in it."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from cascade_action.sql.branches import Branch
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import UNKNOWN_VALUE

_COMMENT_LINE = re.compile(r"\n[ \t]*--(?!.*\*/).*")
_BEFORE_TABLE = re.compile(r"(?:from|join|using|into|update|(?:identifier|table|stream)\s*\(\s*'?)\Z")
_IN_LIST_OF_TABLES = re.compile(r"from(?<!\wfrom)\s(?:(?!\n\s*select\s)[^()])*+\Z")
_LOOK_BACK = 510
_STRING_WITH_ALIAS = re.compile(r"'\w+'\s+as\s")


def may_name_another_table(branch: Branch, names: Collection[str], dialect: Dialect) -> bool:
    """Whether, beside the tables that its template resolved, SQL has one of these names, a wildcard or a hole."""
    text = _COMMENT_LINE.sub("", branch.sql.lower())
    for name in (name for name in branch.tables if name.database and name.table in names):
        text = re.sub(r"""["`]?\.["`]?""".join(map(re.escape, name)) + r"\b", "", text)
    if "*`" in text or any(_has_name(text, name, dialect) for name in names if name in text):
        return True
    defaults = (found.start() for pattern in branch.default_patterns for found in pattern.finditer(text))
    return any(_is_in_table_name(text, offset) for offset in chain(_offsets(UNKNOWN_VALUE, text), defaults))


def _has_name(text: str, name: str, dialect: Dialect) -> bool:
    """Anywhere, as a table function or unparsed SQL may take it, but not as a label: `select 'orders' as origin`."""
    for start in _offsets(name, text):
        before, after = text[start - 1 : start], text[start + len(name) : start + len(name) + 1]
        if _is_in_word(before) or (_is_in_word(after) and not dialect.has_wildcard_tables):
            continue
        if not (before == "'" and _STRING_WITH_ALIAS.match(text, start - 1)) or _is_in_table_name(text, start - 1):
            return True
    return False


def _is_in_table_name(text: str, offset: int) -> bool:
    while offset and (_is_in_word(text[offset - 1]) or text[offset - 1] in '"`.-'):
        offset -= 1
    start = offset
    while offset and text[offset - 1].isspace():
        offset -= 1
    is_below_comment = "\n" in text[offset:start] and "--" in text[text.rfind("\n", 0, offset) + 1 : offset]
    if is_below_comment or text.endswith("*/", 0, offset):
        return True  # the comment hides what comes before
    pattern = _IN_LIST_OF_TABLES if text.endswith(",", 0, offset) else _BEFORE_TABLE
    return pattern.search(text, max(0, offset - _LOOK_BACK), offset) is not None


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _offsets(part: str, text: str) -> Iterator[int]:
    offset = text.find(part)
    while offset >= 0:
        yield offset
        offset = text.find(part, offset + 1)
