"""What a change does to a model's own columns, which is then a change for the models that read it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cascade_action.model.change import Change, Kind
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import catalog_name, result_for, shape_of
from cascade_action.sql.binding.values import Field, Relation
from cascade_action.sql.schema_diff import SchemaDiff


@dataclass
class Followed:
    """How the columns of one table that a model builds follow a change."""

    renamed: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)


Outputs = dict[tuple[str, ...], Followed]  # by the name in a CREATE statement; empty for a bare query


def diffs_from(baseline: Baseline, outputs: Outputs) -> list[SchemaDiff]:
    """A diff for each table of the model whose columns change."""
    diffs = []
    for builds, table in baseline.model.built_tables(baseline.branches[0]).items():
        results = [result_for(table, branch) for branch in baseline.branches]
        changes = [Change(Kind.RENAME, old, new) for old, new in outputs[builds].renamed.items()]
        changes += [Change(Kind.DROP, name) for name in sorted(outputs[builds].dropped)]
        changes += dict.fromkeys(change for result in results if result for change in _retyped(baseline, result))
        shape = shape_of(results)
        changes = [replace(change, flat=change.column in shape.flat) for change in changes]
        diff = SchemaDiff(table.name.dotted, tuple(changes), shape, causes=baseline.causes, built=table)
        if changes:
            diffs.append(diff.with_changed_columns())
        elif results[0] and (adopted := _adopted(baseline, results[0], diff)):
            diffs.append(adopted)
    return diffs


def _retyped(baseline: Baseline, result: Relation) -> Iterator[Change]:
    for column in result.fields:
        for origin in sorted(column.value.carries):
            if change := baseline.diffs[origin.table].retypes.get(origin.column):
                yield replace(change, column=catalog_name(column))


def _adopted(baseline: Baseline, result: Relation, diff: SchemaDiff) -> SchemaDiff | None:
    """The diff for columns that someone has given their new names already, as readers may not all have followed."""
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
    return baseline.diffs[column.origin.table].leaf(column.origin.column) if column.origin and has_new_name else None
