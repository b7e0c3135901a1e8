"""Explains the text search's hits in SQL, for any format: a hit is explained where rendering and binding reached it."""

import re
from collections.abc import Collection, Iterable, Iterator

from sqlglot import exp

from cascade_action.repair.format import Explanation, Hits
from cascade_action.sql.analysis.baseline import baseline_of
from cascade_action.sql.analysis.derived_reads import is_generated, unbuilt_reads
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.templates import unrendered_reads, with_generated_names
from cascade_action.sql.analysis.uses import reading_of, table_lines
from cascade_action.sql.binding.statements import Statement
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name
from cascade_action.sql.source_map import PieceKind, Region
from cascade_action.sql.text import WORD, has_word

SQL_STATEMENT = re.compile(r"\b(?:select\s|update\s+\S.{0,200}?\sset\s|delete\s+from\s|merge\s+into\s)", re.I | re.S)
_JINJA_TAG = re.compile(r"\{[{%].{0,2000}?[%}]\}", re.DOTALL)
_OUTSIDE_STRINGS = re.compile(r"""(?:[^'"]|'[^']*'|"[^"]*")*+""")
_DEFINES_TABLE = re.compile(r"\s*(?:alter\s+table|comment\s+on|grant|revoke)\b", re.IGNORECASE)


def explain_model(binder: ProjectBinder, model: Model, hits: Hits) -> Explanation:
    """The explanation for a file that is this one model. One that cannot be rendered explains nothing."""
    try:
        return HitsInModel(binder, model, hits).explanation()
    except CannotTell:
        return Explanation()


def explain_models(binder: ProjectBinder, models: Iterable[Model], hits: Hits) -> Explanation:
    """For a file that holds several models, or parts of them. A hit is explained if each model that has it says so.

    The file's other code may use a column's name for the result of a query, so `has_table` is not set.
    """
    explained, doubted, reads, takes = set[int](), set[int](), set[int](), set[int]()
    for model in models:
        try:
            own = HitsInModel(binder, model, hits)
        except CannotTell:
            continue  # it explains nothing
        found = own.explanation(not_sql=hits.offsets - own.rendered)
        explained |= own.rendered
        doubted |= own.rendered - found.explained
        if model.path == hits.path:
            reads |= found.reads
            takes |= found.takes
    return Explanation(frozenset(explained - doubted), reads=frozenset(reads), takes=frozenset(takes))


class HitsInModel:
    """What became of some hits, in a model's own file or in code that it includes, when the model was bound.

    Making one raises `CannotTell` if the model cannot be rendered.
    """

    def __init__(self, binder: ProjectBinder, model: Model, hits: Hits) -> None:
        self._binder, self._hits = binder, hits
        self._baseline = with_generated_names(binder, baseline_of(binder, model))
        self._origin = Origin(hits.diff.key, hits.change.column.lower())
        self._reads_table = hits.diff.key in self._baseline.diffs
        self._sees_old_column = self._reads_table and self._origin not in self._baseline.side.adopted
        words = {found[0].lower() for offset in hits.offsets if (found := WORD.match(hits.text, offset))}
        self._maps = model.source_maps(binder.warehouse_on(self._baseline.side), words)
        self.rendered: set[int] = set()  # the hits that some branch came to
        self.unbound: set[int] = set()  # those of them that ended in SQL which was not bound
        self._passed: set[int] = set()  # and those that may pass the table to code that is not known
        for branch in self._baseline.branches:
            gaps = [*self._unbound_sql(branch), *(self._unbound_names(branch) if self._sees_old_column else ())]
            arguments = list(self._table_arguments(branch))
            if gaps or arguments or not hits.offsets <= self.rendered:
                self._follow(branch, gaps, arguments)

    def explanation(self, not_sql: Collection[int] = ()) -> Explanation:
        """`not_sql` are the hits that the format has explained itself."""
        if unrendered_reads(self._binder, self._baseline, self._maps):
            return Explanation()
        hits, variables = self._hits, template_variables(self._hits)
        explained = frozenset({*self.rendered, *not_sql, *variables} - self.unbound - self._passed)
        is_table_hidden = not self._reads_table and hits.tables.difference(self.rendered, not_sql)
        if self._passed or is_table_hidden:  # with that table, the columns might bind otherwise
            explained &= hits.tables
        if self._reads_table:
            return Explanation(explained, True, frozenset(self._reads()), frozenset(self._takes()))
        return Explanation(explained)

    def _follow(self, branch: BoundBranch, gaps: list[range], arguments: list[range]) -> None:
        for region in self._maps.of(branch).regions:
            for offset in (each for each in self._hits.offsets if region.span.holds(self._hits.path, each)):
                self.rendered.add(offset)
                given = _rendered_range(region, offset)
                if _overlaps(given, gaps):
                    self.unbound.add(offset)
                if offset in self._hits.tables and _overlaps(given, arguments):
                    self._passed.add(offset)

    def _table_arguments(self, branch: BoundBranch) -> Iterator[range]:
        """The table's name as a string that an unknown function or macro gets: `latest_rows('raw.orders')`."""
        for statement in branch.bound.statements:
            for string in statement.node.find_all(exp.Literal):
                is_table = Name.of(string.name).table == self._hits.diff.name.table
                call = string.find_ancestor(exp.Anonymous, exp.Table) if is_table else None
                if call and (not self._reads_table or call.name.startswith(UNKNOWN)):
                    yield _range_of(string, statement)

    def _unbound_sql(self, branch: BoundBranch) -> Iterator[range]:
        """The statements that were not parsed, and the strings that hold one, if they may name the table."""
        table = self._hits.diff.name.table

        def may_name_table(text: str) -> bool:
            return has_word(text.lower(), table) or UNKNOWN_VALUE in text

        for item in branch.bound.unparsed:
            if may_name_table(item.text) and not _DEFINES_TABLE.match(item.text):
                yield item.extent
        for statement in branch.bound.statements:
            for string in statement.node.find_all(exp.Literal, exp.RawString, exp.Heredoc):
                if may_name_table(string.name) and SQL_STATEMENT.search(string.name):
                    yield _range_of(string, statement)

    def _unbound_names(self, branch: BoundBranch) -> Iterator[range]:
        """The old name where it stands as a column, and the binder did not say whose."""
        bound = {id(reference.name) for reference in branch.notes.references}
        columns = (column for statement in branch.bound.statements for column in statement.node.find_all(exp.Column))
        for name in (column.this for column in columns if column.name.lower() == self._origin.column):
            if id(name) not in bound and "start" in name.meta and not name.parent.table:
                yield range(name.meta["start"], name.meta["end"] + 1)

    def _reads(self) -> Iterator[int]:
        if not self._origin.column:
            yield table_lines(self._binder, self._baseline, self._maps, self._origin.table)[0]
        old = self._hits.diff.leaf(self._origin.column)
        for branch in self._baseline.branches:
            is_derived = self._origin in self._baseline.derived
            for name, match, *_ in unbuilt_reads(self._baseline, branch) if is_derived else branch.notes.references:
                is_old = match.field.origin == self._origin and name.name.lower() == old
                if is_old and not is_generated(branch, self._maps.of(branch), name):
                    yield self._maps.of(branch).line(name)

    def _takes(self) -> Iterator[int]:
        uses = reading_of(self._binder, self._baseline, self._maps).uses if self._sees_old_column else ()
        return (use.line for use in uses if use.column.lower() == self._origin.column)


def template_variables(hits: Hits) -> Iterator[int]:
    """The column's name as code of Jinja: `{% if params.user_id %}`."""
    for tag in _JINJA_TAG.finditer(hits.text):
        within = (offset for offset in hits.columns if tag.start() <= offset < tag.end())
        yield from (offset for offset in within if _OUTSIDE_STRINGS.fullmatch(hits.text, tag.start(), offset))


def _rendered_range(region: Region, offset: int) -> range:
    """Where the SQL has what is written at this offset: one character of text, or all that a tag gives."""
    if region.kind is PieceKind.OUTPUT:
        return range(region.start, region.end)
    start = region.start + offset - region.span.start
    return range(start, start + 1)


def _range_of(string: exp.Expr, statement: Statement) -> range:
    """The whole statement's, if the parser kept no position."""
    return range(string.meta.get("start", statement.start), string.meta.get("end", statement.end))


def _overlaps(stretch: range, others: list[range]) -> bool:
    return any(stretch.start < other.stop and other.start < stretch.stop for other in others)
