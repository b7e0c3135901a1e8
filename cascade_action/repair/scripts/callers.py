"""The Python around a folder's scripts. None of it is read until a script's placeholders need it."""

from collections.abc import Collection, Mapping

from cascade_action.repair.notebooks.sources import PythonAndNotebooks
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.editable import editable_python
from cascade_action.repair.python.frames.queries import QueriesAndReads
from cascade_action.repair.python.literal_users import LiteralUsers
from cascade_action.repair.python.split_names import SplitNames
from cascade_action.repair.python.sql_files import SqlFileCallers
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.production import Production
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property


class ScriptCallers(SqlFileCallers):
    def __init__(self, files: Mapping[str, bytes], scripts: Collection[str], production: Production) -> None:
        super().__init__(files, scripts, lambda: Program(PythonAndNotebooks(files), production))

    @cached_property
    def users(self) -> LiteralUsers:
        return LiteralUsers(
            QueriesAndReads(self.program), self, lambda path: bool(editable_python(self._files, [path]))
        )

    def may_give(self, table: str) -> bool:
        """Whether any Python has this name, and so may give it to a template."""
        return bool(self.program.sources.words.having(longest_words([table])) or self._split_names.files(table))

    @cached_property
    def _split_names(self) -> SplitNames:
        return SplitNames(self.program)

    def keeps_shape(self, patched: Overlay) -> bool:
        """Whether the Python stays as it is but for the text of its strings. Raises `CannotTell`."""
        if (after := self.patched(patched)) is self:
            return True
        return all(
            self.program.module(path).shape == after.program.module(path).shape for path in after.program.overlay
        )
