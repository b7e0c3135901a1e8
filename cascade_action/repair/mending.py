"""Mends one model: tries each proposal until one is proved, or says what a person has to look at."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from cascade_action.model.change import Strategy
from cascade_action.model.patch import Leftover, Outcome, Proof, Reading, Trial
from cascade_action.repair import obstacles
from cascade_action.repair.analysis import travel
from cascade_action.repair.analysis.baseline import Baseline, baseline_of, note_of, note_start
from cascade_action.repair.analysis.readers import candidates
from cascade_action.repair.analysis.shift import Shape, Shift
from cascade_action.repair.analysis.source_map import SourceMaps, Span
from cascade_action.repair.analysis.uses import reading_of
from cascade_action.repair.analysis.world import BEFORE, World
from cascade_action.repair.contents.layout import FileKind
from cascade_action.repair.editing.proposals import Proposals
from cascade_action.repair.editing.splices import Splice, applied, noted
from cascade_action.repair.limits import CannotTell
from cascade_action.repair.proof import Disproved, Leeway, Proved, compare, prove
from cascade_action.repair.trial import executed

Suggest = Callable[[str, str, Leftover], str | None]

_UNEDITED, _EDITED, _RUN = range(3)


@dataclass(frozen=True)
class Policy:
    strategy: Strategy
    suggest: Suggest | None = None
    frozen_macros: frozenset[Span] = frozenset()  # an edit to one of these could not be proved for all its callers
    bridging: frozenset[str] = frozenset()  # models that keep their names, as a reader could not follow


@dataclass(frozen=True)
class Mending:
    path: str
    shifts: tuple[Shift, ...]  # the changes that it reads
    causes: tuple[str, ...]
    reading: Reading
    leftovers: tuple[Leftover, ...] = ()
    splices: tuple[Splice, ...] = ()
    proof: Proof | None = None
    outputs: tuple[Shift, ...] = ()
    leeway: Leeway = field(default_factory=Leeway)


@dataclass(frozen=True)
class _Accepted:
    splices: list[Splice]
    proved: Proved
    by_language_model: bool = False
    trial: Trial = field(default_factory=Trial)


class Mender:
    def __init__(self, world: World, baseline: Baseline, policy: Policy) -> None:
        self._world = world
        self._baseline = baseline
        self._policy = policy
        self._path = baseline.model.path
        self._maps = SourceMaps(world, baseline)
        self._proposals = Proposals(baseline, self._maps, world.dialect)
        self._keeping = Leeway(drops=self._may_lose_columns(), pinned=travel.pinned_by_project(baseline.model))
        self._following = replace(self._keeping, renames=True)
        self._results: dict[tuple[object, ...], Proved | Disproved] = {}
        self._withdrawn: list[Proved] = []
        self._objections: dict[int, str] = {}  # the first of each kind

    def mend(self) -> Mending:
        reading = reading_of(self._world, self._baseline, self._maps)
        mending = Mending(self._path, tuple(self._baseline.shifts.values()), self._baseline.causes, reading)
        blocking = obstacles.before_editing(self._world, self._baseline, self._maps)
        accepted = None if blocking else self._first_proved()
        problems = blocking or ([] if accepted else obstacles.unproved(self._baseline, self._maps, self._objection))
        if not accepted and not blocking and self._policy.suggest:
            accepted, problems = self._suggested(self._policy.suggest, problems)
        is_edited = accepted is not None and bool(accepted.splices)
        if is_edited and (refusal := obstacles.to_any_edit(self._world, self._baseline, self._maps)):
            accepted, problems = None, refusal
        if accepted:
            mending = self._finished(mending, accepted)
            problems = obstacles.remaining(self._world, self._baseline, self._maps)
        return replace(mending, leftovers=tuple(dict.fromkeys(map(self._leftover, problems))))

    def _finished(self, mending: Mending, accepted: _Accepted) -> Mending:
        proved = accepted.proved
        branches = len({before.branch.sql for before, _ in proved.pairs})
        proof = Proof(self._path, branches, accepted.trial, accepted.by_language_model, mending.causes)
        return replace(
            mending,
            splices=tuple(accepted.splices),
            proof=proof if accepted.splices else None,
            outputs=tuple(travel.shifts_from(self._world, self._baseline, proved.outputs)),
            leeway=self._following if proved.renames_outputs else self._keeping,
        )

    def _first_proved(self) -> _Accepted | None:
        """The first that is proved and that a second run would leave alone; failing that, the first that is proved."""
        unstable = None
        for splices, leeway in self._attempts():
            accepted = self._attempt(splices, leeway)
            if accepted and not self._is_stable(accepted, leeway):
                notes = self._notes()
                unstable = unstable or accepted
                accepted = self._attempt(accepted.splices + notes, leeway) if notes else None
            if accepted and (tried := self._executed(accepted)):
                return tried
        return unstable and self._executed(unstable)

    def _executed(self, accepted: _Accepted) -> _Accepted | None:
        """An edit that gives other rows when it is run is withdrawn, whatever binding said."""
        if not accepted.splices:
            return accepted
        if any(accepted.proved is withdrawn for withdrawn in self._withdrawn):
            return None
        trial = executed(self._world, self._baseline, accepted.proved)
        if trial.outcome is not Outcome.FAILED:
            return replace(accepted, trial=trial)
        self._withdrawn.append(accepted.proved)
        self._objections[_RUN] = f"when it is run, {trial.detail}"
        return None

    def _attempts(self) -> Iterator[tuple[list[Splice], Leeway]]:
        def each(proposals: Iterable[list[Splice]], leeway: Leeway) -> Iterator[tuple[list[Splice], Leeway]]:
            return ((splices, leeway) for splices in proposals)

        yield [], self._keeping
        may_travel = self._path not in self._policy.bridging and not travel.keeps_history(self._world, self._baseline)
        if may_travel and (self._policy.strategy is Strategy.PROPAGATE or self._is_awaited()):
            yield from each(self._proposals.travelling(), self._following)
        yield from each(self._proposals.in_place(), self._keeping)
        if may_travel and self._is_only_inspected():
            yield from each(self._proposals.travelling(), self._following)
        yield from each(self._proposals.around_tables(), self._keeping)
        for inner in (*self._proposals.partial(), *self._proposals.around_arguments()):
            yield inner, self._keeping
            if partial := self._attempt(inner, Leeway(renames=True, drops=self._keeping.drops, checks_config=False)):
                yield inner + self._proposals.around_model(list(partial.proved.outputs[()].renamed)), self._keeping

    def _attempt(self, splices: list[Splice], leeway: Leeway) -> _Accepted | None:
        if any(macro.holds(splice.path, splice.start) for splice in splices for macro in self._policy.frozen_macros):
            return None
        patched = applied(self._maps.texts, splices) if splices else {}
        key = leeway, *patched.items()
        if key not in self._results:
            try:
                self._results[key] = prove(self._world, self._baseline, patched, leeway)
            except Disproved as objection:
                self._results[key] = objection
                self._objections.setdefault(_EDITED if patched else _UNEDITED, objection.reason)
        result = self._results[key]
        return _Accepted(splices if patched else [], result) if isinstance(result, Proved) else None

    def _is_stable(self, accepted: _Accepted, leeway: Leeway) -> bool:
        if not accepted.splices:
            return True
        patched = applied(self._maps.texts, accepted.splices)
        try:
            compare(baseline_of(self._world, self._baseline.model, patched), accepted.proved.after, leeway)
        except (Disproved, CannotTell):
            return False
        return not self._notes() or not any(
            note_start(shift) in self._maps.texts[self._path] for shift in self._swaps()
        )

    def _swaps(self) -> list[Shift]:
        return [shift for shift in self._baseline.shifts.values() if shift.reuses_names]

    def _notes(self) -> list[Splice]:
        text = self._maps.texts[self._path]
        return [
            splice
            for s in self._swaps()
            for splice in noted(self._path, text, f"-- {note_start(s)}", f"-- {note_of(s)}")
        ]

    def _may_lose_columns(self) -> bool:
        """By default dbt fails when an incremental model lacks a column that its table has."""
        baseline = self._baseline
        if not baseline.dropped or baseline.model.kind is FileKind.SNAPSHOT:
            return False
        mode = baseline.runs[0].branch.trace.config.get("on_schema_change") or baseline.model.setting(
            "on_schema_change"
        )
        return not travel.is_incremental(baseline) or mode == "append_new_columns"

    def _is_awaited(self) -> bool:
        """Whether someone has already given the new name to a model further down, behind this one's `*`."""
        passing = self._attempt([], self._following)
        return passing is not None and _is_awaited(self._world, self._baseline, passing.proved, set())

    def _is_only_inspected(self) -> bool:
        """Whether all its readers list its columns and pick from them, as Fivetran's staging models do."""
        model, inspected = self._baseline.model, []
        if model.kind is not FileKind.MODEL:
            return False
        for reader in candidates(self._world, Shift(model.relation, (), Shape(), built=model.table)):
            try:
                runs = self._world.runs(reader, BEFORE) if model.name in self._world.inventory.text(reader.path) else []
            except CannotTell:
                return False
            if any(model.table in run.tables.values() for run in runs):
                inspected.append(model.table in runs[0].branch.trace.inspected)
        return bool(inspected) and all(inspected)

    def _suggested(self, suggest: Suggest, problems: list[CannotTell]) -> tuple[_Accepted | None, list[CannotTell]]:
        text = self._maps.texts[self._path]
        told = obstacles.with_changes(problems[0], self._baseline)
        proposed = suggest(self._path, text, self._leftover(told))
        if proposed is None or proposed == text:
            return None, problems
        whole = [Splice(self._path, 0, len(text), proposed)]
        self._objections.clear()
        accepted = self._attempt(whole, self._keeping)
        if accepted and (tried := self._executed(accepted)):
            return replace(tried, by_language_model=True), []
        remark = f"; the language model's suggestion was dropped, as {self._objection}"
        return None, [CannotTell(problems[0].reason + remark, problems[0].line), *problems[1:]]

    @property
    def _objection(self) -> str:
        """The most telling one. The first edit that was tried is the one that a person would try too."""
        return self._objections[max(self._objections)] if self._objections else "it was tried already"

    def _leftover(self, problem: CannotTell) -> Leftover:
        return Leftover(self._path, problem.line, problem.reason, self._baseline.causes)


def _is_awaited(world: World, baseline: Baseline, passing: Proved, seen: set[str]) -> bool:
    for shift in travel.shifts_from(world, baseline, passing.outputs):
        supposed = world.supposing(shift)
        for reader in (model for model in candidates(supposed, shift) if shift.renames and model.path not in seen):
            try:
                below = baseline_of(supposed, reader)
                if shift.key not in below.shifts:
                    continue
                seen.add(reader.path)
                if any(origin.table == shift.key for origin in below.side.adopted):
                    return True
                if _is_awaited(supposed, below, prove(supposed, below, {}, Leeway(renames=True, drops=True)), seen):
                    return True
            except (CannotTell, Disproved):
                continue  # a reader that has not followed shows nothing either way
    return False
