"""A conversion of text, which the warehouse refuses as soon as one value does not fit."""

from collections.abc import Iterator, Sequence

from cascade_action.check.differences import Difference
from cascade_action.check.refusals.refusal import Refusal
from cascade_action.detect.types import family
from cascade_action.model.change import Kind
from cascade_action.model.check import RowSource, Run


def untried(reached: Sequence[Difference], runs: Sequence[Run]) -> Iterator[Refusal]:
    """Generated rows are made to suit a cast, so a run on them does not try it."""
    generated = {run.path for run in runs if RowSource.GENERATED in run.rows_from}
    for each in (each for each in reached if each.path in generated):
        for change in each.own_change.changes:
            if change.kind is Kind.RETYPE and family(change.was or "") == "text" != family(change.to or ""):
                reason = f"{change.column} is no longer text, and generated rows cannot show that its values convert"
                yield Refusal(each.table, f"{reason}; give it samples", False, each.path)
