"""Proves that a patched model means after the change what the original meant before it.

It is given whole files and renders and binds them afresh. It knows nothing of how they were edited.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.travel import Followed, Outputs
from cascade_action.repair.analysis.world import AFTER, Run, World, catalog_name
from cascade_action.repair.binding.statements import Statement
from cascade_action.repair.binding.values import Entry, Field, Rest, contents, old
from cascade_action.repair.contents.inventory import Overlay
from cascade_action.repair.contents.layout import FileKind
from cascade_action.repair.limits import CannotTell

_NO_COLUMNS = ("alias", "schema", "database", "materialized", "tags", "meta", "labels", "docs", "group", "grants")


@dataclass(frozen=True)
class Leeway:
    """How a model's own columns may follow the change. Their values and order never may."""

    renames: bool = False
    drops: bool = False
    pinned: frozenset[str] = frozenset()  # columns that may do neither
    checks_config: bool = True


@dataclass
class Proved:
    pairs: list[tuple[Run, Run]] = field(default_factory=list)  # each branch, before and after
    outputs: Outputs = field(default_factory=lambda: defaultdict(Followed))

    @property
    def renames_outputs(self) -> bool:
        return any(followed.renamed for followed in self.outputs.values())


class Disproved(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def prove(world: World, baseline: Baseline, patched: Overlay, leeway: Leeway) -> Proved:
    """Raises `Disproved` with the first difference."""
    try:
        runs = world.runs(baseline.model, AFTER, patched)
    except CannotTell as problem:
        raise Disproved(problem.reason) from None
    proved = Proved(list(_paired(baseline.runs, runs)))
    for before, after in {(b.branch.sql, a.branch.sql): (b, a) for b, a in proved.pairs}.values():
        _compare_runs(before, after)
        for ours, theirs in zip(before.bound.statements, after.bound.statements, strict=True):
            is_kept = ours.start >= before.branch.own_start and baseline.model.kind is not FileKind.TEST
            renamed, dropped = _compare_results(baseline, ours, theirs, leeway if is_kept else Leeway(True, True))
            if is_kept:
                proved.outputs[ours.builds].renamed.update(renamed)
                proved.outputs[ours.builds].dropped.update(dropped)
    for before, after in proved.pairs:
        if leeway.checks_config:
            _compare_config(before, after, proved)
        _check_branches_agree(before, after, proved)
    return proved


def _paired(before: list[Run], after: list[Run]) -> Iterator[tuple[Run, Run]]:
    """Every two branches that one run of dbt could take."""
    same = {(run.branch.choices.flipped, *run.branch.choices.met): run for run in after}
    unmatched = {id(run) for run in after}
    for run in before:
        choices = run.branch.choices
        twin = same.get((choices.flipped, *choices.met))
        partners = [twin] if twin else [other for other in after if other.branch.choices.is_compatible(choices)]
        if not partners:
            raise Disproved("one of its Jinja branches no longer renders")
        unmatched -= {id(other) for other in partners}
        yield from ((run, other) for other in partners)
    if unmatched:
        raise Disproved("it has a Jinja branch that the original lacks")


def _compare_runs(before: Run, after: Run) -> None:
    if [item.text for item in before.bound.unparsed] != [item.text for item in after.bound.unparsed]:
        raise Disproved("its SQL would no longer parse")
    if [each.builds for each in before.bound.statements] != [each.builds for each in after.bound.statements]:
        raise Disproved("it would run other statements")
    for key, fault in after.bound.notes.faults.items():
        if key not in before.bound.notes.faults:
            raise Disproved(fault.reason)


def _compare_config(before: Run, after: Run, proved: Proved) -> None:
    """Keys such as `cluster_by` name the model's own columns, so they follow exactly when those do."""
    renamed = {name.lower(): new.lower() for name, new in proved.outputs[()].renamed.items()}
    gone = {name.lower() for name in proved.outputs[()].dropped}
    ours, theirs = before.branch.trace.config, after.branch.trace.config
    for key in ours | theirs:
        was, now = (re.findall(r"\w+|\S", repr(config.get(key))) for config in (ours, theirs))
        is_hook = key.endswith("hook")  # bound as a statement, in which `this` has its old columns
        named = {word.lower() for word in was} if key not in _NO_COLUMNS else set()
        if stuck := named & (gone | renamed.keys() if is_hook else gone):
            raise Disproved(f"its {key} names {min(stuck)}")
        if named & renamed.keys():
            was, now = [renamed.get(word.lower(), word.lower()) for word in was], [word.lower() for word in now]
        if was != now and not is_hook:
            raise Disproved(f"its {key} would not name the same columns")


def _compare_results(
    baseline: Baseline, before: Statement, after: Statement, leeway: Leeway
) -> tuple[dict[str, str], list[str]]:
    if before.result.rows != after.result.rows:
        raise Disproved("it would give other rows: a filter, join, grouping or order means something else")
    dropped = baseline.dropped
    gone = [f for f in before.result.fields if f.value.carries and f.value.carries <= dropped] if leeway.drops else []
    wanted, got = [entry for entry in old(before.result.entries) if entry not in gone], old(after.result.entries)
    if len(wanted) != len(got) or (gone and not got):
        raise Disproved(f"it would have {len(got)} columns instead of {len(wanted) or len(gone)}")
    renamed = {}
    for ours, theirs in zip(wanted, got, strict=True):
        if contents([ours]) != contents([theirs]):
            raise Disproved(_other_value(ours, theirs))
        if isinstance(ours, Field) and isinstance(theirs, Field) and ours.name != theirs.name:
            if not (leeway.renames and _follows(baseline, ours, theirs)):
                raise Disproved(f"its column {_called(ours)} would be called {_called(theirs)}")
            renamed[catalog_name(ours)] = catalog_name(theirs)
    lost = [catalog_name(each) for each in gone]
    if stuck := leeway.pinned.intersection(name.lower() for name in (*renamed, *lost)):
        raise Disproved(f"dbt_project.yml names its column {min(stuck)}")
    return renamed, lost


def _follows(baseline: Baseline, ours: Field, theirs: Field) -> bool:
    """Only a column that was selected as it is. An alias was someone's choice of name, and stays."""
    return (baseline.new_name(ours.origin) or "").lower() == theirs.name.lower() != ""


def _check_branches_agree(before: Run, after: Run, proved: Proved) -> None:
    """A column may not take the new name in one branch and keep the old in another."""
    for ours, theirs in zip(before.own_statements, after.own_statements, strict=False):
        renamed = {name.lower(): new.lower() for name, new in proved.outputs[ours.builds].renamed.items()}
        gone = {name.lower() for name in proved.outputs[ours.builds].dropped}
        was, now = ([f.name.lower() for f in each.result.fields if not f.is_added] for each in (ours, theirs))
        if (renamed or gone) and [renamed.get(name, name) for name in was if name not in gone] != now:
            raise Disproved("its columns would differ from one Jinja branch to another")


def _other_value(ours: Entry, theirs: Entry) -> str:
    if isinstance(ours, Rest) or isinstance(theirs, Rest):
        return "its columns, which are not all known, would differ"
    if ours.value.meaning == theirs.value.meaning and ours.value.members:
        return f"its column {_called(ours)} is a struct whose fields would change"
    return f"its column {_called(ours)} would hold something else"


def _called(column: Field) -> str:
    return catalog_name(column) or "without a name"
