"""Restates the ways in which MySQL, Hive, Oracle and SQL Server change a column, as the standard's ALTER TABLE.

All text here has one space between its tokens.
"""

import re

_NAME = r'`[^`]+`|"[^"]+"|\S+'
_TYPE = (
    r"(?!not\b|null\b|default\b)\w+(?: precision)?(?: \( [^)]* \)| < .* >)?(?: unsigned| with(?: local)? time zone)?"
)
_REDEFINITION = re.compile(
    rf"(?:change (?:column )?(?P<old>{_NAME})|modify(?: column)?) (?P<name>{_NAME})(?: (?P<type>{_TYPE}))?(?P<rest>.*)",
    re.IGNORECASE,
)
_LIST = re.compile(r"(modify|drop|set unused) \( (.*) \)", re.IGNORECASE)
_OUTER_COMMA = re.compile(r" , (?![^(]*\))")
_UNUSED = re.compile(r"^set unused(?: column)?", re.IGNORECASE)
_NOT_A_COLUMN = ("constraint", "default", "index", "lob", "partition", "primary", "subpartition", "unique")
_SP_RENAME = re.compile(
    r"""(?:exec(?:ute)?\ )?(?:\S+\ \.\ )*sp_rename
    \ (?:@\ objname\ =\ )?N?'(?P<table>[^']+)\.(?P<old>[^'.]+)'
    \ ,\ (?:@\ newname\ =\ )?N?'(?P<new>[^'\]]+)'
    \ ,\ (?:@\ objtype\ =\ )?N?'column'""",
    re.IGNORECASE | re.VERBOSE,
)


def standard_actions(action: str, grammar: str) -> list[str]:
    """`change a b int` is `rename column a to b`, and then `alter column b set data type int`."""
    if grammar not in ("hive", "mysql", "oracle", "spark"):
        return [action]
    if listed := _LIST.fullmatch(action):
        items = _OUTER_COMMA.split(listed[2])
        return [each for item in items for each in standard_actions(f"{listed[1]} {item}", grammar)]
    found = _REDEFINITION.fullmatch(action)
    if found is None or found["name"].lower() in _NOT_A_COLUMN:
        return [_UNUSED.sub("drop column", action)]
    old, name, rest = found["old"], found["name"], found["rest"].lower()
    actions = [f"rename column {old} to {name}"] if old and old.strip("`") != name.strip("`") else []
    if found["type"]:
        actions.append(f"alter column {name} set data type {found['type']}")
    if rest.startswith((" not null", " null")):
        actions.append(f"alter column {name} {'set' if rest.startswith(' not') else 'drop'} not null")
    return actions or [action]


def procedure_as_ddl(statement: str) -> str:
    """The ALTER TABLE that a call of `sp_rename` on a column stands for; empty for any other statement."""
    found = _SP_RENAME.fullmatch(statement)
    return f"alter table {found['table']} rename column {found['old']} to [{found['new']}]" if found else ""
