"""A table whose generated rows can be loaded as they were before a change, and as they are after it."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

from sqlglot import exp

from cascade_action.model.schema import Schema
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.execution.fields import GeneratedField, table_of
from cascade_action.sql.execution.hints import gather_hints
from cascade_action.sql.execution.loading import derive, load, reshaped, split_by_age
from cascade_action.sql.execution.query import Query
from cascade_action.sql.execution.sandbox import Sandbox
from cascade_action.sql.execution.values import Filling
from cascade_action.sql.schema_diff import SchemaDiff

_NARROW = 50  # columns that a table always keeps


@dataclass(frozen=True)
class Input:
    """A table that a query reads, and what happens to it. A nested field's name is dotted."""

    name: str  # dotted, as in the SQL
    columns: Schema | None  # before the change; None to infer them from the SQL
    renamed: Mapping[str, str] = field(default_factory=dict)
    dropped: frozenset[str] = frozenset()
    derived: Mapping[str, str] = field(default_factory=dict)  # SQL over the new columns that gives each old one
    added: Schema = ()  # the new columns, but for those in `overlapping`
    overlapping: Mapping[str, str] = field(default_factory=dict)  # old columns that stay beside their successors
    new_names: tuple[str, ...] = field(default=(), kw_only=True)  # as in the patched SQL, if the table has moved

    def __hash__(self) -> int:
        return hash(self.name)  # its mappings have none

    def narrowed_to(self, names: Set[str]) -> "Input":
        """Without those columns of a wide table that are not named, changed or keys. Loading them is most of a run."""
        if not self.columns or len(self.columns) <= _NARROW or self.derived:
            return self
        changed = (*self.renamed, *self.dropped, *self.overlapping)
        needed = {name.lower().partition(".")[0] for name in (*names, *changed)}
        rest = (each for each in self.columns[_NARROW:] if each.key or each.name.lower().partition(".")[0] in needed)
        return replace(self, columns=(*self.columns[:_NARROW], *rest))


def changed_input(name: str, columns: Schema | None, diff: SchemaDiff, dialect: Dialect) -> Input:
    ended = diff.ended
    renamed = {old: diff.new_path(old) for old in diff.renames if old not in ended}
    derived = diff.expressions | {old: dialect.quoted(new) for old, new in ended.items()}
    successors = {new.lower() for new in diff.overlapping.values()}
    added = tuple(column for column in diff.added if column.name.lower() not in successors)
    return Input(name, columns, renamed, diff.drops.union(ended), derived, added, diff.overlapping)


class ChangingTable:
    def __init__(self, source: Input, dialect: str) -> None:
        dropped, overlapping = frozenset(map(str.lower, source.dropped)), lowered(source.overlapping)
        self.source = source = replace(
            source, renamed=lowered(source.renamed), dropped=dropped, overlapping=overlapping
        )
        self.fields = table_of(source.columns, dialect)  # under their old names, and with the added ones
        self.fields.members |= table_of(source.added, dialect).members
        for name in (*source.renamed, *sorted(source.dropped), *source.overlapping):
            self.fields.at(name)
        self._expressions = {name.lower(): self._translated(text, dialect) for name, text in source.derived.items()}

    @property
    def changes(self) -> bool:
        return bool(self.source.renamed or self.source.dropped or self.source.overlapping)

    @property
    def gained(self) -> list[str]:
        """The columns that a `*` gains."""
        return [*(column.name.lower() for column in self.source.added), *self.source.overlapping.values()]

    def fields_after(self) -> GeneratedField:
        """The same fields under their new names."""
        after = reshaped(self.fields, self.source.renamed, self.source.dropped)
        after.members |= {new: self.fields.at(old) for old, new in self.source.overlapping.items()}
        return after

    def load(self, box: Sandbox, name: str, fillings: Mapping[GeneratedField, Filling], changed: bool) -> None:
        source = self.source
        load(box, name, reshaped(self.fields, source.renamed, source.dropped) if changed else self.fields, fillings)
        if changed and source.overlapping:
            split_by_age(box, name, source.overlapping)
        elif (self._expressions or source.added) and not changed:
            derive(box, name, self._expressions, source.renamed, [column.name.lower() for column in source.added])

    def _translated(self, expression: str, dialect: str) -> str:
        """For DuckDB. How it uses its columns tells their types, as a query's own SQL does."""
        query = Query(f"select {expression} from changed", dialect)
        gather_hints(query, {"changed": reshaped(self.fields, self.source.renamed, ())})
        for column in query.tree.find_all(exp.Column):
            if column.parts[0].name not in self.source.renamed.values():
                self.fields.member(column.parts[0].name)
        return query.tree.selects[0].sql("duckdb", identify=True)


def lowered(names: Mapping[str, str]) -> dict[str, str]:
    return {old.lower(): new.lower() for old, new in names.items()}
