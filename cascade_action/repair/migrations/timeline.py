"""The SQL that a folder's migrations ran on their way up, in order."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from cascade_action.repair.migrations.liquibase import ChangelogStep, applied_changesets, is_changelog
from cascade_action.repair.migrations.recognition import Migrations
from cascade_action.sql.text import line_at
from cascade_action.util.text import lossy_text

_CODE = (".py", ".rb", ".js", ".cjs", ".mjs", ".ts", ".go", ".java", ".kt", ".cs", ".php", ".exs")
_DEFINES = re.compile(rb"view|function|proc|trigger|cascade")  # for lower case, as IGNORECASE takes six times as long
_SECTION = re.compile(
    r"^(?:--|#)[ \t]*(?:(?P<up>\+(?:goose|migrate)[ \t]+up\b|migrate:up|up migration|--- !ups)"
    r"|\+(?:goose|migrate)[ \t]+down|migrate:down|(?P<prose>down migration)|--- !downs|//@undo|-- create above).*",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT_OF_PLAY = re.compile(r"^#.*", re.MULTILINE)
_WAY_DOWN = re.compile(
    r"^[\w \t.]*\b(?:def|func|function|async|void|fn) (?:self\.)?down(?:grade)?\w*\b"
    r"|^[\w \t.]*\bdown\b\s*(?:[=:(]|do\b)",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = r"""\"\"\".*?\"\"\"|'''.*?'''|`[^`]*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_STRINGS = re.compile(
    rf"""<<[~-]?['"]?([A-Z_]+)['"]?[^\n]*(?P<document>\n.*?)^[ \t]*\1\b"""
    rf"""|(?:#|//)[^\n]*|(?P<quoted>(?:(?:{_QUOTED})\s*)+)""",
    re.DOTALL | re.MULTILINE,
)
_REVERSE = re.compile(r"""(?:reverse_sql\s*=[\s(\[rf]*|["']\s*,\s*[rf]?)$""")  # Django gives both ways in one call
_REVISION = re.compile(r"^(down_)?revision\b[^=\n]*=(.*)", re.MULTILINE)
_VERSION = re.compile(r"(?<![^/])[a-zA-Z]?(\d+(?:[._-]\d+)*)")
_OF_FLYWAY = re.compile(r"(?<![^/])[VB]\d[^/]*$")
_FOLDER = re.compile(r".*?(?:migrat|alembic|evolutions)[^/]*/", re.IGNORECASE)


class AppliedSql(NamedTuple):
    path: str
    line: int
    sql: str
    is_live: bool = False  # it is run again when it changes, so it is repaired where it stands


def way_up(sql: str) -> str:
    """The file with empty lines in the place of its way down, which starts at a mark such as `-- +goose Down`."""
    marks = list(_SECTION.finditer(sql))
    ups = [mark["up"].lower() for mark in marks if mark["up"]]
    marks = [mark for mark in marks if not mark["prose"] or "up migration" in ups]  # or it is only a comment
    starts = [*(mark.start() for mark in marks), len(sql)]
    sections = (sql[start:end] for start, end in pairwise(starts))
    kept = (each if mark["up"] else "\n" * each.count("\n") for mark, each in zip(marks, sections, strict=True))
    text = sql[: starts[0]] + "".join(kept)
    return _COMMENT_OF_PLAY.sub("", text) if "--- !ups" in ups else text


def timelines(migrations: Migrations) -> list[list[AppliedSql]]:
    """One for each folder of migrations, as each may serve another database. Only files that define something."""
    files, changelogs = migrations.files, migrations.changelogs
    suffixes = (".sql", ".sql.jinja", *_CODE)
    found: dict[str, list[tuple[tuple[bool, list[int]], AppliedSql]]] = {}
    order = MigrationOrder(migrations)
    for path in (path for path in files if path.endswith(suffixes) and not migrations.is_rollback(path)):
        if _DEFINES.search((data := files[path]).lower()):
            for each in _applied_in(migrations, path, data):
                found.setdefault(order.folder(path), []).append(((each.is_live, order.key(path)), each))
    for path, steps in changelogs.steps.items():
        for place, step in steps:
            if not step.is_rollback and (sql := _sql_of(step)):
                text = lossy_text(files[path])
                line = line_at(text, max(0, text.find(step.text.strip().partition("\n")[0])))
                found.setdefault("", []).append(((step.is_live, [place]), AppliedSql(path, line, sql, step.is_live)))
    return [[each for _, each in sorted(entries, key=lambda entry: entry[0])] for entries in found.values()]


def _applied_in(migrations: Migrations, path: str, data: bytes) -> Iterator[AppliedSql]:
    is_code = path.endswith(_CODE)
    if not is_code and migrations.is_repeatable(path):
        yield AppliedSql(path, 1, lossy_text(data), is_live=True)
    elif not is_code and is_changelog(text := lossy_text(data)):
        yield from (AppliedSql(path, line_at(text, start), text[start:end]) for start, end in applied_changesets(text))
    elif migrations.is_history(path):
        text = way_up(lossy_text(data))
        yield from _strings(path, _WAY_DOWN.split(text)[0]) if is_code else [AppliedSql(path, 1, text)]


def _strings(path: str, text: str) -> Iterator[AppliedSql]:
    for found in _STRINGS.finditer(text):
        if found["document"]:
            yield AppliedSql(path, line_at(text, found.start()), found["document"])
        elif found["quoted"] and not _REVERSE.search(text, max(0, found.start() - 80), found.start()):
            sql = re.sub(_QUOTED, _unquoted, found["quoted"], flags=re.DOTALL)
            if _DEFINES.search(sql.encode(errors="replace").lower()):
                yield AppliedSql(path, line_at(text, found.start()), sql)


def _unquoted(string: re.Match[str]) -> str:
    size = 3 if string[0][:3] in ('"""', "'''") else 1
    return re.sub(r"\\[nt]", " ", string[0][size:-size]).replace('\\"', '"').replace("\\'", "'")


def _sql_of(step: ChangelogStep) -> str:
    name = ".".join(step.settings[key] for key in ("schemaName", "viewName") if key in step.settings)
    if step.kind == "createView" and not step.text.strip().lower().startswith("create"):
        return f"create view {name} as {step.text.strip()}"
    if step.kind == "dropView":
        return f"drop view {name}"
    return step.text.strip() if step.kind in ("sql", "createView", "createProcedure") else ""


class MigrationOrder:
    """By a changelog, a plan or a chain of revisions where the tool has one, and else by version."""

    def __init__(self, migrations: Migrations) -> None:
        self._migrations = migrations
        self._depths: dict[str, dict[str, int]] = {}

    def folder(self, path: str) -> str:
        folder = None if path in self._migrations.changelogs.order else _FOLDER.match(path)
        return folder[0] if folder else ""

    def key(self, path: str) -> list[int]:
        files = self._migrations.files
        if place := self._migrations.changelogs.order.get(path):
            return [place]
        if change := self._migrations.sqitch_change(path):
            plan, (name, _, tag) = lossy_text(files[change[0]]), change[1].partition("@")
            places = [found.start() for found in re.finditer(rf"^{re.escape(name)}\s", plan, re.MULTILINE)]
            earlier = [place for place in places if not tag or place < plan.find(f"\n@{tag} ")]
            return earlier[-1:]
        if path.endswith(".py") and (depth := self._revision_depths(path.rpartition("/")[0]).get(path)):
            return [depth]
        versions = _VERSION.findall(path)
        counted = versions[-1:] if _OF_FLYWAY.search(path) else versions  # other tools count within numbered folders
        return [int(number) for version in counted for number in re.findall(r"\d{1,30}", version)]

    def _revision_depths(self, folder: str) -> dict[str, int]:
        """How many of Alembic's revisions come before each in this folder, by path."""
        if folder not in self._depths:
            files, paths, parents = self._migrations.files, {}, {}
            for path in (path for path in files if path.endswith(".py") and path.rpartition("/")[0] == folder):
                ids = {
                    down: re.findall(r"""["'](.+?)["']""", rest)
                    for down, rest in _REVISION.findall(lossy_text(files[path]))
                }
                for own in ids.get("", [])[:1]:
                    paths[own], parents[own] = path, ids.get("down_", [])
            ordered: Iterable[str] = ()
            with suppress(CycleError):
                ordered = list(TopologicalSorter(parents).static_order())
            self._depths[folder] = {paths[own]: index for index, own in enumerate(ordered, 1) if own in paths}
        return self._depths[folder]
