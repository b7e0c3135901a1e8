"""Sorts a folder's files by the dbt project that they belong to, and by what they are to it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from cascade_action.errors import CascadeError
from cascade_action.repair.documents import load_text
from cascade_action.repair.format import Claim
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of
from cascade_action.util.graphs import reached
from cascade_action.util.lazy import cached_property

PROJECT_FILE = "dbt_project.yml"
PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
_VARS_FILE = "vars.yml"
SETTINGS_FILES = (PROJECT_FILE, _VARS_FILE, *PACKAGE_LISTS)
_TEMPLATE_SUFFIXES = (".sql.j2", ".sql.jinja", ".sql.jinja2")
_INSTALLED = ("dbt_packages", "dbt_modules")
_LOOKS_LIKE_DBT = re.compile(rb"\{\{-?\s*(?:ref|source|config)\s*\(")


class FileKind(StrEnum):
    MODEL = "model"
    SNAPSHOT = "snapshot"
    TEST = "test"
    ANALYSIS = "analysis"
    SEED = "seed"
    MACRO = "macro"
    FUNCTION = "function"


_FOLDERS = (
    (FileKind.MACRO, ("macro-paths",), ["macros"]),
    (FileKind.SNAPSHOT, ("snapshot-paths",), ["snapshots"]),
    (FileKind.TEST, ("test-paths",), ["tests"]),
    (FileKind.ANALYSIS, ("analysis-paths",), ["analyses", "analysis"]),
    (FileKind.SEED, ("seed-paths", "data-paths"), ["seeds", "data"]),
    (FileKind.FUNCTION, ("function-paths",), ["functions"]),
    (FileKind.MODEL, ("model-paths", "source-paths"), ["models"]),
)


@dataclass(eq=False)
class Package:
    folder: str  # ends with a slash, or is empty
    settings: dict[str, Any]
    importer: "Package | None" = None  # a project in this folder that has it as a package
    imports: list["Package"] = field(default_factory=list, repr=False)
    is_installed: bool = False  # `dbt deps` put it here, so its files are not the repository's to edit
    is_foreign: bool = False  # another project, which only lies within this one's folder or shares files with it

    @property
    def name(self) -> str:
        return str(self.settings.get("name", ""))

    @property
    def is_editable(self) -> bool:
        return not (self.is_installed or self.is_foreign)

    @property
    def root(self) -> "Package":
        return self.importer.root if self.importer else self

    @cached_property
    def folders(self) -> list[tuple[str, FileKind]]:
        """Each folder that it names, with the kind of its files. The most specific comes first."""
        found = []
        for kind, keys, default in _FOLDERS:
            listed = next((self.settings[key] for key in keys if key in self.settings), default)
            found += [(_folder(self.folder, path), kind) for path in (listed if isinstance(listed, list) else [listed])]
        return sorted(found, key=lambda entry: -len(entry[0]))

    @property
    def docs_folders(self) -> list[str]:
        """The folders that it names for `{% docs %}` blocks alone."""
        return [_folder(self.folder, path) for path in as_list(self.settings.get("docs-paths"))]

    def reaches(self, path: str) -> bool:
        """Whether the file is in a folder that it names outside its own, such as `../sources`."""
        return any(holds(folder, path) for folder in self._outer_folders)

    @cached_property
    def _outer_folders(self) -> list[str]:
        return [folder for folder, _ in self.folders if not holds(self.folder, folder)]

    def variables(self, with_importers: bool = True) -> dict[str, Any]:
        """Its vars. The importer's win, and one that is scoped to the package wins over a global one."""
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

    @property
    def real_path(self) -> str:
        """Its path without any `./`, which is the same for all projects that build it."""
        return posixpath.normpath(self.path)

    @property
    def stem(self) -> str:
        """`orders` for `orders.sql` and for `orders.sql.j2`."""
        return _without_template_suffix(self.path).rpartition("/")[2].rpartition(".")[0]


def as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


class Layout:
    """A file that several projects use is listed once for each, as each reads it with its own settings."""

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str]) -> None:
        self.packages = _packages(files, paths)
        self.claims: dict[str, Claim] = {}
        self.code: list[ProjectFile] = []
        self.seeds: list[ProjectFile] = []
        self.properties: list[ProjectFile] = []
        self.fixtures: list[ProjectFile] = []
        self.used_elsewhere: dict[str, str] = {}  # by path: the folder of a project that is not here to be proved
        self._files = files
        self._times_built: dict[str, int] = {}
        neighbours = [package for package in self.packages if package.is_foreign and is_outside(package.folder)]
        for path in paths:
            home = next((package.folder for package in self.packages if holds(package.folder, path)), None)
            for package in self.packages:
                if package.folder == home or (package.is_editable and package.reaches(path)):
                    self._place(path, package)
            for package in neighbours if is_outside(path) else ():
                if any(holds(folder, path) for user in (package, *package.imports) for folder, _ in user.folders):
                    self.used_elsewhere[path] = package.folder.rstrip("/")
        for file in (*self.code, *self.seeds, *self.properties, *self.fixtures):
            if file.kind is FileKind.SEED or not file.package.is_foreign:
                self.claims[file.real_path] = Claim.SEARCHED
            elif self.claims.get(file.real_path) is not Claim.SEARCHED:
                self.claims[file.real_path] = Claim.USED
        for package in {file.package for file in self.seeds if file.package.is_foreign}:
            if not is_outside(package.folder) and package.folder + PROJECT_FILE in self._files:
                self.claims[package.folder + PROJECT_FILE] = Claim.SEARCHED  # it has its seeds' settings

    def package_of(self, path: str) -> Package:
        """The first project that uses the file, or else the one around it."""
        around = (package for package in self.packages if path.startswith(package.folder))
        return self._first_users.get(path) or next(around, self.packages[-1])

    @cached_property
    def _first_users(self) -> dict[str, Package]:
        return {file.path: file.package for file in reversed((*self.properties, *self.code, *self.fixtures))}

    def _place(self, path: str, package: Package) -> None:
        plain = _without_template_suffix(path)
        if plain != path and plain in self._files:
            return  # it is the template from which that file is made
        extension = plain.rpartition(".")[2].lower()
        # Outside dbt's paths it may be built output or an archive, so it is plain SQL only in Airflow's folders.
        if extension == "sql" and not path.removeprefix(package.folder).startswith(("dags/", "include/", "airflow/")):
            self.claims[path] = Claim.IGNORED
        elif path.removeprefix(package.folder) in SETTINGS_FILES and not package.is_foreign:
            self.claims[path] = Claim.SEARCHED
        for folder, kind in package.folders:
            if holds(folder, path) and (extension == "csv" or kind is not FileKind.SEED or extension[0] == "y"):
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
        elif extension == "sql" and (file.kind is FileKind.MACRO or _is_generic_test(file)):
            self.code.append(replace(file, kind=FileKind.MACRO))
        elif extension == "csv" and file.kind is FileKind.SEED:
            self.seeds.append(self._distinct(file))
        elif extension == "sql" or (extension == "py" and file.kind is FileKind.MODEL):
            self.code.append(self._distinct(file))

    def _distinct(self, file: ProjectFile) -> ProjectFile:
        """Nodes are known by their paths, so each further project that builds a file spells it with one more `./`."""
        earlier = self._times_built.get(file.path, 0)
        self._times_built[file.path] = earlier + 1
        return replace(file, path="./" * earlier + file.path) if earlier else file


def is_outside(path: str) -> bool:
    return path.startswith("../")


def holds(folder: str, path: str) -> bool:
    return path.startswith(folder) and not path.startswith("../", len(folder))


def named_folders(files: Mapping[str, bytes], folder: str) -> tuple[list[str], list[str]]:
    """The folders that the project in `folder` names: those of its own files, and those of its local packages."""
    package = _package(files, folder)
    return [path for path, _ in package.folders], _local_packages(files, package)


def _without_template_suffix(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(_TEMPLATE_SUFFIXES) else path


def _is_generic_test(file: ProjectFile) -> bool:
    return file.kind is FileKind.TEST and file.within.startswith("generic/")


def _packages(files: Mapping[str, bytes], paths: Sequence[str]) -> list[Package]:
    """The deepest first, so that the first one whose folder fits a path is its own."""
    found = sorted((path for path in paths if path.rpartition("/")[2] == PROJECT_FILE), key=len, reverse=True)
    packages = [_package(files, path.removesuffix(PROJECT_FILE)) for path in found]
    own_sql = (path for path in paths if path.endswith(".sql") and not is_outside(path))
    if not packages and any(_LOOKS_LIKE_DBT.search(files[path]) for path in own_sql):
        packages = [Package("", {"model-paths": ["."]})]  # the models of a project, without its project file
    by_folder = {package.folder: package for package in packages}
    for package in packages:
        local = [by_folder[folder] for folder in _local_packages(files, package) if folder in by_folder]
        installed = [other for other in packages if other.folder.startswith(_install_folders(package))]
        package.imports = local + installed
        for other in installed:
            other.is_installed = True
    _mark_foreign(packages)
    for package in sorted(packages, key=lambda package: package.is_foreign):
        for other in package.imports:
            if other.importer is None and package.root is not other:
                other.importer = package
    return sorted([*packages, *_further_imports(packages)], key=lambda package: -len(package.folder))


def _further_imports(packages: list[Package]) -> Iterator[Package]:
    """A copy of a local package for each project after the first that imports it."""
    for project in (package for package in packages if package.is_editable and package.importer is None):
        imported = _with_imports([project])
        yield from (replace(p, importer=project) for p in imported if p.is_editable and p.root is not project)


def _with_imports(packages: list[Package]) -> list[Package]:
    return reached(packages, lambda package: package.imports)


def _package(files: Mapping[str, bytes], folder: str) -> Package:
    settings = settings_in(files, folder + PROJECT_FILE)
    if variables := settings_in(files, folder + _VARS_FILE).get("vars"):
        settings["vars"] = variables  # dbt refuses a project that has them in both files
    return Package(folder, settings)


def _install_folders(package: Package) -> tuple[str, ...]:
    chosen = package.settings.get("packages-install-path")
    folders = (_folder(package.folder, name) for name in (*_INSTALLED, chosen) if name)
    return tuple(folder for folder in folders if not package.folder.startswith(folder))


def _mark_foreign(packages: list[Package]) -> None:
    """Ours are the outermost projects within the folder, and all that they import."""
    inside = [package for package in packages if not is_outside(package.folder)]
    outermost = [p for p in inside if not any(other is not p and holds(other.folder, p.folder) for other in inside)]
    ours = _with_imports(outermost)
    for package in packages:
        package.is_foreign = package not in ours


def settings_in(files: Mapping[str, bytes], path: str) -> dict[str, Any]:
    try:
        return as_mapping(load_text(text_of(files[path], limits.YAML_BYTES))) if path in files else {}
    except CannotTell as problem:
        raise CascadeError(f"{path}:{problem.line}: {problem.reason}") from None


def _local_packages(files: Mapping[str, bytes], package: Package) -> list[str]:
    paths = [package.folder + name for name in PACKAGE_LISTS]
    listed = [settings_in(files, path).get("packages") for path in paths if b"local" in files.get(path, b"")]
    entries = [as_mapping(entry) for entries in listed if isinstance(entries, list) for entry in entries]
    return [_folder(package.folder, entry["local"]) for entry in entries if "local" in entry]


def _folder(base: str, path: object) -> str:
    joined = posixpath.normpath(posixpath.join(base, str(path).replace("\\", "/")))
    return "" if joined == "." else joined + "/"
