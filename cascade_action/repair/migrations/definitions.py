"""The views, functions and triggers that are still as some migration defined them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cascade_action.repair.migrations.recognition import Migrations
from cascade_action.repair.migrations.timeline import AppliedSql, timelines
from cascade_action.sql.names import Name
from cascade_action.sql.text import has_word

_NAME = r"""(?:[\w$.{}-]|"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\])+"""
_HEAD = re.compile(
    r"\b(?P<verb>create|alter|drop)\s+(?:(?!create\b|alter\b|drop\b|on\b|as\b)[\w=@`'%\0]+\s+){0,8}?"
    rf"(?P<kind>view|function|procedure|proc|trigger|table)\s+(?:if\s+(?:not\s+)?exists\s+)?(?P<name>{_NAME})",
    re.IGNORECASE,
)
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|(?P<tag>\$[a-zA-Z_]*\$)(?P<body>.*?)(?P=tag)", re.DOTALL)
_BLOCK = re.compile(r"\bdo\s+(?:language\s+\w+\s+)?(\$[a-zA-Z_]*\$)(.*?)\1", re.IGNORECASE | re.DOTALL)
_END = re.compile(r";|^[ \t]*go[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_END_OF_BLOCK = re.compile(
    r"\bend\b(?!\s*(?:if|loop|case|while)\b)\s*+\w*+\s*+;\s*+(?=\Z|(?:create|drop|alter)\b)|^[ \t]*(?:go|/)[ \t\r]*$",
    re.I | re.M,
)
_ARGUMENTS = re.compile(r"\s*\(((?:[^()]|\([^()]*\))*)\)")
_USUAL_SCHEMAS = ("public", "dbo")


@dataclass(frozen=True, eq=False)
class StoredDefinition:
    kind: str  # view, function, procedure or trigger
    name: Name
    variety: str  # tells namesakes apart: a function's number of arguments, or a trigger's table
    statement: str
    path: str
    line: int
    is_live: bool

    @property
    def body(self) -> str:
        """The SQL that it runs: all of its statement, unless that has it in dollar quotes."""
        quoted = (found["body"] for found in _NOT_CODE.finditer(self.statement) if found["tag"])
        return self.statement if self.kind == "view" else next(quoted, self.statement)


def standing_definitions(migrations: Migrations) -> list[StoredDefinition]:
    """Those that no later migration, and no repeatable script, has replaced or dropped."""
    found: list[StoredDefinition] = []
    for timeline in timelines(migrations):
        database = _Database()
        for applied in timeline:
            database.run(applied)
        found += [each for each in database.definitions() if not each.is_live]
    return found


class _Database:
    def __init__(self) -> None:
        self._by_name: dict[str, list[StoredDefinition]] = defaultdict(list)

    def definitions(self) -> Iterator[StoredDefinition]:
        return (each for namesakes in self._by_name.values() for each in namesakes)

    def run(self, applied: AppliedSql) -> None:
        sql = _BLOCK.sub(
            lambda block: re.sub(r"[^\n]", " ", block[0][: block.start(2) - block.start()]) + block[2] + ";",
            applied.sql,
        )
        code = _NOT_CODE.sub(lambda found: (" " if found[0][0] in "-/" else "\0") * len(found[0]), sql)
        position, line, counted = 0, applied.line, 0
        while head := _HEAD.search(code, position):
            verb, kind = head["verb"].lower(), head["kind"].lower()
            kind = "procedure" if kind == "proc" else kind
            position = _end_of(code, head, kind)
            rest, name = code[head.end() : position].lower(), _name(head["name"])
            line, counted = line + sql.count("\n", counted, head.start()), head.start()
            variety = _variety(kind, rest)
            if verb == "drop":
                others = re.findall(rf",\s*({_NAME})", re.sub(r"\([^()]*\)", "", rest))
                for dropped in (name, *map(_name, others)):
                    self._drop(kind, dropped, variety, cascades=has_word(rest, "cascade"))
            elif verb == "alter" and (renamed := re.match(rf"\s*(?:\(.*\)\s*)?rename\s+to\s+({_NAME})", rest)):
                for each in self._take(kind, name, variety):
                    self._add(replace(each, name=each.name._replace(table=_name(renamed[1]).table)))
            elif kind != "table" and (verb == "create" or has_word(rest, "as")):
                self._take(kind, name, variety, exactly=True)
                statement = "create" + sql[head.end("verb") : position]
                self._add(StoredDefinition(kind, name, variety, statement, applied.path, line, applied.is_live))

    def _add(self, definition: StoredDefinition) -> None:
        self._by_name[definition.name.table].append(definition)

    def _take(self, kind: str, name: Name, variety: str, exactly: bool = False) -> list[StoredDefinition]:
        """A DROP need not repeat all of a function's arguments."""
        namesakes = self._by_name[name.table]
        fitting = [each for each in namesakes if each.kind == kind and each.name.agrees_with(name)]
        same = [each for each in fitting if each.variety == variety]
        taken = same if same or exactly or (kind == "trigger" and variety) else fitting
        namesakes[:] = [each for each in namesakes if each not in taken]
        return taken

    def _drop(self, kind: str, name: Name, variety: str, cascades: bool) -> None:
        self._take(kind, name, variety)
        uses = re.compile(
            rf"""\b(?:from|join|function|procedure)[\s(]+(?:[\w"]+\.)*"?{re.escape(name.table)}\b(?!"?\.)""", re.I
        )
        users = (
            [e for e in self.definitions() if e.kind in ("view", "trigger") and uses.search(e.statement)]
            if cascades
            else []
        )
        for each in users:
            if each in self._by_name[each.name.table]:
                self._drop(each.kind, each.name, each.variety, cascades=each.kind == "view")


def _name(written: str) -> Name:
    name = Name.of(re.sub(r"[\[\]]", "", written))
    return name._replace(schema="") if name.schema in _USUAL_SCHEMAS or "{" in name.schema else name


def _end_of(code: str, head: re.Match[str], kind: str) -> int:
    """A routine that is not in quotes has semicolons of its own."""
    end = _END.search(code, head.end())
    stop = end.start() if end else len(code)
    if kind in ("view", "table") or not re.search(r"\bbegin\b", code[head.end() : stop], re.IGNORECASE):
        following = _HEAD.search(code, head.end(), stop) if kind == "view" else None
        return following.start() if following else stop
    end = _END_OF_BLOCK.search(code, head.end())
    return end.end() if end else len(code)


def _variety(kind: str, rest: str) -> str:
    if kind == "trigger":
        return _name(table[1]).table if (table := re.search(rf"\bon\s+({_NAME})", rest)) else ""
    arguments = _ARGUMENTS.match(rest) if kind != "view" else None
    return str(len(re.findall(r"(?:[^,()]|\([^()]*\))+", arguments[1].strip()))) if arguments else ""
