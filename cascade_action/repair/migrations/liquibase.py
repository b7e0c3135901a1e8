"""Liquibase's changelogs: the files that they include, in order, and the changesets that run more than once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from cascade_action.repair.migrations.changelog_elements import UNREADABLE, ChangelogElement, parsed_changelog
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

START_BYTES = 8000  # of a file, within which its tool's marks are looked for
_MARK = re.compile(r"(?:^|\?>)[^\w\n]*databaseChangeLog\b|^--[ \t]*liquibase formatted", re.IGNORECASE | re.MULTILINE)
_RUNS_AGAIN = re.compile(r"""\brun(?:OnChange|Always)["']?\s*[:=]\s*["']?true""", re.IGNORECASE)
_CHANGESET = re.compile(r"^--[ \t]*changeset\b.*", re.IGNORECASE | re.MULTILINE)
_MAY_BE_ROOT = re.compile(r"\.xml$|(?:change|liquibase|master|migrat).*\.(?:ya?ml|json)$", re.IGNORECASE)
_HOLDING_SQL = ("sql", "selectQuery", "procedureBody", "procedureText")  # in YAML and JSON
_DOCUMENTS = (".xml", ".yml", ".yaml", ".json")


class ChangelogStep(NamedTuple):
    kind: str  # such as `include`, `sqlFile` or `createView`
    settings: Mapping[str, str]
    text: str
    is_live: bool
    is_rollback: bool


def is_changelog(text: str) -> bool:
    start = text[:START_BYTES]
    lowered = start.lower()
    return ("changelog" in lowered or "liquibase" in lowered) and _MARK.search(start) is not None


def has_live_changeset(text: str) -> bool:
    return _RUNS_AGAIN.search(text) is not None


def applied_changesets(text: str) -> list[tuple[int, int]]:
    """The stretches of formatted SQL that run only once."""
    headers = list(_CHANGESET.finditer(text)) if is_changelog(text) else []
    spans = pairwise([*(header.start() for header in headers), len(text)])
    return [span for header, span in zip(headers, spans, strict=True) if not has_live_changeset(header[0])]


class Changelogs:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self.order: dict[str, int] = {}  # of each changelog and included file, as they run
        self.live: set[str] = set()
        self.rollbacks: set[str] = set()
        self.steps: dict[str, list[tuple[int, ChangelogStep]]] = {}  # by changelog, each with its place in `order`
        self._count = 0
        possible = filter(_MAY_BE_ROOT.search, files)
        roots = [path for path in possible if is_changelog(lossy_text(files[path][:START_BYTES]))]
        steps = {path: self._steps(path) for path in sorted(roots)}
        included = {other for path, own in steps.items() for step in own for other in self.included(path, *step[:2])}
        for path in sorted(steps, key=lambda path: path in included):
            self._follow(path)

    def _follow(self, path: str) -> None:
        if path in self.order:
            return
        self.order[path] = self._count = self._count + 1
        self.steps[path] = []
        for step in self._steps(path):
            self._count += 1
            self.steps[path].append((self._count, step))
            for other in self.included(path, *step[:2]):
                if step.is_rollback:
                    self.rollbacks.update({other}.difference(self.order))
                elif step.is_live:
                    self.live.add(other)
                self._follow(other)

    def _steps(self, path: str) -> list[ChangelogStep]:
        """None of a changelog that Liquibase could not read either."""
        with suppress(*UNREADABLE, RecursionError):
            if path.endswith(_DOCUMENTS):
                return list(_steps_in(parsed_changelog(path, self._files[path])))
        return []

    def included(self, changelog: str, kind: str, settings: Mapping[str, str]) -> list[str]:
        """The files that an element such as `include` or `sqlFile` names."""
        named = settings.get("file") or settings.get("path")
        if not named or kind == "loadData":
            return []
        named = re.sub(r"^classpath\*?:", "", named.replace("\\", "/")).strip("/")
        # Unless it is relative, a path starts at a search path, which is usually some folder around the changelog.
        folders = [changelog[: found.end()] for found in re.finditer("^|/", changelog)]
        for folder in reversed(folders):
            path = posixpath.normpath(folder + named)
            if found := self._below.get(path) if kind == "includeAll" else [path] * (path in self._files):
                return found
        return []

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(path for path in self._files if path.endswith((".sql", *_DOCUMENTS))):
            for folder in (".", *(path[: slash.start()] for slash in re.finditer("/", path))):
                found[folder].append(path)
        return found


def _steps_in(element: ChangelogElement, is_live: bool = False, is_rollback: bool = False) -> Iterator[ChangelogStep]:
    settings = element.settings
    is_live |= any(settings.get(key, "").lower() == "true" for key in ("runOnChange", "runAlways"))
    is_rollback |= element.kind == "rollback"
    text = next((settings[key] for key in _HOLDING_SQL if key in settings), element.text)
    yield ChangelogStep(element.kind, settings, text, is_live, is_rollback)
    for child in element.children:
        yield from _steps_in(child, is_live, is_rollback)
