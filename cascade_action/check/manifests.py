"""Two dbt manifests as a change. Each is turned back into a small project, so that the one engine can read it."""

import json
import posixpath
import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cascade_action.check.candidate import Candidate, changed_between, digest
from cascade_action.config.settings import RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.repair import dialect_of
from cascade_action.util.text import MEGABYTE, read_text

_LARGEST = 500 * MEGABYTE
_SETTINGS = ("materialized", "unique_key", "incremental_strategy", "on_schema_change", "full_refresh", "contract")


class _Column(BaseModel):
    name: str
    data_type: str | None = None


class _Node(BaseModel):
    resource_type: str
    name: str
    package_name: str
    original_file_path: str
    alias: str | None = None
    version: str | int | float | None = None
    relation_name: str | None = None
    language: str = "sql"
    compiled_code: str | None = None
    checksum: dict[str, str] = {}
    config: dict[str, object] = {}
    columns: dict[str, _Column] = {}

    @property
    def stem(self) -> str:
        return self.name if self.version is None else f"{self.name}_v{self.version}"


class _Metadata(BaseModel):
    project_name: str | None = None
    adapter_type: str | None = None


class _Manifest(BaseModel):
    metadata: _Metadata
    nodes: dict[str, _Node]

    def of_type(self, *kinds: str) -> list[_Node]:
        return [node for node in self.nodes.values() if node.resource_type in kinds]


def from_manifests(repo: RepoConfig, base_file: Path, head_file: Path) -> Candidate:
    (base, old), (head, new) = _read(base_file), _read(head_file)
    before, after = _project(old), _project(new)
    seeds = {seed.name: seed.checksum for seed in old.of_type("seed")}
    gaps = [
        f"the seed {seed.name} changes, and a manifest does not hold its rows"
        for seed in new.of_type("seed")
        if seeds.get(seed.name, seed.checksum) != seed.checksum
    ]
    dialect = repo.dialect or dialect_of(new.metadata.adapter_type or "")
    repo = repo.model_copy(update={"project_dir": ".", "dialect": dialect})
    return Candidate(repo, base, head, before, after, changed_between(before, after), tuple(gaps), is_compiled=True)


def _read(path: Path) -> tuple[str, _Manifest]:
    text = read_text(path, _LARGEST)
    try:
        manifest = _Manifest.model_validate_json(text)
    except ValidationError:
        raise CascadeError(f"{path} is not a dbt manifest; give dbt's target/manifest.json") from None
    for node in manifest.of_type("model"):
        if node.compiled_code is None:
            raise CascadeError(f"{path} has no SQL for {node.name}; make it with `dbt compile --full-refresh`")
    return digest(text.encode()), manifest


def _project(manifest: _Manifest) -> dict[str, bytes]:
    name = manifest.metadata.project_name
    files = {"dbt_project.yml": json.dumps({"name": name or "project", "model-paths": ["."], "snapshot-paths": []})}
    # A relation's schema depends on the target that was compiled for, so each goes back to being a ref().
    refs = {
        node.relation_name: node.stem for node in manifest.of_type("model", "seed", "snapshot") if node.relation_name
    }
    relations = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, refs)) or '(?!)'})(?!\w)")
    for node in manifest.of_type("model", "snapshot"):
        package = "" if name in (None, node.package_name) else node.package_name
        path = posixpath.join(package, posixpath.dirname(node.original_file_path.replace("\\", "/")), node.stem)
        if node.language == "python":
            files[f"{path}.py"] = node.compiled_code or ""
        else:
            pieces = relations.split((node.compiled_code or "").replace("{", "{{ '{' }}"))
            pieces[1::2] = [f"{{{{ ref({refs[relation]!r}) }}}}" for relation in pieces[1::2]]
            settings = {key: node.config.get(key) for key in _SETTINGS}
            arguments = (f"{key}={value!r}" for key, value in (settings | {"alias": node.alias}).items() if value)
            files[f"{path}.sql"] = f"{{{{ config({', '.join(arguments)}) }}}}" + "".join(pieces)
        if isinstance(contract := node.config.get("contract"), dict) and contract.get("enforced"):
            columns = [column.model_dump() for column in node.columns.values()]
            files[f"{path}.yml"] = json.dumps({"models": [{"name": node.stem, "columns": columns}]})
    return {path: text.encode(errors="replace") for path, text in files.items()}
