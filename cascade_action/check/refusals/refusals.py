"""The rules in order, and how what they find becomes breaches and gaps."""

from collections.abc import Callable, Collection, Iterator, Sequence

from cascade_action.analysis import RepoSnapshot
from cascade_action.check.candidate import Candidate
from cascade_action.check.differences import Difference
from cascade_action.check.refusals import (
    casts,
    contracts,
    files,
    foreign_syntax,
    named_columns,
    other_projects,
    references,
    settings,
)
from cascade_action.check.refusals.kept_tables import KeptTable
from cascade_action.check.refusals.references import Reference
from cascade_action.check.refusals.refusal import Refusal
from cascade_action.check.refusals.scope import ChangeScope
from cascade_action.check.refusals.side import ProjectSide, manifest_of
from cascade_action.check.refusals.type_scope import TypeScope
from cascade_action.check.revision import Revision
from cascade_action.errors import Failures
from cascade_action.model.check import Breach, Rule, Run
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.util.lazy import cached_property


class Refusals:
    def __init__(
        self,
        candidate: Candidate,
        sides: tuple[Revision, Revision],
        changed: Collection[str],
        reached: Sequence[Difference],
        runs: Sequence[Run],
    ) -> None:
        """`changed` holds paths from `project_dir`."""
        self._base, self._head = map(ProjectSide, sides)
        self._is_compiled = candidate.is_compiled
        self._scope = ChangeScope(self._base, self._head, changed, reached)
        self._types = TypeScope(self._scope)
        self._runs = runs
        if candidate.repo.exclude:
            hidden = (path for path in map(candidate.within, candidate.after) if path not in sides[1].project.files)
            self._base.is_partial = self._head.is_partial = any(map(self._head.manifest.is_in_paths, hidden))

    @property
    def concern_other_repos(self) -> bool:
        if any(each.is_certain for each in self._syntax):
            return False
        return bool(self._outward_references or other_projects.withdrawn(self._scope))

    @property
    def paths(self) -> set[str]:
        """Those of the files that dbt refuses outright, whatever their tables hold."""
        return {each.path for each in self._own if each.is_certain and each.rule is Rule.DBT_REFUSES}

    def judged(self, others: Sequence[RepoSnapshot], unread: Collection[str]) -> tuple[list[Breach], list[str]]:
        """The breaches and the gaps. `unread` are the names of the repositories that could not be fetched."""
        breaches, gaps = [], []
        for each in dict.fromkeys((*self._own, *self._between_projects(others, unread))):
            reason = each.reason + (f" ({each.path})" if each.path else "")
            if each.is_certain:
                breaches.append(Breach(each.rule, each.subject, f"dbt refuses it: {reason}"))
            else:
                gaps.append(f"dbt may refuse {each.subject}: {reason}")
        return breaches, gaps

    @cached_property
    def _own(self) -> list[Refusal]:
        """A file that does not parse is reported alone, as all that it declares would seem to be gone."""
        found = list(self._syntax)
        if self._head.manifest.package_names and not any(each.is_certain for each in found):
            found += [] if self._is_compiled else self._anew(self._when_parsed)
            found += [*self._anew(self._of_columns), *self._against_earlier(), *self._anew(self._of_sql)]
            found += casts.untried(self._scope.reached, self._runs)
        return found

    @cached_property
    def _syntax(self) -> list[Refusal]:
        return self._anew(lambda side: (each for path in self._scope.changed for each in files.of_syntax(side, path)))

    def _anew(self, rules: Callable[[ProjectSide], Iterator[Refusal]]) -> list[Refusal]:
        """What they find after the change and not before it."""
        after = list(rules(self._head))
        before = set(rules(self._base)) if after else set()
        return [each for each in after if each not in before]

    def _when_parsed(self, side: ProjectSide) -> Iterator[Refusal]:
        for path in self._scope.files:
            yield from files.of_file(side, path)
            yield from references.untested_inputs(side, path)
        for reference in self._references(side):
            yield from references.unresolved(side, reference, self._base)
        for resource in self._parsed(side):
            yield from settings.of_settings(side, resource)
            yield from references.of_code(side, resource, self._scope.removed_macros)
            if resource.id in self._with_new_parents:
                yield from references.circle(side, resource)

    def _of_sql(self, side: ProjectSide) -> Iterator[Refusal]:
        types = self._types.before if side is self._base else self._types.after
        for key in (each.key for each in self._scope.reached if each.edited and each.key in side.revision.nodes):
            if resource := side.enabled(key):
                yield from foreign_syntax.of_model(resource, types)

    def _of_columns(self, side: ProjectSide) -> Iterator[Refusal]:
        for resource in filter(None, map(side.enabled, self._reshaped)):
            yield from named_columns.of_columns(side, resource)
        for test in (each for each in self._parsed(side) if each.kind == "test"):
            yield from named_columns.of_singular_test(side, test)

    def _against_earlier(self) -> Iterator[Refusal]:
        types = self._types
        for key in sorted({*self._scope.edited, *self._reshaped}):
            was, now = self._base.enabled(key), self._head.enabled(key)
            if was and key in self._scope.edited:
                yield from contracts.of_version(was, now, self._head.dialect)
            if now:
                yield from contracts.of_types(was, now, types.before, types.after)
            if was and now:
                yield from KeptTable(was, now, types.before, types.after).refusals(key in types.in_doubt)

    def _between_projects(self, others: Sequence[RepoSnapshot], unread: Collection[str]) -> Iterator[Refusal]:
        if not self.concern_other_repos:
            return
        manifests, failures = {}, Failures()
        for other in others:
            with failures.boundary(name := other.repo.name):
                manifests[name] = manifest_of(other.codebase())
                yield from list(other_projects.of_readers(self._scope, name, manifests[name]))
        for reference in self._outward_references:
            yield from other_projects.of_new_reference(reference, self._scope, manifests)
        for model in (each for each in other_projects.withdrawn(self._scope) if each.access == "public"):
            for name in (*unread, *failures):
                yield Refusal(model.label, f"it was public, and {name} was not searched for refs to it", False)

    @cached_property
    def _reshaped(self) -> list[str]:
        """The nodes whose columns, or what is said of them, may differ."""
        manifest = self._head.manifest
        keys = self._scope.edited | self._types.in_doubt
        keys |= {each.key for each in self._scope.reached if each.changes or any(p.added for p in each.parents)}
        snapshots = (each for each in manifest.resources if each.kind == "snapshot")
        keys |= {each.id for each in snapshots if self._head.query_of(each) in keys}
        return sorted(key for key in keys if key in manifest.by_id and manifest.by_id[key].node.builds_a_table)

    @cached_property
    def _outward_references(self) -> list[Reference]:
        """The refs to other projects that the change adds."""
        found = [each for each in self._references(self._head) if references.is_to_another_project(self._head, each)]
        earlier = {(each.subject, each.call) for each in self._references(self._base)} if found else set()
        return [each for each in found if (each.subject, each.call) not in earlier]

    def _parsed(self, side: ProjectSide) -> Iterator[Resource]:
        return filter(None, map(side.enabled, self._scope.to_parse))

    def _references(self, side: ProjectSide) -> Iterator[Reference]:
        for resource in self._parsed(side):
            yield from references.in_code(resource)
        for path in self._scope.files:
            yield from references.in_yaml(side, path)

    @cached_property
    def _with_new_parents(self) -> set[str]:
        return {each.id for each in self._parsed(self._head) if self._has_new_parents(each)}

    def _has_new_parents(self, resource: Resource) -> bool:
        was = self._base.enabled(resource.id)
        before = {each.id for each in self._base.parents(was)} if was else set()
        is_new = not {each.id for each in self._head.parents(resource)} <= before
        return is_new or (was is not None and was.evaluated.calls != resource.evaluated.calls)
