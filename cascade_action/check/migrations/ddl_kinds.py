"""Tells a statement's kind by its words, which works also where sqlglot does not know its syntax.

All text here has one space between its tokens.
"""

import re

_FLAGS = re.IGNORECASE | re.DOTALL
_TEMPORARY = r"(?:global |local )?temp(?:orary)? "
_RELATION = (
    rf"(?:external |materialized |transient |foreign |online |ignore |unlogged |{_TEMPORARY})*"
    r"(?:table|view|schema|database)\b"
)
_OF_RELATION = re.compile(rf"(?:alter|drop|create(?: or (?:replace|alter))?) {_RELATION}", _FLAGS)
_NEW_RELATION = re.compile(rf"create {_RELATION}", _FLAGS)
_ROUTINE = re.compile(r"(?:create|alter)(?: \S+){0,8}? (?:proc|procedure|function|trigger|package|event)\b", _FLAGS)
_PROGRAM = re.compile(
    r"""(?:begin\ )?(?:update|delete|truncate|merge|do|call|exec|execute|declare|rename|sp_rename|exchange|detach)\b
    |replace\b|insert\ (?:overwrite|or\ replace)\b|insert\b.*\b(?:do|key)\ update\b|\\\ ?(?:ir?|include\w*)\b|source\b
    |with\b.*\b(?:update|delete|merge)\b
    |select\ (?:\w+\ \.\ )?(?!setval\b|set_config\b|pg_advisory|count\b|create_hypertable\b)\w+\ \((?!.*\bfrom\b)
    |select\ (?:\w+\ \.\ )?\w*(?:alter|drop|rename|exec|migrat)\w*\ \(""",
    _FLAGS | re.VERBOSE,
)
_HIDDEN_DDL = re.compile(
    r"""drop\ (?!index\b|trigger\b|policy\b|sequence\b).*\bcascade$|drop\ owned\b
    |alter\ type\b.*\b(?:rename\ value|(?:rename|drop|alter)\ attribute)\b
    |(?!grant\b|revoke\b|comment\b|insert\b|select\b|alter\ publication\b)
    .*\b(?:alter|drop)\ (?:materialized\ )?(?:table|view)\b""",
    _FLAGS | re.VERBOSE,
)
_NO_CHANGE = re.compile(
    r"""(?:owner|validate|comment|algorithm|lock|engine|replica|(?:no\ )?force|attach|cluster|reset|enable|disable)\b
    |(?:add|drop|alter|rename)\ (?:constraint|index|key|foreign\ key|check)\ (?!(?:to|type|set|drop)\b)
    |drop\ primary\ key|set\ (?:\(|(?:tablespace|logged|unlogged|without)\b)
    |alter\ (?:column\ )?\S+
    \ (?:(?:set|drop)\ (?:default|statistics|storage|compression|identity)|add\ generated|restart)\b""",
    _FLAGS | re.VERBOSE,
)
_BLOCK = re.compile(r"do (?:language \w+ )?(\$\w*\$)(.*)\1(?: language \w+)?", _FLAGS)
_NOT_CODE = re.compile(r"'[^']*'|\"[^\"]*\"|--[^\n]*|/\*.*?\*/|\bon\s+(?:delete|update)\b", _FLAGS)
_MAY_CHANGE = re.compile(
    r"\b(?:drop(?!\s+(?:constraint|index|trigger|policy)\b)|rename|update|delete|truncate|merge|execute|perform|call"
    r"|replace|detach|set\s+schema|alter\s+(?!table\b|type\b))\b|(?::=|\bselect)\s*(?!count\b|exists\b)[\w.]+\s*\(",
    _FLAGS,
)
_CASTING = re.compile(r'(?:::|\bas\b)\s*[\w\s".]+(?:\([\d\s,]+\))?[\[\]]*|\bcast\s*\(|[()"]', _FLAGS)
_NAME = r"(\S+(?: \. \S+)*)"
_FILLS = re.compile(
    rf"insert (?:ignore )?(?:into )?{_NAME} .*?\bselect\b|alter table (?:only )?{_NAME} attach partition\b", _FLAGS
)
_SESSION_SCHEMA = re.compile(
    r"(?:use(?: schema)?|set (?:local |session )?(?:search_path (?:to|=)|schema)) (.*)", _FLAGS
)


def is_of_relation(statement: str) -> bool:
    """Whether it creates, alters or drops a table, a view or a schema."""
    return _OF_RELATION.match(statement) is not None


def makes_new_relation(statement: str) -> bool:
    """Whether it is a CREATE that cannot replace anything."""
    return _NEW_RELATION.match(statement) is not None


def runs_a_program(statement: str) -> bool:
    """Also if it changes rows that are there. A DO block that can only add things, such as a constraint, does not."""
    if block := _BLOCK.fullmatch(statement):
        return _MAY_CHANGE.search(_NOT_CODE.sub(" ", block[2])) is not None
    return _PROGRAM.match(_NOT_CODE.sub("_", statement)) is not None


def hides_ddl(statement: str) -> bool:
    """For a statement that is not of a relation: whether it may change one, as `drop type … cascade` does."""
    is_known = _ROUTINE.match(statement) or _BLOCK.fullmatch(statement)
    return not is_known and _HIDDEN_DDL.match(_NOT_CODE.sub("_", statement)) is not None


def changes_no_column(action: str) -> bool:
    return _NO_CHANGE.match(action) is not None


def only_adds(action: str) -> bool:
    return action.lower().startswith("add ")


def is_only_a_cast(using: str, column: str) -> bool:
    """Whether the expression after USING keeps the column's values: `total::bigint` does, `total / 100` does not."""
    return _CASTING.sub("", using).strip().lower() == column.lower()


def filled_table(statement: str) -> str:
    """The table that it gives the rows of a query or a partition; empty if there is none."""
    found = _FILLS.match(statement)
    return re.sub(r"[\s\"`\[\]]", "", found[1] or found[2]) if found else ""


def session_schema(statement: str) -> str | None:
    """The schema that `USE` or `SET search_path` gives to the names after it; None for any other statement."""
    if not (found := _SESSION_SCHEMA.fullmatch(statement)):
        return None
    names = (re.sub(r"[\s'\"`\[\]]", "", each).lower() for each in found[1].split(","))
    return next((name for name in names if name not in ("$user", "default", "pg_catalog")), "")
