"""dbt's nodes, with their configuration as far as it can be read without rendering them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from yaml import Node

from cascade_action.repair.dbt.project.layout import FileKind, Package, ProjectFile, as_mapping
from cascade_action.repair.dbt.template.segments import STRING, Segment, SegmentKind, segments
from cascade_action.repair.documents import child, data_of, scalar
from cascade_action.sql.names import Table
from cascade_action.util.lazy import cached_property

_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+)")
_CONFIG_CALL = re.compile(r"\{\{[-+]?\s*config\s*\(")
KEYS_WITH_COLUMNS = (
    *("unique_key", "event_time", "sort", "dist", "indexes", "zorder", "properties"),
    *("cluster_by", "clustered_by", "liquid_clustered_by", "bucketed_by", "partition_by", "partitioned_by"),
)
# These name columns too, but count only in a table that keeps its rows from one build to the next.
KEYS_OF_HISTORY = (
    *("incremental_predicates", "predicates", "merge_update_columns", "merge_exclude_columns"),
    *("check_cols", "updated_at"),
)
REBUILT = frozenset(("view", "table", "ephemeral"))  # each run makes them anew from their SQL
_KEPT_BY_WAREHOUSE = frozenset(("materialized_view", "dynamic_table", "external"))  # all rows still come from the SQL
_MAPPINGS = ("meta", "contract", "partition_by")  # without a `+`, any other mapping in dbt_project.yml is a folder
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
class DbtNode:
    """A model, snapshot, singular test, analysis or seed."""

    file: ProjectFile
    _read: Callable[[str], str] = field(repr=False)
    _declared: Callable[["DbtNode"], Declaration] = field(repr=False)
    _locate: Callable[["DbtNode"], Table] = field(repr=False)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def kind(self) -> FileKind:
        return self.file.kind

    @property
    def package(self) -> Package:
        return self.file.package

    @property
    def builds_a_table(self) -> bool:
        return self.kind in _SECTIONS

    @property
    def section(self) -> str:
        """Where YAML describes it; empty for what builds no table."""
        return _SECTIONS.get(self.kind, "")

    @property
    def place(self) -> tuple[str, ...]:
        """The keys that lead to it in that section of dbt_project.yml."""
        own = (self.version.of, f"v{self.version.number}") if self.version else (self.stem,)
        return self.package.name, *self.file.within.split("/")[:-1], *own

    @cached_property
    def stem(self) -> str:
        if self.kind is FileKind.SNAPSHOT and (block := _SNAPSHOT.search(self._read(self.path))):
            return block[1]
        return self.file.stem

    @property
    def version(self) -> Version | None:
        return self._declared(self).version

    @property
    def entries(self) -> tuple[Node, ...]:
        """Its YAML, if that has any settings. A version's own comes before its model's."""
        return self._declared(self).entries

    @property
    def name(self) -> str:
        """What `ref()` calls it."""
        return self.version.of if self.version else self.stem

    @cached_property
    def table(self) -> Table:
        table = self._locate(self)
        return replace(table, csv=self.path) if self.kind is FileKind.SEED else replace(table, model=self.path)

    def setting(self, key: str) -> Any:
        """A setting's value: from a literal in `config()`, else from its YAML entry, else from dbt_project.yml."""
        text = "" if self.kind is FileKind.SEED else self._read(self.path)
        if key in text and (literal := _literal_setting(text, key)):
            return literal
        declared = self.declared_setting(key)
        return self.project_setting(key) if declared is None else declared

    def declared_setting(self, key: str) -> Any:
        nodes = (child(entry, "config", key) for entry in self.entries)
        return data_of(next((node for node in nodes if node is not None), None))

    def project_setting(self, key: str) -> Any:
        values = list(self.project_settings(key))
        return values[-1] if values else None

    def project_settings(self, key: str) -> Iterator[Any]:
        """A setting's value at each level of dbt_project.yml that has one. The last wins, unless dbt merges them."""
        package = self.package
        for project in (package, package.root) if package.is_installed else (package,):
            level = as_mapping(project.settings.get(self.section))
            for step in (*self.place, "") if level else ():
                plain = level.get(key)
                if f"+{key}" in level:
                    yield level[f"+{key}"]
                elif plain is not None and (key in _MAPPINGS or not isinstance(plain, dict)):
                    yield plain
                level = as_mapping(level.get(step))

    def materializations(self, config: Mapping[str, Any]) -> set[str]:
        """What it may be built as, given the `config` that rendering set.

        There are several if Jinja in YAML chooses.
        """
        if self.kind is not FileKind.MODEL:
            return {"snapshot" if self.kind is FileKind.SNAPSHOT else "table"}
        return _outcomes(str(config.get("materialized") or self.setting("materialized") or "view"))

    def may_keep_rows(self, config: Mapping[str, Any]) -> bool:
        return not self.materializations(config) <= REBUILT | _KEPT_BY_WAREHOUSE

    def is_public(self, config: Mapping[str, Any]) -> bool:
        """Whether other projects may `ref` it."""
        declared = "".join(scalar(entry, "access") for entry in self.entries[-1:])
        return str(config.get("access") or declared or self.setting("access")) == "public"

    def has_versioned_contract(self, config: Mapping[str, Any]) -> bool:
        if not self.version:
            return False
        contracts = (config.get("contract"), self.declared_setting("contract"), self.project_setting("contract"))
        return bool(next((each["enforced"] for each in map(as_mapping, contracts) if "enforced" in each), False))


def config_calls(text: str) -> list[Segment]:
    """A template's `{{ config(…) }}` tags."""
    starts = {found.start() for found in _CONFIG_CALL.finditer(text)}
    last = max(starts, default=-1)
    tags = takewhile(lambda tag: tag.start <= last, segments(text))
    return [tag for tag in tags if tag.start in starts and tag.kind is SegmentKind.OUTPUT]


def _outcomes(template: str) -> set[str]:
    """What a setting may come to: `{{ 'table' if target.name == 'prod' else 'view' }}` gives table and view."""
    found = set()
    for kind, start, end in segments(template):
        if kind is SegmentKind.TEXT:
            found.update(template[start:end].split())
        elif kind is SegmentKind.OUTPUT:
            results = re.sub(r"\bif\b.*?\belse\b|var\([^,)]*", "", template[start:end])
            found.update([string[1:-1] for string in STRING.findall(results)] or [template])
    return found or {template}


def _literal_setting(text: str, key: str) -> str | None:
    pattern = re.compile(rf"""(?<![\w-]){key}["']?\s*[=:]\s*(["'])([^"']*)\1\s*[,)}}]""")
    if not pattern.search(text):
        return None
    return next((found[2] for _, *span in config_calls(text) if (found := pattern.search(text, *span))), None)
