"""What a change does to a model's own columns, which is then a change for the models that read it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cascade_action.model.change import Change, Kind
from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.project_binder import ProjectBinder, catalog_name, result_for, shape_of
from cascade_action.repair.analysis.readers import table_in
from cascade_action.repair.dbt.project.layout import FileKind
from cascade_action.repair.dbt.project.macros import words_of
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.documents import child, scalar
from cascade_action.sql.binding.values import Field, Relation
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff

KEYS_WITH_COLUMNS = (
    *("unique_key", "event_time", "sort", "dist", "indexes", "zorder", "properties"),
    *("cluster_by", "clustered_by", "liquid_clustered_by", "bucketed_by", "partition_by", "partitioned_by"),
)
_HOOKS = ("post-hook", "post_hook", "pre-hook", "pre_hook")


@dataclass
class Followed:
    """How the columns of one table that a model builds follow a change."""

    renamed: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)


Outputs = dict[tuple[str, ...], Followed]  # by the name in a CREATE statement; empty for a dbt model's own query


def diffs_from(binder: ProjectBinder, baseline: Baseline, outputs: Outputs) -> list[SchemaDiff]:
    """One for each table of the model whose columns change."""
    diffs = []
    for builds, table in _tables(binder, baseline):
        results = [result_for(table, run) for run in baseline.runs]
        changes = [Change(Kind.RENAME, old, new) for old, new in outputs[builds].renamed.items()]
        changes += [Change(Kind.DROP, name) for name in sorted(outputs[builds].dropped)]
        changes += dict.fromkeys(change for result in results if result for change in _retyped(baseline, result))
        diff = SchemaDiff(table.name.dotted, tuple(changes), shape_of(results), causes=baseline.causes, built=table)
        if changes:
            diffs.append(diff.with_changed_columns())
        elif results[0] and (adopted := _adopted(baseline, results[0], diff)):
            diffs.append(adopted)
    return diffs


def keeps_history(binder: ProjectBinder, baseline: Baseline) -> bool:
    """An incremental model or a snapshot loses its history if a column changes its name."""
    model = baseline.model
    return model.kind is FileKind.SNAPSHOT or is_incremental(baseline) or _feeds_yaml_snapshot(binder, model)


def is_incremental(baseline: Baseline) -> bool:
    configured = (run.branch.trace.config.get("materialized") for run in baseline.runs)
    kinds = {str(kind or baseline.model.setting("materialized") or "view") for kind in configured}
    asks = any("is_incremental" in run.branch.choices.met for run in baseline.runs)
    return asks or any("incremental" in kind or kind == "snapshot" for kind in kinds)


def pinned_by_project(model: Model) -> frozenset[str]:
    """The names that dbt_project.yml configures for the model, where one setting may serve many, and hooks in YAML."""
    shared = [model.project_setting(key) for key in (*KEYS_WITH_COLUMNS, *_HOOKS)]
    return words_of(" ".join(str(value) for value in (*shared, *map(model.declared_setting, _HOOKS)) if value))


def _feeds_yaml_snapshot(binder: ProjectBinder, model: Model) -> bool:
    entries = binder.inventory.properties.entries("snapshots", [model.name])
    relations = ((entry, scalar(entry.node, "relation")) for entry in entries if child(entry.node, "relation"))
    return any(table_in(binder, entry.file.package, text) == model.table for entry, text in relations)


def _tables(binder: ProjectBinder, baseline: Baseline) -> Iterator[tuple[tuple[str, ...], Table]]:
    model = baseline.model
    if model.kind in (FileKind.MODEL, FileKind.SNAPSHOT):
        yield (), model.table
    elif model.kind is FileKind.SCRIPT:
        for builds in dict.fromkeys(each.builds for each in baseline.runs[0].own_statements if each.builds):
            yield builds, Table(binder.inventory.completed(Name.of(*builds)), model.path)


def _retyped(baseline: Baseline, result: Relation) -> Iterator[Change]:
    for column in result.fields:
        for origin in sorted(column.value.carries):
            if change := baseline.diffs[origin.table].retypes.get(origin.column):
                yield replace(change, column=catalog_name(column))


def _adopted(baseline: Baseline, result: Relation, diff: SchemaDiff) -> SchemaDiff | None:
    """Someone gave the model's column the new name. Its readers may not all have followed."""
    names = {column.name.lower() for column in result.fields}
    old = {catalog_name(column): name for column in result.fields if (name := _old_name(baseline, column))}
    old = {new: name for new, name in old.items() if name not in names}
    if not old:
        return None
    columns = tuple(replace(column, name=old.get(column.name, column.name)) for column in diff.before.columns)
    changes = tuple(Change(Kind.RENAME, name, new) for new, name in old.items())
    return replace(diff, changes=changes, before=replace(diff.before, columns=columns), is_adopted=True)


def _old_name(baseline: Baseline, column: Field) -> str | None:
    has_new_name = (baseline.new_name(column.origin) or "").lower() == column.name.lower()
    return column.origin.column.rpartition(".")[2] if column.origin and has_new_name else None
