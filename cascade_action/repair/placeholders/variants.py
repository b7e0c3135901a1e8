"""From a script's text to its SQL under each outcome of its conditions: Jinja first, then variables, then holes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from cascade_action.repair.migrations import applied_changesets
from cascade_action.repair.placeholders.context import SqlContext
from cascade_action.repair.placeholders.holes import Hole, Place, holes_in
from cascade_action.repair.placeholders.jinja import ScriptChoices, ScriptTemplate
from cascade_action.repair.placeholders.rendering import (
    HOLE,
    Caller,
    GivenText,
    Rendering,
    Replacement,
    Values,
    within_limit,
)
from cascade_action.repair.placeholders.variables import Substitution
from cascade_action.sql import limits
from cascade_action.sql.branches import Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN, Name, Table
from cascade_action.sql.source_map import Region, Span
from cascade_action.sql.text import has_table

_MAY_HAVE_VARIABLE = re.compile(r"[{$&%\\]|(?<!:):[a-z_'\"]|\bidentifier\b|^[ \t]*!", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class ScriptVariant:
    branch: Branch
    regions: list[Region]
    holes: dict[Hole, Span]  # each with where its placeholder is written
    written: tuple[GivenText, ...] = ()

    @property
    def open_names(self) -> set[Name]:
        """The names of the tables whose last part has a hole, such as `raw.{table}`."""
        return self._names(Place.READ_TABLE, Place.QUERY, Place.WRITTEN_TABLE)

    def given(self, changed: Sequence[Name]) -> Branch:
        """Its branch when these tables change.

        A table that it only loads, from a changed table, is not that table, whatever its name is.
        """
        loaded = sorted(self._names(Place.WRITTEN_TABLE) - self._names(Place.READ_TABLE, Place.QUERY))
        if not (loaded and any(has_table(self.branch.sql.lower(), [name.table]) for name in changed)):
            return self.branch
        others = {name: Table(Name("", "", f"{UNKNOWN}loaded_{index}")) for index, name in enumerate(loaded)}
        return replace(self.branch, tables={**self.branch.tables, **others})

    def _names(self, *places: Place) -> set[Name]:
        names = (Name.of(hole.text) for hole in self.holes if hole.place in places)
        return {name for name in names if UNKNOWN in name.table}


def variants_of(path: str, text: str, target: Target, caller: Caller | None = None) -> list[ScriptVariant]:
    """A script's SQL under each outcome of its conditions. The one in which all of them hold comes first."""
    try:
        return list(_each_variant(ScriptTemplate(path, text), text, target, caller or Caller()))
    except RecursionError:
        raise CannotTell("its Jinja is nested too deeply") from None


def is_move(warehouse: WarehouseFacts) -> bool:
    """Whether the change is to whole tables, and to no column."""
    return not any(warehouse.words)


def of_all_callers(groups: Iterable[Sequence[ScriptVariant]], warehouse: WarehouseFacts) -> list[ScriptVariant]:
    """The variants for each caller, as the branches of one model. An edit must then be right for all of them.

    Only a move edits the callers' values, so only then do two callers count that write the same in different places.
    """
    found, seen = list[ScriptVariant](), set[object]()
    for number, given in enumerate(groups):
        variants = given if is_move(warehouse) else [replace(each, written=()) for each in given]
        if (key := tuple((each.branch.sql, each.written) for each in variants)) in seen:
            continue
        seen.add(key)
        own = {f"caller {number}"} if number else set()
        found += [replace(each, branch=replace(each.branch, flipped=each.branch.flipped | own)) for each in variants]
        if len(found) > limits.BRANCHES:
            raise CannotTell(f"its callers give it more than the limit of {limits.BRANCHES} branches")
    return found


def as_written(text: str, span: Span) -> str:
    """The text of a placeholder, on one line and cut short, for a message."""
    return " ".join(text[span.start : span.end].split())[:80]


def _each_variant(template: ScriptTemplate, text: str, target: Target, caller: Caller) -> Iterator[ScriptVariant]:
    pending, size = [(frozenset[str](), 0)], 0
    for flipped, settled in pending:
        choices = ScriptChoices(flipped, caller.outcomes)
        values = Values(target.production, set(caller.defaults), dict(caller.holes), caller.values)
        rendering = _with_variables(template.render(choices, values), values, target, caller)
        pending += [(flipped | {key}, index + 1) for index, key in enumerate(choices.met) if index >= settled]
        if len(pending) > limits.BRANCHES:
            raise CannotTell(f"its Jinja has more than the limit of {limits.BRANCHES} branches")
        size = within_limit(size + len(rendering.sql))
        found = holes_in(SqlContext(rendering.sql, target.dialect), values) if values.holes else []
        holes = {hole: rendering.origin(hole.start, hole.end) for hole in found}
        rendering = rendering.replaced([each for hole in holes if (each := hole.replacement)])
        branch = Branch(rendering.sql, conditions=tuple(choices.met), flipped=flipped, defaults=values.defaults)
        branch = replace(branch, tables=_whole_names(holes, text, values))
        yield ScriptVariant(branch, rendering.regions, holes, caller.written)


def _with_variables(rendering: Rendering, values: Values, target: Target, caller: Caller) -> Rendering:
    applied = applied_changesets(rendering.sql)
    rendering = rendering.replaced([Replacement(start, end, ";") for start, end in applied])
    if not (caller.later_tables or _MAY_HAVE_VARIABLE.search(rendering.sql)):
        return rendering
    substitution = Substitution(SqlContext(rendering.sql, target.dialect), values)
    return rendering.replaced(substitution.replacements(caller.later_tables))


def _whole_names(holes: dict[Hole, Span], text: str, values: Values) -> dict[Name, Table]:
    """A name that begins with a hole may bring its own schema, so the repository's does not complete it."""
    names = ((Name.of(hole.text), span) for hole, span in holes.items() if hole.is_table)
    return {
        name: Table(name, label=HOLE.sub(lambda hole: f"`{values.holes[hole[0]]}`", as_written(text, span)))
        for name, span in names
        if not name.schema and HOLE.match(name.table)
    }
