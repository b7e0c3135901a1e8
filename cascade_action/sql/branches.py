"""The SQL that a template gives under one set of conditions, before and after it is bound."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from cascade_action.model.schema import Schema
from cascade_action.sql.binding.scope import Notes
from cascade_action.sql.binding.statements import Bound, Statement
from cascade_action.sql.binding.values import Origin, reads_of
from cascade_action.sql.names import UNKNOWN_VALUE, Name, Table, is_known
from cascade_action.util.lazy import cached_property

FORCED = "forced "  # begins each condition that is flipped only to reach text which no other branch does


def is_forced(flipped: Collection[str]) -> bool:
    return any(key.startswith(FORCED) for key in flipped)


@dataclass(frozen=True)
class Unrendered:
    """A part of a template that gave no SQL in any branch, so that no proof covers it."""

    text: str  # in lower case, with that of the code and values that it uses
    tables: tuple[Table, ...]  # those that it names
    place: str  # what it is, to follow "user_id is in"
    line: int


@dataclass(frozen=True)
class WarehouseFacts:
    """What a template can ask of the warehouse while it renders."""

    columns: Callable[[Table], tuple[Schema, bool]]  # and whether those are all of them
    changed: tuple[Name, ...] = ()
    words: frozenset[str] = frozenset()  # the old and new names of their changed columns


@dataclass(frozen=True)
class Branch:
    """One rendering of a model. SQL without conditions has only one: `Branch(sql)`."""

    sql: str  # the queries that it runs on the side, such as hooks, then the model's own
    own_start: int = 0  # where the model's own SQL begins
    conditions: tuple[str, ...] = ()  # those that rendering came to, in order
    flipped: frozenset[str] = frozenset()  # the conditions that do not have their default outcome
    tables: Mapping[Name, Table] = field(default_factory=dict)  # names that the template has resolved itself
    inspected: Collection[Table] = ()  # the tables whose columns it asked for
    defaults: Collection[str] = ()  # values that it assumed for variables or the target, and production may not have
    lists_tables: bool = False  # it asked which tables there are
    is_for_another_warehouse: bool = False  # so it is passed over if it does not parse
    config: Mapping[str, Any] = field(default_factory=dict)  # what it set, for its format's rules to read
    unrendered: tuple[Unrendered, ...] = ()  # the first branch has those of the whole model

    @property
    def is_forced(self) -> bool:
        """Whether it overrules a test that no known setting turns. A build may never take it."""
        return is_forced(self.flipped)

    @cached_property
    def default_patterns(self) -> list[re.Pattern[str]]:
        """A pattern for each part of a default, the longest first: `raw_dev` matches in `raw_dev_eu`."""
        pieces = {piece.strip('"`') for default in self.defaults for piece in default.split(".")}
        escaped = map(re.escape, sorted(filter(is_known, pieces), key=len, reverse=True))
        return [re.compile(rf"{piece}(?<![a-z0-9]{piece})(?![a-z0-9])") for piece in escaped]

    def without_defaults(self, part: str) -> str:
        """A part of a name, with a hole for each default in it: `raw_dev` may be any, and `raw_dev_eu` any `*_eu`."""
        for pattern in self.default_patterns if is_known(part) else ():
            part = pattern.sub("\0", part)
        return part.replace("\0", UNKNOWN_VALUE)

    def is_compatible(self, other: "Branch") -> bool:
        """Whether one build can take both branches."""
        return not any(key in self.conditions and key in other.conditions for key in self.flipped ^ other.flipped)


@dataclass(frozen=True)
class BoundBranch:
    rendered: Branch
    bound: Bound
    tables: dict[tuple[str, ...], Table]  # by the name in its SQL

    @property
    def notes(self) -> Notes:
        return self.bound.notes

    @property
    def own_statements(self) -> list[Statement]:
        """The model's statements, without the queries that it runs on the side."""
        return [statement for statement in self.bound.statements if statement.start >= self.rendered.own_start]

    @property
    def first_uses(self) -> dict[Origin, exp.Expr | None]:
        """The watched columns that it uses, each with its first use; with None if only a `*` passes it on."""
        outputs = reads_of(entry for statement in self.own_statements for entry in statement.result.entries)
        return dict.fromkeys(outputs) | {touch.origin: touch.node for touch in reversed(self.notes.touches)}
