"""Renders one template through its branches: those of its tests on vars and the like, then those that are forced."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from jinja2 import TemplateSyntaxError

from cascade_action.errors import CascadeError
from cascade_action.repair.dbt.template import sandbox
from cascade_action.repair.dbt.template.adapter import Trace, UnknownColumns
from cascade_action.repair.dbt.template.arms import Arm, Guard
from cascade_action.repair.dbt.template.branches import Choices
from cascade_action.repair.dbt.template.constants import CompilerError
from cascade_action.repair.dbt.template.context import Names, Surroundings
from cascade_action.repair.dbt.template.coverage import ArmCoverage
from cascade_action.repair.dbt.template.exploration import Flips, every_combination, every_pair
from cascade_action.repair.dbt.template.missing_macros import tables_given_as_text
from cascade_action.repair.dbt.template.unknowns import ANY_ITEM
from cascade_action.repair.dbt.template.unreached import unrendered
from cascade_action.sql import limits
from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.binding.statements import unparsed_in
from cascade_action.sql.branches import FORCED, Branch, Unrendered, WarehouseFacts, is_forced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target

Result = TypeVar("Result")

_ANY_TABLE = re.compile(rf"\b(?:from|join)\s+[\w.\"`-]*{ANY_ITEM}", re.IGNORECASE)


class LookupFailed(Exception):
    """Carries an error of the catalog through the template, so that it is not taken for the template's fault."""


@dataclass(frozen=True)
class _Rendering:
    outcome: Branch | CannotTell
    conditions: tuple[str, ...]
    coverage: ArmCoverage


@dataclass(frozen=True)
class Renderer:
    surroundings: Surroundings
    target: Target
    warehouse: WarehouseFacts

    def branches(self, source: str) -> list[Branch]:
        """The branches, the default first. One that raises an error is left out, as dbt could not run it either."""
        return _Exploration(self, source, checks_syntax=True).branches()

    def unchecked_branches(self, source: str) -> list[Branch]:
        """As `branches`, with the forced ones whose SQL does not parse. To find those takes longer than rendering."""
        return _Exploration(self, source, checks_syntax=False).branches()

    def branch(self, source: str, flipped: Flips = frozenset()) -> Branch:
        outcome = self.attempt(source, flipped, sandbox.Budget()).outcome
        if isinstance(outcome, CannotTell):
            raise outcome
        return outcome

    def attempt(self, source: str, flipped: Flips, meter: sandbox.Budget) -> _Rendering:
        """What only a forced branch runs into ends that branch, and not the whole model."""
        choices = Choices(flipped)
        warehouse = replace(self.warehouse, columns=_passing_errors_on(self.warehouse.columns))
        names = Names(self.surroundings, self.target, warehouse, choices)
        try:
            outcome = _render(names, source, choices, meter)
        except CannotTell as problem:
            if not is_forced(flipped) or meter.is_out_of_time:
                raise
            outcome = problem
        if _reads_any_table(names.trace) or (isinstance(outcome, Branch) and _ANY_TABLE.search(outcome.sql)):
            outcome = CannotTell("it takes a table's name from a list that is empty here")
        return _Rendering(outcome, tuple(choices.met), names.coverage)


class _Exploration:
    """Goes through the branches, lets the tests before each arm that none reached be forced, and goes on."""

    def __init__(self, renderer: Renderer, source: str, checks_syntax: bool) -> None:
        self._checks_syntax = checks_syntax
        self._renderer = renderer
        self._source = source
        self._meter = sandbox.Budget()
        self._renderings: dict[Flips, _Rendering] = {}
        self._rendered: dict[Flips, Branch] = {}
        self._forcible: set[str] = set()
        self._unparsed: dict[str, list[str]] = {}  # by SQL

    def branches(self) -> list[Branch]:
        chosen = every_combination(self._conditions) or every_pair(self._conditions, self._renders)
        while True:
            for flips in chosen:
                if isinstance(outcome := self._rendering(flips).outcome, Branch):
                    self._rendered[flips] = outcome
            unreached = self._unreached()
            wanted = {key for guards in unreached.values() for key in self._keys_to_force(guards)}
            wanted.update(*(coverage.entry_keys for coverage in self._coverages()))
            if wanted <= self._forcible:
                break
            self._forcible |= wanted
            chosen = every_pair(self._conditions, self._renders)
        if isinstance(default := self._renderings[frozenset()].outcome, CannotTell) and not self._rendered:
            raise default
        first, *others = (replace(each, conditions=self._conditions(flips)) for flips, each in self._rendered.items())
        return [self._with_gaps(first, list(self._unrendered(unreached))), *others]

    def _with_gaps(self, first: Branch, gaps: list[Unrendered]) -> Branch:
        """The model counts as a reader of the tables in text that is not rendered."""
        renderer = self._renderer
        calling = [branch.sql for branch in self._rendered.values() if OPAQUE_CALL in branch.sql]
        gaps += tables_given_as_text(calling, self._source, renderer.surroundings, renderer.target, renderer.warehouse)
        return replace(
            first,
            unrendered=tuple(dict.fromkeys(gaps)),
            inspected={*first.inspected, *(table for gap in gaps for table in gap.tables)},
            lists_tables=first.lists_tables or bool(calling),  # what is found there depends on the changed tables
        )

    def _rendering(self, flips: Flips) -> _Rendering:
        if flips not in self._renderings:
            _within_limit(len(self._renderings) + 1)
            rendering = self._renderer.attempt(self._source, flips, self._meter)
            if self._checks_syntax and is_forced(flips) and isinstance(rendering.outcome, Branch):
                # Forcing can put together arms that no build does, and their SQL need not parse.
                problems = self._parse_problems(rendering.outcome)
                if problems and len(problems) > len(self._parse_problems(next(iter(self._rendered.values())))):
                    rendering = replace(rendering, outcome=CannotTell(f"its SQL cannot be read: {problems[-1]}"))
            self._renderings[flips] = rendering
        return self._renderings[flips]

    def _parse_problems(self, branch: Branch) -> list[str]:
        if branch.sql not in self._unparsed:
            started = time.thread_time()
            unparsed = unparsed_in(branch.sql, self._renderer.target.dialect)
            self._unparsed[branch.sql] = [item.reason for item in unparsed]
            self._meter.deadline += time.thread_time() - started  # the limit is on rendering alone
        return self._unparsed[branch.sql]

    def _conditions(self, flips: Flips) -> tuple[str, ...]:
        met = self._rendering(flips).conditions
        keys = tuple(key for key in met if not key.startswith(FORCED) or key in self._forcible)
        _within_limit(len(keys) + 1)
        return keys

    def _renders(self, flips: Flips) -> bool:
        return isinstance(self._rendering(flips).outcome, Branch)

    def _coverages(self) -> list[ArmCoverage]:
        return [self._renderings[flips].coverage for flips in self._rendered]

    def _unreached(self) -> dict[Arm, list[Guard]]:
        coverages, found = self._coverages(), defaultdict(list)
        entered = {arm for coverage in coverages for arm in coverage.entered}
        for guard in dict.fromkeys(guard for coverage in coverages for guard in coverage.outcomes):
            for arm in guard.arms:
                if arm not in entered:
                    found[arm].append(guard)
        return found

    def _keys_to_force(self, guards: list[Guard]) -> Iterable[str]:
        """A test that has had both outcomes, such as `is_incremental()`, is not what keeps an arm from rendering."""
        coverages = self._coverages()
        stuck = [guard for guard in guards if len({o for c in coverages for o in c.outcomes.get(guard, ())}) == 1]
        return (guard.key for guard in stuck or guards)

    def _unrendered(self, unreached: dict[Arm, list[Guard]]) -> Iterator[Unrendered]:
        """An arm that stays unreached although nothing failed is behind tests that exclude each other."""
        failed = [(flips, each) for flips, each in self._renderings.items() if not self._renders(flips)]
        for arm, guards in unreached.items():
            within = [each for _, each in failed if arm in each.coverage.entered]
            before = [each for flips, each in failed if any(guard.key in flips for guard in guards)]
            for failure in (within or before)[:1]:
                values = [v for each in self._coverages() for guard in guards for v in each.values.get(guard, ())]
                yield unrendered(arm, values, str(failure.outcome), self._renderer.surroundings, self._renderer.target)


def _render(names: Names, source: str, choices: Choices, meter: sandbox.Budget) -> Branch | CannotTell:
    meter.steps = 0
    token = sandbox.budget.set(meter)
    try:
        sql = names.render(source)
        names.render_hooks()
    except CompilerError as error:
        return CannotTell(f"its Jinja raises an error: {_first_line(error)}")
    except LookupFailed as carrier:
        raise carrier.args[0] from None
    except UnknownColumns as problem:
        if len(names.trace.queries) == names.trace.missed_listings:
            problem.fruitless_listings = "\n".join(names.trace.queries).lower()
        raise
    except (CannotTell, CascadeError):
        raise
    except TemplateSyntaxError as error:
        raise CannotTell(f"its Jinja, or a macro's, is not valid: {error.message}", error.lineno) from None
    except (RecursionError, MemoryError, SyntaxError):  # Python's compiler also has a limit on nesting
        raise CannotTell("its Jinja is nested too deeply, or calls itself without end") from None
    except Exception as error:  # noqa: BLE001 - a template can cause any error at all
        failure = CannotTell(f"its Jinja cannot be rendered without dbt: {_first_line(error)}")
        if not choices.flipped:
            raise failure from None
        return failure  # flipping a test does not supply the values that would have made it true
    finally:
        sandbox.budget.reset(token)
    trace = names.trace
    side = "".join(f"{query}\n;\n" for query in trace.queries)
    return Branch(
        side + sql,
        own_start=len(side),
        conditions=tuple(choices.met),
        flipped=choices.flipped,
        tables=trace.tables,
        inspected=trace.inspected,
        defaults=trace.defaults,
        lists_tables=trace.lists_tables,
        is_for_another_warehouse=choices.is_for_another_warehouse,
        config=trace.config,
    )


def _within_limit(branches: int) -> None:
    if branches > limits.BRANCHES:
        raise CannotTell(f"its Jinja has more than the limit of {limits.BRANCHES} branches")


def _reads_any_table(trace: Trace) -> bool:
    return any(ANY_ITEM in part for table in (*trace.tables.values(), *trace.inspected) for part in table.name)


def _passing_errors_on(function: Callable[..., Result]) -> Callable[..., Result]:
    def call(*arguments: object) -> Result:
        try:
            return function(*arguments)
        except (CannotTell, RecursionError):
            raise
        except Exception as error:
            raise LookupFailed(error) from error

    return call


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
