"""Repairs a project: mends each reader of a changed table, then each reader of a model whose columns changed."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from cascade_action.model.change import Strategy, TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Proof, Reading
from cascade_action.repair import blockers
from cascade_action.repair.analysis.baseline import baseline_of
from cascade_action.repair.analysis.project_binder import ProjectBinder
from cascade_action.repair.analysis.readers import candidates, may_read
from cascade_action.repair.analysis.source_map import Span
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.dbt.schema_yaml import PropertyEdits, property_edits
from cascade_action.repair.documents import bytes_like, text_of
from cascade_action.repair.model_repair import ModelRepair, ModelRepairer, Policy, Suggest
from cascade_action.repair.proof import AllowedChanges, Disproved, prove
from cascade_action.sql import limits
from cascade_action.sql.dialects import dialect_of
from cascade_action.sql.editing.splices import Splice, spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff, diff_of

_VISITS = 50  # of one model; only models that read each other in a circle come near it


def repair(
    project: Codebase, changes: Sequence[TableChange], strategy: Strategy, suggest: Suggest | None = None
) -> Patch:
    """Every edit to SQL is proved, and whatever else the changes break is a leftover."""
    dialect = next(filter(None, (dialect_of(change.platform) for change in changes)), None)
    unchanged = project.binder(dialect)
    diffs = [diff_of(change, unchanged.shape_named(change.table)) for change in _merged(changes)]
    policy = Policy(strategy, cache(suggest) if suggest else None)  # a project may be gone through several times
    while True:
        binder = project.binder(dialect, diffs)
        results = _repair_models(binder, diffs, policy)
        shared, unproved = _prove_shared_macros(binder, results)
        stricter = replace(
            policy,
            frozen_macros=policy.frozen_macros | unproved,
            bridging=policy.bridging | _not_followed(results.values()),
        )
        if stricter == policy:
            return _patch(binder, list(results.values()), shared)
        policy = stricter


def _repair_models(binder: ProjectBinder, diffs: list[SchemaDiff], policy: Policy) -> dict[str, ModelRepair]:
    """A model is looked at again whenever a model that it reads turns out to change."""
    results: dict[str, ModelRepair] = {}
    pending = deque(dict.fromkeys(model for diff in diffs for model in candidates(binder, diff)))
    visits: dict[str, int] = defaultdict(int)
    while pending:
        model = pending.popleft()
        visits[model.path] += 1
        earlier = results.pop(model.path, None)
        if result := _repair_model(binder, model, policy):
            results[model.path] = result
        was, now = (each.outputs if each else () for each in (earlier, result))
        if was != now and visits[model.path] < _VISITS:
            binder.propagate(was, now)
            readers = dict.fromkeys(reader for diff in (*was, *now) for reader in candidates(binder, diff))
            pending.extend(reader for reader in readers if reader not in pending)
    return dict(sorted(results.items()))


def _repair_model(binder: ProjectBinder, model: Model, policy: Policy) -> ModelRepair | None:
    try:
        baseline = baseline_of(binder, model)
        return ModelRepairer(binder, baseline, policy).repair() if baseline.diffs else None
    except CannotTell as problem:
        return _unreadable(binder, model, problem)
    except RecursionError:
        return _unreadable(binder, model, CannotTell("its SQL is nested too deeply"))


def _unreadable(binder: ProjectBinder, model: Model, problem: CannotTell) -> ModelRepair | None:
    others = (diff for diff in binder.diffs.values() if not diff.built or diff.built.model != model.path)
    diffs = [diff for diff in others if may_read(binder, model, diff, problem)]
    if not diffs:
        return None
    causes = _causes(diffs)
    found = blockers.unreadable(binder, model, diffs, problem)
    leftovers = (Leftover(model.path, found.line, found.reason, causes),) if found else ()
    return ModelRepair(
        model.path, tuple(diffs), causes, Reading(model.path, model.relation, (), problem.reason, causes), leftovers
    )


def _not_followed(results: Iterable[ModelRepair]) -> set[str]:
    """The models whose new names would break a reader. They bridge instead."""
    stuck = (diff for result in results if result.leftovers for diff in result.diffs)
    return {diff.built.model for diff in stuck if diff.built and diff.renames and not diff.is_adopted}


def _prove_shared_macros(binder: ProjectBinder, results: dict[str, ModelRepair]) -> tuple[list[Proof], set[Span]]:
    """Each caller of an edited macro, with all edits together. Gives their proofs and the macros that failed."""
    splices = [splice for result in results.values() for splice in result.splices]
    in_macros = [splice for splice in splices if splice.path not in binder.inventory.models]
    patched = _patched(binder, splices) if in_macros else {}
    proofs: dict[str, Proof] = {}
    unproved = set()
    for macro in binder.inventory.macros.all if in_macros else ():
        span = Span(macro.file.path, macro.definition.start, macro.definition.end)
        editors = [m for m in results.values() if any(span.holds(s.path, s.start) for s in m.splices)]
        try:
            for path in _callers(binder, macro) if editors else ():
                own = results.get(path)
                baseline = baseline_of(binder, binder.inventory.models[path])
                proved = prove(binder, baseline, patched, own.allowed if own else AllowedChanges())
                causes = tuple(dict.fromkeys(cause for result in editors for cause in result.causes))
                proofs.setdefault(path, Proof(path, len(proved.pairs), causes=causes))
        except (CannotTell, Disproved):
            unproved.add(span)
    return [proof for path, proof in proofs.items() if not (path in results and results[path].proof)], unproved


def _callers(binder: ProjectBinder, macro: Macro) -> list[str]:
    inventory = binder.inventory
    names = inventory.search.leading_to(macro.called_as)
    settings = [str(package.settings).lower() for package in inventory.layout.packages]
    if any(inventory.properties.mention(name) or any(name in text for text in settings) for name in names):
        raise CannotTell("YAML may call it, and those calls cannot be proved")
    return sorted(inventory.search.using(names))


def _patch(binder: ProjectBinder, results: list[ModelRepair], shared: list[Proof]) -> Patch:
    in_yaml = property_edits(binder)
    edited: list[ModelRepair | PropertyEdits] = [*results, *in_yaml]
    files = binder.inventory.files
    edits = [
        FileEdit(path, files[path], bytes_like(files[path], text), _causes(e for e in edited if _edits(e, path)))
        for path, text in _patched(binder, [splice for each in edited for splice in each.splices]).items()
    ]
    leftovers = dict.fromkeys(leftover for each in edited for leftover in each.leftovers)
    return Patch(
        edits=tuple(edit for edit in edits if edit.after != edit.before),
        leftovers=tuple(sorted(leftovers, key=lambda leftover: (leftover.path, leftover.line))),
        proofs=(*(result.proof for result in results if result.proof), *shared),
        readers=tuple(_direct(result) for result in results if any(not diff.built for diff in result.diffs)),
        outputs=tuple(_outputs(binder)),
        draft=bool(edits) and any(m.leftovers and any(s.built and s.drops for s in m.diffs) for m in results),
    )


def _edits(each: ModelRepair | PropertyEdits, path: str) -> bool:
    return any(splice.path == path for splice in each.splices)


def _patched(binder: ProjectBinder, splices: list[Splice]) -> dict[str, str]:
    by_path = defaultdict(list)
    for splice in splices:
        by_path[splice.path].append(splice)
    files = binder.inventory.files
    return {path: spliced(text_of(files[path], limits.YAML_BYTES), own) for path, own in sorted(by_path.items())}


def _direct(result: ModelRepair) -> Reading:
    given = [diff for diff in result.diffs if not diff.built]
    uses = tuple(use for use in result.reading.uses if any(use.table == diff.table for diff in given))
    return replace(result.reading, uses=uses, causes=_causes(given))


def _outputs(binder: ProjectBinder) -> Iterator[TableChange]:
    for diff in binder.diffs.values():
        if diff.built and not diff.is_adopted:
            before, after = (diff.before.columns, diff.columns_after()) if diff.before.is_listed else (None, None)
            yield TableChange(diff.table, diff.changes, before, after, binder.dialect.name, diff.causes)


def _causes(things: Iterable[SchemaDiff | ModelRepair | PropertyEdits]) -> tuple[str, ...]:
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
