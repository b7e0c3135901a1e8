"""Binds a piece of SQL from YAML, such as a filter or a test's argument, against the one table that it is about."""

import re
from collections.abc import Iterator
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from cascade_action.repair.dbt.template.blocks import blocks
from cascade_action.repair.dbt.template.segments import SegmentKind, segments
from cascade_action.sql import limits
from cascade_action.sql.binding.statements import bind
from cascade_action.sql.binding.values import Field, Relation
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.table_relations import side_of
from cascade_action.sql.text import has_word

# A fragment is a list of expressions, the end of a condition (`> 0`), an aggregate's argument, or a whole query.
_FRAMES = ("select 1 from this order by {}\n", "select 1 from this where 1 {}\n", "select count({}\n) from this", "{}")
_THIS = re.compile(r"\{\{-?\s*(?:this|model)\s*-?\}\}")
_QUALIFIER = re.compile(r"""(?<![\w."`])(\w+)\.(?=["`\[]?[^\W\d])""")


class BoundName(NamedTuple):
    start: int  # in the fragment, with any quotes
    end: int
    name: str
    is_quoted: bool
    column: Field


def names_in(fragment: str, diff: SchemaDiff, dialect: Dialect, is_after: bool = False) -> list[BoundName]:
    """Each name that means a changed column, in order. Before the change, a column also answers to its new name."""
    sql = _without_jinja(fragment)
    branches = [_blanked(sql, skipped) for skipped in _skipped_arms(fragment)]
    if len(branches) > 1:
        branches = [each for each in branches if any(has_word(each.lower(), diff.leaf(word)) for word in diff.words)]
    found = {name.start: name for each in branches for name in _names_in_sql(each, diff, dialect, is_after)}
    return [found[start] for start in sorted(found)]


def _names_in_sql(sql: str, diff: SchemaDiff, dialect: Dialect, is_after: bool) -> list[BoundName]:
    table = side_of(diff.without_ended_overlaps(), dialect, None if is_after else (), is_lenient=not is_after)
    sql = _without_qualifiers(sql, diff)

    def relation(name: tuple[str, ...]) -> Relation:
        if name != ("this",):
            raise CannotTell("in a subquery it may be another table's")
        return table

    for frame in _FRAMES:
        bound, lead = bind(frame.format(sql), dialect, relation), frame.index("{")
        if len(bound.statements) == 1 and not bound.unparsed:
            return [
                BoundName(name.meta["start"] - lead, name.meta["end"] + 1 - lead, name.name, name.quoted, match.field)
                for name, match in ((each.name, each.match) for each in bound.notes.references)
                if match.field.origin and "start" in name.meta
            ]
    raise CannotTell(f"this cannot be read as {dialect.name}")


def _skipped_arms(fragment: str) -> Iterator[list[range]]:
    """For each way to take one arm of every `if` that has several, where the other arms are."""
    choices = [[range(tag.start, end.start) for tag, end in pairwise(block.tags)] for block in blocks(fragment)]
    if prod(map(len, choices)) > limits.COMBINED_BRANCHES:
        raise CannotTell(f"its Jinja has more than the limit of {limits.COMBINED_BRANCHES} branches")
    for taken in product(*choices):
        yield [arm for arms in choices for arm in arms if arm not in taken]


def _blanked(sql: str, spans: list[range]) -> str:
    for span in spans:
        sql = sql[: span.start] + " " * len(span) + sql[span.stop :]
    return sql


def _without_jinja(fragment: str) -> str:
    """Of the same length: the table is `this`, any other output is some name, and the other tags are blank."""
    characters = list(fragment)
    for kind, start, end in segments(fragment):
        if kind is SegmentKind.OUTPUT:
            name = "this" if _THIS.fullmatch(fragment, start, end) else "j" * (end - start)
            characters[start:end] = name.ljust(end - start)
        elif kind is not SegmentKind.TEXT:
            characters[start:end] = " " * (end - start)
    return "".join(characters)


def _without_qualifiers(sql: str, diff: SchemaDiff) -> str:
    """Of the same length, without what stands for the table. Any other name before a dot may be a struct."""
    columns = {column.name.lower() for column in diff.before.columns} | diff.words
    aliases = (diff.name.table, "dbt_internal_dest", "dbt_internal_source")

    def blanked(qualifier: re.Match[str]) -> str:
        name, following = qualifier[1].lower(), re.match(r"\W?(\w+)", sql[qualifier.end() :])
        is_alias = name not in columns and (name in aliases or not diff.before.has_more)
        return " " * len(qualifier[0]) if is_alias and following and following[1].lower() in columns else qualifier[0]

    return _QUALIFIER.sub(blanked, sql)
