"""Each `ref` and `source` has to find a table that is enabled and that its caller may read, without a cycle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cascade_action.check.refusals.data_tests import tests_in
from cascade_action.check.refusals.refusal import Refusal, refused
from cascade_action.check.refusals.scope import NODE_SECTIONS
from cascade_action.check.refusals.side import ProjectSide
from cascade_action.repair.dbt.manifest.code import calls_in
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.layout import FileKind, Package, as_list, as_mapping
from cascade_action.repair.dbt.project.overrides import TableCall
from cascade_action.sql.binding.expressions import OPAQUE_CALL


@dataclass(frozen=True)
class Reference:
    call: TableCall
    subject: str
    path: str
    package: Package
    group: str = ""
    is_test: bool = False  # dbt drops a test whose table is not there
    is_certain: bool = True  # that dbt comes to it

    def refusal(self, reason: str, *, is_certain: bool = True) -> Refusal:
        return Refusal(self.subject, f"{spelled(self.call)} {reason}", is_certain and self.is_certain, self.path)


def spelled(call: TableCall) -> str:
    arguments = [repr(each) for each in (call.owner, call.name) if each] + [f"v={call.version}"] * bool(call.version)
    return f"{call.function}({', '.join(arguments)})"


def in_code(resource: Resource) -> Iterator[Reference]:
    """Those that its first or a later build makes. If it cannot be rendered to its end, it may make the others."""
    evaluated = resource.evaluated
    made = [*evaluated.calls, *resource.incremental_calls]
    made += [call for each in resource.constraints for call in calls_in(str(each.get("to")))]
    for call in dict.fromkeys((*made, *(resource.possible_calls if evaluated.text is None else ()))):
        is_test, is_certain = resource.kind is FileKind.TEST, bool(resource.is_enabled) and call in made
        yield Reference(call, resource.label, resource.path, resource.package, resource.group, is_test, is_certain)


def in_yaml(side: ProjectSide, path: str) -> Iterator[Reference]:
    package = side.inventory.layout.package_of(path)
    for entry in side.entries(path, *NODE_SECTIONS):
        owners = (each for each in side.manifest.by_name.get(str(entry.get("name")), ()) if each.is_enabled)
        for owner in owners if any(test.calls for test in tests_in(entry)) else ():
            for test in tests_in(owner.properties):
                subject = f"the test {test.name} of {owner.label}"
                yield from (Reference(call, subject, path, package, owner.group, True) for call in test.calls)
    for section, kind in (
        ("exposures", "exposure"),
        ("semantic_models", "semantic model"),
        ("unit_tests", "unit test"),
    ):
        is_certain = "enabled" not in str(package.root.settings.get(section))
        for entry in side.entries(path, section):
            config = as_mapping(entry.get("config"))
            for call in _calls_of(entry) if config.get("enabled", True) is True else ():
                subject, group = f"the {kind} {entry.get('name')}", str(config.get("group") or entry.get("group") or "")
                if section != "unit_tests" or not _is_there(side, call, package):  # it is in its model's group
                    yield Reference(call, subject, path, package, group, is_certain=is_certain)


def unresolved(side: ProjectSide, reference: Reference, base: ProjectSide) -> Iterator[Refusal]:
    """A model of another project is left to `other_projects`."""
    call, target = reference.call, side.manifest.target(reference.call, reference.package)
    is_enabled = target.is_enabled if target else side.manifest.sources.get(call[1:3]) if _is_source(call) else None
    if is_enabled is False:
        yield from () if reference.is_test else [reference.refusal("is disabled")]
    elif target:
        yield from _forbidden(reference, target)
    elif not is_enabled and not is_to_another_project(side, reference):
        yield from _missing(side, reference, base)


def is_to_another_project(side: ProjectSide, reference: Reference) -> bool:
    call = reference.call
    return not _is_source(call) and bool(call.owner) and call.owner not in side.manifest.package_names


def of_code(side: ProjectSide, resource: Resource, removed_macros: set[str]) -> Iterator[Refusal]:
    evaluated = resource.evaluated
    for name in sorted(removed_macros):
        if f"{OPAQUE_CALL}('{name}'" in (evaluated.text or ""):
            yield refused(resource, f"it calls the macro {name}, which is removed")
    if evaluated.text is not None and resource.materialized == "incremental":
        known = [side.manifest.target(call, resource.package) for call in evaluated.calls]
        for call in resource.incremental_calls:
            if (target := side.manifest.target(call, resource.package)) and target not in known:
                hint = f"add `-- depends_on: {{{{ {spelled(call)} }}}}`"
                yield refused(resource, f"only its incremental branch has {spelled(call)}, unknown to dbt; {hint}")


def circle(side: ProjectSide, start: Resource) -> Iterator[Refusal]:
    """The text rules most out, so only the nodes of a likely circle are rendered."""
    if _way_back(side, start, is_exact=False) and (way := _way_back(side, start, is_exact=True)):
        first = way.index(min(way))
        names = [*way[first:], *way[: first + 1]]
        yield Refusal(names[0], f"its refs form a cycle: {' -> '.join(names)}")


def untested_inputs(side: ProjectSide, path: str) -> Iterator[Refusal]:
    """A unit test has to give rows for each table that its model reads."""
    package = side.inventory.layout.package_of(path)
    for entry in side.entries(path, "unit_tests"):
        model = side.manifest.target(TableCall("ref", "", str(entry.get("model"))), package)
        is_plain = not entry.keys() & {"versions", "overrides"} and "enabled" not in as_mapping(entry.get("config"))
        given = {call.name for call in _calls_of(entry)}
        for call in model.evaluated.calls if model and model.is_enabled and is_plain else ():
            if call.name not in given:
                yield Refusal(f"the unit test {entry.get('name')}", f"it gives no rows for {spelled(call)}", path=path)


def _missing(side: ProjectSide, reference: Reference, base: ProjectSide) -> Iterator[Refusal]:
    call, project = reference.call, reference.package.root
    what = "table of a source" if _is_source(call) else "model, seed or snapshot"
    if not _is_source(call) and call.name in side.manifest.by_name:
        what = "version of that model" if call.version else "latest version of that model"
    dependencies = side.manifest.dependencies(project)
    is_own = call.name in base.manifest.by_name if not _is_source(call) else call[1:3] in base.manifest.sources
    unseen = [] if call.function == "ref" and call.owner else dependencies.packages_with_models
    unseen = [*unseen, *["another project"] * dependencies.has_loom]
    unseen += ["a file that Cascade does not read"] * (side.is_partial or not project.name)
    if unseen and not is_own:
        if call not in base.manifest.written_calls:
            yield reference.refusal(f"finds no {what} here, but {unseen[0]} may have it", is_certain=False)
    elif reference.is_test:
        is_refused = bool(as_mapping(project.settings.get("flags")).get("warn_error"))
        yield reference.refusal(f"finds no {what}, so dbt warns and no longer runs the test", is_certain=is_refused)
    else:
        yield reference.refusal(f"finds no {what}")


def _forbidden(reference: Reference, target: Resource) -> Iterator[Refusal]:
    caller, owner = reference.package, target.package
    is_restricted = owner is not caller and (owner.root is not caller.root or owner.settings.get("restrict-access"))
    if target.access == "private" and (not reference.group or reference.group != target.group):
        yield reference.refusal(f"is private to the group {target.group}" if target.group else "is private")
    elif is_restricted and target.access != "public":
        yield reference.refusal(f"is {target.access}, and only public models can be read from outside")


def _way_back(side: ProjectSide, start: Resource, *, is_exact: bool) -> list[str]:
    """The names from a node through its refs to the last before itself; none if no refs lead back."""
    ways = {start: [start.label]}
    for resource in (pending := [start]):
        calls = resource.evaluated.calls if is_exact else resource.possible_calls
        for parent in filter(None, (side.manifest.target(call, resource.package) for call in calls)):
            if parent is start:
                return ways[resource]
            if parent not in ways:
                ways[parent] = [*ways[resource], parent.label]
                pending.append(parent)
    return []


def _calls_of(entry: dict[str, Any]) -> list[TableCall]:
    """Of an exposure, a semantic model or a unit test. The last names its model without `ref`."""
    inputs = (as_mapping(each).get("input") for each in as_list(entry.get("given")))
    model = f"ref({entry.get('model')!r})" if "given" in entry else entry.get("model")
    return [call for text in (model, *as_list(entry.get("depends_on")), *inputs) for call in calls_in(str(text))]


def _is_there(side: ProjectSide, call: TableCall, package: Package) -> bool:
    return call[1:3] in side.manifest.sources if _is_source(call) else side.manifest.target(call, package) is not None


def _is_source(call: TableCall) -> bool:
    return call.function == "source"
