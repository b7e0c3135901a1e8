"""Repairs a project: mends each reader of a changed table, then each reader of a model whose columns changed."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from cascade_action.model.change import Strategy, TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Proof, Reading
from cascade_action.repair import limits, obstacles
from cascade_action.repair.analysis.baseline import baseline_of
from cascade_action.repair.analysis.readers import candidates, may_read
from cascade_action.repair.analysis.shift import Shift, shift_of
from cascade_action.repair.analysis.source_map import Span
from cascade_action.repair.analysis.world import World
from cascade_action.repair.contents.macros import Macro
from cascade_action.repair.contents.models import Model
from cascade_action.repair.dialects import dialect_of
from cascade_action.repair.documents import bytes_like, text_of
from cascade_action.repair.editing.splices import Splice, spliced
from cascade_action.repair.limits import CannotTell
from cascade_action.repair.mending import Mender, Mending, Policy, Suggest
from cascade_action.repair.project import Project
from cascade_action.repair.proof import Disproved, Leeway, prove
from cascade_action.repair.properties import PropertyEdits, property_edits

_VISITS = 50  # of one model; only models that read each other in a circle come near it


def repair(
    project: Project, changes: Sequence[TableChange], strategy: Strategy, suggest: Suggest | None = None
) -> Patch:
    """Every edit to SQL is proved, and whatever else the changes break is a leftover."""
    dialect = next(filter(None, (dialect_of(change.platform) for change in changes)), None)
    unchanged = project.world(dialect)
    shifts = [shift_of(change, unchanged.shape_named(change.table)) for change in _merged(changes)]
    policy = Policy(strategy, cache(suggest) if suggest else None)  # a project may be gone through several times
    while True:
        world = project.world(dialect, shifts)
        mendings = _mend_all(world, shifts, policy)
        shared, unproved = _prove_shared_macros(world, mendings)
        stricter = replace(
            policy,
            frozen_macros=policy.frozen_macros | unproved,
            bridging=policy.bridging | _not_followed(mendings.values()),
        )
        if stricter == policy:
            return _patch(world, list(mendings.values()), shared)
        policy = stricter


def _mend_all(world: World, shifts: list[Shift], policy: Policy) -> dict[str, Mending]:
    """A model is looked at again whenever a model that it reads turns out to change."""
    mendings: dict[str, Mending] = {}
    pending = deque(dict.fromkeys(model for shift in shifts for model in candidates(world, shift)))
    visits: dict[str, int] = defaultdict(int)
    while pending:
        model = pending.popleft()
        visits[model.path] += 1
        earlier = mendings.pop(model.path, None)
        if mending := _mend(world, model, policy):
            mendings[model.path] = mending
        was, now = (each.outputs if each else () for each in (earlier, mending))
        if was != now and visits[model.path] < _VISITS:
            world.let_travel(was, now)
            readers = dict.fromkeys(reader for shift in (*was, *now) for reader in candidates(world, shift))
            pending.extend(reader for reader in readers if reader not in pending)
    return dict(sorted(mendings.items()))


def _mend(world: World, model: Model, policy: Policy) -> Mending | None:
    try:
        baseline = baseline_of(world, model)
        return Mender(world, baseline, policy).mend() if baseline.shifts else None
    except CannotTell as problem:
        return _unreadable(world, model, problem)
    except RecursionError:
        return _unreadable(world, model, CannotTell("its SQL is nested too deeply"))


def _unreadable(world: World, model: Model, problem: CannotTell) -> Mending | None:
    others = (shift for shift in world.shifts.values() if not shift.built or shift.built.model != model.path)
    shifts = [shift for shift in others if may_read(world, model, shift, problem)]
    if not shifts:
        return None
    causes = _causes(shifts)
    found = obstacles.unreadable(world, model, shifts, problem)
    leftovers = (Leftover(model.path, found.line, found.reason, causes),) if found else ()
    return Mending(
        model.path, tuple(shifts), causes, Reading(model.path, model.relation, (), problem.reason, causes), leftovers
    )


def _not_followed(mendings: Iterable[Mending]) -> set[str]:
    """The models whose new names would break a reader. They bridge instead."""
    stuck = (shift for mending in mendings if mending.leftovers for shift in mending.shifts)
    return {shift.built.model for shift in stuck if shift.built and shift.renames and not shift.is_adopted}


def _prove_shared_macros(world: World, mendings: dict[str, Mending]) -> tuple[list[Proof], set[Span]]:
    """Each caller of an edited macro, with all edits together. Gives their proofs and the macros that failed."""
    splices = [splice for mending in mendings.values() for splice in mending.splices]
    in_macros = [splice for splice in splices if splice.path not in world.inventory.models]
    patched = _patched(world, splices) if in_macros else {}
    proofs: dict[str, Proof] = {}
    unproved = set()
    for macro in world.inventory.macros.all if in_macros else ():
        span = Span(macro.file.path, macro.definition.start, macro.definition.end)
        editors = [m for m in mendings.values() if any(span.holds(s.path, s.start) for s in m.splices)]
        try:
            for path in _callers(world, macro) if editors else ():
                own = mendings.get(path)
                baseline = baseline_of(world, world.inventory.models[path])
                proved = prove(world, baseline, patched, own.leeway if own else Leeway())
                causes = tuple(dict.fromkeys(cause for mending in editors for cause in mending.causes))
                proofs.setdefault(path, Proof(path, len(proved.pairs), causes=causes))
        except (CannotTell, Disproved):
            unproved.add(span)
    return [proof for path, proof in proofs.items() if not (path in mendings and mendings[path].proof)], unproved


def _callers(world: World, macro: Macro) -> list[str]:
    inventory = world.inventory
    names = inventory.search.leading_to(macro.called_as)
    settings = [str(package.settings).lower() for package in inventory.layout.packages]
    if any(inventory.properties.mention(name) or any(name in text for text in settings) for name in names):
        raise CannotTell("YAML may call it, and those calls cannot be proved")
    return sorted(inventory.search.using(names))


def _patch(world: World, mendings: list[Mending], shared: list[Proof]) -> Patch:
    in_yaml = property_edits(world)
    edited: list[Mending | PropertyEdits] = [*mendings, *in_yaml]
    files = world.inventory.files
    edits = [
        FileEdit(path, files[path], bytes_like(files[path], text), _causes(e for e in edited if _edits(e, path)))
        for path, text in _patched(world, [splice for each in edited for splice in each.splices]).items()
    ]
    leftovers = dict.fromkeys(leftover for each in edited for leftover in each.leftovers)
    return Patch(
        edits=tuple(edit for edit in edits if edit.after != edit.before),
        leftovers=tuple(sorted(leftovers, key=lambda leftover: (leftover.path, leftover.line))),
        proofs=(*(mending.proof for mending in mendings if mending.proof), *shared),
        readers=tuple(_direct(mending) for mending in mendings if any(not shift.built for shift in mending.shifts)),
        outputs=tuple(_outputs(world)),
        draft=bool(edits) and any(m.leftovers and any(s.built and s.drops for s in m.shifts) for m in mendings),
    )


def _edits(each: Mending | PropertyEdits, path: str) -> bool:
    return any(splice.path == path for splice in each.splices)


def _patched(world: World, splices: list[Splice]) -> dict[str, str]:
    by_path = defaultdict(list)
    for splice in splices:
        by_path[splice.path].append(splice)
    files = world.inventory.files
    return {path: spliced(text_of(files[path], limits.YAML_BYTES), own) for path, own in sorted(by_path.items())}


def _direct(mending: Mending) -> Reading:
    given = [shift for shift in mending.shifts if not shift.built]
    uses = tuple(use for use in mending.reading.uses if any(use.table == shift.table for shift in given))
    return replace(mending.reading, uses=uses, causes=_causes(given))


def _outputs(world: World) -> Iterator[TableChange]:
    for shift in world.shifts.values():
        if shift.built and not shift.is_adopted:
            before, after = (shift.before.columns, shift.columns_after()) if shift.before.is_listed else (None, None)
            yield TableChange(shift.table, shift.changes, before, after, world.dialect.name, shift.causes)


def _causes(things: Iterable[Shift | Mending | PropertyEdits]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(cause for thing in things for cause in thing.causes))


def _merged(changes: Sequence[TableChange]) -> list[TableChange]:
    """One for each table. The same change may come twice, as from a warehouse and from its dbt twin."""
    merged: dict[str, TableChange] = {}
    for change in changes:
        first = merged.setdefault(change.table.lower(), change)
        known = {(each.kind, each.column.lower()) for each in first.changes}
        further = tuple(each for each in change.changes if (each.kind, each.column.lower()) not in known)
        causes = tuple(dict.fromkeys(first.causes + change.causes))
        merged[change.table.lower()] = replace(first, changes=first.changes + further, causes=causes)
    return list(merged.values())
