"""The executed proof: a model's SQL before and after its patch, run on the same made-up rows."""

from cascade_action.model.patch import Outcome, Trial
from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.world import World
from cascade_action.repair.binding.statements import query_text
from cascade_action.repair.contents.layout import FileKind
from cascade_action.repair.names import Table
from cascade_action.repair.proof import Proved


def executed(world: World, baseline: Baseline, proved: Proved) -> Trial:
    """Runs the first branch that the patch alters, and in it the first query."""
    altered = [(before, after) for before, after in proved.pairs if before.branch.sql != after.branch.sql]
    before, after = (altered or proved.pairs)[0]
    statements = list(zip(before.own_statements, after.own_statements, strict=False))
    queries = [
        (query_text(before.bound, ours), query_text(after.bound, theirs), ours.builds) for ours, theirs in statements
    ]
    old_sql, new_sql, builds = next((each for each in queries if each[0] != each[1]), (queries or [("", "", ())])[0])
    if not old_sql or not new_sql:
        return Trial(Outcome.NOT_RUN, "only queries are run, and the patch alters none")
    if baseline.side.adopted or any(shift.is_adopted for shift in baseline.shifts.values()):
        return Trial(Outcome.NOT_RUN, "it was partly repaired by hand, so the original runs on neither schema")
    if baseline.model.kind is FileKind.TEST:
        return Trial(Outcome.NOT_RUN, "it is a test")

    from cascade_action.execution import Input, same_rows  # DuckDB is slow to import, and often not needed

    def as_input(parts: tuple[str, ...], table: Table) -> Input:
        found = world.shift_of(table)
        shape = found[0].before if found else world.shape(table)
        columns = shape.columns if shape.is_listed and not shape.has_more else None
        if found is None:
            return Input(".".join(parts), columns)
        shift = found[0]
        return Input(".".join(parts), columns, {old: shift.new_path(old) for old in shift.renames}, shift.drops)

    inputs = [as_input(parts, table) for parts, table in (after.tables | before.tables).items()]
    renamed, dropped = proved.outputs[builds].renamed, proved.outputs[builds].dropped
    return same_rows(old_sql, new_sql, world.dialect.name, inputs, renamed, dropped)
