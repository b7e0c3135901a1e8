"""The columns that a node's contract, tests and settings name, against those that it has."""

import re
from collections import Counter
from collections.abc import Iterator

from cascade_action.check.refusals.data_tests import tests_in
from cascade_action.check.refusals.refusal import Refusal, doubted, refused
from cascade_action.check.refusals.side import ProjectSide
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.layout import FileKind, as_list, as_mapping
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN

_PLAIN_NAME = re.compile(r"[a-z]\w*")  # no expression, no field of a struct, and no pseudocolumn such as _PARTITIONTIME
_LAYOUT_SETTINGS = {
    "postgres": ("indexes",),
    "redshift": ("sort", "dist"),
    "bigquery": ("partition_by", "cluster_by"),
    "snowflake": ("cluster_by",),
    "databricks": ("partition_by",),
}
_ONLY_WHEN_CREATED = ("indexes", "sort", "dist")
_NO_COLUMNS = ("all", "even", "auto")  # values of `check_cols`, `dist` and `sort`
_WITHOUT_KEY = ("append", "insert_overwrite")


def of_columns(side: ProjectSide, resource: Resource) -> Iterator[Refusal]:
    if resource.materialized == "ephemeral" and not any(tests_in(resource.properties)):
        return
    columns, doubt = side.columns(resource), side.outputs(resource).doubt
    for name, count in Counter(each.name for each in side.outputs(resource).columns).items():
        if count > 1 and _PLAIN_NAME.fullmatch(name.lower()) and side.dialect != "duckdb":
            yield refused(resource, f"it has two columns called {name}")
    if is_contracted(resource) and resource.columns:
        yield from _against_contract(resource, columns, doubt)
    for column, user in named_by(side, resource) if not doubt else ():
        if _lacks(side, resource, column):
            waits = resource.materialized == "incremental" and user.removeprefix("its ") in _ONLY_WHEN_CREATED
            yield refused(resource, f"{user} names {column}, which is none of its columns", is_certain=not waits)
    for test in (each for each in tests_in(resource.properties) if each.name == "relationships"):
        field = str(test.arguments.get("field")).lower()
        for other in filter(None, (side.manifest.target(call, resource.package) for call in test.calls)):
            if other.is_enabled and _lacks(side, other, field):
                yield refused(resource, f"its test relationships names {field}, which {other.label} does not have")


def of_singular_test(side: ProjectSide, test: Resource) -> Iterator[Refusal]:
    """It builds no table, so the check does not run it."""
    try:
        names = side.revision.unbound_names(side.revision.project.models[test.node.path])
    except CannotTell as problem:
        yield doubted(test, problem.reason)
    else:
        for name in filter(_PLAIN_NAME.fullmatch, map(str.lower, names)):
            if UNKNOWN not in name:
                yield refused(test, f"it names {name}, which none of its tables has")


def is_contracted(resource: Resource) -> bool:
    """dbt builds nothing for an ephemeral model, and so holds it to nothing."""
    return resource.has_contract and resource.materialized != "ephemeral"


def named_by(side: ProjectSide, resource: Resource) -> Iterator[tuple[str, str]]:
    """Each name that dbt puts into SQL on its table, and what does so."""
    for test in tests_in(resource.properties):
        yield test.column.lower(), f"its test {test.name}"
    kind, keys = resource.materialized, []
    if kind == "snapshot":
        keys = ["unique_key", "updated_at", "check_cols"]
    elif kind == "incremental" and resource.setting("incremental_strategy") not in _WITHOUT_KEY:
        keys = ["unique_key", *["merge_update_columns"] * (resource.setting("incremental_strategy") == "merge")]
    if kind in ("table", "incremental"):
        keys += _LAYOUT_SETTINGS.get(side.dialect, ())
        for constraint in resource.constraints if resource.has_contract else ():
            yield from ((name, "a constraint") for name in _names(constraint.get("columns")))
    for key in keys:
        yield from ((name, f"its {key}") for name in _names(resource.setting(key)) if name not in _NO_COLUMNS)


def _against_contract(model: Resource, columns: list[str], doubt: str) -> Iterator[Refusal]:
    listed = dict.fromkeys(name if name in columns else name.partition(".")[0] for name in model.columns)
    for name in columns:
        if name not in listed and UNKNOWN not in name:
            yield refused(model, f"its column {name} is not in its enforced contract")
    for name in listed:
        if name not in columns and doubt:
            yield doubted(model, f"its contract has {name}, and {doubt}")
        elif name not in columns:
            yield refused(model, f"its enforced contract has {name}, which the model does not give")
        if name in model.columns and not model.declared_type(name) and not _has_fields(model, name):
            yield refused(model, f"its enforced contract gives {name} no data_type")


def _has_fields(model: Resource, column: str) -> bool:
    return any(name.startswith(f"{column}.") for name in model.columns)


def _lacks(side: ProjectSide, resource: Resource, column: str) -> bool:
    if resource.kind is FileKind.SNAPSHOT:
        added = as_mapping(resource.setting("snapshot_meta_column_names")).values()
        if column.startswith("dbt_") or column in map(str.lower, map(str, added)):
            return False
    is_name = bool(_PLAIN_NAME.fullmatch(column)) and UNKNOWN not in column
    return is_name and not side.outputs(resource).doubt and column not in side.columns(resource)


def _names(setting: object) -> list[str]:
    """From a name, a list of them, BigQuery's `{field: …}` or PostgreSQL's `[{columns: […]}]`."""
    if isinstance(setting, dict):
        return _names(setting.get("field") or setting.get("columns"))
    return (
        [setting.lower()] if isinstance(setting, str) else [name for each in as_list(setting) for name in _names(each)]
    )
