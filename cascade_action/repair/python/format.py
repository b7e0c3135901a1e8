"""Python behind the `Format` protocol. A file is parsed only once its text may concern a changed table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import ClassVar

from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.notebooks.sources import PythonAndNotebooks
from cascade_action.repair.placeholders.rendering import HOLE
from cascade_action.repair.python.code.flow import Fate
from cascade_action.repair.python.code.library import SQL_FILE
from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.editable import editable_python
from cascade_action.repair.python.explanations import explain_python
from cascade_action.repair.python.frames.queries import QueriesAndReads
from cascade_action.repair.python.frames.readers import NamedReaders
from cascade_action.repair.python.literal_users import LiteralUsers
from cascade_action.repair.python.model import QueryModel
from cascade_action.repair.python.queries import Queries
from cascade_action.repair.python.split_names import SplitNames
from cascade_action.repair.python.sql_files import SqlFileCallers
from cascade_action.repair.python.unfollowed_strings import UnfollowedStrings
from cascade_action.repair.python.whole_tables import WholeTables
from cascade_action.repair.table_definitions import definition_repair
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property

_BEFORE_TABLE = r"""\b(?:from|join|into|update|using)\s+[\w."`-]*"""
_TABLE_TO_FOLLOW = re.compile(rf"""{_BEFORE_TABLE}(?:\$?\{{|%[s(]|["']\s*\+|\(\s*[$:])""")
_OPEN_TABLE = re.compile(rf"{_BEFORE_TABLE}(?:\$?\{{|%[s(]|\(\s*[$:]|{HOLE.pattern})", re.IGNORECASE)


class PythonFormat(BaseFormat):
    name: ClassVar[str] = "Python"
    _queries_type: ClassVar[type[Queries]] = QueriesAndReads

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self._files, self._target = files, target
        self.claims = dict.fromkeys(editable_python(files, paths), Claim.SEARCHED)
        self.models: dict[str, Model] = {}
        self.models_in = cache(self._models_in)
        self._model_of = cache(self._make_model)
        self._reads = NamedReaders(self, self._naming)
        self._patched = lru_cache(maxsize=4)(self._queries_with)

    def queries(self, overlay: Overlay) -> Queries:
        """The queries in the files as `overlay` leaves them."""
        own = tuple(item for item in overlay.items() if item[0] in self._sources.paths)
        return self._patched(own) if own else self._unedited

    def is_claimed(self, path: str) -> bool:
        return path in self.claims or path in self._sources.notebooks

    @cached_property
    def users(self) -> LiteralUsers:
        scripts = [path for path in self._files if SQL_FILE.search(path)]
        callers = SqlFileCallers(self._files, scripts, lambda: self._unedited.program)
        return LiteralUsers(self._unedited, callers, self.is_claimed)

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        return [model for model in self._naming(diff) if self._reads.is_for_engine(model, diff)]

    def _naming(self, diff: SchemaDiff) -> list[QueryModel]:
        """The queries that a literal with the table's name is part of, and those whose table may come another way."""
        index = self._sources.words
        naming = index.having(longest_words([diff.name.table]))
        with_column = index.having(longest_words(map(diff.leaf, diff.columns)))
        near = naming | {path for path in with_column if _TABLE_TO_FOLLOW.search(index.texts[path])}
        heads = set[LiteralId]()
        for literal in self._literals_naming(diff):
            with suppress(CannotTell):  # the text search reports its file
                role = self._unedited.role(literal)
                heads.update(role.queries)
                near.update(use.sink.call.span.path for use in role.others if use.sink.call)
        found = {model for path in near for model in self.models_in(path) if _OPEN_TABLE.search(model.written)}
        return [*found.union(filter(None, map(self._model_of, heads)))]

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        found = self._reads.repairs(binder)
        told = {(each.path, each.line) for repair in found for each in repair.leftovers}
        for diff in (each for each in binder.diffs.values() if each.is_breaking and self.claims):
            naming = list(self._literals_naming(diff))
            strings = UnfollowedStrings(self._unedited, binder, diff, naming)
            defining = {
                model.head: repair
                for model in filter(None, map(self._model_of, strings.creating_heads()))
                if (repair := definition_repair(binder, model, diff, strings.unknown_writer(model.path)))
            }
            whole = WholeTables(self._unedited, binder, diff, naming)
            others = (*strings.leftovers(self.claims, defining), *whole.leftovers(self.claims))
            found += (*defining.values(), *left_to_a_person(e for e in others if (e.path, e.line) not in told))
        return found

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        before, after = self._unedited.program.module(path), self.queries({path: text}).program.module(path)
        if before.shape != after.shape:
            raise CannotTell("its Python would change in more than its layout")
        changed = [each for each in before.literals.values() if before.written(each) != after.written(each)]
        roles = [self._unedited.role(each) for each in changed]
        if any(
            role.having(Fate.PASSED, Fate.EXPOSED, Fate.KEY) or not (role.queries or role.having(Fate.PROSE))
            for role in roles
        ):
            raise CannotTell("a string that is not SQL would change")
        return [*filter(None, map(self._model_of, sorted({head for role in roles for head in role.queries})))]

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        try:
            return explain_python(binder, self._unedited, self.users, self._model_of, hits)
        except CannotTell:
            return Explanation(is_rest_unread=True)

    def _models_in(self, path: str) -> list[QueryModel]:
        heads = self._unedited.heads_in(path) if path in self.claims else []
        return [*filter(None, map(self._model_of, heads))]

    def _make_model(self, head: LiteralId) -> QueryModel | None:
        """None for SQL in a file that is not this format's, such as a migration."""
        with suppress(CannotTell):
            if head.path in self.claims and head in self._unedited.role(head).queries:
                return QueryModel(self, head, self._target)
        return None

    def _literals_naming(self, diff: SchemaDiff) -> Iterator[LiteralId]:
        words, program = longest_words([diff.name.table]), self._unedited.program
        pattern = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, words))})(?![a-z])", re.IGNORECASE)
        for path in sorted(self._sources.words.having(words)):
            yield from program.literals(path, pattern)
        yield from self._split_names.literals(diff.name.table)

    def _queries_with(self, overlay: tuple[tuple[str, str], ...]) -> Queries:
        return self._queries_type(self._unedited.program.patched(dict(overlay)))

    @cached_property
    def _split_names(self) -> SplitNames:
        return SplitNames(self._unedited.program)

    @cached_property
    def _unedited(self) -> Queries:
        return self._queries_type(Program(self._sources, self._target.production))

    @cached_property
    def _sources(self) -> PythonAndNotebooks:
        return PythonAndNotebooks(self._files)
