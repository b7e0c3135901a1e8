"""Decides how far below a change the models are run."""

from collections.abc import Callable, Sequence
from itertools import count

from cascade_action.check.differences import Difference, with_downstream
from cascade_action.check.runner import Results, Runner
from cascade_action.check.sides import Sides
from cascade_action.config.settings import CheckConfig
from cascade_action.report import words
from cascade_action.sql.execution.sandbox import sandbox

Say = Callable[[str], None]  # tells a person who waits which step has begun

_SECONDS = 60.0  # for one statement


def run_models(sides: Sides, starts: Sequence[Difference], limits: CheckConfig, say: Say) -> Results:
    """Goes as far down as values or columns differ, but only one level below a breach that an edit causes.

    Generated rows suit the queries that are run, so each round that goes further starts afresh, with twice the levels.
    """
    levels: dict[str, int] = {}
    incidents = [Difference(each.name, "", changes=each.change.changes) for each in sides.earlier]
    for depth in (2**number for number in count()):
        reached = with_downstream(sides.base, sides.head, starts, levels, incidents)
        say(f"Running {words.count(sum(bool(each.key) for each in reached), 'model')} before and after")
        with sandbox(_SECONDS) as box:
            runner = Runner(box, sides, reached, limits)
            for difference in reached:
                runner.visit(difference)
        results, read = runner.results, {parent.key for each in reached for parent in each.parents}
        moved = (each for each in reached if each.path in results.moved and each.key not in read)
        further = [each.key for each in moved if each.edited or not results.follows[each.path]]
        if not any(sides.head.readers_of_node(key) for key in further if key not in levels):
            break
        levels |= dict.fromkeys(further, depth)
    return results
