"""Asks the repair engine what the default branches need, for the length of one pass."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import AnalysedRepo
from cascade_action.model.change import TableChange
from cascade_action.model.patch import FileEdit, Findings, Patch
from cascade_action.repair import Codebase, Suggest, TableLookup, dialect_of, repair, unified_diff

FED_BY = "repo:"  # labels a change that another repository's patch makes
_PLAIN_DIALECT = "postgres"  # for a platform that the engine does not know: edits in it are closest to standard SQL


class Survey:
    """One repository at one commit."""

    def __init__(self, remote: HostedRepo, base: str, tables: TableLookup, suggest: Suggest | None = None) -> None:
        self.remote = remote
        self.base = base
        self.changes: tuple[TableChange, ...] = ()  # all that it has to follow
        self._tables = tables
        self._suggest = suggest
        self._dialect = _PLAIN_DIALECT
        self._projects: dict[str, Codebase] = {}
        self._patches: dict[tuple[TableChange, ...], Patch] = {(): Patch()}
        self._spared: dict[TableChange, frozenset[str]] = {}

    @property
    def project(self) -> Codebase:
        if self._dialect not in self._projects:
            self._projects[self._dialect] = self.remote.project(self.base, self._tables, self._dialect)
        return self._projects[self._dialect]

    @property
    def patch(self) -> Patch:
        return self.repair(self.changes)

    @property
    def repository(self) -> AnalysedRepo:
        return AnalysedRepo(self.remote.config, self.project, self.patch)

    def follow(self, changes: tuple[TableChange, ...]) -> None:
        """Repairs at once, so that a failure is laid at this repository's door."""
        self.changes = changes
        self.repair(changes)

    def patch_for(self, incidents: Collection[str]) -> Patch:
        """The patch for these incidents alone."""
        whole = self.patch
        causes = {cause for edit in whole.edits for cause in edit.causes}
        causes |= {cause for leftover in whole.leftovers for cause in leftover.causes}
        if all(cause in incidents or cause.startswith(FED_BY) for cause in causes):
            return whole
        return self.repair([change for change in self.changes if set(change.causes) & set(incidents)])

    def repair(self, changes: Sequence[TableChange]) -> Patch:
        key = tuple(changes)
        if key not in self._patches:
            self._dialect = self.remote.config.dialect or self._dialect_for(key)
            self._patches[key] = self._repair_in_layers(key)
        return self._patches[key]

    def untouched_by(self, change: TableChange) -> frozenset[str]:
        """The files that have not followed a change yet."""
        return frozenset(edit.path for edit in self.repair([change]).edits)

    def spare(self, change: TableChange, paths: frozenset[str]) -> None:
        """A `select *` that never took up a rename must not be bridged back to it when the rename is undone."""
        self._spared[change] = paths

    def _dialect_for(self, changes: Sequence[TableChange]) -> str:
        """Where tables of several platforms change together, that of the tables which this repository reads."""
        dialects = {change.table: dialect_of(change.platform) or _PLAIN_DIALECT for change in changes}
        if len(set(dialects.values())) > 1:
            dialects = {
                table: dialect for table, dialect in dialects.items() if self.project.readers(table)
            } or dialects
        return Counter(dialects.values()).most_common(1)[0][0]

    def _repair_in_layers(self, changes: Sequence[TableChange]) -> Patch:
        """The engine takes each table once, so a table's second incident is repaired on top of its first."""
        layers: list[dict[str, TableChange]] = []
        for change in (change for change in changes if change not in self._spared):
            depth = sum(change.table in layer for layer in layers)
            layers += [{}] if depth == len(layers) else []
            layers[depth][change.table] = change
        patch = Patch()
        for layer in layers:
            patch = _stacked(patch, self._repair_on(patch, list(layer.values())))
        for change in (change for change in changes if change in self._spared):
            patch = _stacked(patch, self._without(self._repair_on(patch, [change]), self._spared[change]))
        return patch

    def _repair_on(self, patch: Patch, changes: Sequence[TableChange]) -> Patch:
        edited = {edit.path: edit.after for edit in patch.edits}
        project = self.project.with_files(edited) if edited else self.project
        return repair(project, changes, self.remote.strategy, self._suggest)

    def _without(self, patch: Patch, paths: frozenset[str]) -> Patch:
        relations = {model.relation for path in paths if (model := self.project.models.get(path))}
        return replace(
            patch,
            edits=tuple(edit for edit in patch.edits if edit.path not in paths),
            leftovers=tuple(leftover for leftover in patch.leftovers if leftover.path not in paths),
            proofs=tuple(proof for proof in patch.proofs if proof.path not in paths),
            outputs=tuple(output for output in patch.outputs if output.table not in relations),
        )


def findings(patch: Patch, incident: str | None = None) -> Findings:
    """Of a whole patch, or of the parts that one incident caused."""

    def caused(causes: tuple[str, ...]) -> bool:
        return incident is None or incident in causes

    edits = [edit for edit in patch.edits if caused(edit.causes)]
    return Findings(
        changed=tuple(edit.path for edit in edits),
        diff=unified_diff(edits),
        leftovers=tuple(leftover for leftover in patch.leftovers if caused(leftover.causes)),
        proofs=tuple(proof for proof in patch.proofs if caused(proof.causes)),
        outputs=tuple(output for output in patch.outputs if caused(output.causes)),
    )


def _stacked(lower: Patch, upper: Patch) -> Patch:
    edits = {edit.path: edit for edit in lower.edits}
    for edit in upper.edits:
        below = edits.get(edit.path)
        edits[edit.path] = FileEdit(edit.path, below.before, edit.after, below.causes + edit.causes) if below else edit
    return Patch(
        edits=tuple(edit for edit in edits.values() if edit.before != edit.after),
        leftovers=lower.leftovers + upper.leftovers,
        proofs=lower.proofs + upper.proofs,
        readers=lower.readers + upper.readers,
        outputs=lower.outputs + upper.outputs,
        draft=lower.draft or upper.draft,
    )
