"""The YAML files beside the models. One is parsed only when its text has a word that matters."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from yaml import Node

from cascade_action.repair.dbt.project.layout import PROJECT_FILE, Package, ProjectFile
from cascade_action.repair.dbt.project.nodes import Declaration, Version
from cascade_action.repair.documents import Cursor, Document, child, document_of, items, scalar, walk
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word, lowered, text_of
from cascade_action.util.lazy import cached_property

# What changes a model's name or place, says how it keeps history or who may read it, or runs SQL on it.
_SETTINGS = (
    "access:",
    "alias:",
    "config:",
    "contract:",
    "group:",
    "versions:",
    "schema:",
    "database:",
    "dataset:",
    "project:",
    "catalog:",
    "enabled:",
    "materialized:",
    "on_schema_change:",
    "hook:",
)
_CODE = re.compile(r"\{[{%]|\bvar\s*\(")
_END_OF_KEY = re.compile(r"""["' ]:""")


@dataclass(frozen=True)
class YamlEntry:
    """One item of a top-level list, such as `sources` or `unit_tests`."""

    file: ProjectFile
    at: Cursor

    @property
    def node(self) -> Node:
        assert self.at.node
        return self.at.node


class SchemaFiles:
    def __init__(self, files: list[ProjectFile], contents: Mapping[str, bytes]) -> None:
        self._files = files
        self._paths = {file.path for file in files}
        self._contents = contents
        self._documents: dict[str, Document | CannotTell] = {}

    def entries(self, section: str, *choices: Collection[str]) -> Iterator[YamlEntry]:
        """The items of a section, from the files that have some text out of each of the choices."""
        for file, document in self.documents([f"{section}:"], *choices):
            yield from (YamlEntry(file, at) for at in document.top.child(section).items())

    def documents(self, *choices: Collection[str]) -> Iterator[tuple[ProjectFile, Document]]:
        """The files that can be parsed and have some text out of each of the choices."""
        for file, text in self._texts:
            if all(any(word.lower() in text for word in words) for words in choices if words):
                document = self._document(file.path)
                if isinstance(document, Document):
                    yield file, document

    def project_file(self, package: Package) -> Cursor:
        """The top of its dbt_project.yml, which is empty for a folder of models that has none."""
        path = package.folder + PROJECT_FILE
        document = self._document(path) if package.settings and path in self._contents else Document("", path)
        if isinstance(document, CannotTell):
            raise document
        return document.top

    def mention(self, word: str) -> bool:
        return bool(self._paths_with(word.lower()))

    def mention_in_code(self, word: str) -> bool:
        """Whether a value has the word beside Jinja or a `var(…)`, which dbt renders without braces for a test."""
        word = word.lower()
        values = (value for path in self._paths_with(word) for value in self._strings(path))
        return any(has_word(value, word) and _CODE.search(value) for value in map(str.lower, values))

    def _paths_with(self, word: str) -> list[str]:
        return [file.path for file, text in self._texts if has_word(text, word)]

    def _strings(self, path: str) -> list[str]:
        """The whole text is one, if it cannot be parsed."""
        document = self._document(path)
        if isinstance(document, CannotTell):
            return [lowered(self._contents[path])]
        return [scalar(node) for node in walk(document.root)]

    def has_key(self, key: str) -> bool:
        return any(f"{key}:" in text for _, text in self._texts)

    def root(self, path: str) -> Node | None:
        """A file's top node; None if it is empty or is not one of these files. Raises `CannotTell`."""
        document = self._document(path) if path in self._paths else None
        if isinstance(document, CannotTell):
            raise document
        return document.root if document else None

    def unreadable(self, *words: str) -> Iterator[tuple[str, CannotTell]]:
        """The files that have any of the words and cannot be parsed."""
        for file, text in self._texts:
            if any(has_word(text, word.lower()) for word in words):
                document = self._document(file.path)
                if isinstance(document, CannotTell):
                    yield file.path, document

    @cached_property
    def declarations(self) -> dict[tuple[Package, str], Declaration]:
        """The entries of models, snapshots and seeds that have settings, by package and file stem."""
        found = {}
        for section in ("models", "snapshots", "seeds"):
            for entry in self.entries(section, _SETTINGS):
                for stem, declaration in _declarations(entry.node):
                    found[entry.file.package, stem] = declaration
        return found

    @cached_property
    def _texts(self) -> list[tuple[ProjectFile, str]]:
        """For searching: in lower case, and with each key as `key:`, also where it is quoted as in JSON."""
        return [(file, _END_OF_KEY.sub(":", lowered(self._contents[file.path]))) for file in self._files]

    def _document(self, path: str) -> Document | CannotTell:
        if path not in self._documents:
            try:
                self._documents[path] = document_of(text_of(self._contents[path], limits.YAML_BYTES), path)
            except CannotTell as problem:
                self._documents[path] = problem
        return self._documents[path]


def _declarations(node: Node) -> Iterator[tuple[str, Declaration]]:
    name, versions = scalar(node, "name"), items(child(node, "versions"))
    if not versions:
        yield name, Declaration((node,))
    numbers = [scalar(version, "v") for version in versions]
    latest = scalar(node, "latest_version") or max(numbers, key=lambda number: (len(number), number), default="")
    for number, version in zip(numbers, versions, strict=True):
        declaration = Declaration((version, node), Version(name, number, number == latest))
        yield scalar(version, "defined_in") or f"{name}_v{number}", declaration
        if number == latest and not scalar(version, "defined_in"):
            yield name, declaration
