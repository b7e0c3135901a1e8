"""Proves that a patched model means after the change what the original meant before it.

It is given whole files and renders and binds them afresh. It knows nothing of how they were edited.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.project_binder import AFTER, BoundBranch, ProjectBinder, catalog_name
from cascade_action.repair.analysis.propagation import Followed, Outputs
from cascade_action.repair.dbt.project.inventory import Overlay
from cascade_action.repair.dbt.project.layout import FileKind
from cascade_action.repair.dbt.project.macros import words_of
from cascade_action.repair.dbt.template.segments import STRING, SegmentKind, segments
from cascade_action.sql.binding.statements import stray_commas
from cascade_action.sql.binding.values import Field, Member, Relation, contents, old
from cascade_action.sql.limits import CannotTell

_NO_COLUMNS = ("alias", "schema", "database", "materialized", "tags", "meta", "labels", "docs", "group", "grants")


@dataclass(frozen=True)
class AllowedChanges:
    """How a model's own columns may follow the change. Their values and order never may."""

    renames: bool = False
    drops: bool = False
    pinned: frozenset[str] = frozenset()  # columns that may do neither
    checks_config: bool = True


@dataclass
class Proved:
    after: list[BoundBranch]
    pairs: list[tuple[BoundBranch, BoundBranch]]  # each branch, before and after
    outputs: Outputs = field(default_factory=lambda: defaultdict(Followed))

    @property
    def renames_outputs(self) -> bool:
        return any(followed.renamed for followed in self.outputs.values())


class Disproved(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def prove(binder: ProjectBinder, baseline: Baseline, patched: Overlay, allowed: AllowedChanges) -> Proved:
    """Raises `Disproved` with the first difference."""
    for path, text in patched.items():
        if new := _calls(text) - _calls(
            binder.inventory.text(path)
        ):  # such as adapter.drop_relation, which leaves no SQL
            raise Disproved(f"its Jinja would also call {min(new)}")
    try:
        runs = binder.runs(baseline.model, AFTER, patched)
    except CannotTell as problem:
        raise Disproved(problem.reason) from None
    return compare(baseline, runs, allowed)


def compare(baseline: Baseline, runs: list[BoundBranch], allowed: AllowedChanges) -> Proved:
    proved = Proved(runs, list(_paired(baseline.runs, runs)))
    for before, after in {(b.branch.sql, a.branch.sql): (b, a) for b, a in proved.pairs}.values():
        _compare_runs(before, after)
        for ours, theirs in zip(before.bound.statements, after.bound.statements, strict=True):
            if ours.result.rows != theirs.result.rows:
                raise Disproved("it would give other rows: a filter, join, grouping or order means something else")
            if ours.start < before.branch.own_start:  # Jinja may ask the result for a column by its name
                _compare_columns(baseline, _unnamed(ours.result), _unnamed(theirs.result), AllowedChanges(), Followed())
            elif baseline.model.kind is not FileKind.TEST:  # a test counts its rows
                _compare_columns(baseline, ours.result, theirs.result, allowed, proved.outputs[ours.builds])
    for before, after in proved.pairs:
        if allowed.checks_config:
            _compare_config(before, after, proved)
        _check_branches_agree(before, after, proved)
        _check_other_statements(after, proved)
    return proved


def _calls(template: str) -> set[str]:
    tags = (
        template[tag.start : tag.end]
        for tag in segments(template)
        if tag.kind in (SegmentKind.OUTPUT, SegmentKind.STATEMENT)
    )
    return {name for tag in tags for name in re.findall(r"(\w+)\(", STRING.sub("''", tag))}


def _paired(before: list[BoundBranch], after: list[BoundBranch]) -> Iterator[tuple[BoundBranch, BoundBranch]]:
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


def _compare_runs(before: BoundBranch, after: BoundBranch) -> None:
    if [item.text for item in before.bound.unparsed] != [item.text for item in after.bound.unparsed]:
        raise Disproved("its SQL would no longer parse")
    if [each.builds for each in before.bound.statements] != [each.builds for each in after.bound.statements]:
        raise Disproved("it would run other statements")
    is_edited = before.branch.sql != after.branch.sql
    if is_edited and (stray := stray_commas(after.bound)) and stray > stray_commas(before.bound):
        raise Disproved("a comma would be left over in one of its Jinja branches")
    for key, fault in after.bound.notes.faults.items():
        if key not in before.bound.notes.faults:
            raise Disproved(fault.reason)


def _compare_config(before: BoundBranch, after: BoundBranch, proved: Proved) -> None:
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


def _compare_columns(
    baseline: Baseline, before: Relation, after: Relation, allowed: AllowedChanges, followed: Followed
) -> None:
    """Notes in `followed` how the columns differ, where they may."""
    gone = [column for column in before.fields if allowed.drops and baseline.only_carries_dropped(column)]
    wanted, got = [entry for entry in old(before.entries) if entry not in gone], old(after.entries)
    if len(wanted) != len(got) or (gone and not got):
        raise Disproved(f"it would have {len(got)} columns instead of {len(wanted) or len(gone)}")
    followed.dropped.update(map(catalog_name, gone))
    for ours, theirs in zip(wanted, got, strict=True):
        if isinstance(ours, Field) and isinstance(theirs, Field):
            _compare_column(baseline, ours, theirs, allowed, followed)
        elif contents([ours]) != contents([theirs]):
            raise Disproved("its columns, which are not all known, would differ")
    if stuck := allowed.pinned.intersection(name.lower() for name in (*followed.renamed, *followed.dropped)):
        raise Disproved(f"a setting in dbt_project.yml, or a hook in YAML, names its column {min(stuck)}")


def _compare_column(
    baseline: Baseline, ours: Field, theirs: Field, allowed: AllowedChanges, followed: Followed
) -> None:
    if (ours.value.meaning, ours.placed) != (theirs.value.meaning, theirs.placed):
        raise Disproved(f"its column {_called(ours)} would hold something else")
    if ours.name != theirs.name:
        if not (allowed.renames and _follows(baseline, ours, theirs)):
            raise Disproved(f"its column {_called(ours)} would be called {_called(theirs)}")
        followed.renamed[catalog_name(ours)] = catalog_name(theirs)
    for path, new in _changed_members(catalog_name(ours), ours.value.members, theirs.value.members):
        if not (allowed.renames if new else allowed.drops):
            raise Disproved(f"it passes on a whole struct, whose field {path} would not stay as it is")
        if new:
            followed.renamed[path] = f"{path.rpartition('.')[0]}.{new}"
        else:
            followed.dropped.add(path)


def _changed_members(struct: str, ours: Sequence[Member], theirs: Sequence[Member]) -> Iterator[tuple[str, str]]:
    """Each field of a struct that differs, with its new name; with none if it is gone."""
    now = {member.identity: member for member in theirs}
    for member in (member for member in ours if member.identity and not member.is_fallback):
        path, other = f"{struct}.{member.name}", now.get(member.identity)
        if other is None or other.name != member.name:
            yield path, other.name if other else ""
        if other:
            yield from _changed_members(path, member.members, other.members)


def _unnamed(result: Relation) -> Relation:
    """Without the names that a warehouse makes up for expressions."""
    entries = (e._replace(name="") if isinstance(e, Field) and not e.spelling else e for e in result.entries)
    return result._replace(entries=tuple(entries))


def _follows(baseline: Baseline, ours: Field, theirs: Field) -> bool:
    """Only a column that was selected as it is. An alias was someone's choice of name, and stays."""
    return (baseline.new_name(ours.origin) or "").lower() == theirs.name.lower() != ""


def _check_branches_agree(before: BoundBranch, after: BoundBranch, proved: Proved) -> None:
    """A column may not take the new name in one branch and keep the old in another."""
    for ours, theirs in zip(before.own_statements, after.own_statements, strict=False):
        renamed = {name.lower(): new.lower() for name, new in proved.outputs[ours.builds].renamed.items()}
        gone = {name.lower() for name in proved.outputs[ours.builds].dropped}
        was, now = ([f.name.lower() for f in each.result.fields if not f.is_added] for each in (ours, theirs))
        if (renamed or gone) and [renamed.get(name, name) for name in was if name not in gone] != now:
            raise Disproved("its columns would differ from one Jinja branch to another")


def _check_other_statements(run: BoundBranch, proved: Proved) -> None:
    """Those that are not bound, such as CREATE INDEX, may name a column of a table that the file builds."""
    for item in run.bound.unparsed:
        words = words_of(item.text)
        for builds, followed in proved.outputs.items():
            named = words.intersection(name.lower() for name in (*followed.renamed, *followed.dropped))
            if builds and builds[-1] in words and named:
                raise Disproved(f"another of its statements names the column {min(named)} of {builds[-1]}")


def _called(column: Field) -> str:
    return catalog_name(column) or "without a name"
