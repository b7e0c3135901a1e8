"""The edits that only Jinja allows: to strings that steer a macro, and subqueries that Jinja builds."""

import re
from collections.abc import Iterator

from cascade_action.repair.dbt.conditional_wraps import conditional_wraps
from cascade_action.repair.dbt.project.layout import FileKind
from cascade_action.repair.dbt.project.nodes import DbtNode, config_calls
from cascade_action.repair.dbt.template.blocks import blocks
from cascade_action.repair.dbt.template.segments import STRING, Segment, code_tags, words_in_strings
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import AFTER, BEFORE, ProjectBinder
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.generated_names import bridged_outputs, bridged_readers
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.editing.renames import Bridges
from cascade_action.sql.editing.splices import SQL_COMMENT, Splice, applied, in_case_of, put, removals
from cascade_action.sql.editing.wraps import model_wrap, subquery_around, table_wraps
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff, Shape
from cascade_action.sql.source_map import PieceKind, SourceMaps, Span
from cascade_action.util.lazy import cached_property

_COLUMN_ENTRY = re.compile(r"""\{[^{}]*?(["'])name\1\s*:\s*(["'])(\w+)\2[^{}]*\}""")
_CALL = re.compile(r"""(?:ref|source)\s*\((?:\s*["'][^"']*["']\s*,)?\s*["']([^"']*)["']\s*\)""")
_LOOP_VARIABLE = re.compile(r"\{%[-+]?\s*for\s+(\w+)\s+in\b")
_SNAPSHOT_TAG = re.compile(r"\{%[-+]?\s*(end)?snapshot\b.*?%\}", re.DOTALL)
_COMMENT = SQL_COMMENT + r"|\{#.*?#\}"
_LEADING_COMMENTS = re.compile(rf"(?:\s|{_COMMENT})*+", re.DOTALL)


class JinjaProposals(Proposals):
    def __init__(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, node: DbtNode) -> None:
        super().__init__(binder, baseline, maps)
        self._node = node
        self._text = maps.texts[node.path]
        self._renames = {old: new for diff in baseline.diffs.values() for old, new in diff.renames.items()}

    def propagated(self) -> Iterator[list[Splice]]:
        """Keys of `config()` such as `cluster_by` may have to take the new name too."""
        yield []
        for splices in self.variations(Bridges.NONE):
            yield splices
            yield splices + self._renamed_in(config_calls(self._text))

    def variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        for splices in super().variations(bridges):
            yield splices
            yield splices + self._strings_not_in_sql

    def in_template(self) -> Iterator[list[Splice]]:
        """Fivetran's `{"name": "old"}` becomes `{"name": "new", "alias": "old"}`: a file at a time, then all."""
        everywhere = []
        for path, text in sorted(self.maps.texts.items()):
            splices = []
            for entry in _COLUMN_ENTRY.finditer(text):
                key_quote, quote, old = entry.groups()
                if (new := self._renames.get(old.lower())) and self._may_edit(path, entry.start()):
                    splices += put(Span(path, *entry.span(3), quote), new)
                    if not re.search(r"""["']alias["']\s*:""", entry[0]):
                        alias = f", {key_quote}alias{key_quote}: {quote}{old}{quote}"
                        splices.append(Splice(path, entry.end(3) + 1, entry.end(3) + 1, alias))
            everywhere += splices
            yield splices
        yield everywhere

    def in_place(self) -> Iterator[list[Splice]]:
        yield from super().in_place()
        for splices in self._late_variations if self._lists_columns else ():
            if readers := self._readers_of_generated_names(splices):
                yield splices + readers

    def around_tables(self) -> Iterator[list[Splice]]:
        """Where a loop's variable picks the table, only the turn that picks the changed one gets the subquery."""
        yield from super().around_tables()
        variables = set(_LOOP_VARIABLE.findall(self._text))
        wraps = sorted(table_wraps(self.drafts[0])) if variables else []
        if len(wraps) != 2:
            return
        opening, closing = wraps
        tag = self._text[opening.start : closing.end]
        for variable in sorted(variables.intersection(re.findall(r"\w+", tag))):
            for string in dict.fromkeys(STRING.findall(self._text)):
                if any(string[1:-1].lower() in diff.table.lower() for diff in self.baseline.diffs.values()):
                    wrapped = opening.text + tag + closing.text
                    either = f"{{% if {variable} == {string} %}}{wrapped}{{% else %}}{tag}{{% endif %}}"
                    yield [*self.drops, Splice(opening.path, opening.start, closing.end, either)]

    def partial(self) -> Iterator[list[Splice]]:
        yield from super().partial()
        yield self.drops + [splice for draft in self.drafts for splice in self._argument_wraps(draft)]
        for splices in self._late_variations if self._lists_columns and self._is_one_query else ():
            inner = splices + self._readers_of_generated_names(splices)
            for draft, after in self._once_changed(inner)[:1]:
                yield inner + bridged_outputs(draft, after, *_body(self._text))

    def for_changed_table_only(self) -> Iterator[list[Splice]]:
        for diff in self.baseline.diffs.values() if not self.drops else ():
            for draft in self.drafts:
                read = dict.fromkeys(draft.branch.tables.values())
                if tables := [table for table in read if self.binder.is_changed_by(diff, table)]:
                    wraps = list(conditional_wraps(draft, self.maps, diff.table, tables))
                    yield from wraps
                    yield from (each + rest for each in wraps for rest in self._beside_loops(each))
                    break

    def around_model(self, renamed: list[str]) -> list[Splice]:
        return model_wrap(self.drafts[0], *_body(self._text), renamed) if self._is_one_query else []

    def suits_readers_to_propagate(self) -> bool:
        """Whether all its readers list its columns and pick from them, as Fivetran's staging models do."""
        if self._node.kind is not FileKind.MODEL:
            return False
        table, inspected = self._node.table, []
        for reader in self.binder.project.candidates(SchemaDiff(table.name.dotted, (), Shape(), built=table)):
            try:
                branches = self.binder.bind(reader, BEFORE) if self._node.name in reader.text({}) else []
            except CannotTell:
                return False
            if any(table in branch.tables.values() for branch in branches):
                inspected.append(table in branches[0].rendered.inspected)
        return bool(inspected) and all(inspected)

    def remove(self, path: str, items: list[Span]) -> list[Splice]:
        text = self.maps.texts[path]
        return removals(path, text, [_whole_item(text, span) for span in items], _COMMENT)

    def _beside_loops(self, wraps: list[Splice]) -> Iterator[list[Splice]]:
        """The renames outside the loops that have these wraps, for a model that also reads the table by its name."""
        own = [each.start for each in wraps if each.path == self.maps.path]
        loops = [loop for loop in self._loops if any(start in loop for start in own)]
        for splices in self._late_variations if loops else ():
            in_own_file = (each for each in splices if each.path == self.maps.path)
            if rest := [each for each in in_own_file if not any(each.start in loop for loop in loops)]:
                yield rest

    @cached_property
    def _loops(self) -> list[range]:
        return [block.extent for block in blocks(self._text) if block.keyword == "for"]

    @cached_property
    def _late_variations(self) -> list[list[Splice]]:
        return list(self.variations(Bridges.LATE))

    def _may_edit(self, path: str, offset: int) -> bool:
        """Not in a macro that only shares a file with one of the model's, as its callers would not be proved."""
        return path == self.maps.path or any(span.holds(path, offset) for span in self.maps.shared)

    @property
    def _is_one_query(self) -> bool:
        return len(self.baseline.branches[0].own_statements) == 1

    @property
    def _lists_columns(self) -> bool:
        return bool(self._renames) and any(branch.rendered.inspected for branch in self.baseline.branches)

    def _readers_of_generated_names(self, splices: list[Splice]) -> list[Splice]:
        return [splice for draft, after in self._once_changed(splices) for splice in bridged_readers(draft, after)]

    def _once_changed(self, splices: list[Splice]) -> list[tuple[Draft, BoundBranch]]:
        """Each draft, with what its branch becomes with these edits once the tables have changed."""
        try:
            branches = self.binder.bind(self.baseline.model, AFTER, applied(self.maps.texts, splices))
        except CannotTell:
            return []  # the proof of these edits says why
        after = {branch.rendered.flipped: branch for branch in branches if branch.own_statements}
        return [(draft, after[key]) for draft in self.drafts if (key := draft.branch.rendered.flipped) in after]

    @cached_property
    def _strings_not_in_sql(self) -> list[Splice]:
        """Renames in strings such as the `except` list of `dbt_utils.star`."""
        spans = (each.span for draft in self.drafts for each in draft.source.regions if each.kind is PieceKind.STRING)
        in_sql = {span.start for span in spans if span.path == self._node.path}
        configs = config_calls(self._text)
        splices = self._renamed_in([tag for tag in code_tags(self._text) if tag not in configs])
        return [splice for splice in splices if splice.start not in in_sql]

    def _renamed_in(self, tags: list[Segment]) -> list[Splice]:
        splices = []
        for start, end, quote in (word for tag in tags for word in words_in_strings(self._text, tag, self._renames)):
            old = self._text[start:end]
            splices += put(Span(self._node.path, start, end, quote), in_case_of(old, self._renames[old.lower()]))
        return splices

    def _argument_wraps(self, draft: Draft) -> Iterator[Splice]:
        """A subquery in place of a table that is handed to a macro, unless the macro lists that table's columns."""
        calls = [call for tag in code_tags(self._text) for call in _CALL.finditer(self._text, tag.start, tag.end)]
        for table, relation in () if draft.branch.rendered.inspected else draft.branch.notes.tables:
            if around := subquery_around(draft, table, relation):
                for call in (call for call in calls if call[1].lower() == table.name.lower()):
                    yield Splice(self._node.path, *call.span(), f"({around[0]!r} ~ {call[0]} ~ {around[1]!r})")


def _body(text: str) -> tuple[int, int]:
    """The template without its leading comments and `config()`, or a snapshot's tags."""
    tags = list(_SNAPSHOT_TAG.finditer(text))
    start, end = (tags[0].end(), tags[-1].start()) if tags else (0, len(text))
    configs = {tag.start: tag.end for tag in config_calls(text)}
    while (gap := _LEADING_COMMENTS.match(text, start)) and gap.end() in configs:
        start = configs[gap.end()]
    return gap.end() if gap else start, len(text[:end].rstrip())


def _whole_item(text: str, span: Span) -> tuple[int, int]:
    """A name that is a whole Jinja string goes out of its list with its quotes, or with its entry."""
    for entry in _COLUMN_ENTRY.finditer(text) if span.quote else ():
        if entry.start() < span.start < entry.end():
            return entry.span()
    if span.quote and text[span.start - 1] == text[span.end] == span.quote:
        return span.start - 1, span.end + 1
    return span.start, span.end
