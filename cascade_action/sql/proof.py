"""Proves that a patched model means after the change what the original meant before it.

It is given whole files and renders and binds them afresh. It knows nothing of how they were edited.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import AFTER, BEFORE, ProjectBinder, catalog_name
from cascade_action.sql.analysis.propagation import Followed, Outputs
from cascade_action.sql.binding.statements import extra_commas
from cascade_action.sql.binding.values import Field, Member, Relation, contents, old
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import without_internal_names
from cascade_action.sql.text import Overlay, words_of

BranchPair = tuple[BoundBranch, BoundBranch]  # before and after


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
    pairs: list[BranchPair]
    outputs: Outputs = field(default_factory=lambda: defaultdict(Followed))

    @property
    def renames_outputs(self) -> bool:
        return any(followed.renamed for followed in self.outputs.values())


class Disproved(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = without_internal_names(reason)
        super().__init__(self.reason)


def prove(binder: ProjectBinder, baseline: Baseline, patched: Overlay, allowed: AllowedChanges) -> Proved:
    """The proof that the patched model means what the baseline does. Raises `Disproved` with the first difference."""
    if objection := baseline.model.rules.objection_to_text(patched):
        raise Disproved(objection)
    try:
        branches = binder.bind(baseline.model, AFTER, patched)
    except CannotTell as problem:
        raise Disproved(problem.reason) from None
    return compare(baseline, branches, allowed)


def untouched_branches(binder: ProjectBinder, model: Model, patched: Overlay) -> int:
    """How many branches a model has, if it reads no changed table and the patch alters none of them; otherwise 0.

    The same SQL over the same tables needs no binding. So it is with most users of a macro that was edited for one.
    """
    return 0 if binder.may_reach_change(model) else same_branches(binder, model, patched)


def same_branches(binder: ProjectBinder, model: Model, patched: Overlay) -> int:
    """How many branches a model has, if the patch alters none of them; otherwise 0."""
    if model.rules.objection_to_text(patched):
        return 0
    before, after = (
        [(each.flipped, each.sql, each.config, each.unrendered) for each in model.unchecked_branches(facts, overlay)]
        for facts, overlay in ((binder.warehouse_on(BEFORE), {}), (binder.warehouse_on(AFTER), patched))
    )
    return len(before) if before == after else 0


def compare(baseline: Baseline, branches: list[BoundBranch], allowed: AllowedChanges) -> Proved:
    """As `prove`, for branches that are bound already."""
    rules = baseline.model.rules
    language = rules.template_language
    proved = Proved(branches, list(paired(baseline.branches, branches, language)))
    for before, after in {(b.rendered.sql, a.rendered.sql): (b, a) for b, a in proved.pairs}.values():
        _compare_branches(before, after, language)
        for ours, theirs in zip(before.bound.statements, after.bound.statements, strict=True):
            if ours.result.rows != theirs.result.rows:
                raise Disproved("it would give other rows: a filter, join, grouping or order means something else")
            if ours.start < before.rendered.own_start:  # the template may ask the result for a column by its name
                _compare_columns(baseline, _unnamed(ours.result), _unnamed(theirs.result), AllowedChanges(), Followed())
            elif not rules.counts_rows_only:
                _compare_columns(baseline, ours.result, theirs.result, allowed, proved.outputs[ours.builds])
    own = proved.outputs[()]
    for before, after in proved.pairs:
        if allowed.checks_config and (
            objection := rules.objection_to_config(before.rendered, after.rendered, own.renamed, own.dropped)
        ):
            raise Disproved(objection)
        _check_branches_agree(before, after, proved, language)
        _check_other_statements(after, proved)
        # A column that nothing uses adds nothing to the meaning, but the query fails if its table lacks it.
        is_edited = before.rendered.sql != after.rendered.sql
        if is_edited and (assumed := _assumed_columns(after) - _assumed_columns(before)):
            raise Disproved(f"it would read {min(assumed)} from a table that is not known to have it")
    return proved


def paired(before: list[BoundBranch], after: list[BoundBranch], language: str) -> Iterator[BranchPair]:
    """Every two branches that one build could take."""
    by_conditions = {(branch.rendered.flipped, branch.rendered.conditions): branch for branch in after}
    unmatched = {id(branch) for branch in after}
    for branch in before:
        same = by_conditions.get((branch.rendered.flipped, branch.rendered.conditions))
        partners = [same] if same else [other for other in after if other.rendered.is_compatible(branch.rendered)]
        if not partners:
            raise Disproved(f"one of its {language} branches no longer renders")
        unmatched -= {id(other) for other in partners}
        yield from ((branch, other) for other in partners)
    if unmatched:
        raise Disproved(f"it has a {language} branch that the original lacks")


def _compare_branches(before: BoundBranch, after: BoundBranch, language: str) -> None:
    if [item.text for item in before.bound.unparsed] != [item.text for item in after.bound.unparsed]:
        raise Disproved("its SQL would no longer parse")
    if [each.builds for each in before.bound.statements] != [each.builds for each in after.bound.statements]:
        raise Disproved("it would run other statements")
    is_edited = before.rendered.sql != after.rendered.sql
    extra = is_edited and extra_commas(after.bound.sql, after.bound.dialect)
    if extra and extra > extra_commas(before.bound.sql, before.bound.dialect):
        raise Disproved(f"a comma would be left over in one of its {language} branches")
    for key, fault in after.bound.notes.faults.items():
        if key not in before.bound.notes.faults:
            raise Disproved(fault.reason)
    for key, objection in before.bound.notes.needs.items():
        if key not in after.bound.notes.needs:
            raise Disproved(objection)


def _assumed_columns(branch: BoundBranch) -> set[str]:
    """The names that are taken for columns of tables whose columns are not known."""
    fields = (reference.match.field for reference in branch.notes.references)
    return {each.name.lower() for each in fields if each.any_case and not each.spelling and not each.origin}


def _compare_columns(
    baseline: Baseline, before: Relation, after: Relation, allowed: AllowedChanges, followed: Followed
) -> None:
    """Notes in `followed` how the columns differ, where they may."""
    gone = [column for column in before.fields if allowed.drops and baseline.only_carries_dropped(column)]
    wanted, got = [entry for entry in old(before.entries) if entry not in gone], old(after.entries)
    if len(got) > len(wanted) and not gone and not all(isinstance(entry, Field) for entry in wanted):
        raise Disproved("its `*` would give it a further column")
    if len(wanted) != len(got) or (gone and not got):
        raise Disproved(f"it would have {len(got)} columns instead of {len(wanted) or len(gone)}")
    followed.dropped.update(map(catalog_name, gone))
    for ours, theirs in zip(wanted, got, strict=True):
        if isinstance(ours, Field) and isinstance(theirs, Field):
            _compare_column(baseline, ours, theirs, allowed, followed)
        elif contents([ours]) != contents([theirs]):
            raise Disproved("its columns, which are not all known, would differ")
    if stuck := allowed.pinned.intersection(name.lower() for name in (*followed.renamed, *followed.dropped)):
        raise Disproved(f"{baseline.model.rules.pinned_columns()[min(stuck)]} names its column {min(stuck)}")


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
    """The result without the names that a warehouse makes up for expressions."""
    entries = (e._replace(name="") if isinstance(e, Field) and not e.spelling else e for e in result.entries)
    return result._replace(entries=tuple(entries))


def _follows(baseline: Baseline, ours: Field, theirs: Field) -> bool:
    """Whether an output only takes its column's new name. An alias was someone's choice of name, and has to stay."""
    return (baseline.new_name(ours.origin) or "").lower() == theirs.name.lower() != ""


def _check_branches_agree(before: BoundBranch, after: BoundBranch, proved: Proved, language: str) -> None:
    """A column may not take the new name in one branch and keep the old in another."""
    for ours, theirs in zip(before.own_statements, after.own_statements, strict=False):
        renamed = {name.lower(): new.lower() for name, new in proved.outputs[ours.builds].renamed.items()}
        gone = {name.lower() for name in proved.outputs[ours.builds].dropped}
        was, now = ([f.name.lower() for f in each.result.fields if not f.is_added] for each in (ours, theirs))
        if (renamed or gone) and [renamed.get(name, name) for name in was if name not in gone] != now:
            raise Disproved(f"its columns would differ from one {language} branch to another")


def _check_other_statements(branch: BoundBranch, proved: Proved) -> None:
    """Raises `Disproved` if a statement that is not bound, such as CREATE INDEX, names an output that changes."""
    for item in branch.bound.unparsed:
        words = words_of(item.text)
        for builds, followed in proved.outputs.items():
            named = words.intersection(name.lower() for name in (*followed.renamed, *followed.dropped))
            if builds and builds[-1] in words and named:
                raise Disproved(f"another of its statements names the column {min(named)} of {builds[-1]}")


def _called(column: Field) -> str:
    return catalog_name(column) or "without a name"
