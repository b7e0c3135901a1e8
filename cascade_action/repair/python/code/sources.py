"""A folder's Python files: their text, which of them have a word, and which one an import means."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from cascade_action.repair.placeholders.rendering import Rendering
from cascade_action.repair.python.code.module import PythonModule, whole_file
from cascade_action.repair.word_index import WordIndex
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

CodeOf = Callable[[str, str], Rendering]  # from a file's path and text to its Python. It may raise `CannotTell`

_NOT_OWN = re.compile(r"^\.\./|(?:^|/)(?:node_modules|dbt_packages|dbt_modules|site-packages|\.venv|\.terraform)/")
_SETS_ATTRIBUTE = re.compile(r"\n[ \t]*+(?:\w++\.)*?(\w++)\.(\w++) *\+?=(?!=)")
_ON_THE_PATH = ("dags", "plugins", "src", "include", "lib")


def own_python(paths: Iterable[str]) -> list[str]:
    """The `.py` files among these, but for installed packages."""
    return sorted(path for path in paths if path.endswith(".py") and is_own(path))


def is_own(path: str) -> bool:
    return not _NOT_OWN.search(path)


def module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    return posixpath.basename(path.removesuffix("/__init__.py").removesuffix(".py"))


class PythonFiles:
    """`paths` may have files that are not `.py`, such as notebooks, if `code_of` gives their Python."""

    def __init__(self, files: Mapping[str, bytes], paths: Iterable[str], code_of: CodeOf = whole_file) -> None:
        self.files = files
        self.paths = dict.fromkeys(paths)
        self._code_of = code_of
        self.having, self.importers = cache(self._having), cache(self._importers)
        self.path_of = cache(self._path_of)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self.files, self.paths)

    def text(self, path: str) -> str:
        return text_of(self.files[path], limits.PYTHON_BYTES)

    def parsed(self, path: str, text: str) -> PythonModule | CannotTell:
        return _parsed(path, text, self._code_of)

    @cached_property
    def set_attributes(self) -> set[tuple[str, str]]:
        """The owner and the name in each `config.TABLE = …`, in lower case."""
        return {each for text in self.words.texts.values() for each in _SETS_ATTRIBUTE.findall(text)}

    def _having(self, name: str) -> list[str]:
        """The files with this word, in this letter case."""
        return sorted(path for path in self.words.having([name.lower()]) if name.encode() in self.files[path])

    def _importers(self, path: str, name: str) -> list[str]:
        """The other files that may import a module's global, also by way of a module that imports it."""
        found = [path]
        for home in found:
            word = module_name(home)
            inside = (each for each in self.paths if each.startswith(home.removesuffix("__init__.py")))
            near = {*self.having(word), *(inside if home.endswith("/__init__.py") else ())}
            named = near.intersection(self.having(name))
            found += sorted({*named, *(each for each in near if b"import *" in self.files[each])}.difference(found))
            if len(found) > limits.PYTHON_USERS:
                raise CannotTell(f"more than the limit of {limits.PYTHON_USERS} modules may import {name}")
        return [each for each in found[1:] if name.encode() in self.files[each]]

    def _path_of(self, dotted: str, importer: str) -> str | None:
        """From the importer's folder or one above it; else from the one folder that may be on Python's path."""
        name, folders = dotted.lstrip("."), importer.split("/")[:-1]
        level = len(dotted) - len(name)
        if not dotted or (not level and name.partition(".")[0] in sys.stdlib_module_names):
            return None
        depths = [len(folders) - level + 1] if level else range(len(folders), -1, -1)
        for base in ("/".join([*folders[:depth], *filter(None, name.split("."))]) for depth in depths if depth >= 0):
            for path in (f"{base}.py", f"{base}/__init__.py".lstrip("/")):
                if path in self.paths and (level or path != importer):
                    return path
        tail = "/" + name.replace(".", "/")
        fitting = (each for each in self._by_name.get(name.rpartition(".")[2], ()) if each[0].endswith(tail))
        found = [path for module, path in fitting if self._is_root(module.removesuffix(tail))]
        return found[0] if len(found) == 1 and not level else None

    def _is_root(self, folder: str) -> bool:
        return posixpath.basename(folder) in _ON_THE_PATH or f"{folder}/__init__.py" not in self.paths

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        modules = ((path.removesuffix(".py").removesuffix("/__init__"), path) for path in self.paths)
        return grouped((posixpath.basename(module), (module, path)) for module, path in modules)


@lru_cache(maxsize=512)
def _parsed(path: str, text: str, code_of: CodeOf) -> PythonModule | CannotTell:
    try:
        return PythonModule(path, code_of(path, text))
    except CannotTell as problem:
        return problem
