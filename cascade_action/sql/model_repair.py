"""Repairs one model: tries each proposal until one is proved, or says what a person has to look at."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import repeat

from cascade_action.model.change import Strategy
from cascade_action.model.patch import Leftover, Outcome, Proof, Reading, RunResult
from cascade_action.sql import blockers
from cascade_action.sql.analysis import propagation
from cascade_action.sql.analysis.baseline import Baseline, baseline_of, source_maps_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.templates import columns_read, unrendered_reads, with_generated_names
from cascade_action.sql.analysis.uses import reading_of
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.editing.splices import Splice, applied, difference, noted
from cascade_action.sql.executed_proof import executed
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.proof import AllowedChanges, Disproved, Proved, compare, prove
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps, Span

Suggest = Callable[[str, str, Leftover], str | None]
MakeProposals = Callable[[ProjectBinder, Baseline, SourceMaps], Proposals]

_UNEDITED, _EDITED, _SHARED, _RUN = range(4)  # kinds of objection, from the least telling to the most


@dataclass(frozen=True)
class Policy:
    """What a repair may do. The engine makes it stricter each time that it goes through the project."""

    strategy: Strategy
    suggest: Suggest | None = None
    no_plain_edits: frozenset[Span] = frozenset()  # shared code in which an edit could not be proved for all its users
    no_edits: frozenset[Span] = frozenset()  # and in which not even an edit for the changed table alone could
    bridging: frozenset[str] = frozenset()  # models that keep their names, as a reader could not follow
    unrepaired_swaps: frozenset[str] = frozenset()  # files with a leftover of a swap, which a note would hide


@dataclass(frozen=True)
class Repair:
    """What one reader needs: a model, or something of a format that is not SQL."""

    causes: tuple[str, ...]
    diffs: tuple[SchemaDiff, ...] = ()  # the changes that `reading` is about
    reading: Reading | None = None
    leftovers: tuple[Leftover, ...] = ()
    splices: tuple[Splice, ...] = ()
    proof: Proof | None = None
    outputs: tuple[SchemaDiff, ...] = ()  # the changes that its edits cause
    allowed: AllowedChanges = field(default_factory=AllowedChanges)
    shared: Mapping[Span, Callable[[], list[str]]] = field(default_factory=dict)  # as in `SourceMaps`


@dataclass(frozen=True)
class _Accepted:
    splices: list[Splice]
    proved: Proved
    by_language_model: bool = False
    executed: RunResult = field(default_factory=RunResult)


class ModelRepairer:
    def __init__(self, binder: ProjectBinder, baseline: Baseline, policy: Policy, proposals: MakeProposals) -> None:
        self._binder = binder
        self._baseline = baseline = with_generated_names(binder, baseline)
        self._policy = policy
        self._path = baseline.model.path
        self._maps = source_maps_of(binder, baseline)
        self._proposals = proposals(binder, baseline, self._maps)
        self._may_alter = not baseline.model.rules.result_taker
        may_drop = self._may_alter and bool(baseline.dropped) and baseline.history is not RowHistory.KEPT
        self._keeping = AllowedChanges(drops=may_drop, pinned=frozenset(baseline.model.rules.pinned_columns()))
        self._following = replace(self._keeping, renames=True)
        self._results: dict[tuple[object, ...], Proved | Disproved] = {}
        self._conditional: set[Splice] = set()
        self._withdrawn: list[Proved] = []
        self._objections: dict[int, str] = {}  # the first of each kind

    def repair(self) -> Repair:
        reading = reading_of(self._binder, self._baseline, self._maps)
        result = Repair(self._baseline.causes, tuple(self._baseline.diffs.values()), reading)
        blocking = unrendered_reads(self._binder, self._baseline, self._maps)
        blocking = blocking or blockers.before_editing(self._binder, self._baseline, self._maps)
        accepted = None if blocking else self._first_proved()
        problems = blocking or ([] if accepted else blockers.unproved(self._baseline, self._maps, self._objection))
        if not accepted and not blocking and self._policy.suggest and not self._baseline.model.rules.holds_rows:
            accepted, problems = self._suggested(self._policy.suggest, problems)
        is_edited = accepted is not None and bool(accepted.splices)
        if is_edited and (refusal := blockers.to_any_edit(self._binder, self._baseline, self._maps)):
            accepted, problems = None, refusal
        elif is_edited and self._swaps() and self._path in self._policy.unrepaired_swaps:
            reason = "a swap is repaired in a whole file or not at all, and another part of this one needs a person"
            accepted, problems = None, [CannotTell(reason, min((use.line for use in reading.uses), default=1))]
        if accepted:
            result = self._finished(result, accepted)
            problems = blockers.remaining(self._baseline, self._maps)
        return replace(result, leftovers=tuple(dict.fromkeys(map(self._leftover, problems))))

    def _finished(self, result: Repair, accepted: _Accepted) -> Repair:
        proved = accepted.proved
        branches = len({before.rendered.sql for before, _ in proved.pairs})
        proof = Proof(self._path, branches, accepted.executed, accepted.by_language_model, result.causes)
        proof = replace(proof, after_merge=self._baseline.model.rules.after_merge())
        return replace(
            result,
            splices=tuple(accepted.splices),
            proof=proof if accepted.splices else None,
            outputs=tuple(propagation.diffs_from(self._baseline, proved.outputs)),
            allowed=self._following if proved.renames_outputs else self._keeping,
            shared=self._maps.shared,
        )

    def _first_proved(self) -> _Accepted | None:
        """The first proved edit that a second run would leave alone; failing that, the first proved edit."""
        unstable = None
        for splices, allowed in self._attempts():
            accepted = self._attempt(splices, allowed)
            if accepted and not self._is_stable(accepted, allowed):
                notes = self._notes()
                unstable = unstable or accepted
                accepted = self._attempt(accepted.splices + notes, allowed) if notes else None
            if accepted and (tried := self._executed(accepted)):
                return tried
        return unstable and self._executed(unstable)

    def _executed(self, accepted: _Accepted) -> _Accepted | None:
        """The edit with the result of running it; None if it gives other rows, whatever binding said."""
        if not accepted.splices:
            return accepted
        if any(accepted.proved is withdrawn for withdrawn in self._withdrawn):
            return None
        result = executed(self._binder, self._baseline, accepted.proved)
        if result.outcome is not Outcome.FAILED:
            return replace(accepted, executed=result)
        self._withdrawn.append(accepted.proved)
        self._objections[_RUN] = f"when it is run, {result.detail}"
        return None

    def _attempts(self) -> Iterator[tuple[list[Splice], AllowedChanges]]:
        yield from zip(self._keeping_reads(), repeat(self._keeping))
        yield [], self._keeping
        is_free = self._may_alter and self._baseline.model.key not in self._policy.bridging
        may_propagate = is_free and self._baseline.history is RowHistory.NONE
        if may_propagate and (self._policy.strategy is Strategy.PROPAGATE or self._is_awaited()):
            yield from zip(self._proposals.propagated(), repeat(self._following))
        yield from zip(self._proposals.in_place(), repeat(self._keeping))
        if may_propagate and self._proposals.suits_readers_to_propagate():
            yield from zip(self._proposals.propagated(), repeat(self._following))
        yield from zip(self._proposals.around_tables(), repeat(self._keeping))
        unchecked = AllowedChanges(renames=True, drops=self._keeping.drops, checks_config=False)
        for inner in self._proposals.partial():
            yield inner, self._keeping
            if partial := self._attempt(inner, unchecked):
                yield inner + self._proposals.around_model(list(partial.proved.outputs[()].renamed)), self._keeping
        for splices in self._proposals.for_changed_table_only():
            self._conditional.update(splices)
            yield splices, self._keeping

    def _keeping_reads(self) -> Iterator[list[Splice]]:
        """The edits after which a template that picks among a table's columns still picks a renamed one."""
        read = {origin for origin in columns_read(self._baseline.branches) if self._baseline.new_name(origin)}
        lists_columns = any(branch.rendered.inspected for branch in self._baseline.branches)
        unedited = self._attempt([], self._keeping) if read and lists_columns else None
        if unedited and not read <= columns_read(unedited.proved.after):
            for splices in self._proposals.in_template():
                if (edited := self._attempt(splices, self._keeping)) and read <= columns_read(edited.proved.after):
                    yield splices

    def _attempt(self, splices: list[Splice], allowed: AllowedChanges) -> _Accepted | None:
        barred = self._policy.no_edits if self._conditional.issuperset(splices) else self._policy.no_plain_edits
        edited = (span for span in barred if any(span.holds(each.path, each.start) for each in splices))
        if span := min(edited, default=None):
            self._objections.setdefault(_SHARED, f"an edit to {span.path} cannot be proved for all that use it")
            return None
        patched = applied(self._maps.texts, splices) if splices else {}
        key = allowed, *patched.items()
        if key not in self._results:
            try:
                self._results[key] = prove(self._binder, self._baseline, patched, allowed)
            except Disproved as objection:
                self._results[key] = objection
                self._objections.setdefault(_EDITED if patched else _UNEDITED, objection.reason)
        result = self._results[key]
        return _Accepted(splices if patched else [], result) if isinstance(result, Proved) else None

    def _is_stable(self, accepted: _Accepted, allowed: AllowedChanges) -> bool:
        """Whether the patched model would need no further edit in a second run."""
        if not accepted.splices:
            return True
        patched = applied(self._maps.texts, accepted.splices)
        try:
            again = baseline_of(self._binder, self._baseline.model, patched)
            compare(with_generated_names(self._binder, again, patched), accepted.proved.after, allowed)
        except (Disproved, CannotTell):
            return False
        return not self._notes() or not any(diff.note_start in self._maps.texts[self._path] for diff in self._swaps())

    def _swaps(self) -> list[SchemaDiff]:
        return [diff for diff in self._baseline.diffs.values() if diff.reuses_names]

    def _notes(self) -> list[Splice]:
        text, comment = self._maps.texts[self._path], self._baseline.model.rules.line_comment
        return [splice for diff in self._swaps() for splice in noted(self._path, text, comment, diff)]

    def _is_awaited(self) -> bool:
        """Whether someone has already given the new name to a model further down, behind this one's `*`."""
        passing = self._attempt([], self._following)
        return passing is not None and _is_awaited(self._binder, self._baseline, passing.proved, set())

    def _suggested(self, suggest: Suggest, problems: list[CannotTell]) -> tuple[_Accepted | None, list[CannotTell]]:
        text = self._maps.texts[self._path]
        told = blockers.with_changes(problems[0], self._baseline)
        proposed = suggest(self._path, text, self._leftover(told))
        if proposed is None or proposed == text:
            return None, problems
        self._objections.clear()
        splice = difference(self._path, text, proposed)
        if not self._maps.is_own(splice.start, splice.end):
            self._objections[_RUN] = "it changes more than this query"
        accepted = None if self._objections else self._attempt([splice], self._keeping)
        if accepted and (tried := self._executed(accepted)):
            return replace(tried, by_language_model=True), []
        remark = f"; the language model's suggestion was dropped, as {self._objection}"
        return None, [CannotTell(problems[0].reason + remark, problems[0].line), *problems[1:]]

    @property
    def _objection(self) -> str:
        """The most telling objection. The first edit that was tried is the one that a person would try too."""
        return self._objections[max(self._objections)] if self._objections else "it was tried already"

    def _leftover(self, problem: CannotTell) -> Leftover:
        return Leftover(self._path, problem.line, problem.reason, self._baseline.causes)


def _is_awaited(binder: ProjectBinder, baseline: Baseline, passing: Proved, seen: set[str]) -> bool:
    for diff in propagation.diffs_from(baseline, passing.outputs):
        supposed = binder.supposing(diff)
        for reader in (model for model in binder.project.candidates(diff) if diff.renames and model.key not in seen):
            try:
                below = baseline_of(supposed, reader)
                if diff.key not in below.diffs:
                    continue
                seen.add(reader.key)
                if any(origin.table == diff.key for origin in below.side.adopted):
                    return True
                passed_on = prove(supposed, below, {}, AllowedChanges(renames=True, drops=True))
                if _is_awaited(supposed, below, passed_on, seen):
                    return True
            except (CannotTell, Disproved):
                continue  # a reader that has not followed shows nothing either way
    return False
