"""A patch with what its repository's formatter made of it, as far as that is proved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cascade_action.analysis.snapshot import RepoSnapshot
from cascade_action.detect import apply_changes
from cascade_action.git.formatter import FormatterOutput
from cascade_action.model.change import TableChange
from cascade_action.model.patch import Outcome, Patch, Proof, RunResult, Unformatted
from cascade_action.model.urns import ends_with
from cascade_action.repair import KnownTable, TableLookup
from cascade_action.repair.reformatting import prove_reformatting


def formatted(patch: Patch, output: FormatterOutput, snapshot: RepoSnapshot, changes: Sequence[TableChange]) -> Patch:
    """A file whose new text is not proved keeps the edit that it had. The snapshot's tables are as after `changes`."""
    after = {edit.path: edit.after for edit in patch.edits}
    files = {path: content for path, content in output.files.items() if content != after[path]}
    lost = after.keys() - output.files.keys() if output.files or not output.failure else ()
    objections, executed = dict.fromkeys(lost, "the command left no such file"), dict[str, RunResult]()
    causes = {cause for edit in patch.edits for cause in edit.causes}
    # Unless the repository sets a dialect, the changed tables' platforms may give it several.
    codebases = dict.fromkeys(snapshot.codebase([change]) for change in changes if change.is_among(causes))
    for codebase in (codebases or [snapshot.codebase()]) if files else ():
        found = prove_reformatting(codebase.with_files(after), files, (*changes, *patch.outputs))
        objections |= found.objections
        executed |= found.executed
        files = {path: content for path, content in files.items() if path not in objections}
    return replace(
        patch,
        edits=tuple(replace(edit, after=files.get(edit.path, edit.after)) for edit in patch.edits),
        proofs=tuple(_as_far_as_run(proof, executed) for proof in patch.proofs),
        unformatted=Unformatted(output.failure, tuple(sorted(objections.items()))),
    )


def tables_after(tables: TableLookup, changes: Sequence[TableChange]) -> TableLookup:
    """With changes that the catalog may not show yet, such as a plan's or those of another repository's patch."""

    def changed(table: KnownTable) -> KnownTable:
        for change in (each for each in changes if table.columns and ends_with(table.full_name, each.table)):
            table = replace(table, columns=change.after or apply_changes(table.columns, change.changes))
        return table

    return lambda name: [changed(table) for table in tables(name)]


def _as_far_as_run(proof: Proof, executed: Mapping[str, RunResult]) -> Proof:
    """A model counts as executed only if its formatted SQL was too."""
    run = executed.get(proof.path)
    is_weaker = run and run.outcome is not Outcome.PASSED and proof.executed.outcome is Outcome.PASSED
    return replace(proof, executed=run) if run and is_weaker else proof
