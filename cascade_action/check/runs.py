"""Runs the models that a change reaches, before and after it, and measures how far their values move."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cascade_action.check.builder import Built, InputNotRun, ModelBuilder
from cascade_action.check.differences import Difference
from cascade_action.check.measure import BuiltTable, TableComparison
from cascade_action.check.revision import Revision
from cascade_action.config.settings import CheckConfig
from cascade_action.detect import in_order, retype, same_family
from cascade_action.model.change import Change, Kind
from cascade_action.model.check import RowSource, Run
from cascade_action.repair import DEFAULT
from cascade_action.repair import BranchKey as Branch
from cascade_action.sql.execution.sandbox import CannotRun, QueryFailed, Sandbox, sandbox
from cascade_action.sql.execution.values import OTHER_COLUMN

MOST_BRANCHES = 16  # of one model
_SECONDS = 60.0
_BEFORE_ANY_ROW = ("Binder", "Catalog", "Parser", "NotImplemented")  # errors whose messages cannot quote data


@dataclass
class Results:
    runs: list[Run] = field(default_factory=list)
    gaps: dict[str, list[str]] = field(default_factory=dict)  # by path
    unbound: dict[str, str] = field(default_factory=dict)  # by path: why a model that used to run no longer can
    moved: set[str] = field(default_factory=set)  # the paths of those with other values, types or order of columns


def run_models(base: Revision, head: Revision, reached: Sequence[Difference], limits: CheckConfig) -> Results:
    """Also adds to each difference the changes of columns that only a run can show."""
    with sandbox(_SECONDS) as box:
        runner = _Runner(box, base, head, reached, limits)
        for difference in reached:
            runner.visit(difference)
    return runner.results


class _Runner:
    def __init__(
        self, box: Sandbox, base: Revision, head: Revision, reached: Sequence[Difference], limits: CheckConfig
    ) -> None:
        self._box, self._base, self._head, self._limits = box, base, head, limits
        self._builder = ModelBuilder(box, (base, head), reached, limits.samples)
        self._steady: set[str] = set()  # the paths of those that give their readers just what they did before
        self.results = Results()

    def visit(self, difference: Difference) -> None:
        key = difference.key
        if key not in self._head.nodes or self._head.is_seed(key):
            return
        if key not in self._base.nodes:
            self._try_new(difference)
            return
        if not (difference.edited or difference.changes) and all(p.path in self._steady for p in difference.parents):
            self._steady.add(difference.path)
            return
        branches = list(self._branches(key))
        if len(branches) > MOST_BRANCHES:
            self._note_gap(difference.path, f"{difference.path} changes in more than {MOST_BRANCHES} Jinja branches")
        runs = [self._run(difference, *pair) for pair in branches[:MOST_BRANCHES]]
        self.results.runs += runs
        moved = difference.path in self.results.moved or any(run.not_run for run in runs)
        if not moved and not any(change.breaking for change in difference.changes):
            self._steady.add(difference.path)

    def _branches(self, key: str) -> Iterator[tuple[Branch, Branch]]:
        """The default, and each other whose SQL changes. One that a side lacks is compared with that side's default."""
        old, new = self._base.definition(key).words, self._head.definition(key).words
        yield DEFAULT, DEFAULT
        seen = [(old[DEFAULT], new[DEFAULT])]
        for branch in {**old, **new}:
            before, after = (branch if branch in side else DEFAULT for side in (old, new))
            if old[before] != new[after] and (old[before], new[after]) not in seen:
                seen.append((old[before], new[after]))
                yield before, after

    def _run(self, difference: Difference, before: Branch, after: Branch) -> Run:
        run = Run(difference.table, difference.path, _label(before | after))
        try:
            old = self._builder.build(self._base, difference.key, before)
        except CannotRun as error:
            return self._not_run(run, error, " before the change" if difference.edited else "")
        try:
            return self._measured(run, difference, old, self._builder.build(self._head, difference.key, after))
        except CannotRun as error:
            if isinstance(error, QueryFailed) and error.is_unbound and not old.is_guessed:
                self.results.unbound[run.path] = error.message
                return replace(run, not_run=str(error))
            return self._not_run(run, error)

    def _try_new(self, difference: Difference) -> None:
        """Runs a new model, which has nothing to be compared with."""
        try:
            self._builder.build(self._head, difference.key)
        except CannotRun as error:
            self.results.runs.append(self._not_run(Run(difference.table, difference.path), error))

    def _measured(self, run: Run, difference: Difference, old: Built, new: Built) -> Run:
        if old.generated - new.generated and (others := new.generated - old.generated):
            raise CannotRun(f"it now reads {min(others)}, and generated rows cannot show that this holds the same")
        if not run.branch:
            difference.changes = in_order([*difference.changes, *_changes_when_run(difference, old.table, new.table)])
        rows_from = tuple(source for source in RowSource if source in old.rows_from | new.rows_from)
        comparison = TableComparison(self._box, old.table, new.table, difference.renamed)
        if comparison.is_empty():
            raise CannotRun(f"it gives no values on {' and '.join(rows_from) or 'its own'}; give it samples")
        measurements = comparison.measure(self._limits, private=RowSource.SAMPLES in rows_from)
        kept = [(name, kind) for name, kind in new.table.types.items() if name in old.table.types]
        if kept != list(old.table.types.items()) or any(measurement.moved for measurement in measurements):
            self.results.moved.add(run.path)
        return replace(run, rows_from=rows_from, measurements=tuple(measurements))

    def _not_run(self, run: Run, error: CannotRun, when: str = "") -> Run:
        reason = _without_data(error)
        # A model that only lacks an input is worth a line if nothing has been reported upstream.
        if not (isinstance(error, InputNotRun) and (self.results.gaps or self.results.unbound)):
            self._note_gap(run.path, f"{run.path} {run.branch}".strip() + f" was not run{when}: {reason}")
        return replace(run, not_run=reason)

    def _note_gap(self, path: str, gap: str) -> None:
        self.results.gaps.setdefault(path, []).append(gap)


def _changes_when_run(difference: Difference, old: BuiltTable, new: BuiltTable) -> Iterator[Change]:
    """A type of another family, and a column that goes from behind a `*` on a table whose columns are not known."""
    known = {change.column.lower() for change in difference.changes}
    for name, was in old.types.items():
        now = new.types.get(difference.renamed.get(name, name))
        if now and not same_family(was, now):
            yield from retype(name, was, now)
        elif not now and name not in known and name != OTHER_COLUMN and name.isidentifier():
            yield Change(Kind.DROP, name, evidence=("it is missing when the model is run",))


def _without_data(error: CannotRun) -> str:
    if isinstance(error, QueryFailed) and error.kind not in _BEFORE_ANY_ROW:
        return f"DuckDB cannot run it on these rows ({error.kind} error)"
    return str(error)


def _label(branch: Branch) -> str:
    """Such as `with is_incremental switched`. Only that test and plain vars have names to show."""
    tests = sorted({"a Jinja test" if "(" in test else test for test in branch})
    return f"with {' and '.join(tests)} switched" if tests else ""
