"""Repairs the reads by name of a folder, for a change to columns. The engine follows moves and dropped tables."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from cascade_action.model.change import Kind
from cascade_action.model.patch import Leftover, Proof, Reading, Role, Use
from cascade_action.repair.python.code.module import FunctionNode
from cascade_action.repair.python.code.pieces import expanded, text_in
from cascade_action.repair.python.code.values import StringValue, options_of, strings_in
from cascade_action.repair.python.frames.bridges import FrameBridge, has_qualifier
from cascade_action.repair.python.frames.feast import FeastBridge
from cascade_action.repair.python.frames.proof import prove_read
from cascade_action.repair.python.frames.queries import ReadQuery
from cascade_action.repair.python.frames.reads import Library, parents_in, reads_in
from cascade_action.repair.python.frames.site import ReadSite
from cascade_action.repair.python.model import QueryModel, QueryOwner
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import BEFORE, Found, ProjectBinder
from cascade_action.sql.editing.splices import spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.names import Name
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import Span
from cascade_action.util.groups import grouped


class NamedReaders:
    def __init__(self, owner: QueryOwner, naming: Callable[[SchemaDiff], list[QueryModel]]) -> None:
        """`naming` gives the models that may read a table."""
        self._owner, self._naming = owner, naming

    def is_for_engine(self, model: QueryModel, diff: SchemaDiff) -> bool:
        """An edit to the `*` that stands for a read has no place in the file."""
        if not _calls(model) or not diff.changes:
            return True
        return diff.is_table_dropped and not any(self._qualified_by_old_name(model, diff))

    def repairs(self, binder: ProjectBinder) -> list[Repair]:
        found = []
        for diff in binder.diffs.values():
            if diff.is_table_dropped:
                found += [each for model in self._naming(diff) for each in self._of_move(binder, model, diff)]
            else:
                models = grouped((call, model) for model in self._naming(diff) for call in _calls(model))
                found += [one for each in sorted(models) for one in self._of_columns(binder, each, models[each], diff)]
        return found

    def _of_columns(
        self, binder: ProjectBinder, call: Span, models: Sequence[QueryModel], diff: SchemaDiff
    ) -> Iterator[Repair]:
        site = self._site(call, diff)
        tables = _tables(binder, models)
        fitting = [each for each in tables if each and each.diff.key == diff.key]
        if not fitting:
            return
        try:
            (FeastBridge(site) if site.read.library is Library.FEAST else FrameBridge(site, binder.dialect)).propose()
        except CannotTell as problem:
            site.splices, site.problems = [], [(site.line(), f"it reads {diff.table}, but {problem.reason}")]
        doubt = next((each.why for each in fitting if each.fit is not Fit.YES), "")
        refusal = next(filter(None, (each.rules.read_only or each.doubt_about([diff.name]) for each in models)), "")
        if len(fitting) < len(tables) or self._may_read_others(site):
            refusal = "this call may read other tables too"
        elif not self._owner.is_claimed(call.path):
            return  # it is history, or generated
        proof = self._proved(site, doubt or refusal, "; ".join(dict.fromkeys(each.why for each in fitting)))
        opening = f"its table may be {diff.table}, and then " * bool(doubt)
        leftovers = tuple(Leftover(call.path, line, opening + why, diff.causes) for line, why in site.problems)
        is_needed = site.bridged or site.problems
        uses = tuple(
            Use(diff.table, diff.columns[each], Role.CARRIES, site.line()) for each in site.changed if is_needed
        )
        reading = Reading(call.path, "", uses, causes=diff.causes)
        yield Repair(diff.causes, (diff,), reading, leftovers, tuple(site.splices) if proof else (), proof)
        for path in {each.path for each in models} - {call.path}:
            yield Repair(diff.causes, (diff,), replace(reading, path=path, uses=()))

    def _proved(self, site: ReadSite, refusal: str, evidence: str) -> Proof | None:
        path = site.module.path
        if site.splices and not refusal:
            try:
                after = self._owner.queries({path: spliced(site.text, site.splices)}).program.module(path)
                shown = prove_read(site.module, after, site.read, site.diff, site.bridged)
                return Proof(path, causes=site.diff.causes, reads=evidence, checked=shown)
            except (CannotTell, Disproved) as objection:
                refusal = f"none could be proved right: {objection.reason}"
        for column in site.bridged:
            site.report(column, f"this read needs an edit, but {refusal}")
        return None

    def _may_read_others(self, site: ReadSite) -> bool:
        """Whether the name's last part is not the same each time, as in a loop or in a function that takes it."""
        module, read, (position, keywords) = site.module, site.read, site.read.parts[-1]
        sinks = site.program.flow(module.path).sinks
        calls = {each.call: each.entries for each in sinks if each.call and each.call.span == module.span(read.naming)}
        given = {call: value for call in calls if (value := call.get(position, *keywords))}
        strings = (string for value in given.values() for string in strings_in(value))
        tables = {Name.of(text_in(each)).table for string in strings for each in expanded(string.parts)}
        is_open = not all(isinstance(each, StringValue) for value in given.values() for each in options_of(value))
        is_for_any_caller = any(calls[call] for call in given) or not _is_in_function(site)
        return len(tables) != 1 or not is_for_any_caller or is_open

    def _of_move(self, binder: ProjectBinder, model: QueryModel, diff: SchemaDiff) -> Iterator[Repair]:
        for site in self._qualified_by_old_name(model, diff):
            if any(each and each.diff.key == diff.key for each in _tables(binder, [model])):
                reason = (
                    f"{diff.table} has a new name, and this file qualifies columns by the old one; "
                    f"give the read the new name and .alias({site.quoted(diff.name.table)})"
                )
                yield Repair(diff.causes, leftovers=(Leftover(site.module.path, site.line(), reason, diff.causes),))

    def _qualified_by_old_name(self, model: QueryModel, diff: SchemaDiff) -> Iterator[ReadSite]:
        names = {Name.of(each.to or "").table for each in diff.changes if each.kind is Kind.MOVE_TABLE}
        sites = (self._site(call, diff) for call in _calls(model) if names - {diff.name.table})
        return (each for each in sites if each.read.library is Library.SPARK and has_qualifier(each, r"[\w*]"))

    def _site(self, call: Span, diff: SchemaDiff) -> ReadSite:
        program = self._owner.queries({}).program
        module = program.module(call.path)
        return ReadSite(program, module, reads_in(module)[call], diff)


def _calls(model: QueryModel) -> set[Span]:
    return {each.call.span for each in model.uses if isinstance(each, ReadQuery) and each.call}


def _tables(binder: ProjectBinder, models: Sequence[QueryModel]) -> list[Found | None]:
    """For each name that the reads may have, the change that its table has or may have."""
    with suppress(CannotTell):  # the text search reports a name that cannot be bound
        branches = [branch for model in models for branch in binder.bind(model, BEFORE)]
        found = (next(iter(binder.diffs_read_by([branch]).values()), None) for branch in branches)
        return [each if each and not each.is_any_table else None for each in found]
    return []


def _is_in_function(site: ReadSite) -> bool:
    parents = parents_in(site.module)
    node: ast.AST = site.read.node
    while node in parents and not isinstance(node, FunctionNode):
        node = parents[node]
    return node in parents
