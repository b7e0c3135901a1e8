"""Gives a renamed column its new name where a model defines the table, or says why a person has to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from cascade_action.model.patch import Leftover, Outcome, Proof, RunResult
from cascade_action.repair.table_definitions.proof import prove_definitions
from cascade_action.repair.table_definitions.statements import is_definition, match_of, table_of
from cascade_action.sql.analysis.baseline import Baseline, source_maps_of
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import BEFORE, Found, ProjectBinder
from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, applied, put
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import PieceKind
from cascade_action.sql.table_relations import side_of
from cascade_action.sql.text import lowered

_NOT_RUN = RunResult(Outcome.NOT_RUN, "only queries are run, and this edit is to a CREATE TABLE")
_LISTS_COLUMNS = (exp.PrimaryKey, exp.ForeignKey, exp.Schema, exp.Tuple)
_TAKES_COLUMN = (exp.ColumnDef, exp.Column, exp.DistKeyProperty, exp.SortKeyProperty)
# With any other option, a table may take its columns by name from files, a topic or another server.
_PLAIN_OPTIONS = (
    *(exp.PartitionedByProperty, exp.ClusterProperty, exp.Order, exp.PrimaryKey, exp.SortKeyProperty),
    *(exp.DistKeyProperty, exp.DistStyleProperty, exp.TransientProperty, exp.UnloggedProperty),
    *(exp.SchemaCommentProperty, exp.CharacterSetProperty, exp.CollateProperty, exp.AutoIncrementProperty),
)
_OWN_STORAGE = re.compile(r"(?is)engine=(?:innodb|myisam|\w*mergetree\b.*)|using (?:delta|iceberg)|description=.*")
_LOADS_BY_NAME = re.compile(r"\binto\s+\S+\s+by\s+name\b|\bcopy\s+(?:into\s+)?\S+\s+from\b|\bload\s+data\b")
_ALTERS = r"\balter\s+table\s[^;]{{0,200}}?\b(?:rename|change)\W+(?:column\W+)?{old}\W+(?:to\W+)?{new}\b"
_MAINTAINS = r"\b(?:alter\s+table|comment\s+on|grant)\s[^;]{{0,500}}?\b{old}\b"
# As in `rename column a to b`, `change a b` and `alter_column("t", "a", new_column_name="b")`.
_RENAMES = (
    r"(?:rename(?!\(\s*(?:columns|\{{))|change|alter_column)[^;]{{0,200}}?\b{old}\W+(?:(?:to|new_\w*name)\W+)?{new}\b"
)


class _OldName(NamedTuple):
    """An old column of the changed table, as a definition has it."""

    name: exp.Identifier
    definition: exp.Expr
    branch: BoundBranch
    found: Found

    @property
    def column(self) -> str:
        return self.name.name.lower()

    @property
    def table(self) -> exp.Table:
        return table_of(self.name, self.definition)

    @property
    def is_own(self) -> bool:
        """False in a foreign key to the changed table."""
        return self.table is self.definition.this.this


def definition_repair(binder: ProjectBinder, model: Model, diff: SchemaDiff, doubt: str = "") -> Repair | None:
    """None if no definition that it can parse has the table. `doubt` is the format's reason to edit none here."""
    if diff.built or diff.reuses_names or any(map(diff.is_field, diff.old_names)):
        return None
    with suppress(CannotTell):  # the engine reports a model that cannot be rendered
        branches = binder.bind(model, BEFORE)
        if names := [each for branch in branches for each in _old_names(binder, branch, diff)]:
            baseline = Baseline(model, BEFORE, branches, {diff.key: diff}, {diff.key: names[0].found})
            return _DefinitionRepairer(binder, baseline, diff).repair(names, doubt)
        if any(match_of(binder, each, node.this.this, diff) for each in branches for node in _definitions(each)):
            return Repair(diff.causes)
    return None


def _definitions(branch: BoundBranch) -> list[exp.Expr]:
    return [each.node for each in branch.bound.statements if is_definition(each.node)]


def _old_names(binder: ProjectBinder, branch: BoundBranch, diff: SchemaDiff) -> Iterator[_OldName]:
    for definition in _definitions(branch):
        names = [each for each in definition.find_all(exp.Identifier) if _is_column(each)]
        listed = {each.name.lower() for each in names}
        waiting = {old for old, new in diff.overlapping.items() if new.lower() in listed}  # the loader's two columns
        for name in (each for each in names if each.name.lower() in diff.old_names - waiting):
            new = diff.stored(diff.renames.get(name.name.lower(), ""), binder.dialect)
            is_new = binder.dialect.fold(name.name, name.quoted) == new  # only its letter case changed
            if not is_new and (found := match_of(binder, branch, table_of(name, definition), diff)):
                yield _OldName(name, definition, branch, found)


def _is_column(name: exp.Identifier) -> bool:
    """Not a struct's field, nor the name of a table, a constraint or an index."""
    parent = name.parent
    if name.find_ancestor(exp.DataType) or (isinstance(parent, exp.Column) and parent.table):
        return False
    return isinstance(parent, _TAKES_COLUMN) or (isinstance(parent, _LISTS_COLUMNS) and name.arg_key == "expressions")


class _DefinitionRepairer:
    def __init__(self, binder: ProjectBinder, baseline: Baseline, diff: SchemaDiff) -> None:
        self._binder, self._baseline, self._diff, self._model = binder, baseline, diff, baseline.model
        self._maps = source_maps_of(binder, baseline)

    def repair(self, names: list[_OldName], doubt: str) -> Repair:
        diff, path = self._diff, self._model.path
        names = [each for each in names if not self._has(path, _ALTERS, each.column)]
        if not names:
            return Repair(diff.causes)  # its file goes on to make the change itself
        first = next((each for each in names if each.column not in diff.renames), names[0])
        try:
            if first.column not in diff.renames:
                return self._left_over(first, "")
            if objection := doubt or next(self._objections(names), ""):
                raise Disproved(objection)
            splices = self._splices(names)
            prove_definitions(self._binder, self._baseline, diff, applied(self._maps.texts, splices))
        except (CannotTell, Disproved) as problem:
            return self._left_over(first, f", and is not edited: {problem.reason}")
        branches = len({each.rendered.sql for each in self._baseline.branches})
        proof = Proof(path, branches, _NOT_RUN, causes=diff.causes, reads=first.found.why)
        return Repair(diff.causes, (diff,), splices=tuple(splices), proof=proof)

    def _objections(self, names: list[_OldName]) -> Iterator[str]:
        yield from filter(None, [self._model.rules.read_only])
        for each in names:
            if each.found.fit is not Fit.YES:
                yield each.found.why
            if len(each.table.parts) < 2 and "." not in each.table.name:
                yield "without a schema, it may be a table of this code's own"
            if each.is_own and (option := self._other_option(each.definition)):
                yield f"with {option}, its columns' names may have to match data that is kept elsewhere"
            if self._has_placeholder(each):
                yield "a placeholder in it may name that column too"
        if _LOADS_BY_NAME.search(self._model.text({}).lower()):
            yield "this file may load it by its columns' names"
        for column in sorted({each.column for each in names}):
            if self._has(self._model.path, _MAINTAINS, column):
                yield f"an ALTER, a COMMENT or a GRANT in this file may need {column} too"
            renaming = (path for path in self._model.files if self._has(path, _RENAMES, column))
            yield from (f"{path} renames that column, and may run after it" for path in renaming)

    def _has_placeholder(self, old: _OldName) -> bool:
        """Whether the definition has one with no value after the table's name. That for a clause leaves a space."""
        sql, start = old.branch.rendered.sql, offset_of(old.definition.this.expressions[0]) or 0
        statement = next(each for each in old.branch.bound.statements if each.node is old.definition)
        end = f"{sql};".index(";", statement.end)
        given = (each for each in self._maps.of(old.branch).regions if each.kind is PieceKind.OUTPUT)
        return UNKNOWN in sql[start:end] or any(start < e.start < end and sql[e.start : e.end] == " " for e in given)

    def _other_option(self, definition: exp.Expr) -> str:
        options = definition.args["properties"].expressions if definition.args.get("properties") else []
        written = (each.sql(self._binder.dialect.grammar) for each in options if not isinstance(each, _PLAIN_OPTIONS))
        return next((f"`{each[:60]}`" for each in written if not _OWN_STORAGE.fullmatch(each)), "")

    def _has(self, path: str, pattern: str, old: str) -> bool:
        """Whether a file has the table's name, and this pattern of a column's old and new names."""
        text, new = lowered(self._model.files[path]), self._diff.renames.get(old, "").lower()
        if not (new and old in text and self._diff.name.table in text):
            return False
        return re.search(pattern.format(old=re.escape(old), new=re.escape(new)), text) is not None

    def _splices(self, names: list[_OldName]) -> list[Splice]:
        """Raises `CannotTell` if other code takes one of the names from the same place."""
        dialect, splices = self._binder.dialect, list[Splice]()
        fields = {each.origin: each for each in side_of(self._diff, dialect, (), is_lenient=False).fields}
        for each in names:
            draft = Draft(self._baseline, each.branch, self._maps.of(each.branch), dialect)
            field = fields[Origin(self._diff.key, each.column)]
            new = draft.new_spelling(field, each.name.name, draft.quote_of(each.name))
            splices += put(draft.inner_span(each.name), new)
        for span, users in self._maps.shared.items():
            if any(span.holds(each.path, each.start) for each in splices) and users() != [self._model.key]:
                raise CannotTell("other SQL uses that string too")
        return splices

    def _left_over(self, old: _OldName, remark: str) -> Repair:
        diff, line = self._diff, self._maps.of(old.branch).line(old.name)
        verb = "it creates" if old.is_own else "its foreign key refers to"
        reason = f"{verb} {diff.table} with the old column {old.column}{remark}"
        return Repair(diff.causes, (diff,), leftovers=(Leftover(self._model.path, line, reason, diff.causes),))
