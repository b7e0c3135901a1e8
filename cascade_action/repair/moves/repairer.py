"""Repairs a project's references to moved tables: first what its formats declare, then each reader."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cascade_action.model.patch import Leftover, Reading
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.moves.changes import MovedTable, move_binder, with_both_names
from cascade_action.repair.unknown_dialect import withheld_if_unknown
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.editing.splices import Splice, applied_to_files
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model
from cascade_action.sql.moves.binder import TABLE, Move, MoveBinder
from cascade_action.sql.moves.proof import is_built_by_framework, prove_move
from cascade_action.sql.moves.readers import MovedReader
from cascade_action.sql.names import Table
from cascade_action.sql.proof import Disproved, same_branches
from cascade_action.sql.schema_diff import causes_of
from cascade_action.sql.text import bytes_like, line_at, lowered


def move_repairs(codebase: Codebase, dialect: str | None, tables: Sequence[MovedTable]) -> list[Repair]:
    """The repairs that follow these moves. Their splices are all against the codebase's own files."""
    repairer = _MoveRepairer(with_both_names(codebase, tables), dialect, tables)
    return [withheld_if_unknown(each, repairer.before.dialect, codebase.files) for each in repairer.repairs()]


class _MoveRepairer:
    def __init__(self, codebase: Codebase, dialect: str | None, tables: Sequence[MovedTable]) -> None:
        self._files, self._project = codebase.files, codebase.project(dialect)
        self.before = before = move_binder(codebase, dialect, tables)
        self._readers: dict[str, MovedReader] = {}
        self._unreadable: dict[Model, CannotTell] = {}
        for model in dict.fromkeys(model for move in before.moves for model in self._project.candidates(move.old)):
            self._read(model)
        doubled = {move for reader in self._readers.values() for move in reader.doubled}
        self._declared = [each for form in self._project.formats for each in form.move_repairs(before, doubled)]
        self._base = _splices(self._declared)
        texts = applied_to_files(self._files, self._base)
        edited = {path: bytes_like(self._files[path], text) for path, text in texts.items()}
        self._after = MoveBinder(
            (codebase.with_files(edited) if edited else codebase).binder(dialect).resolver, before.moves
        )

    def repairs(self) -> list[Repair]:
        results = {key: each.repair(self._after, self._overlay) for key, each in sorted(self._readers.items())}
        while refused := dict(self._refused_together(results)):
            results |= {key: self._readers[key].left(why) for key, why in refused.items()}
        gone = ProjectBinder(self.before.resolver, [move.old for move in self.before.moves])
        others = [result for each in self._project.formats for result in each.other_repairs(gone)]
        unreadable = (self._of_unreadable(*item) for item in self._unreadable.items())
        repairs = [*self._declared, *results.values(), *filter(None, unreadable), *others]
        return [*repairs, *self._still_built(repairs)]

    def _read(self, model: Model) -> None:
        try:
            if (reader := MovedReader(self.before, model) if self._may_name(model) else None) and reader.moves:
                self._readers[model.key] = reader
        except CannotTell as problem:
            self._unreadable[model] = problem
        except RecursionError:
            self._unreadable[model] = CannotTell(TOO_DEEP)

    def _may_name(self, model: Model) -> bool:
        """The binder looks only for tables that are read, and a script may also create or empty one."""
        return not model.unique_id or self.before.may_reach_change(model)

    def _refused_together(self, results: Mapping[str, Repair]) -> Iterator[tuple[str, str]]:
        """The models whose edits to shared code, or to a file of several models, fail for another of its users."""
        splices = _splices(results.values())
        patched = self._overlay(splices)
        failures: dict[str, str] = {}
        for key, result in results.items():
            for span in (span for span in result.shared if any(span.holds(s.path, s.start) for s in result.splices)):
                try:
                    users = result.shared[span]()
                except CannotTell as problem:
                    yield key, f"an edit to {span.path} cannot be proved for all that use it: {problem.reason}"
                    continue
                failures |= {u: self._objection(u, results.get(u), patched) for u in users if u not in failures}
                for user in [user for user in users if failures[user]][:1]:
                    yield key, f"an edit to {span.path} cannot be proved for {user}: {failures[user]}"

    def _objection(self, key: str, own: Repair | None, patched: Mapping[str, str]) -> str:
        if key not in self._project.models and not self._project.models_in(key.rpartition("#")[0]):
            return "Cascade does not read that file's SQL"
        model, is_left = self._project.models[key], bool(own and own.leftovers)
        try:
            if is_left and same_branches(self.before, model, patched):
                return ""
            prove_move(self.before, self._after, model, patched)
        except (CannotTell, Disproved) as objection:
            return objection.reason
        # The proof takes a table that only may be the moved one for that table.
        return "that is left to a person, and the edit would alter it" * is_left

    def _of_unreadable(self, model: Model, problem: CannotTell) -> Repair | None:
        """A model that reads the table only through a declaration needs nothing, unless it uses the table's name."""
        moves = [move for move in self.before.moves if self.before.may_read(model, move.old, problem)]
        if not moves:
            return None
        causes = causes_of(move.old for move in moves)
        text, leftovers = lowered(self._files[model.path]), []
        for move in moves:
            name = re.escape(move.old.name.table)
            qualifier = re.search(rf"""(?<![\w.]){name}["`]?\.""", text) if TABLE in move.changed else None
            if qualifier or self._may_write_name(model, move, problem):
                line = line_at(text, qualifier.start()) if qualifier else problem.line
                reason = f"{move.happened}, and this may use the old name, but {problem.reason}"
                leftovers.append(Leftover(model.path, line, reason, causes))
        reading = Reading(model.path, model.relation, (), problem.reason, causes)
        return Repair(causes, tuple(move.old for move in moves), reading, tuple(leftovers))

    def _may_write_name(self, model: Model, move: Move, problem: CannotTell) -> bool:
        def is_left(table: Table) -> bool:
            return not table.ids and self.before.is_changed_by(move.old, table)

        return any(map(is_left, problem.tables)) or model.may_read(move.old, is_left, problem)

    def _still_built(self, repairs: Sequence[Repair]) -> Iterator[Repair]:
        """Readers that follow would get stale rows for as long as a model builds the old table and not the new one."""
        followed = {diff.key for each in repairs if each.splices for diff in each.diffs}
        for move in (move for move in self.before.moves if move.old.key in followed):
            table = self.before.built_as(move.old)
            if table and is_built_by_framework(table) and not self.before.built_as(move.new):
                path = self._project.models[table.model or table.csv].path
                reason = f"{move.happened}, but this still builds the old table; give it the new name"
                yield Repair(move.old.causes, leftovers=(Leftover(path, 1, reason, move.old.causes),))

    def _overlay(self, splices: Sequence[Splice]) -> dict[str, str]:
        paths = {splice.path for splice in splices}
        return applied_to_files(self._files, [*(each for each in self._base if each.path in paths), *splices])


def _splices(repairs: Iterable[Repair]) -> list[Splice]:
    return [splice for repair in repairs for splice in repair.splices]
