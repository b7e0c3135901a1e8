"""The files that hold SQL to run, with their dbt configuration as far as it can be read without rendering them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from yaml import Node

from cascade_action.repair.dbt.project.layout import FileKind, Package, ProjectFile, as_mapping
from cascade_action.repair.dbt.template.segments import SegmentKind, segments
from cascade_action.repair.documents import child, data_of
from cascade_action.sql.names import Name, Table

_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+)")
_PART = r"""(?:[\w$-]+|"[^"]+"|`[^`]+`)"""
_CREATE = re.compile(
    rf"\bcreate\s+(?:\w+\s+){{0,5}}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?({_PART}(?:\.{_PART})*)", re.IGNORECASE
)
_WRITE = re.compile(rf"\b(?:insert|merge)\s+(?:into|overwrite)\s+(?:table\s+)?({_PART}(?:\.{_PART})*)", re.IGNORECASE)
_SQL_COMMENT = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_SECTIONS = {FileKind.MODEL: "models", FileKind.SNAPSHOT: "snapshots", FileKind.SEED: "seeds"}


@dataclass(frozen=True)
class Version:
    of: str
    number: str
    is_latest: bool


@dataclass(frozen=True)
class Declaration:
    """A model's entry in a YAML file."""

    entries: tuple[Node, ...] = ()  # the version's own comes first
    version: Version | None = None


@dataclass(eq=False)
class Model:
    """A dbt model, snapshot, singular test, analysis or seed, or a file of plain SQL."""

    file: ProjectFile
    _read: Callable[[str], str] = field(repr=False)
    _declared: Callable[["Model"], Declaration] = field(repr=False)
    _locate: Callable[["Model"], Name] = field(repr=False)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def kind(self) -> FileKind:
        return self.file.kind

    @property
    def is_python(self) -> bool:
        return self.path.endswith(".py")

    @cached_property
    def stem(self) -> str:
        if self.kind is FileKind.SNAPSHOT and (block := _SNAPSHOT.search(self._read(self.path))):
            return block[1]
        return self.path.rpartition("/")[2].rpartition(".")[0]

    @property
    def version(self) -> Version | None:
        return self._declared(self).version

    @property
    def name(self) -> str:
        """What `ref()` calls it."""
        return self.version.of if self.version else self.stem

    @property
    def unique_id(self) -> str:
        if self.file.package is None:
            return ""
        suffix = f".v{self.version.number}" if self.version else ""
        return f"{self.kind}.{self.file.package.name}.{self.name}{suffix}"

    @property
    def relation(self) -> str:
        """What it builds, dotted, with the parts that are known; empty if it builds nothing."""
        if self.kind is FileKind.SCRIPT:
            names = self._named(_WRITE) or self.creates
            return names[-1].dotted if names else ""
        return self.table.name.dotted if self.kind in _SECTIONS else ""

    @cached_property
    def table(self) -> Table:
        name = self._locate(self)
        return Table(name, seed=self.path) if self.kind is FileKind.SEED else Table(name, model=self.path)

    @cached_property
    def creates(self) -> list[Name]:
        """The tables and views of a plain SQL file."""
        return self._named(_CREATE)

    def setting(self, key: str) -> Any:
        """From a literal in `config()`, else from its YAML entry, else from dbt_project.yml."""
        text = "" if self.kind is FileKind.SEED else self._read(self.path)
        if key in text and (literal := _literal_setting(text, key)):
            return literal
        declared = self.declared_setting(key)
        return self.project_setting(key) if declared is None else declared

    def declared_setting(self, key: str) -> Any:
        nodes = (child(entry, "config", key) for entry in self._declared(self).entries)
        return data_of(next((node for node in nodes if node is not None), None))

    def project_setting(self, key: str) -> Any:
        package = self.file.package
        if package is None or self.kind not in _SECTIONS:
            return None
        imported = self._setting_in(package.root, key) if package.is_installed else None
        return self._setting_in(package, key) if imported is None else imported

    def _setting_in(self, project: Package, key: str) -> Any:
        level, value = as_mapping(project.settings.get(_SECTIONS[self.kind])), None
        own = self.file.package.name if self.file.package else ""
        for step in (own, *self.file.within.split("/")[:-1], self.stem, ""):
            if not level:
                break
            plain = level.get(key)
            value = level.get(f"+{key}", value if plain is None or isinstance(plain, dict) else plain)
            level = as_mapping(level.get(step))
        return value

    def _named(self, pattern: re.Pattern[str]) -> list[Name]:
        return [Name.of(name) for name in pattern.findall(_SQL_COMMENT.sub(" ", self._read(self.path)))]


def config_calls(text: str) -> list[tuple[int, int]]:
    """Where a template's `{{ config(…) }}` tags are."""
    opening = re.compile(r"\{\{[-+]?\s*config\s*\(")
    return [(s.start, s.end) for s in segments(text) if s.kind is SegmentKind.OUTPUT and opening.match(text, s.start)]


def _literal_setting(text: str, key: str) -> str | None:
    pattern = re.compile(rf"""(?<![\w-]){key}["']?\s*[=:]\s*(["'])([^"']*)\1\s*[,)}}]""")
    if not pattern.search(text):
        return None
    return next((found[2] for span in config_calls(text) if (found := pattern.search(text, *span))), None)
