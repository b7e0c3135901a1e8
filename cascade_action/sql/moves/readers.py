"""Repairs one reader of a moved table: tries each proposal until one is proved, or says what a person has to do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cascade_action.model.patch import Leftover, Outcome, Proof, Reading
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import BEFORE
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.moves.editor import move_proposals
from cascade_action.sql.moves.proof import executed_move, is_built_by_framework, old_tables, prove_move
from cascade_action.sql.moves.references import TableReference, is_resolved_by_template, references_in
from cascade_action.sql.proof import Disproved
from cascade_action.sql.schema_diff import causes_of
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property

Patching = Callable[[Sequence[Splice]], Overlay]  # the files with these edits, beside those to declarations


class MovedReader:
    """A model that may name a moved table. Making one raises `CannotTell` if it cannot be rendered."""

    def __init__(self, binder: MoveBinder, model: Model) -> None:
        self.model = model
        self._binder = binder
        branches = binder.bind(model, BEFORE)
        self._all = [(branch, each) for branch in branches for each in references_in(binder, branch)]
        self._old = [(branch, each) for branch, each in self._all if each.found]
        tables = [*(each.table for _, each in self._old), *(t for b in branches for t in old_tables(binder, b))]
        self._found = [found for table in dict.fromkeys(tables) if (found := binder.leaving(table))]
        self._is_all_named = {each.table for _, each in self._old}.issuperset(tables)
        self.moves = list(dict.fromkeys(move for move, _ in self._found))

    @cached_property
    def doubled(self) -> set[Move]:
        """The moves of which one statement names both tables. With one name for both, it would mean something else."""
        new = {(id(branch), each.statement, each.move) for branch, each in self._all if not each.found}
        return {each.move for branch, each in self._old if (id(branch), each.statement, each.move) in new}

    @cached_property
    def written(self) -> list[tuple[BoundBranch, TableReference]]:
        """The references to an old table that do not come from a declaration or a model of the framework."""
        return [
            (branch, each)
            for branch, each in self._old
            if not is_resolved_by_template(each, branch) or self._maps.of(branch).span(*each.written.parts[-1])
        ]

    @property
    def unedited(self) -> Repair:
        """A repair that only lists it as a reader."""
        causes = causes_of(move.old for move in self.moves)
        reading = Reading(self.model.path, self.model.relation, causes=causes)
        return Repair(causes, tuple(move.old for move in self.moves), reading)

    def repair(self, after: MoveBinder, patching: Patching) -> Repair:
        """`after` has the project with its declarations patched."""
        indirect = [pair for pair in self._old if pair not in self.written]
        is_only_indirect = self._is_all_named and not (self.doubled or self.written)
        # A framework follows its own models, and a declaration that stays as it was is reported where it is.
        if is_only_indirect and not any(self._has_followed(after, each) for _, each in indirect):
            return self.unedited
        for move, found in self._found:
            if found.fit is Fit.MAYBE:
                return self.left(f"this may be that table ({found.why})", move)
        for move in (move for move in self.moves if move in self.doubled):
            return self.left("one statement here names both tables", move)
        for each in (each for _, each in self.written if not each.is_certain):
            return self.left("this may be that table, in a statement that Cascade does not follow", each.move)
        references = self.written + [pair for pair in indirect if not is_built_by_framework(pair[1].table)]
        objections: dict[tuple[Splice, ...], str] = {}
        for splices in map(tuple, move_proposals(references, self._maps, self._binder.dialect)):
            if splices not in objections:
                try:
                    return self._proved(after, splices, patching)
                except Disproved as objection:
                    objections[splices] = objection.reason
        return self.left(f"no edit could be proved right: {next(iter(objections.values()))}")

    def left(self, why: str, move: Move | None = None) -> Repair:
        """A repair with a leftover at the first reference, and no edit."""
        move, result = move or self.moves[0], self.unedited
        places = [pair for pair in self.written or self._old if pair[1].move is move]
        line = min((self._maps.of(branch).line(each.written.start) for branch, each in places), default=1)
        return replace(
            result, leftovers=(Leftover(self.model.path, line, f"{move.happened}, but {why}", result.causes),)
        )

    def _has_followed(self, after: MoveBinder, reference: TableReference) -> bool:
        """Whether the declaration that it reads through is no longer there as it was."""
        table = reference.table
        return not is_built_by_framework(table) and table not in after.project.tables_called(table.name.table)

    def _proved(self, after: MoveBinder, splices: tuple[Splice, ...], patching: Patching) -> Repair:
        pairs = prove_move(self._binder, after, self.model, patching(splices))
        if splices and (reason := self.model.rules.read_only):
            return self.left(f"it needs an edit and {reason}")
        result = executed_move(self._binder, after, pairs)
        if result.outcome is Outcome.FAILED:
            raise Disproved(f"when it is run, {result.detail}")
        why = "; ".join(dict.fromkeys(found.why for _, found in self._found))
        branches = len({before.rendered.sql for before, _ in pairs})
        proof = Proof(self.model.path, branches, result, causes=self.unedited.causes, reads=why)
        proof = replace(proof, after_merge=self.model.rules.after_merge())
        return replace(self.unedited, splices=splices, proof=proof, shared=self._maps.shared)

    @cached_property
    def _maps(self) -> SourceMaps:
        words = {part for move in self.moves for part in move.old.name if part}
        return self.model.source_maps(self._binder.warehouse_on(BEFORE), words)
