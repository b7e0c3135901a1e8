"""One file of plain SQL. Its CREATE statements say which tables it builds."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from cascade_action.repair.migrations import applied_changesets
from cascade_action.repair.placeholders.context import code_only
from cascade_action.repair.placeholders.rendering import HOLE
from cascade_action.repair.placeholders.source_maps import ScriptSourceMaps
from cascade_action.repair.placeholders.variants import ScriptVariant, of_all_callers, variants_of
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import UNKNOWN, Name, Table
from cascade_action.sql.rules import ModelRules, RowHistory
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import Overlay, lowered, words_of
from cascade_action.util.lazy import cached_property

if TYPE_CHECKING:
    from cascade_action.repair.scripts.callers import ScriptCallers

_PART = r"""(?:[\w$-]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_CREATE = re.compile(
    rf"\bcreate\s+(?:\w+\s+){{0,5}}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?({_PART}(?:\.{_PART})*)", re.IGNORECASE
)
_WRITE = re.compile(rf"\b(?:insert|merge)\s+(?:into|overwrite)\s+(?:table\s+)?({_PART}(?:\.{_PART})*)", re.IGNORECASE)
_QUERY = re.compile(r"(?:\A|;)[\s(]*(?:select|with)\b", re.IGNORECASE)
_TABLE_BY_PLACEHOLDER = re.compile(r"\b(?:from|join|into|update|using)\s+[\w.`\"]*(?:\$?\{|\$\()")
OPEN_TABLE = re.compile(rf"""\b(?:from|join|into|update|using)\s+([\w."`-]*{HOLE.pattern}[\w"`]*+)(?!\.)""")


class SqlScript(Model):
    """A file of SQL as a model. Of Liquibase's formatted SQL, only the changesets that run again count."""

    def __init__(
        self, files: Mapping[str, bytes], path: str, target: Target, callers: "ScriptCallers | None" = None
    ) -> None:
        super().__init__(files, path, target)
        self._callers = callers
        self.rules = _ScriptRules(self)

    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        groups = self._as_called(overlay) if overlay else self._by_caller
        return [variant.given(warehouse.changed) for variant in of_all_callers(groups, warehouse)]

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        maps = ScriptSourceMaps(self.path, self.text({}), of_all_callers(self._by_caller, warehouse))
        if self._callers and maps.given_spans:
            self._callers.users.share(maps)
        return maps

    def keeps_callers(self, patched: Overlay) -> bool:
        """Whether the Python that runs it would change only in the text of its strings."""
        with suppress(CannotTell):
            return not self._callers or self._callers.keeps_shape(patched)
        return False

    @property
    def relation(self) -> str:
        names = self._named(_WRITE) or self._named(_CREATE)
        return names[-1].dotted if names and UNKNOWN not in names[-1].table else ""

    @cached_property
    def creates(self) -> list[Name]:
        return [name for name in self._named(_CREATE) if UNKNOWN not in name.table]

    @cached_property
    def builds_unnamed_table(self) -> bool:
        return len(self._named(_CREATE)) > len(self.creates)

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        return {parts: table for parts, table in super().built_tables(branch).items() if UNKNOWN not in parts[-1]}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        with suppress(CannotTell):
            if problem.reason != TOO_DEEP and any(variant.open_names for variant in self._called):
                return False  # it was bound, and its holes were found not to be that table
        return super().may_read(diff, is_changed, problem) or self.may_fill_in(diff)

    @property
    def has_placeholders(self) -> bool:
        """Whether rendering changes its text, or fails."""
        with suppress(CannotTell):
            return [variant.branch.sql for variant in self._variants] != [self.text({})]
        return True

    def uses_table(self, binder: ProjectBinder, diff: SchemaDiff) -> bool:
        """Whether a statement that is bound reads or writes the diff's table. Raises `CannotTell`."""
        tables = (table for branch in binder.bind(self, BEFORE) for table in branch.tables.values())
        return any(binder.is_changed_by(diff, table) for table in tables)

    def may_fill_in(self, diff: SchemaDiff) -> bool:
        """Whether a placeholder gives the table's name, or may. If it could be any, a column must be named too."""
        table, words = diff.name.table, self._words
        names_column = any(words_of(diff.leaf(column)) <= words for column in diff.columns)
        return any(fnmatchcase(table, each) and (names_column or each.strip("*_")) for each in self._table_patterns)

    @property
    def has_open_table(self) -> bool:
        return any("*" in each for each in self._table_patterns)

    def is_given(self, words: Collection[str]) -> bool:
        """Whether the values of the Python that runs it bring one of these words."""
        with suppress(CannotTell):
            return any(words_of(variant.branch.sql).intersection(words) for variant in self._called)
        return False

    @cached_property
    def returns_to_python(self) -> bool:
        return bool(_QUERY.search(self._code) and self._callers and self._callers.calls(self.path))

    def _as_called(self, overlay: Overlay) -> list[list[ScriptVariant]]:
        """Its variants for each caller, for which their Python has to be parsed."""
        text = self.text(overlay)
        if not (self._callers and self.has_placeholders):
            return [variants_of(self.path, text, self.target)]
        callers = self._callers.patched(overlay).callers(self.path, text)
        return [variants_of(self.path, text, self.target, each) for each in callers]

    @cached_property
    def _by_caller(self) -> list[list[ScriptVariant]]:
        return self._as_called({}) if self.has_placeholders else [self._variants]

    @property
    def _called(self) -> list[ScriptVariant]:
        return [variant for variants in self._by_caller for variant in variants]

    @cached_property
    def _words(self) -> frozenset[str]:
        return words_of(lowered(self.files[self.path]))

    @cached_property
    def _table_patterns(self) -> set[str]:
        """Globs of the tables with holes, also in strings, and the words that only values bring."""
        try:
            variants = self._variants
        except CannotTell:
            return {"*"} if _TABLE_BY_PLACEHOLDER.search(lowered(self.files[self.path])) else set()
        texts = [variant.branch.sql.lower() for variant in variants]
        names = {Name.of(name) for text in texts for name in OPEN_TABLE.findall(text)}
        names.update(*(variant.open_names for variant in variants))
        brought = {word for text in texts for word in words_of(text) - self._words if UNKNOWN not in word}
        return {HOLE.sub("*", name.table) for name in names} | brought

    def _named(self, pattern: re.Pattern[str]) -> list[Name]:
        return [Name.of(name) for name in pattern.findall(self._code)]

    @cached_property
    def _code(self) -> str:
        """Its SQL without comments and strings, to look for names in.

        Empty if it cannot be rendered, which binding reports.
        """
        with suppress(CannotTell):
            return code_only(self._variants[0].branch.sql, self.target.dialect)
        return ""

    @cached_property
    def _variants(self) -> list[ScriptVariant]:
        return variants_of(self.path, self.text({}), self.target)


class _ScriptRules(ModelRules):
    template_language = "Jinja"
    has_name_patterns = True
    has_callers = True

    def __init__(self, script: SqlScript) -> None:
        self._script = script

    @cached_property
    def result_taker(self) -> str:  # type: ignore[override]
        return "the Python that runs it" if self._script.returns_to_python else ""

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        return RowHistory.DOWNSTREAM if self._script.builds_unnamed_table else RowHistory.NONE

    def pinned_columns(self) -> Mapping[str, str]:
        """The readers of a table without a known name cannot be found, so they cannot follow."""
        words = words_of(self._script.text({})) if self._script.builds_unnamed_table else ()
        return dict.fromkeys(words, "its table is given by a placeholder, and may have a reader that")

    def objection_to_text(self, patched: Overlay) -> str:
        script = self._script
        before, after = script.text({}), script.text(patched)
        if after.lower().count(UNKNOWN) > before.lower().count(UNKNOWN):
            return "it would have to repeat a name that a placeholder gives"
        if not script.keeps_callers(patched):
            return "its callers' Python would change in more than the text of its strings"
        was, now = ([text[start:end] for start, end in applied_changesets(text)] for text in (before, after))
        return "" if was == now else "it would alter a changeset that has been applied"
