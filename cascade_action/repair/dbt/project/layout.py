"""Sorts a folder's files by the dbt project that they belong to, and by what they are to it."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from cascade_action.errors import CascadeError
from cascade_action.repair.documents import load_text
from cascade_action.repair.format import Claim
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of

PROJECT_FILE = "dbt_project.yml"
_PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
_INSTALLED = ("dbt_packages", "dbt_modules")
_LOOKS_LIKE_DBT = re.compile(rb"\{\{-?\s*(?:ref|source|config)\s*\(")


class FileKind(StrEnum):
    MODEL = "model"
    SNAPSHOT = "snapshot"
    TEST = "test"
    ANALYSIS = "analysis"
    SEED = "seed"
    MACRO = "macro"


_FOLDERS = (
    (FileKind.MACRO, ("macro-paths",), ["macros"]),
    (FileKind.SNAPSHOT, ("snapshot-paths",), ["snapshots"]),
    (FileKind.TEST, ("test-paths",), ["tests"]),
    (FileKind.ANALYSIS, ("analysis-paths",), ["analyses", "analysis"]),
    (FileKind.SEED, ("seed-paths", "data-paths"), ["seeds", "data"]),
    (FileKind.MODEL, ("model-paths", "source-paths"), ["models"]),
)


@dataclass(eq=False)
class Package:
    folder: str  # ends with a slash, or is empty
    settings: dict[str, Any]
    importer: "Package | None" = None  # a project in this folder that has it as a package
    folders: list[tuple[str, FileKind]] = field(default_factory=list)  # the most specific first
    is_installed: bool = False  # `dbt deps` put it here, so its files are not the repository's to edit
    is_foreign: bool = False  # another project, which only lies within this one's folder

    @property
    def name(self) -> str:
        return str(self.settings.get("name", ""))

    @property
    def is_editable(self) -> bool:
        return not (self.is_installed or self.is_foreign)

    @property
    def root(self) -> "Package":
        return self.importer.root if self.importer else self

    def variables(self, with_importers: bool = True) -> dict[str, Any]:
        """The importer's vars win, and a var that is scoped to the package wins over a global one."""
        found: dict[str, Any] = {}
        package: Package | None = self
        while package:
            declared = as_mapping(package.settings.get("vars"))
            found |= declared | as_mapping(declared.get(self.name))
            package = package.importer if with_importers else None
        return found


@dataclass(frozen=True, slots=True)
class ProjectFile:
    path: str
    kind: FileKind
    package: Package
    within: str = ""  # its path below the folder of its kind


def as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class Layout:
    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str]) -> None:
        self.packages = _packages(files, paths)
        self.claims: dict[str, Claim] = {}
        self.code: list[ProjectFile] = []
        self.seeds: list[ProjectFile] = []
        self.properties: list[ProjectFile] = []
        self.fixtures: list[ProjectFile] = []
        for path in paths:
            if package := next((package for package in self.packages if path.startswith(package.folder)), None):
                self._place(path, package)
        for file in (*self.code, *self.seeds, *self.properties, *self.fixtures):
            is_searched = file.kind is FileKind.SEED or not file.package.is_foreign
            self.claims[file.path] = Claim.SEARCHED if is_searched else Claim.USED

    def _place(self, path: str, package: Package) -> None:
        extension = path.rpartition(".")[2].lower()
        if extension == "sql":  # outside dbt's paths it may be built output or an archive, so it is not plain SQL
            self.claims[path] = Claim.IGNORED
        elif path.removeprefix(package.folder) in (PROJECT_FILE, *_PACKAGE_LISTS) and not package.is_foreign:
            self.claims[path] = Claim.SEARCHED
        for folder, kind in package.folders:
            if path.startswith(folder) and (extension == "csv" or kind is not FileKind.SEED or extension[0] == "y"):
                self._add(ProjectFile(path, kind, package, path[len(folder) :]), extension)
                return

    def _add(self, file: ProjectFile, extension: str) -> None:
        if file.within.startswith(("target/", "dbt_packages/", ".")):
            return
        is_input = file.kind in (FileKind.SEED, FileKind.MACRO) and extension in ("csv", "sql")
        if file.package.is_foreign and not is_input:
            return  # a package's integration tests may still give it seeds and macros
        if extension in ("yml", "yaml"):
            self.properties.append(file)
        elif file.kind is FileKind.TEST and file.within.startswith("fixtures/") and extension != "py":
            self.fixtures.append(file)
        elif file.kind is FileKind.TEST and file.within.startswith("generic/") and extension == "sql":
            self.code.append(ProjectFile(file.path, FileKind.MACRO, file.package))
        elif extension == "csv" and file.kind is FileKind.SEED:
            self.seeds.append(file)
        elif extension == "sql" or (extension == "py" and file.kind is FileKind.MODEL):
            self.code.append(file)


def _packages(files: Mapping[str, bytes], paths: Sequence[str]) -> list[Package]:
    """The deepest first, so that the first one whose folder fits a path is its own."""
    found = sorted((path for path in paths if path.rpartition("/")[2] == PROJECT_FILE), key=len, reverse=True)
    packages = [Package(path.removesuffix(PROJECT_FILE), _settings(files, path)) for path in found]
    if not packages and any(path.endswith(".sql") and _LOOKS_LIKE_DBT.search(files[path]) for path in paths):
        packages = [Package("", {"model-paths": ["."]})]  # the models of a project, without its project file
    by_folder = {package.folder: package for package in packages}
    imports: dict[Package, list[Package]] = {}
    for package in packages:
        package.folders = _folders(package)
        local = [by_folder[folder] for folder in _local_packages(files, package) if folder in by_folder]
        installed = [other for other in packages if other.folder.startswith(_install_folders(package))]
        imports[package] = local + installed
        for other in installed:
            other.is_installed = True
        for other in imports[package]:
            if other.importer is None and package.root is not other:
                other.importer = package
    _mark_foreign(imports)
    return packages


def _install_folders(package: Package) -> tuple[str, ...]:
    chosen = package.settings.get("packages-install-path")
    folders = (_folder(package.folder, name) for name in (*_INSTALLED, chosen) if name)
    return tuple(folder for folder in folders if not package.folder.startswith(folder))


def _mark_foreign(imports: Mapping[Package, list[Package]]) -> None:
    """Ours are the outermost projects and all that they import."""
    ours = [p for p in imports if not any(other is not p and p.folder.startswith(other.folder) for other in imports)]
    for package in ours:
        ours += [other for other in imports[package] if other not in ours]
    for package in imports:
        package.is_foreign = package not in ours


def _settings(files: Mapping[str, bytes], path: str) -> dict[str, Any]:
    try:
        return as_mapping(load_text(text_of(files[path], limits.YAML_BYTES))) if path in files else {}
    except CannotTell as problem:
        raise CascadeError(f"{path}:{problem.line}: {problem.reason}") from None


def _local_packages(files: Mapping[str, bytes], package: Package) -> list[str]:
    paths = [package.folder + name for name in _PACKAGE_LISTS]
    listed = [_settings(files, path).get("packages") for path in paths if b"local" in files.get(path, b"")]
    entries = [as_mapping(entry) for entries in listed if isinstance(entries, list) for entry in entries]
    return [_folder(package.folder, entry["local"]) for entry in entries if "local" in entry]


def _folders(package: Package) -> list[tuple[str, FileKind]]:
    found = []
    for kind, keys, default in _FOLDERS:
        listed = next((package.settings[key] for key in keys if key in package.settings), default)
        found += [(_folder(package.folder, path), kind) for path in (listed if isinstance(listed, list) else [listed])]
    return sorted(found, key=lambda entry: -len(entry[0]))


def _folder(base: str, path: object) -> str:
    joined = posixpath.normpath(posixpath.join(base, str(path).replace("\\", "/")))
    return "" if joined == "." else joined + "/"
