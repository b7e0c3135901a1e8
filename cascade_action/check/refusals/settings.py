"""Names and settings of a node that dbt refuses whatever its columns are."""

from collections.abc import Iterator

from cascade_action.check.refusals.refusal import Refusal, refused
from cascade_action.check.refusals.side import ProjectSide
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.layout import FileKind, as_list, as_mapping
from cascade_action.sql.names import UNKNOWN, UNKNOWN_DATABASE, UNKNOWN_SCHEMA

_ACCESS = ("private", "protected", "public")
_MATERIALIZATIONS = ("view", "table", "incremental", "ephemeral", "materialized_view")
_OF_ADAPTERS = {
    "snowflake": ("dynamic_table",),
    "databricks": ("streaming_table", "metric_view"),
    "duckdb": ("external", "table_function"),
}


def of_settings(side: ProjectSide, resource: Resource) -> Iterator[Refusal]:
    if (group := resource.group) and UNKNOWN not in group and group not in side.manifest.groups:
        yield refused(resource, f"its group {group} is not defined", is_certain=not side.is_partial)
    if len(resource.entries) > 1:
        yield refused(resource, "two entries in YAML describe it")
    if resource.node.builds_a_table:
        yield from _namesakes(side, resource)
    if resource.kind is FileKind.MODEL:
        yield from _materialization(side, resource)
    reasons = {FileKind.MODEL: _of_model, FileKind.SNAPSHOT: _of_snapshot}.get(resource.kind)
    yield from (refused(resource, reason) for reason in (reasons(resource) if reasons else ()))


def _namesakes(side: ProjectSide, resource: Resource) -> Iterator[Refusal]:
    for other in side.manifest.by_name[resource.name]:
        is_rival = other.id == resource.id or (other.kind is resource.kind and not (other.version and resource.version))
        if other is not resource and other.package is resource.package and is_rival and other.is_enabled:
            paths = " and ".join(sorted((resource.path, other.path)))
            yield Refusal(resource.name, f"two {resource.kind}s have this name: {paths}")
            return
    table = resource.node.table
    for node in side.inventory.builders_of(table.name.table) if resource.materialized != "ephemeral" else ():
        for other in side.manifest.by_path.get(node.path, ()):
            is_rival = other.id != resource.id and other.package.root is resource.package.root
            if is_rival and other.node.table.name == table.name and other.is_enabled:
                first, second = sorted((resource.label, other.label))
                unknown = ".".join(table.name).replace(UNKNOWN_DATABASE, "").replace(UNKNOWN_SCHEMA, "")
                is_certain = UNKNOWN not in unknown and not table.is_guess
                if other.materialized != "ephemeral":
                    yield Refusal(first, f"it and {second} would both build {table.name.dotted}", is_certain)


def _materialization(side: ProjectSide, model: Resource) -> Iterator[Refusal]:
    kind = model.materialized
    if UNKNOWN in kind or kind in (*_MATERIALIZATIONS, *_OF_ADAPTERS.get(side.dialect, ())):
        return
    if kind not in side.manifest.materializations:
        is_certain = side.dialect == "postgres" and not side.manifest.dependencies(model.package.root).packages
        yield refused(model, f"the project has no materialization {kind}", is_certain=is_certain)


def _of_model(model: Resource) -> Iterator[str]:
    if model.access not in _ACCESS and UNKNOWN not in model.access:
        yield f"its access is {model.access}, which is none of {', '.join(_ACCESS)}"
    if model.access == "public" and model.materialized == "ephemeral":
        yield "an ephemeral model cannot be public"
    numbers = [str(as_mapping(each).get("v")) for each in as_list(model.properties.get("versions"))]
    if numbers and str(latest := model.properties.get("latest_version", numbers[0])) not in numbers:
        yield f"its latest_version {latest} is none of its versions"
    if model.materialized == "incremental":
        if model.has_contract and model.setting("on_schema_change") not in ("append_new_columns", "fail"):
            yield "with a contract, its on_schema_change has to be append_new_columns or fail"
        if model.setting("incremental_strategy") == "microbatch":
            needed = ("event_time", "begin", "batch_size")
            yield from (f"a microbatch model needs `{key}`" for key in needed if not model.setting(key))
    if model.has_contract and not model.columns and (model.entries or model.materialized != "ephemeral"):
        yield "its contract is enforced, and its YAML lists no columns"
    if sum(each.get("type") == "primary_key" for each in model.constraints) > 1:
        yield "it has more than one primary_key constraint"


def _of_snapshot(snapshot: Resource) -> Iterator[str]:
    strategy = snapshot.setting("strategy")
    by_strategy = {"timestamp": ["updated_at"], "check": ["check_cols"]}.get(str(strategy), [])
    needed = ("strategy", "unique_key", *by_strategy)
    yield from (f"this snapshot needs `{key}`" for key in needed if not snapshot.setting(key))
    if strategy == "timestamp" and snapshot.setting("check_cols"):
        yield "a snapshot by timestamp takes no `check_cols`"
