"""The places in a table's own entry that may name its columns: columns, tests, constraints and the semantic layer."""

import re
from collections.abc import Iterator

from yaml import ScalarNode

from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.documents import Cursor

TESTS = ("tests", "data_tests")
_IN_TWO_TABLES = "and this test wants it in two tables"
# Arguments of tests that hold values, words for people, or another table's columns.
_NOT_OUR_COLUMNS = re.compile(
    r"name|test_name|description|values?|value_set|tags|meta|severity|alias|schema|database|regex.*|like_.*|type"
    r"|datepart|period|to|to_condition|compare_.*|group|other_.*|column_type.*|data_type|granularity|.*message|reason"
)


def in_entry(entry: Cursor, quotes_columns: bool) -> Iterator[Mention]:
    """The places in the entry of a source's table, a model or one of its versions, a seed or a snapshot."""
    yield Mention(entry.child("columns"), Notation.COLUMN_LIST)
    for column in entry.child("columns").items():
        yield Mention(column, Notation.QUOTED_COLUMN if quotes_columns else Notation.COLUMN)
        yield from _in_tests(column)
    yield from _in_tests(entry)
    yield from _in_semantics(entry)


def in_semantic_model(entry: Cursor) -> Iterator[Mention]:
    for key in ("entities", "dimensions", "measures"):
        yield from (_named(element, "expr") for element in entry.child(key).items())


def in_reference(test: Cursor, key: str) -> Iterator[Mention]:
    """The places in another table's test or foreign key, whose `to` or `compare_model` is this table."""
    if key == "to":
        arguments = ("field", "to_columns", "to_condition")
    else:
        arguments = ("compare_expression", "compare_group_by", "compare_row_condition")
        yield from _compared(test)
    for argument in arguments:
        yield from fragments(test.child(argument))


def in_fixture(fixture: Cursor) -> Iterator[Mention]:
    rows = fixture.child("rows")
    yield from (Mention(row, Notation.KEYS) for row in rows.items())
    yield Mention(rows, Notation.CSV if fixture.child("format").text == "csv" else Notation.QUERY)


def fragments(value: Cursor) -> Iterator[Mention]:
    """Each string at or below a value."""
    for text in value.walk(_may_name_our_columns):
        if isinstance(text.node, ScalarNode):
            arguments = text.parent.parent if text.parent and isinstance(text.keys[-1], int) else None
            is_quoted = arguments is not None and arguments.child("quote_columns").is_true
            yield Mention(text, Notation.QUOTED if is_quoted else Notation.SQL)


def _in_tests(owner: Cursor) -> Iterator[Mention]:
    for key in (*TESTS, "constraints"):
        for test in owner.child(key).items():
            if not test.text:  # which is only a test's name
                yield from fragments(test)
                yield from (mention for arguments in test.walk() for mention in _compared(arguments))


def _compared(arguments: Cursor) -> Iterator[Mention]:
    return (Mention(name, refusal=_IN_TWO_TABLES) for name in arguments.child("compare_columns").items())


def _in_semantics(model: Cursor) -> Iterator[Mention]:
    """`agg_time_dimension` names a dimension, and a derived metric's `expr` names metrics. Those names stay."""
    simple = (metric for metric in model.child("metrics").items() if metric.child("type").text in ("", "simple"))
    yield from (_named(metric, "expr") for metric in simple)
    yield from in_semantic_model(model.child("derived_semantics"))
    yield Mention(model.child("time_spine", "standard_granularity_column"), Notation.BARE)
    for granularity in model.child("time_spine", "custom_granularities").items():
        yield _named(granularity, "column_name", Notation.BARE)


def _named(element: Cursor, key: str, notation: Notation = Notation.SQL) -> Mention:
    """Without this key, its name is its column. Others use that name, so it stays and the key is added."""
    return Mention(element.child(key), notation, None if element.child(key) else element.child("name"))


def _may_name_our_columns(value: Cursor) -> bool:
    key, mapping = str(value.keys[-1]), value.parent
    assert mapping is not None
    if key in ("field", "to_columns"):
        return not mapping.child("to")
    if key == "expression" and mapping.child("type").text == "foreign_key":  # `users (user_id)`
        return False
    return not _NOT_OUR_COLUMNS.fullmatch(key)
