"""One repository at one commit, and the patch that it needs for some changes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from cascade_action.analysis.files import Files, from_root, project_files, searched_files
from cascade_action.config.settings import Config, RepoConfig, matches
from cascade_action.detect import invert
from cascade_action.impact import AnalysedRepo
from cascade_action.impact.code_owners import CodeOwners
from cascade_action.masking import mask_whole
from cascade_action.model.change import Change, Kind, Reversal, TableChange
from cascade_action.model.patch import Coverage, Findings, Leftover, Patch
from cascade_action.model.urns import DatasetKey
from cascade_action.repair import Codebase, Reach, Settings, Suggest, TableLookup, dialect_for, repair, unified_diff
from cascade_action.repair.moves.changes import MovedTable
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness, has_trace_of
from cascade_action.sql.production import Production
from cascade_action.util.lazy import cached_property

UPSTREAM_REPO = "repo:"  # among a change's causes, before the name of the repository whose patch makes it


class RepoSnapshot:
    """Its answers depend only on its files and the catalog, so it remembers them."""

    def __init__(
        self,
        repo: RepoConfig,
        commit: str,
        files: Files,
        config: Config,
        tables: TableLookup,
        suggest: Suggest | None = None,
    ) -> None:
        """`files` are the whole repository's, by their paths from its root."""
        self.repo = repo
        self.commit = commit
        self.strategy = repo.strategy or config.strategy
        self.files = project_files(files, repo, config.repos)
        self.code_owners = CodeOwners(files, repo)
        self._all_files, self._config, self._tables, self._suggest = files, config, tables, suggest
        self._codebases: dict[str, Codebase] = {}  # by dialect
        self._edits = cache(self._repair_in_layers)
        self._witness = cache(self._witness_of)
        self._has_trace = cache(self._may_be_read)

    def codebase(self, changes: Sequence[TableChange] = ()) -> Codebase:
        """In the configured dialect, or else in that of the changed tables which it reads."""
        if self.repo.dialect:
            return self._codebase(self.repo.dialect)
        dialects = {change.table: self._dialect_of(change) for change in changes}
        if len(set(dialects.values())) > 1:
            read = {table: name for table, name in dialects.items() if self._codebase(name).readers(table)}
            dialects = read or dialects
        return self._codebase(Counter(dialects.values()).most_common(1)[0][0] if dialects else dialect_for("").name)

    def repair(self, changes: Sequence[TableChange]) -> Patch:
        """The formats' patch, with a leftover for each use of a changed column that they do not account for."""
        patch = self._edits(self._relevant(changes))
        found = self.witness(changes).leftovers().values() if changes else ()
        return replace(patch, leftovers=patch.leftovers + tuple(dict.fromkeys(chain.from_iterable(found))))

    def witness(self, changes: Sequence[TableChange]) -> Witness:
        return self._witness(self._relevant(changes))

    def reads_new_names(self, change: TableChange) -> bool:
        """Whether any file uses a name that this change brought, and would break if the change were undone."""
        brought = [replace(each, certain=True) for each in change.changes if each.kind in (Kind.RENAME, Kind.ADD)]
        moved_to = _new_name(change)
        undone = (*invert(brought), *([Change(Kind.MOVE_TABLE, to=change.table)] if moved_to else ()))
        if not (undone and can_reach(self.repo, change, self._config.envs)):
            return False
        undoing = Reversal(moved_to or change.table, undone, change.after, platform=change.platform, earlier=change)
        patch = self.repair([undoing])
        return bool(patch.edits or patch.leftovers)

    @cached_property
    def coverage(self) -> Coverage:
        formats = tuple(sorted(set(self._owners.values()), key=str.lower))
        return replace(self._search.coverage, formats=formats, parsed=len(self._owners))

    @cached_property
    def _owners(self) -> dict[str, str]:
        codebase = next(iter(self._codebases.values()), None) or self.codebase()  # any dialect gives the same owners
        return {from_root(self.repo, path): name for path, name in codebase.owners.items()}

    @cached_property
    def _search(self) -> TextSearch:
        return TextSearch(searched_files(self._all_files, self.repo, self._config.repos), self._owners.keys())

    def _witness_of(self, changes: tuple[TableChange, ...]) -> Witness:
        return Witness(self._search, self.repo.prefix, self.codebase(changes), changes, self._edits(changes))

    def _dialect_of(self, change: TableChange) -> str:
        return self.repo.dialect or dialect_for(change.platform).name

    def _relevant(self, changes: Iterable[TableChange]) -> tuple[TableChange, ...]:
        return tuple(change for change in changes if not is_passed_on(change) or self._has_trace(change))

    def _may_be_read(self, change: TableChange) -> bool:
        """Each repository hears of all that the others' patches change, and most of it is nothing to it."""
        codebase = self.codebase([change])
        return has_trace_of(change, self._search, codebase)

    def _codebase(self, dialect: str) -> Codebase:
        if dialect not in self._codebases:
            self._codebases[dialect] = Codebase(self.files, self._settings(dialect), self._tables)
        return self._codebases[dialect]

    def _settings(self, dialect: str) -> Settings:
        repo, given = self.repo, self.repo.production
        production = Production(given.target, given.vars, given.env)
        reach = Reach(repo.dialect, (lambda table: _lists(repo, table.urns)) if repo.reads else None)
        return Settings(dialect, repo.database, repo.default_schema, production, reach, len(self._config.repos) > 1)

    def _repair_in_layers(self, changes: tuple[TableChange, ...]) -> Patch:
        """The engine takes each table once, so a table's second incident is repaired on top of its first.

        It also takes one dialect at a time, so that no table's readers are edited in the dialect of another's.
        """
        layers: dict[tuple[int, str], list[TableChange]] = {}
        depths: Counter[str] = Counter()
        forward = [change for change in changes if not isinstance(change, Reversal)]
        moves = {(change.table, _new_name(change)) for change in forward}
        for change in forward:
            layers.setdefault((depths[change.table], self._dialect_of(change)), []).append(change)
            depths[change.table] += 1
            if (new := _new_name(change)) and (new, change.table) not in moves:  # a swap has no first and second
                depths[new] = max(depths[new], depths[change.table])
        patch = Patch()
        reversals: list[list[TableChange]] = [[change] for change in changes if isinstance(change, Reversal)]
        for layer in [*(layers[key] for key in sorted(layers)), *reversals]:
            base = self.codebase(layer)
            codebase = base.with_files({edit.path: edit.after for edit in patch.edits}) if patch.edits else base
            upper = repair(codebase, layer, self.strategy, self._suggest)
            if isinstance(layer[0], Reversal):
                upper = _without(upper, {edit.path for edit in self._edits((layer[0].earlier,)).edits}, base)
            patch = patch.below(upper)
        return patch


@dataclass(frozen=True, eq=False, kw_only=True)
class RepoAnalysis(AnalysedRepo):
    snapshot: RepoSnapshot
    changes: tuple[TableChange, ...]  # all that it has to follow, also those that other repositories' patches make
    passed_on: tuple[TableChange, ...] = ()  # what its own patches, merged or not, change for the others
    mentions: Mapping[TableChange, Sequence[Leftover]]  # the leftovers that only the text search found
    coverage: Coverage
    ids: Mapping[str, tuple[str, ...]]  # for each changed table that it builds, how the others `ref` its model


def is_passed_on(change: TableChange) -> bool:
    """Whether it comes from another repository's patch, and not from the warehouse."""
    return any(cause.startswith(UPSTREAM_REPO) for cause in change.causes)


def can_reach(repo: RepoConfig, change: TableChange, envs: Sequence[str]) -> bool:
    """Whether `reads` allows for the table. A dropped one is no longer in the catalog, so its URN is made."""
    is_dataset = change.platform and not is_passed_on(change)
    urns = (DatasetKey(change.platform, change.table, env).urn for env in envs)
    return not (repo.reads and is_dataset) or _lists(repo, urns)


def _new_name(change: TableChange) -> str:
    """Empty unless the table has moved."""
    return next((MovedTable(change, each).new_name for each in change.changes if each.kind is Kind.MOVE_TABLE), "")


def _lists(repo: RepoConfig, urns: Iterable[str]) -> bool:
    return any(matches(urn, repo.reads) for urn in urns)


def is_only_for(patch: Patch, incidents: Collection[str]) -> bool:
    """Whether the patch serves these incidents alone, so that they need none of their own."""
    causes = {cause for edit in patch.edits for cause in edit.causes}
    causes |= {cause for leftover in patch.leftovers for cause in leftover.causes}
    is_one_patch = len({edit.path for edit in patch.edits}) == len(patch.edits)
    return is_one_patch and all(cause in incidents or cause.startswith(UPSTREAM_REPO) for cause in causes)


def findings(patch: Patch) -> Findings:
    """A patch without whole files."""
    changed = tuple(edit.path for edit in patch.edits)
    return Findings(changed, mask_whole(unified_diff(patch.edits)), patch.leftovers, patch.proofs, patch.outputs)


def _without(patch: Patch, paths: Collection[str], codebase: Codebase) -> Patch:
    relations = {model.relation for path in paths for model in codebase.models_at(path)}
    return replace(
        patch,
        edits=tuple(edit for edit in patch.edits if edit.path not in paths),
        leftovers=tuple(leftover for leftover in patch.leftovers if leftover.path not in paths),
        proofs=tuple(proof for proof in patch.proofs if proof.path not in paths),
        outputs=tuple(output for output in patch.outputs if output.table not in relations),
    )
