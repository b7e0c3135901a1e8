"""Repairs a project: each reader of a changed table, then each reader of a model whose columns changed."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from cascade_action.config.dialect_names import dialect_of
from cascade_action.model.change import Strategy, TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Proof, Reading
from cascade_action.repair.codebase import Codebase
from cascade_action.repair.mixed_project import MixedProject
from cascade_action.repair.moves.changes import split_moves, with_new_names
from cascade_action.repair.moves.patches import with_column_repairs
from cascade_action.repair.moves.repairer import move_repairs
from cascade_action.repair.unknown_dialect import withheld_if_unknown
from cascade_action.sql import blockers
from cascade_action.sql.analysis.baseline import Baseline, baseline_of, source_maps_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.uses import table_lines
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.editing.splices import applied_to_files
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import ModelRepairer, Policy, Repair, Suggest
from cascade_action.sql.models import Model
from cascade_action.sql.names import without_internal_names
from cascade_action.sql.proof import Disproved, prove, same_branches, untouched_branches
from cascade_action.sql.schema_diff import SchemaDiff, causes_of
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import bytes_like
from cascade_action.util.groups import grouped

_VISITS = 50  # of one model; only models that read each other in a circle come near it


def repair(
    codebase: Codebase, changes: Sequence[TableChange], strategy: Strategy, suggest: Suggest | None = None
) -> Patch:
    """The patch for these changes. Every edit to SQL is proved, and whatever else they break is a leftover."""
    platforms = [change.platform for change in changes if change.platform]
    dialect = next(filter(dialect_of, platforms), next(iter(platforms), None))
    moves, others = split_moves(_merged(changes))
    if not moves:
        return _repair_columns(codebase, dialect, others, strategy, suggest)
    moved = _patch(codebase.binder(dialect), codebase.files, move_repairs(codebase, dialect, moves), [])
    others += [each.columns for each in moves if each.columns.changes]
    if not others:
        return moved
    patched = with_new_names(codebase.with_files({edit.path: edit.after for edit in moved.edits}), moves)
    return with_column_repairs(moved, _repair_columns(patched, dialect, _merged(others), strategy, suggest), moves)


def _repair_columns(
    codebase: Codebase, dialect: str | None, changes: Sequence[TableChange], strategy: Strategy, suggest: Suggest | None
) -> Patch:
    """Goes through the project, each time under a stricter policy, until that policy no longer changes."""
    project, unchanged = codebase.project(dialect), codebase.binder(dialect)
    diffs = [unchanged.diff_for(change) for change in changes]
    policy = Policy(strategy, cache(suggest) if suggest else None)  # a project may be gone through several times
    if not unchanged.dialect.is_known:
        policy = Policy(Strategy.BRIDGE)  # under which the fewest files need an edit
    known: dict[str, Repair | None] = {}
    while True:
        binder = codebase.binder(dialect, diffs)
        results = _repair_models(project, binder, diffs, policy, known)
        shared, unproved = _prove_shared_code(binder, codebase.files, results)
        bridging = policy.bridging | _not_followed(results.values())
        if strategy is Strategy.PROPAGATE and codebase.settings.has_other_repos:
            bridging |= _not_located(binder)
        stricter = replace(
            policy,
            no_plain_edits=policy.no_plain_edits | unproved,
            no_edits=policy.no_edits | (policy.no_plain_edits & unproved),
            bridging=bridging,
            unrepaired_swaps=policy.unrepaired_swaps | _with_unrepaired_swap(results.values()),
        )
        if stricter == policy:
            others = [result for each in project.formats for result in each.other_repairs(binder)]
            others = [withheld_if_unknown(result, binder.dialect, codebase.files) for result in others]
            stricter = replace(policy, bridging=bridging | _not_followed(others))
            if stricter == policy:
                return _patch(binder, codebase.files, [*results.values(), *others], shared)
        policy = stricter
        known = {key: result for key, result in known.items() if not (result and _is_ruled_out(key, result, policy))}


def _repair_models(
    project: MixedProject,
    binder: ProjectBinder,
    diffs: list[SchemaDiff],
    policy: Policy,
    known: dict[str, Repair | None],
) -> dict[str, Repair]:
    """A model is looked at again whenever a model that it reads turns out to change.

    `known` keeps what models need while only `diffs` change, from one time through the project to the next.
    """
    results: dict[str, Repair] = {}
    pending = OrderedDict.fromkeys(model for diff in diffs for model in project.candidates(diff))
    visits: dict[str, int] = defaultdict(int)
    while pending:
        model, _ = pending.popitem(last=False)
        visits[model.key] += 1
        earlier = results.pop(model.key, None)
        found = known if len(binder.diffs) == len(diffs) else {}
        if model.key not in found:
            found[model.key] = _repair_model(project, binder, model, policy)
        if result := found[model.key]:
            result = results[model.key] = withheld_if_unknown(result, binder.dialect, model.files)
        was, now = (each.outputs if each else () for each in (earlier, result))
        if was != now and visits[model.key] < _VISITS:
            binder.propagate(was, now)
            readers = dict.fromkeys(reader for diff in (*was, *now) for reader in project.candidates(diff))
            pending.update(readers)
    return dict(sorted(results.items()))


def _is_ruled_out(key: str, result: Repair, policy: Policy) -> bool:
    """Whether a stricter policy forbids a result. If not, the result stands: a policy only takes proposals away."""
    edited = (span.holds(splice.path, splice.start) for span in policy.no_plain_edits for splice in result.splices)
    has_swap = any(splice.path in policy.unrepaired_swaps for splice in result.splices)
    return key in policy.bridging or any(edited) or has_swap


def _repair_model(project: MixedProject, binder: ProjectBinder, model: Model, policy: Policy) -> Repair | None:
    proposals = project.format_of[model.path].proposals
    try:
        if not binder.may_reach_change(model):
            return None
        baseline = baseline_of(binder, model)
        if not baseline.diffs:
            return None
        return _with_evidence(binder, baseline, ModelRepairer(binder, baseline, policy, proposals).repair())
    except CannotTell as problem:
        return _unreadable(binder, model, problem)
    except RecursionError:
        return _unreadable(binder, model, CannotTell(TOO_DEEP))


def _with_evidence(binder: ProjectBinder, baseline: Baseline, result: Repair) -> Repair:
    """Says why the model is held to read the changed table. If it only may, what it would need is left to a person."""
    if not baseline.unsure:
        why = "; ".join(dict.fromkeys(each.why for each in baseline.found.values()))
        return replace(result, proof=result.proof and replace(result.proof, reads=why))
    doubt, leftovers = baseline.unsure[0], result.leftovers
    if not leftovers and (result.splices or any(diff.is_breaking for diff in result.outputs)):
        line = table_lines(binder, baseline, source_maps_of(binder, baseline), doubt.diff.key)[0]
        leftovers = (Leftover(baseline.model.path, line, "it would need an edit", result.causes),)
    opening = f"its table may be {doubt.diff.table}, and then"
    leftovers = tuple(replace(each, reason=f"{opening} {each.reason} ({doubt.why})") for each in leftovers)
    return Repair(result.causes, result.diffs, result.reading, leftovers)


def _unreadable(binder: ProjectBinder, model: Model, problem: CannotTell) -> Repair | None:
    others = (diff for diff in binder.diffs.values() if not diff.built or diff.built.model != model.key)
    diffs = [diff for diff in others if binder.may_read(model, diff, problem)]
    if not diffs:
        return None
    causes = causes_of(diffs)
    found = blockers.unreadable(model, diffs, problem)
    leftovers = (Leftover(model.path, found.line, found.reason, causes),) if found else ()
    return Repair(causes, tuple(diffs), Reading(model.path, model.relation, (), problem.reason, causes), leftovers)


def _not_followed(results: Iterable[Repair]) -> set[str]:
    """The models whose new names would break a reader. They bridge instead."""
    stuck = (diff for result in results if result.leftovers for diff in result.diffs)
    return {diff.built.model for diff in stuck if diff.built and diff.renames and not diff.is_adopted}


def _with_unrepaired_swap(results: Iterable[Repair]) -> set[str]:
    """The files in which a model is left to a person after a swap of names."""
    stuck = (each for each in results if not each.splices and any(diff.reuses_names for diff in each.diffs))
    return {leftover.path for each in stuck for leftover in each.leftovers}


def _not_located(binder: ProjectBinder) -> set[str]:
    """The models with new names whose tables have no known place, so that their readers elsewhere cannot be found."""
    tables = (diff.built for diff in binder.diffs.values() if diff.built and diff.renames and not diff.is_adopted)
    return {each.model for each in tables if not each.name.has_schema and not binder.matcher.fitting(each, each.name)}


def _prove_shared_code(
    binder: ProjectBinder, files: Mapping[str, bytes], results: Mapping[str, Repair]
) -> tuple[list[Proof], set[Span]]:
    """Proves each user of edited shared code, with all edits together. Gives the proofs, and the code that failed."""
    editors: dict[Span, list[Repair]] = defaultdict(list)
    for result in results.values():
        for span in result.shared:
            if any(span.holds(splice.path, splice.start) for splice in result.splices):
                editors[span].append(result)
    patched = _patched(files, results.values()) if editors else {}
    proofs: dict[str, Proof] = {}
    unproved = set()
    for span, editing in sorted(editors.items()):
        try:
            for key in editing[0].shared[span]():
                model, allowed = binder.project.models[key], results.get(key, Repair(())).allowed
                if key in results and results[key].leftovers and same_branches(binder, model, patched):
                    continue  # it is left to a person just as it was
                if key not in proofs:  # for another span, with the same edits
                    branches = untouched_branches(binder, model, patched)
                    branches = branches or len(prove(binder, baseline_of(binder, model), patched, allowed).pairs)
                    proofs[key] = Proof(model.path, branches, causes=causes_of(editing))
        except (CannotTell, Disproved):
            unproved.add(span)
    return [proof for key, proof in proofs.items() if not (key in results and results[key].proof)], unproved


def _patch(binder: ProjectBinder, files: Mapping[str, bytes], results: list[Repair], shared: list[Proof]) -> Patch:
    editors = grouped((splice.path, result) for result in results for splice in result.splices)
    edits = [
        FileEdit(path, files[path], bytes_like(files[path], text), causes_of(editors[path]))
        for path, text in _patched(files, results).items()
    ]
    leftovers = dict.fromkeys(_for_people(leftover) for result in results for leftover in result.leftovers)
    still_read = (diff for result in results if result.leftovers for diff in result.diffs)
    return Patch(
        edits=tuple(edits),
        leftovers=tuple(sorted(leftovers, key=lambda leftover: (leftover.path, leftover.line))),
        proofs=(*(_proof_for_people(result.proof) for result in results if result.proof), *shared),
        readers=tuple(_direct_readings(results)),
        outputs=tuple(_outputs(binder)),
        draft=bool(edits) and any(diff.built and diff.drops for diff in still_read),
    )


def _for_people(leftover: Leftover) -> Leftover:
    return replace(leftover, reason=without_internal_names(leftover.reason))


def _proof_for_people(proof: Proof) -> Proof:
    executed = replace(proof.executed, detail=without_internal_names(proof.executed.detail))
    return replace(proof, executed=executed, reads=without_internal_names(proof.reads))


def _patched(files: Mapping[str, bytes], results: Iterable[Repair]) -> dict[str, str]:
    return applied_to_files(files, [splice for result in results for splice in result.splices])


def _direct_readings(results: list[Repair]) -> Iterator[Reading]:
    """The readings of the tables that the caller named, without those of models that change in turn."""
    for result in results:
        given = [diff for diff in result.diffs if not diff.built]
        if given and result.reading:
            uses = tuple(use for use in result.reading.uses if any(use.table == diff.table for diff in given))
            yield replace(result.reading, uses=uses, causes=causes_of(given))


def _outputs(binder: ProjectBinder) -> Iterator[TableChange]:
    for diff in binder.diffs.values():
        if diff.built and not diff.is_adopted:
            before, after = (diff.before.columns, diff.columns_after()) if diff.before.is_listed else (None, None)
            yield TableChange(diff.table, diff.changes, before, after, binder.dialect.name, diff.causes)


def _merged(changes: Sequence[TableChange]) -> list[TableChange]:
    """One change for each table. The same may come twice, as from a warehouse and from its dbt sibling."""
    merged: dict[str, TableChange] = {}
    for change in changes:
        first = merged.setdefault(change.table.lower(), change)
        known = {(each.kind, each.column.lower()) for each in first.changes}
        further = tuple(each for each in change.changes if (each.kind, each.column.lower()) not in known)
        causes = tuple(dict.fromkeys(first.causes + change.causes))
        merged[change.table.lower()] = replace(first, changes=first.changes + further, causes=causes)
    return list(merged.values())
