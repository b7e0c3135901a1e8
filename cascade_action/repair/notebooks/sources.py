"""A folder's Python files together with its notebooks, which import those and `%run` each other."""

import posixpath
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import cast

from cascade_action.repair.notebooks.code import RUN, RUN_MODULE, notebook_of
from cascade_action.repair.notebooks.databricks import HEADER, LANGUAGES
from cascade_action.repair.notebooks.jupyter import jupyter_code
from cascade_action.repair.placeholders.rendering import Rendering
from cascade_action.repair.python.code.module import whole_file
from cascade_action.repair.python.code.sources import PythonFiles, is_own, own_python
from cascade_action.repair.word_index import WordIndex
from cascade_action.sql import limits
from cascade_action.sql.text import text_of
from cascade_action.util.graphs import reached
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

SUFFIXES = (".ipynb", *LANGUAGES)


def notebooks_among(files: Mapping[str, bytes], paths: Iterable[str]) -> list[str]:
    own = (path for path in paths if path.lower().endswith(SUFFIXES) and is_own(path))
    found = (path for path in own if _is_notebook(path, lossy_text(files[path][:200])))
    return [path for path in found if len(files[path]) <= limits.NOTEBOOK_BYTES]


class PythonAndNotebooks(PythonFiles):
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.notebooks = dict.fromkeys(notebooks_among(files, files))
        super().__init__(files, sorted({*own_python(files), *self.notebooks}), _code_of)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self._code, self.paths)

    def text(self, path: str) -> str:
        return text_of(self.files[path], limits.NOTEBOOK_BYTES) if path in self.notebooks else super().text(path)

    def _importers(self, path: str, name: str) -> list[str]:
        found = reached([path, *super()._importers(path, name)], lambda each: self._runners.get(each, ()))
        return [each for each in found[1:] if name.encode(errors="replace") in self._code[each]]

    def run_by(self, path: str) -> list[str]:
        """The files that a notebook runs, also by way of others."""
        return reached([path], lambda each: self._runs.get(each, ()))[1:]

    def _path_of(self, dotted: str, importer: str) -> str | None:
        if dotted.startswith(RUN_MODULE) and "." not in dotted:
            return self._meant(bytes.fromhex(dotted.removeprefix(RUN_MODULE)).decode(), importer)
        return super()._path_of(dotted, importer)

    def _meant(self, written: str, runner: str) -> str | None:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(runner), written))
        return next((name + each for each in ("", *SUFFIXES) if name + each in self.paths), None)

    @cached_property
    def _code(self) -> Mapping[str, bytes]:
        """For searches: without outputs, and without the escapes of JSON."""
        jupyter = (path for path in self.notebooks if path.lower().endswith(".ipynb"))
        code = {path: jupyter_code(lossy_text(self.files[path])).encode(errors="replace") for path in jupyter}
        return ChainMap(code, cast(dict[str, bytes], self.files))

    @cached_property
    def _runs(self) -> dict[str, list[str]]:
        texts = ((path, lossy_text(self._code[path])) for path in self.notebooks if b"%run" in self._code[path])
        written = ((path, "".join(each)) for path, text in texts for each in RUN.findall(_without_marks(text)))
        return grouped((path, other) for path, name in written if (other := self._meant(name, path)))

    @cached_property
    def _runners(self) -> dict[str, list[str]]:
        return grouped((other, path) for path, others in self._runs.items() for other in others)


def _is_notebook(path: str, start: str) -> bool:
    return path.lower().endswith(".ipynb") or HEADER.match(start) is not None


def _without_marks(text: str) -> str:
    return text.replace("# MAGIC", "").replace("-- MAGIC", "").replace("// MAGIC", "")


def _code_of(path: str, text: str) -> Rendering:
    return notebook_of(path, text).code if _is_notebook(path, text) else whole_file(path, text)
