"""Whether SQL that cannot be bound is sure to be unaffected by a change that it does not name.

It is if each mention of the table stands where no column is passed on without being named. Anything else may do so.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from cascade_action.sql.names import UNKNOWN, Name
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word

_PART = r"""(?:"[^"\s]+"|`[^`\s]+`|\[[^\]\s]+\]|\w[\w$]*(?<!\$))"""
_TOKEN = re.compile(
    rf"""--[^\n]*|/\*.*?(?:\*/|\Z)|(?P<name>{_PART}(?:\.{_PART})*)|(?P<string>'(?:[^']|'')*'|"[^"]*")|(?P<sign>\S)""",
    re.DOTALL,
)
_TAKES_EVERY_COLUMN = re.compile(
    r"(?:\b(?:select|distinct|all|returning|output|struct|value|percent|ties|top \d+)|[,.]|(?<!count )\() \*"
    r"|\* (?:,|from\b|except\b|exclude\b|replace\b|rename\b)|[$#] \d"
    rf"|\b(?:natural|pivot|unpivot|match_recognize|columns \()|{UNKNOWN}(?:value|call)"
)
_OBJECT_KIND = re.compile(r"\A(?:create(?: or replace)?|alter|drop) \w+ ")  # as in `create task`, which is no table
_MAINTENANCE = re.compile(r"(?:alter table|grant|revoke|truncate|vacuum|comment|lock|drop)\b")
_READS_NO_ROWS = re.compile(
    r"(?:analy[sz]e|optimize|refresh|reindex|cluster|msck|repair|show|desc|describe|explain|use|undrop|restore|fsck"
    r"|uncache|load data|update statistics|alter (?:materialized )?view \S+ (?:owner|rename|set|unset)"
    r"|create (?:or replace )?(?:\w+ ){0,2}(?:index|statistics|policy)"
    r"|call (?:\S+\.)?(?:alter|grant|revoke|vacuum|analy[sz]e|optimize)(?:_\w+)?"
    r"|call (?:\S+\.)?system\.(?:\w+_(?:files|manifests|metadata|cache|stats|partition)|expire_snapshots))\b"
)
_LOADS_FILES = re.compile(r"copy into [^\s@']+ from [@']")  # by position, unless it says otherwise
_LEAVES_COLUMNS_ALONE = re.compile(
    r"(?:\b(?:update|delete from|references|truncate|(?:truncate|alter|lock|drop) table|exists|analy[sz]e)"
    r"|\b(?:insert|update|delete|truncate) on|\bas) @|@ \."
    r"|\b(?:insert into|copy) @ \(|\bcopy into @ (?:\(|from\b)|\bcopy @ from\b"
)
_ENDS_FROM = {"where", "group", "having", "order", "qualify", "window", "limit", "union", "intersect", "set", ";", "|"}
_NO_ALIAS = {*_ENDS_FROM, "on", "using", "join", "inner", "left", "right", "full", "cross", "except", "for", "with"}
_NO_ALIAS |= {"loop", "into", "end", "lateral", "final", "tablesample"}


@dataclass
class _Level:
    """What has come so far within one pair of parentheses."""

    has_select_list: bool = False
    is_in_from: bool = False


def may_be_affected(sql: str, diff: SchemaDiff) -> bool:
    text, table = sql.lower(), diff.name.table
    if not has_word(text, table):
        return False
    tokens = _tokens(text)
    code = " ".join(tokens)
    is_migration = _MAINTENANCE.match(code) and not diff.built  # which changes the table, and is no reader of it
    if is_migration or not has_word(_OBJECT_KIND.sub("", code), table):
        return False
    if any(has_word(code, word) for word in diff.words):
        return True
    if _LOADS_FILES.match(code):
        return "match_by_column_name" in code and not re.search(r"match_by_column_name = '?none\b", code)
    return not (_MAINTENANCE.match(code) or _READS_NO_ROWS.match(code)) and _may_pass_on(tokens, table)


def _tokens(text: str) -> list[str]:
    """Without comments. A dotted name is one token, and so is a string."""
    return [found[0] for found in _TOKEN.finditer(text) if found.lastgroup]


def _may_pass_on(tokens: list[str], table: str, is_string: bool = False) -> bool:
    is_built_up = is_string and "%" in tokens
    takes_all = is_built_up or _TAKES_EVERY_COLUMN.search(" ".join(tokens)) is not None
    counts = Counter(tokens)
    for index, is_selected_from in _places(tokens):
        token = tokens[index]
        if token[0] == "'" or " " in token:
            if has_word(token, table) and _may_pass_on(_tokens(token[1:-1].replace("''", "'")), table, True):
                return True
        elif Name.of(re.sub(r"[\[\]]", "", token)).table == table:
            around = " ".join([*tokens[max(index - 2, 0) : index], "@", *tokens[index + 1 : index + 2]])
            if is_string and _is_prose(tokens, index):
                continue
            if takes_all or _is_used_whole(tokens, index, counts):
                return True
            if not (is_selected_from or _LEAVES_COLUMNS_ALONE.search(around)):
                return True
    return False


def _places(tokens: list[str]) -> Iterator[tuple[int, bool]]:
    """Each position, and whether a table there is read by a SELECT whose list has come before it."""
    levels = [_Level()]
    for index, token in enumerate(tokens):
        level = levels[-1]
        yield index, level.has_select_list and level.is_in_from and tokens[index - 1] in ("from", "join", ",", "only")
        if token == "(":
            levels.append(_Level())
        elif token == ")" and len(levels) > 1:
            levels.pop()
        elif token in ("select", "perform"):
            levels[-1] = _Level(has_select_list=True)
        elif token == "from":
            level.is_in_from = True
        elif token in _ENDS_FROM and (level.is_in_from or token == ";"):
            levels[-1] = _Level()


def _is_used_whole(tokens: list[str], index: int, counts: Counter[str]) -> bool:
    """Whether its alias also stands alone, as in `to_json(o)`, or names its columns by position, as in `o (a, b)`."""
    alias, following, *_ = *(token for token in tokens[index + 1 : index + 4] if token != "as"), "", ""
    is_read = index > 0 and tokens[index - 1] in ("from", "join", ",", "only")
    return is_read and alias.isidentifier() and alias not in _NO_ALIAS and (counts[alias] > 1 or following == "(")


def _is_prose(tokens: list[str], index: int) -> bool:
    """A word in a message, such as 'no orders today'."""
    is_placed = index > 0 and tokens[index - 1] in ("from", "join", "table", ".")
    return len(tokens) > 1 and "." not in tokens[index] and not is_placed and "select" not in tokens[:1]
