"""Runs each model before and after a change, and measures how far its values move."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cascade_action.check import branches
from cascade_action.check.builder import Built, InputNotRun, ModelBuilder
from cascade_action.check.differences import Difference
from cascade_action.check.measure import BuiltTable, TableComparison
from cascade_action.check.sides import Sides
from cascade_action.check.unshown import UnshownEdits
from cascade_action.config.settings import CheckConfig
from cascade_action.detect import in_order, retype, same_family
from cascade_action.model.change import Change, Kind
from cascade_action.model.check import Measurement, RowSource, Run
from cascade_action.repair import BranchKey as Branch
from cascade_action.sql.execution.sandbox import CannotRun, QueryFailed, Sandbox
from cascade_action.sql.execution.values import OTHER_COLUMN
from cascade_action.sql.text import has_word

MOST_BRANCHES = 16  # of one model
_BEFORE_ANY_ROW = ("Binder", "Catalog", "Parser", "NotImplemented")  # errors whose messages cannot quote data


@dataclass
class Results:
    reached: Sequence[Difference]
    runs: list[Run] = field(default_factory=list)
    gaps: dict[str, list[str]] = field(default_factory=dict)  # by path
    unshown: dict[str, str] = field(default_factory=dict)  # by path: a gap for an edit that the rows do not show
    unbound: dict[str, str] = field(default_factory=dict)  # by path: why a model that used to run no longer can
    moved: set[str] = field(default_factory=set)  # the paths of those with other values, types or order of columns
    causes: dict[str, list[Measurement]] = field(default_factory=dict)  # by path: the breaches that no other explains
    follows: dict[str, set[str]] = field(default_factory=dict)  # by path: those with causes, at or above it


class Runner:
    """Also adds to each difference the changes of columns that only a run can show."""

    def __init__(self, box: Sandbox, sides: Sides, reached: Sequence[Difference], limits: CheckConfig) -> None:
        self._box, self._base, self._head, self._limits = box, sides.base, sides.head, limits
        self._sides = sides
        self._builder = ModelBuilder(box, sides, reached, limits.samples)
        self._unshown = UnshownEdits(box, sides, self._builder, reached)
        self._steady: set[str] = set()  # by key, or else by table: those that give all that they did, unchanged
        self.results = Results(reached)

    def visit(self, difference: Difference) -> None:
        key, follows = difference.key, self.results.follows
        follows[difference.path] = {path for parent in difference.parents for path in follows.get(parent.path, ())}
        if not key and all(each.kind is Kind.ADD for each in difference.changes):
            self._steady.add(difference.table)
        if key not in self._head.nodes or self._is_left_to_readers(key):
            return
        if key not in self._base.nodes:
            self._try_new(difference)
            return
        if self._is_unaffected(difference):
            self._steady.add(key)
            return
        pairs = list(branches.changed_branches(self._base, self._head, key))
        if len(pairs) > MOST_BRANCHES:
            self._note_gap(difference.path, f"{difference.path} changes in more than {MOST_BRANCHES} Jinja branches")
        runs = [self._run(difference, *pair) for pair in pairs[:MOST_BRANCHES]]
        self.results.runs += runs
        if difference.path in self.results.causes:
            self._forget_unshown(difference)
        moved = difference.path in self.results.moved or any(run.not_run for run in runs)
        if not moved and not any(change.breaking for change in difference.changes):
            self._steady.add(key)

    def _forget_unshown(self, breached: Difference) -> None:
        """A breach shows the edits that lead to it, so to accept it is enough."""
        found = [breached]
        for each in found:
            self.results.unshown.pop(each.path, None)
            found += [parent for parent in each.parents if parent.path in self.results.moved and parent not in found]

    def _is_left_to_readers(self, key: str) -> bool:
        """A further row in a seed matters only if it moves the models that read it."""
        if key not in self._base.nodes:
            return self._head.is_seed(key)
        return self._base.is_seed(key) and self._head.is_seed(key) and bool(self._head.readers_of_node(key))

    def _is_unaffected(self, reader: Difference) -> bool:
        """A table's new column can make a name ambiguous, or change what `select distinct *` gives.

        Most do neither, so a reader that cannot be run is a gap only if it names the column.
        """
        if reader.edited or reader.changes or not {each.key or each.table for each in reader.parents} <= self._steady:
            return False
        added = [name for parent in reader.parents for name in parent.added]
        if not added:
            return True
        try:
            old = self._builder.build(self._base, reader.key)
        except CannotRun:
            variants = self._head.definition(reader.key).variants.values()
            return not any(has_word(variant.sql.lower(), name) for variant in variants for name in added)
        with suppress(CannotRun):
            new = self._builder.build(self._head, reader.key)
            return old.table.types == new.table.types and TableComparison(self._box, old.table, new.table, {}).is_same()
        return False

    def _run(self, difference: Difference, before: Branch, after: Branch) -> Run:
        run = Run(difference.table, difference.path, branches.label(before | after))
        try:
            old = self._builder.build(self._base, difference.key, before)
        except CannotRun as error:
            return self._not_run(run, error, " before the change" if difference.edited else "")
        try:
            new = self._builder.build(self._head, difference.key, after)
            if name := self._misplaced_alias(difference.key, before, after):
                return self._unbound(run, f"{name} is only an alias, which {self._head.dialect} does not see there")
            if self._leaves_production_alone(difference.key, before | after, old, new):
                return replace(run, rows_from=_rows_from(old, new))
            return self._measured(run, difference, old, new, (before, after))
        except CannotRun as error:
            if isinstance(error, QueryFailed) and error.is_unbound and not old.is_guessed:
                return self._unbound(run, error.message)
            return self._not_run(run, error)

    def _leaves_production_alone(self, key: str, branch: Branch, old: Built, new: Built) -> bool:
        """Whether a branch's other rows make no other table there."""
        if branch != {branches.INCREMENTAL}:
            return branches.is_outside_production(branch)
        full, unique_key = self._builder.build(self._head, key), branches.replacing_key(self._head, key)
        return branches.only_writes_again(self._box, old.table, new.table, full.table, unique_key)

    def _misplaced_alias(self, key: str, before: Branch, after: Branch) -> str:
        """DuckDB takes `select a as b from t where b > 0`, and many warehouses do not."""
        if self._head.is_seed(key):
            return ""
        was = self._base.definition(key).variants.get(before)
        names = set(self._head.definition(key).variants[after].unbound).difference(was.unbound if was else ())
        return min(names & self._sides.parsed(self._head, key, after)[0].aliases, default="")

    def _try_new(self, difference: Difference) -> None:
        """Runs a new model, which has nothing to be compared with."""
        try:
            self._builder.build(self._head, difference.key)
        except CannotRun as error:
            self.results.runs.append(self._not_run(Run(difference.table, difference.path), error))

    def _measured(self, run: Run, difference: Difference, old: Built, new: Built, pair: tuple[Branch, Branch]) -> Run:
        has_lost_input = old.generated - new.generated or old.rows_from - new.rows_from
        if has_lost_input and (others := new.generated - old.generated):
            raise CannotRun(f"it now reads {min(others)}, and generated rows cannot show that this holds the same")
        if not run.branch:
            difference.changes = in_order([*difference.changes, *_changes_when_run(difference, old.table, new.table)])
        rows_from = _rows_from(old, new)
        comparison = TableComparison(self._box, old.table, new.table, difference.renamed, self._keys(difference.key))
        if comparison.is_empty():
            raise CannotRun(f"it gives no values on {' and '.join(rows_from) or 'its own'}; give it samples")
        measurements = comparison.measure(self._limits, private=RowSource.SAMPLES in rows_from)
        if any(each.breached for each in measurements) and (difference.edited or not self.results.follows[run.path]):
            self._note_causes(run.path, measurements, comparison)
        elif difference.edited and RowSource.GENERATED in rows_from:
            own = [] if self.results.follows[run.path] else measurements  # a breach above explains what moves
            if reason := self._unshown.reason(difference.key, pair, comparison, own):
                self.results.unshown.setdefault(run.path, f"{run.path} {reason}; give it samples")
        kept = [(name, kind) for name, kind in new.table.types.items() if name in old.table.types]
        if kept != list(old.table.types.items()) or any(measurement.moved for measurement in measurements):
            self.results.moved.add(run.path)
        return replace(run, rows_from=rows_from, measurements=tuple(measurements))

    def _keys(self, key: str) -> set[str]:
        """The names that are keys in the tables which a model reads."""
        reads = (read for variant in self._base.definition(key).variants.values() for read in variant.reads.values())
        return {column.name.lower() for read in reads for column in read.columns or () if column.key}

    def _note_causes(self, path: str, measurements: Sequence[Measurement], comparison: TableComparison) -> None:
        """One for each column. Where rows come or go, that explains each column that has no other values."""
        changed = comparison.columns_with_other_values() if measurements[0].moved else None
        breached = [each for each in measurements if each.breached]
        own = [each for each in breached if changed is None or not each.column or each.column in changed]
        causes = self.results.causes.setdefault(path, [])
        for measurement in own or breached[:1]:
            if all(each.column != measurement.column for each in causes):
                causes.append(measurement)
        self.results.follows[path].add(path)

    def _unbound(self, run: Run, reason: str) -> Run:
        self.results.unbound[run.path] = reason
        return replace(run, not_run=reason)

    def _not_run(self, run: Run, error: CannotRun, when: str = "") -> Run:
        reason = _without_data(error)
        # A model that only lacks an input is worth a line if nothing has been reported upstream.
        if not (isinstance(error, InputNotRun) and (self.results.gaps or self.results.unbound)):
            self._note_gap(run.path, f"{run.path} {run.branch}".strip() + f" was not run{when}: {reason}")
        return replace(run, not_run=reason)

    def _note_gap(self, path: str, gap: str) -> None:
        self.results.gaps.setdefault(path, []).append(gap)


def _rows_from(old: Built, new: Built) -> tuple[RowSource, ...]:
    return tuple(source for source in RowSource if source in old.rows_from | new.rows_from)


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
