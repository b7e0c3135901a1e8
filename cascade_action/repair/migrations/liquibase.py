"""Liquibase's changelogs: the files that they include, in order, and the changesets that run more than once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree

from cascade_action.repair.documents import load_text
from cascade_action.sql.limits import CannotTell
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

_MARK = re.compile(r"(?:^|\?>)[^\w\n]*databaseChangeLog\b|^--[ \t]*liquibase formatted", re.IGNORECASE | re.MULTILINE)
_RUNS_AGAIN = re.compile(r"""\brun(?:OnChange|Always)["']?\s*[:=]\s*["']?true""", re.IGNORECASE)
_CHANGESET = re.compile(r"^--[ \t]*changeset\b.*", re.IGNORECASE | re.MULTILINE)
_MAY_BE_ROOT = re.compile(r"\.xml$|(?:change|liquibase|master|migrat).*\.(?:ya?ml|json)$", re.IGNORECASE)
_DOCUMENTS = (".xml", ".yml", ".yaml", ".json")


class ChangelogStep(NamedTuple):
    kind: str  # such as `include`, `sqlFile` or `createView`
    settings: Mapping[str, object]
    text: str
    is_live: bool
    is_rollback: bool


def is_changelog(start: str) -> bool:
    lowered = start.lower()
    return ("changelog" in lowered or "liquibase" in lowered) and _MARK.search(start) is not None


def has_live_changeset(text: str) -> bool:
    return _RUNS_AGAIN.search(text) is not None


def applied_changesets(text: str) -> list[tuple[int, int]]:
    """The stretches of formatted SQL that run only once."""
    headers = list(_CHANGESET.finditer(text)) if is_changelog(text[:8000]) else []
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
        roots = [path for path in files if _MAY_BE_ROOT.search(path) and is_changelog(lossy_text(files[path][:8000]))]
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
        with suppress(CannotTell, ElementTree.ParseError, RecursionError, ValueError, LookupError):
            if path.endswith(".xml"):
                return list(_of_element(ElementTree.fromstring(self._files[path])))
            if path.endswith(_DOCUMENTS):
                return list(_of_data("", load_text(lossy_text(self._files[path]).expandtabs())))
        return []

    def included(self, changelog: str, kind: str, settings: Mapping[str, object]) -> list[str]:
        """The files that an element such as `include` or `sqlFile` names."""
        named = settings.get("file") or settings.get("path")
        if not isinstance(named, str) or kind == "loadData":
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


def _of_element(element: ElementTree.Element, is_live: bool = False, is_undo: bool = False) -> Iterator[ChangelogStep]:
    step = _step(element.tag.rpartition("}")[2], element.attrib, "".join(element.itertext()), is_live, is_undo)
    yield step
    for child in element:
        yield from _of_element(child, step.is_live, step.is_rollback)


def _of_data(kind: str, value: object, is_live: bool = False, is_undo: bool = False) -> Iterator[ChangelogStep]:
    if isinstance(value, list):
        yield from (step for item in value for step in _of_data(kind, item, is_live, is_undo))
    elif isinstance(value, dict):
        text = next(
            (value[key] for key in ("sql", "selectQuery", "procedureBody", "procedureText") if key in value), ""
        )
        step = _step(kind, value, text if isinstance(text, str) else "", is_live, is_undo)
        yield step
        for key, child in value.items():
            yield from _of_data(str(key), child, step.is_live, step.is_rollback)


def _step(kind: str, settings: Mapping[str, object], text: str, is_live: bool, is_undo: bool) -> ChangelogStep:
    runs_again = any(str(settings.get(key)).lower() == "true" for key in ("runOnChange", "runAlways"))
    return ChangelogStep(kind, settings, text, is_live or runs_again, is_undo or kind == "rollback")
