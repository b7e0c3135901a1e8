"""The words for what a check has measured, and for how it ran each model."""

from cascade_action.model.check import Evidence, Measurement, Metric, Run
from cascade_action.report import quoting, words

MEASUREMENT_HEADINGS = ("Model", "Column", "Measure", "Before", "After", "Moved", "Limit")

_METRICS = {
    Metric.ROW_COUNT: "row count",
    Metric.NULL_RATE: "null rate",
    Metric.SUM: "sum",
    Metric.DISTRIBUTION: "distribution",
    Metric.PAIRING: "pairing of values",
}


def describe_measurement(measurement: Measurement, is_generated: bool) -> str:
    subject = _METRICS[measurement.metric] + (f" of {measurement.column}" if measurement.column else "")
    _, before, after, moved, limit = figures(measurement)
    change = f"moves by {moved}" if measurement.before is None else f"goes from {before} to {after}"
    return f"the {subject} {change}{' on generated rows' * is_generated}, and the limit is {limit}"


def figures(measurement: Measurement) -> tuple[str, str, str, str, str]:
    """The measure, before, after, how far it moved, and its limit."""
    style = _share if measurement.metric is Metric.NULL_RATE else _number
    before, after = ("-" if value is None else style(value) for value in (measurement.before, measurement.after))
    return _METRICS[measurement.metric], before, after, _share(measurement.moved), _share(measurement.limit)


def moved(evidence: Evidence) -> list[tuple[Run, Measurement]]:
    """The measurements that are causes, and then one for each other run whose values moved."""
    wanted, causes, others = _causes(evidence), [], []
    for run in evidence.runs:
        own = [(run, each) for each in run.measurements if (run.table, each) in wanted]
        first = max((each for each in run.measurements if each.moved), key=lambda each: each.breached, default=None)
        causes += own
        others += [(run, first)] if first and not own else []
    return causes + others


def _causes(evidence: Evidence) -> set[tuple[str, Measurement]]:
    """The measurements that are breaches, accepted or not, each with its table."""
    breaches = (*evidence.breaches, *(breach for each in evidence.accepted for breach in each.breaches))
    return {(each.table, each.measurement) for each in breaches if each.measurement}


def run_name(run: Run, quote: words.Quote = quoting.name) -> str:
    return quote(run.table) + (f" ({run.branch})" if run.branch else "")


def how_run(run: Run, evidence: Evidence) -> str:
    if run.not_run:
        return f"not run: {run.not_run}"
    outcome = "within the limits"
    if any(each.breached for each in run.measurements):
        is_cause = any(table == run.table for table, _ in _causes(evidence))
        outcome = "over a limit" if is_cause else "over a limit through what it reads"
    return f"{outcome}, on {words.series(run.rows_from) or 'its own SQL'}"


def _share(value: float) -> str:
    return "<0.1%" if 0 < value < 0.001 else f"{_number(round(value * 100, 1))}%"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.5g}"
