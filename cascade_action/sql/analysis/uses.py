"""How a model uses the watched columns, and why that may not be all."""

from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.patch import Reading, Role, Use
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.unparsed import may_be_affected
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import OWN_AGGREGATE, SAMPLE_VALUES, UNKNOWN_VALUE
from cascade_action.sql.schema_diff import SchemaDiff, causes_of
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import has_word


def reading_of(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Reading:
    uses = {use: None for branch in baseline.branches for use in _uses(baseline, branch, maps)}
    doubt = next(doubts(binder, baseline, maps), None) or next(unreached(baseline, maps), None)
    ordered = tuple(sorted(uses, key=lambda use: (use.line, use.column, use.role)))
    causes = causes_of(baseline.diffs.values())
    return Reading(baseline.model.path, baseline.model.relation, ordered, doubt.reason if doubt else "", causes)


def table_lines(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, key: str) -> list[int]:
    """Where the model names a changed table."""
    lines = {
        maps.of(branch).line(node)
        for branch in baseline.branches
        for node, _ in branch.notes.tables
        for parts, table in branch.tables.items()
        if parts[-1] == node.name.lower() and (found := binder.diff_of(table)) and found.diff.key == key
    }
    return sorted(lines) or [1]


def doubts(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """Reasons why the model may use a changed column in a way that binding has not seen."""
    for branch in baseline.branches:
        for item in branch.bound.unparsed:
            if _matters(item.text, baseline):
                reason = f"its SQL cannot be read as {binder.dialect.name}: {item.reason}"
                yield CannotTell(reason, maps.of(branch).line(item.offset))
        for text, call in branch.notes.strings.items():
            if _matters(text, baseline):
                yield CannotTell(f"it gives {call.name} a query in a string", maps.of(branch).line(call))
        dots = (found for diff in baseline.diffs.values() for found in _about_dots(diff, branch))
        for reason, node in (*_about_used_columns(baseline, branch), *dots):
            yield CannotTell(reason, maps.of(branch).line(node))
        for name in _unknown_names(baseline, branch):
            reason = "it takes a column's name from a query or from a var that has no value here"
            yield CannotTell(reason, maps.of(branch).line(name))


def unreached(baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """Old names in text that no branch renders."""
    old = {diff.leaf(name) for diff in baseline.diffs.values() for name in diff.old_names}
    return maps.unreached(baseline.branches, old)


def _unknown_names(baseline: Baseline, branch: BoundBranch) -> Iterator[exp.Expr]:
    """The holes that stand as columns, but for a watermark: `where id > {{ latest_id }}`.

    A table of unknown columns takes any name, so there only a hole's place tells.
    """
    for key, fault in branch.notes.faults.items():
        if key == ("unbound", OWN_AGGREGATE):
            columns = (each for statement in branch.bound.statements for each in statement.node.find_all(exp.Column))
            yield from (each.this for each in columns if each.name == OWN_AGGREGATE and not _is_compared(each))
        elif isinstance(key, tuple) and key[0] == "unbound" and UNKNOWN_VALUE in key[1]:
            yield fault.node
    if not all(diff.before.is_listed for diff in baseline.diffs.values()):
        names = (reference.name for reference in branch.notes.references)
        yield from filter(_is_taken_for_column, names)


def _is_taken_for_column(name: exp.Identifier) -> bool:
    """A query's result that nothing is compared with, or a var that is selected without an alias."""
    if name.name.lower() in SAMPLE_VALUES:
        return not _is_compared(name)
    return name.name.lower() == UNKNOWN_VALUE and name.parent is not None and isinstance(name.parent.parent, exp.Select)


def _is_compared(name: exp.Expr) -> bool:
    return isinstance(name.find_ancestor(exp.Predicate, exp.Select), exp.Predicate)


def _matters(sql: str, baseline: Baseline) -> bool:
    return any(may_be_affected(sql, diff) for diff in baseline.diffs.values())


def _about_used_columns(baseline: Baseline, branch: BoundBranch) -> Iterator[tuple[str, exp.Expr | None]]:
    """The doubts about the columns that it uses, but for those that it already calls by their new names."""
    touched = branch.first_uses
    used = touched.keys() - baseline.side.adopted
    for origins, reason, node in branch.notes.doubts:
        if not all(_is_taken_up(origin, baseline, branch) for origin in origins & used):
            yield reason, node
    for origin in sorted(used):
        diff = baseline.diffs[origin.table]
        if new := diff.moved.get(origin.column):
            yield f"{diff.columns[origin.column]} becomes {new}, which is in another struct", touched[origin]


def _is_taken_up(origin: Origin, baseline: Baseline, branch: BoundBranch) -> bool:
    diff, new, sql = baseline.diffs[origin.table], baseline.new_name(origin), branch.rendered.sql.lower()
    return bool(new and has_word(sql, new.lower()) and not has_word(sql, diff.leaf(origin.column)))


def _about_dots(diff: SchemaDiff, branch: BoundBranch) -> Iterator[tuple[str, exp.Expr]]:
    """Where the SQL writes `"a.b"` for what is taken for a struct's field, or `a.b` for one column."""
    for lower, name in ((lower, name) for lower, name in diff.columns.items() if "." in lower):
        is_unbound = ("unbound", lower.partition(".")[0]) in branch.notes.faults
        lacks_struct = is_unbound and not diff.is_field(name)
        for node in (node for each in branch.bound.statements for node in each.node.find_all(exp.Column)):
            parts = [part.name.lower() for part in node.parts]
            if lower in parts and lower in diff.assumed_fields:
                yield f"{name} may be one column or a struct's field: the columns of {diff.table} are not known", node
            elif lower not in parts and lacks_struct and f".{lower}." in f".{'.'.join(parts)}.":
                yield f"it reads {name} as a struct's field, but no such struct of {diff.table} is known", node


def _uses(baseline: Baseline, branch: BoundBranch, maps: SourceMaps) -> Iterator[Use]:
    outputs = [field for statement in branch.own_statements for field in statement.result.fields]

    def use(origin: Origin, role: Role, line: int, through_star: bool = False) -> Use:
        diff = baseline.diffs[origin.table]
        fed = (field for field in outputs if origin in field.value.all_reads)
        names = tuple(dict.fromkeys(field.spelling.strip('"`[]') for field in fed if field.spelling))
        return Use(diff.table, diff.columns[origin.column], role, line, names, through_star)

    touches = branch.notes.touches
    for touch in touches:
        yield use(touch.origin, touch.role, maps.of(branch).line(touch.node))
    carried = {touch.origin for touch in touches if touch.role is Role.CARRIES}
    for field in outputs:
        starred = field.value.carries or (field.value.all_reads if field.value.members else frozenset())
        for origin in sorted(starred - carried):
            stars = [expansion.node for expansion in branch.notes.expansions]
            line = maps.of(branch).line(next(iter([*field.trail, *stars]), None))
            yield use(origin, Role.CARRIES, line, through_star=True)
