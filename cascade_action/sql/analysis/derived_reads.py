"""Where a model reads a column that has to be rebuilt, and why that may be for a person to do."""

from collections.abc import Iterator

from sqlglot import exp

from cascade_action.errors import CascadeError
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.binding.scope import Reference
from cascade_action.sql.binding.values import Field, Origin
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.expressions import scalar_tree
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMap


def is_unbuilt(baseline: Baseline, field: Field) -> bool:
    """Whether it is an old column as the table had it, under its own name."""
    cell = field.value.cell
    return field.origin in baseline.derived and cell is not None and (cell.table, cell.column) == field.origin


def unbuilt_reads(baseline: Baseline, branch: BoundBranch) -> list[Reference]:
    """The names that mean a column which has to be rebuilt, but for the `old` in `coalesce(new, old)`."""
    return [each for each in _plain_reads(branch) if is_unbuilt(baseline, each.match.field)]


def written_reads(baseline: Baseline, branch: BoundBranch, source: SourceMap) -> list[Reference]:
    """Those of `unbuilt_reads` that are written out, so that an edit can be made there.

    A template that lists the table's columns passes them on as a `*` does. So after `"{{ c }}" as {{ c | lower }}`,
    it is the reader of that alias that counts.
    """
    reads = unbuilt_reads(baseline, branch)
    generated = {id(each.name.parent): each.match.field for each in reads if is_generated(branch, source, each.name)}
    origins = {
        id(entries[0]): generated[id(node.unalias())].origin
        for select, by_projection in (branch.notes.selects if generated else ())
        for node, entries in zip(select.expressions, by_projection, strict=True)
        if id(node.unalias()) in generated
    }
    further = [
        each._replace(match=each.match._replace(field=each.match.field._replace(origin=origin, trail=())))
        for each in (_plain_reads(branch) if origins else ())
        if (origin := origins.get(id(each.match.field)))
    ]
    return [each for each in reads if id(each.name.parent) not in generated] + further


def obstacles(baseline: Baseline, branch: BoundBranch, source: SourceMap) -> Iterator[tuple[str, exp.Expr | None]]:
    """Why no expression may be put in place of a column that the branch reads."""
    touched = branch.first_uses
    for origin in sorted(baseline.derived & touched.keys()):
        diff = baseline.diffs[origin.table]
        if reason := _why_not_derived(diff, origin.column, branch.bound.dialect):
            yield f"{diff.table}.{diff.columns[origin.column]} cannot be rebuilt: {reason}", touched[origin]
    written = (each for each in _plain_reads(branch) if each.name.meta and not is_generated(branch, source, each.name))
    cells = [each.match.field.value.cell for each in written]
    named = {Origin(cell.table, cell.column) for cell in cells if cell}
    for name, (_, field), *_ in written_reads(baseline, branch, source):
        assert field.origin
        new = baseline.diffs[field.origin.table].overlapping.get(field.origin.column, "")
        if Origin(field.origin.table, new.lower()) in named:
            yield f"it reads both {name.name} and its successor {new}, but not as coalesce({new}, {name.name})", name
    for diff in baseline.diffs.values():
        for old, new in diff.ended.items():
            if {Origin(diff.key, old), Origin(diff.key, new.lower())} <= named:
                yield (
                    f"it tells {old} from its successor {new}, and only that is left",
                    touched.get(Origin(diff.key, old)),
                )


def type_clashes(baseline: Baseline, dialect: Dialect) -> Iterator[str]:
    """A warehouse may refuse to coalesce two families of types, and which way to cast is a person's choice."""
    used = {origin for branch in baseline.branches for origin in branch.first_uses} if baseline.derived else set()
    for diff in (diff for diff in baseline.diffs.values() if diff.overlapping):
        types = {column.name.lower(): column.type for column in diff.columns_after()}
        for old, new in diff.overlapping.items():
            was, now = types.get(old), types.get(new.lower())
            if was and now and Origin(diff.key, old) in used and _family(was, dialect) != _family(now, dialect):
                yield f"{old} is {was} and its successor {new} is {now}, so coalesce({new}, {old}) needs a cast"


def _family(type_name: str, dialect: Dialect) -> str:
    from cascade_action.sql.execution.fields import Sort, declared_sort

    sort = declared_sort(type_name, dialect.grammar)
    if sort in (None, Sort.TIMESTAMP, Sort.JSON):  # BigQuery's DATETIME and TIMESTAMP do not mix, nor json and jsonb
        return "".join(part.rpartition(")")[2] for part in type_name.lower().replace(" ", "").split("("))
    return Sort.NUMBER if sort is Sort.INTEGER else str(sort)


def _why_not_derived(diff: SchemaDiff, column: str, dialect: Dialect) -> str:
    if diff.is_field(column):
        return "it is a field of a struct"
    try:
        if column in diff.expressions:
            scalar_tree(diff.expressions[column], dialect)
    except CascadeError as error:
        return str(error)
    return ""


def is_generated(branch: BoundBranch, source: SourceMap, name: exp.Identifier) -> bool:
    """Whether a name comes from a template's list of a table's columns, and so follows the table without an edit."""
    start, end = name.meta.get("start", 0), name.meta.get("end", 0) + 1
    return bool(branch.rendered.inspected) and source.span(start, end) is None


def _plain_reads(branch: BoundBranch) -> Iterator[Reference]:
    """The references, but for those in a recognised expression and those that a `*` leaves out or replaces."""
    operands = {id(name) for node, _ in branch.notes.derived for name in node.find_all(exp.Identifier)}
    for reference in branch.notes.references:
        name = reference.name
        item = name.parent or name
        is_modifier = isinstance(item, exp.Star) or isinstance(item.parent, exp.Star)
        if id(name) not in operands and not is_modifier:
            yield reference
