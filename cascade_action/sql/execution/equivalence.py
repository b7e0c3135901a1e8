"""Whether a patched query on the changed tables gives the rows that the original gave before the change."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from cascade_action.model.patch import Outcome, RunResult
from cascade_action.sql.execution.changing_table import ChangingTable, Input, lowered
from cascade_action.sql.execution.hints import gather_hints
from cascade_action.sql.execution.query import Query, matching_name
from cascade_action.sql.execution.sandbox import CannotRun, QueryFailed, Rows, Sandbox, quoted, sandbox
from cascade_action.sql.execution.values import fill


def same_rows(
    before_sql: str,
    after_sql: str,
    dialect: str,
    inputs: Sequence[Input],
    renamed_outputs: Mapping[str, str] = {},
    dropped_outputs: Collection[str] = (),
) -> RunResult:
    """FAILED is a real difference. Whatever merely stops the comparison is NOT_RUN, with the reason."""
    renamed, dropped = frozenset(lowered(renamed_outputs).items()), frozenset(map(str.lower, dropped_outputs))
    try:
        return _compared(before_sql, after_sql, dialect, tuple(inputs), renamed, dropped)
    except CannotRun as reason:
        return RunResult(Outcome.NOT_RUN, str(reason))


@lru_cache(maxsize=512)
def _compared(
    before_sql: str,
    after_sql: str,
    dialect: str,
    inputs: tuple[Input, ...],
    renamed: frozenset[tuple[str, str]],
    dropped: frozenset[str],
) -> RunResult:
    """Each commit and each new incident has the open repairs made again, and most come out the same.

    What stops a comparison is raised, and so is not kept: a time limit may not be met a second time.
    """
    before, after = Query(before_sql, dialect), Query(after_sql, dialect)
    if before.names_all_that_it_reads and after.names_all_that_it_reads:
        named = before.identifiers | after.identifiers
        inputs = tuple(each.narrowed_to(named) for each in inputs)
    with sandbox() as box:
        stage = _Stage(box, before, inputs, dialect)
        old = stage.run(before, changed=False)
        try:
            new = stage.run(after, changed=True)
        except QueryFailed as error:
            if stage.is_to_blame(error):
                return RunResult(Outcome.FAILED, f"the patched query does not bind: {error.message}")
            raise
        expected = _expected(old, dict(renamed), dropped)
        new = _expected(new, {}, stage.gained - set(expected.columns))
        names = stage.names(before) | {name for _, name in renamed} if before.names_matter else set()
        if difference := _other_columns(expected, new, names):
            return RunResult(Outcome.FAILED, difference)
        if Counter(expected.values) != Counter(new.values):
            stage.rule_out_chance(before, old)
            return RunResult(Outcome.FAILED, _other_rows(expected, new))
    if all(value in (None, "0") for row in new.values for value in row):  # which is what aggregates make of no rows
        return RunResult(Outcome.NOT_RUN, "it gives an empty result on the generated rows")
    return RunResult(Outcome.PASSED, "the same row" if len(new.values) == 1 else f"the same {len(new.values)} rows")


class _Stage:
    """The inputs in the sandbox, each as it was and, if it changes, as it will be."""

    def __init__(self, box: Sandbox, query: Query, inputs: Sequence[Input], dialect: str) -> None:
        self._box = box
        given = {re.sub(r'["`]', "", each.name).lower(): each for each in inputs}
        given |= {name: Input(name, None) for name in query.tables if not matching_name(name, given)}
        self._tables = {name: ChangingTable(each, dialect) for name, each in given.items()}
        self._inputs = {name: table.source for name, table in self._tables.items()}
        self._fields = [table.fields for table in self._tables.values()]
        gather_hints(query, {name: self._tables[self._known_as(name)].fields for name in query.tables})
        self.gained = {name for table in self._tables.values() for name in table.gained}
        self._fillings = fill(self._fields)
        self._loaded: set[str] = set()

    def run(self, query: Query, changed: bool) -> Rows:
        """Values come as text, which compares every type exactly and needs no Python package for any."""
        sql = query.for_duckdb({name: self._load(self._known_as(name), changed) for name in query.tables})
        return self._box.run(f"select columns(*)::varchar from ({sql})")

    def names(self, query: Query) -> set[str]:
        """The names that an output can have been given. DuckDB makes up the others, and not as warehouses do."""
        renamed = {name for each in self._inputs.values() for name in each.renamed.values()}
        return query.identifiers | renamed | {name for table in self._fields for name in table.members}

    def is_to_blame(self, error: QueryFailed) -> bool:
        """Whether an error of the patched query is its own fault, and not that of a guess about the columns."""
        gone = [name.rpartition(".")[2] for each in self._inputs.values() for name in (*each.renamed, *each.dropped)]
        guessed = any(table.open for table in self._fields)
        named = any(quoted(name) in error.message for name in gone)
        return error.is_unbound and (named or not guessed)

    def rule_out_chance(self, query: Query, rows: Rows) -> None:
        """Raises if something other than the patch can explain a difference."""
        nested = any("." in name for each in self._inputs.values() for name in (*each.renamed, *each.dropped))
        if nested and any(value and value.startswith(("{'", "[{'")) for row in rows.values for value in row):
            raise CannotRun("it passes on a whole struct, whose fields change")
        for name in map(quoted, sorted(self._loaded)):
            self._box.run(f"create or replace temp table {name} as from {name} order by rowid desc")
        if Counter(self.run(query, changed=False).values) != Counter(rows.values):
            raise CannotRun("it is not deterministic: its result depends on the order of its input")

    def _known_as(self, name: str) -> str:
        moved = (old for old, each in self._inputs.items() if name in each.new_names)
        if known := next(moved, None) or matching_name(name, self._inputs):
            return known
        raise CannotRun(f"it reads {name}, which is not one of its inputs")

    def _load(self, name: str, changed: bool) -> str:
        changed = changed and self._tables[name].changes
        local_name = f"{name} ({'after' if changed else 'before'})"
        if local_name not in self._loaded:
            self._tables[name].load(self._box, local_name, self._fillings, changed)
            self._loaded.add(local_name)
        return local_name


def _expected(old: Rows, renamed: Mapping[str, str], dropped: Collection[str]) -> Rows:
    kept = [index for index, name in enumerate(old.columns) if name not in dropped]
    columns = tuple(renamed.get(old.columns[index], old.columns[index]) for index in kept)
    return Rows(columns, [tuple(row[index] for index in kept) for row in old.values])


def _other_columns(expected: Rows, actual: Rows, given_names: Collection[str]) -> str:
    pairs = zip(expected.columns, actual.columns, strict=False)
    if len(expected.columns) == len(actual.columns) and all(a == b or a not in given_names for a, b in pairs):
        return ""
    return f"it gives the columns {', '.join(actual.columns)} instead of {', '.join(expected.columns)}"


def _other_rows(expected: Rows, actual: Rows) -> str:
    if len(expected.values) != len(actual.values):
        return f"it gives {len(actual.values)} rows instead of {len(expected.values)}"
    differing = [
        name
        for index, name in enumerate(actual.columns)
        if Counter(row[index] for row in expected.values) != Counter(row[index] for row in actual.values)
    ]
    return f"it gives other values in {', '.join(differing)}" if differing else "it pairs the values differently"
