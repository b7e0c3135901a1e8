"""What the call that is given some SQL adds to it: values for its template, a schema, or a query of its own."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice, product

from cascade_action.repair.placeholders.rendering import HOLE, Caller, GivenText
from cascade_action.repair.python.code import strings
from cascade_action.repair.python.code.flow import Invocation
from cascade_action.repair.python.code.library import items_of
from cascade_action.repair.python.code.pieces import Pieces, expanded, leaves, text_in
from cascade_action.repair.python.code.values import (
    NONE,
    AnyOf,
    Constant,
    DictValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    options_of,
    strings_in,
)
from cascade_action.repair.python.conditions import CONDITION, outcomes_in
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Region
from cascade_action.sql.text import words_of

TEMPLATE_VALUES = ("params", "hiveconfs", "context", "user_defined_macros", "default_args")

_TASK = re.compile(r"(?:Operator|Sensor)(?:Async)?(?:\.partial)?\Z")
_CHECK = re.compile(r"(?:Column|Table|Interval)CheckOperator\Z")


def is_task(call: Invocation) -> bool:
    return _TASK.search(call.name) is not None


def dag_of(call: Invocation | None) -> DictValue:
    """The arguments of a task's DAG; empty for any other call."""
    if call is None or not is_task(call):
        return DictValue(is_open=True)
    own = call.get(None, "dag")
    return (own.arguments if isinstance(own, Opaque) else call.dag) or DictValue(is_open=True)


def template_of(call: Invocation) -> Value:
    """What a task runs, if it is SQL or a command."""
    return (call.get(None, "sql", "hql", "configuration", "bash_command") if is_task(call) else None) or NONE


def callers_in(call: Invocation | None, template: str) -> list[Caller]:
    """A `Caller` for each combination of the values that the template may get from this call."""
    if call is None:
        return [Caller()]
    given, words = _values_in(call), words_of(CONDITION.sub("", template))
    pieces = [piece for string in strings_in(given) for piece in leaves(string.parts)]
    holes = {piece.text: piece.hole for piece in pieces if piece.hole}
    defaults = frozenset(piece.text.lower() for piece in pieces if piece.is_default)
    outcomes, written = outcomes_in(template, given), tuple(_written("", given, words))
    return [Caller(each, holes, defaults, outcomes, written) for each in _plain(given, words) if isinstance(each, dict)]


def _values_in(call: Invocation) -> DictValue:
    dag = dag_of(call)
    holders = [dag, _dict(dag, "default_args"), _dict(call.named, "default_args"), call.named]
    is_hidden = call.last_name == "partial" or _is_open(call.get(None, "params"))  # what it lacks may hide the DAG's
    is_open = is_hidden or any(each.is_open or _is_open(each.entries.get("params")) for each in holders)
    is_open |= any(_is_open(each.entries.get("default_args")) for each in (dag, call.named))
    entries = (item for each in holders[-1 if is_hidden else 0 :] for item in _dict(each, "params").entries.items())
    given = _dict(dag, "user_defined_macros").updated(DictValue({"params": DictValue(dict(entries), is_open=is_open)}))
    return given.updated(_dict(call.named, "hiveconfs")).updated(_dict(call.named, "context"))


def _written(key: str, value: Value, words: frozenset[str]) -> Iterator[GivenText]:
    """The strings that a template with these words may take."""
    for option in options_of(value):
        if isinstance(option, DictValue):
            names = ((str(name).lower(), each) for name, each in option.entries.items())
            yield from (one for name, each in names if name in words for one in _written(name, each, words))
            continue
        for pieces in (each for string in strings_in(option) for each in expanded(string.parts)):
            ends = zip(accumulate(len(piece.text) for piece in pieces), pieces, strict=True)
            own = tuple(Region(end - len(p.text), end, PieceKind.TEXT, p.span) for end, p in ends if p.is_verbatim)
            if own:
                yield GivenText(key, text_in(pieces), own)


def session_of_task(call: Invocation | None) -> list[Pieces]:
    """A USE for the database and the schema that a task chooses; several if they may have several values."""
    if call is None:
        return [()]
    is_snowflake = "Snowflake" in call.name and not call.name.endswith("Source")  # Feast's is a part of the name
    given = _dict(dag_of(call), "default_args").updated(call.named) if is_snowflake else DictValue()
    given = given.updated(_dict(call.named, "hook_params"))
    parts = (
        (strings.made(f"use {kind} ", call.span), _unwritten(given.entries[kind], call), strings.made(";\n", call.span))
        for kind in ("database", "schema")
        if kind in given.entries and given.entries[kind] != Constant(None)
    )
    return expanded(strings.concatenated(each for part in parts for each in part).parts)


def checked_query(call: Invocation | None) -> list[Pieces]:
    """A query that reads what an operator such as `SQLColumnCheckOperator` does; none for any other call."""
    table = call.get(None, "table") if call and _CHECK.search(call.name) else None
    if call is None or table is None:
        return []

    def text(*parts: str | Value) -> StringValue:
        return strings.concatenated(
            strings.made(each, call.span) if isinstance(each, str) else strings.as_string(each, call.span)
            for each in parts
        )

    items = [text("count(", each, "), ") for each in _checked_columns(call)]
    items += [text("(", each, "), ") for each in _checked_expressions(call)]
    clause = call.get(None, "partition_clause")
    where = text(" where ", clause) if clause and clause != Constant(None) else text()
    return expanded(text("select ", *items, "1 from ", table, where).parts)


def _checked_columns(call: Invocation) -> Iterator[Value]:
    yield from items_of(call.get(None, "column_mapping") or ListValue())
    if "IntervalCheck" in call.name:
        yield call.get(None, "date_filter_column") or strings.made("ds", call.span)


def _checked_expressions(call: Invocation) -> Iterator[Value]:
    yield from items_of(call.get(None, "metrics_thresholds") or ListValue())
    by_column = (each for each in _dict(call.named, "column_mapping").entries.values() if isinstance(each, DictValue))
    for checks in (_dict(call.named, "checks"), *by_column):
        for check in (each for each in checks.entries.values() if isinstance(each, DictValue)):
            yield from (check.entries[key] for key in ("check_statement", "partition_clause") if key in check.entries)


def _unwritten(value: Value, call: Invocation) -> StringValue:
    string = strings.as_string(value, call.span)
    return strings.with_pieces(string, lambda piece: piece._replace(is_verbatim=False, literal=None))


def _is_open(params: Value | None) -> bool:
    return (
        params is not None and params != Constant(None) and not (isinstance(params, DictValue) and not params.is_open)
    )


def _dict(holder: DictValue, name: str) -> DictValue:
    found = holder.entries.get(name)
    return found if isinstance(found, DictValue) else DictValue()


def _plain(value: Value, words: frozenset[str]) -> list[object]:
    """Each thing that a template may see of it; None for what is not known. Keys that it lacks are left out."""
    if isinstance(value, StringValue):
        texts = (text_in(pieces) for pieces in expanded(value.parts))
        return [*dict.fromkeys(None if HOLE.fullmatch(text) else text for text in texts)]
    if isinstance(value, AnyOf):
        return [*{repr(each): each for option in value.options for each in _plain(option, words)}.values()]
    if isinstance(value, ListValue) and not value.is_open:
        rows = (row for items in value.rows for row in _combined([_plain(each, words) for each in items]))
        return [None if None in row else list(row) for row in rows]
    if isinstance(value, DictValue):
        names = [name for name in value.entries if isinstance(name, str) and name.lower() in words]
        rows = (row for row in _combined([_plain(value.entries[name], words) for name in names]))
        return [dict(zip(names, row, strict=True)) for row in rows]
    return [value.value if isinstance(value, Constant) else None]


def _combined(choices: list[list[object]]) -> list[tuple[object, ...]]:
    found = list(islice(product(*choices), limits.BRANCHES + 1))
    if len(found) > limits.BRANCHES:
        raise CannotTell(f"its params have more than the limit of {limits.BRANCHES} combinations")
    return found
