"""Refs between this project and those in the other configured repositories."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cascade_action.check.refusals.references import Reference, in_code, spelled
from cascade_action.check.refusals.refusal import Refusal
from cascade_action.check.refusals.scope import ChangeScope
from cascade_action.repair.dbt.manifest.manifest import Manifest
from cascade_action.repair.dbt.manifest.resources import Resource


def withdrawn(scope: ChangeScope) -> list[Resource]:
    """The models, as they were, that another project may no longer get as it did."""
    found = []
    for was in (each for name in sorted(scope.names) for each in scope.base.manifest.by_name.get(name, ())):
        now = scope.head.enabled(was.id)
        is_narrowed = not now or now.access == "private" or (was.access == "public" and now.access != "public")
        if (
            was.is_enabled
            and was.access != "private"
            and (is_narrowed or (now and was.node.version != now.node.version))
        ):
            found.append(was)
    return found


def of_readers(scope: ChangeScope, repo: str, other: Manifest) -> Iterator[Refusal]:
    """The refs in another repository that the change leaves without their model."""
    for reader in other.readers({each.name for each in withdrawn(scope)}):
        for reference in in_code(reader) if reader.is_enabled else ():
            if not other.target(reference.call, reader.package):
                placed = replace(reference, subject=f"{reader.label} in {repo}", path=f"{repo}: {reader.path}")
                yield from _of_reader(scope, other, placed)


def of_new_reference(reference: Reference, scope: ChangeScope, others: Mapping[str, Manifest]) -> Iterator[Refusal]:
    """A ref from here to another project."""
    call, dependencies = reference.call, scope.head.manifest.dependencies(reference.package.root)
    is_package = call.owner not in dependencies.projects and bool(dependencies.packages_with_models)
    owners: Sequence[Manifest] = [each for each in others.values() if call.owner in each.package_names]
    if not owners:
        is_declared = is_package or call.owner in dependencies.projects or dependencies.has_loom
        if not is_declared:
            yield reference.refusal(f"names {call.owner}, which is no package or project that this one depends on")
        elif call not in scope.base.manifest.written_calls:
            yield reference.refusal(f"is a model of {call.owner}, whose files are not at hand", is_certain=False)
        return
    target = owners[0].target(call, reference.package)
    if not target or target.is_enabled is False:
        yield reference.refusal(f"finds no such model in {call.owner}", is_certain=not is_package)
    elif target.access != "public" and not (is_package and target.access == "protected"):
        yield reference.refusal(f"is {target.access}, and only public models can be read from another project")


def _of_reader(scope: ChangeScope, other: Manifest, reference: Reference) -> Iterator[Refusal]:
    dependencies = other.dependencies(reference.package.root)
    for project in scope.base.manifest.package_names:
        if reference.call.owner not in ("", project):
            continue
        call = reference.call._replace(owner=project)
        was, now = (side.manifest.target(call, reference.package) for side in (scope.base, scope.head))
        # A package is installed at some revision, and its protected models can be read.
        is_package = project not in dependencies.projects and bool(dependencies.packages_with_models)
        allowed = ("public", "protected") if is_package else ("public",)
        is_certain = not is_package and not reference.is_test and bool(reference.call.owner or dependencies.has_loom)
        if not was or not was.is_enabled:
            continue
        if not now or now.is_enabled is False:
            yield reference.refusal("no longer finds its model", is_certain=is_certain)
        elif was.access in allowed and now.access not in allowed:
            yield reference.refusal(f"is now {now.access}, so another project cannot read it", is_certain=is_certain)
        elif was.version != now.version:
            lost = [name for name in scope.base.columns(was) if name not in scope.head.columns(now)]
            if lost:
                reason = f"{spelled(reference.call)} now gets {now.label}, which lacks {', '.join(lost)}"
                yield Refusal(reference.subject, reason, False, reference.path)
