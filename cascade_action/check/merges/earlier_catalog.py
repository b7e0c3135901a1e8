"""The catalog has moved on since the merges, so the tables in question are given as each commit found them."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.analysis import Resolver
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.detect import apply_changes
from cascade_action.model.change import Change, Kind, TableChange, move_among
from cascade_action.model.merges import MergeQuery
from cascade_action.model.move import completed_name
from cascade_action.model.urns import ends_with
from cascade_action.repair import KnownTable


class EarlierResolver(Resolver):
    def __init__(self, catalog: Catalog, config: Config, queries: Sequence[MergeQuery]) -> None:
        super().__init__(catalog, config)
        now = super().tables
        self.asked = {each: replace(t, columns=each.before or t.columns) for each in queries for t in now(each.dataset)}
        self._first = dict(self.asked)
        self._hidden = {urn for query, table in self.asked.items() for urn in (query.successor, *table.urns)}

    def tables(self, name: str) -> list[KnownTable]:
        own = {each.urns: each for each in self.asked.values() if ends_with(each.full_name, name)}
        return [*own.values(), *(each for each in super().tables(name) if self._hidden.isdisjoint(each.urns))]

    def named(self, query: MergeQuery) -> TableChange:
        """The table, as a codebase is asked about it."""
        return TableChange(self.asked[query].full_name, (), platform=query.platform)

    def advance(self, query: MergeQuery, changes: Sequence[Change]) -> tuple[Change, ...]:
        """Applies one commit's changes to the table, and returns them with the full names in a move."""
        table = self.asked[query]
        old = table.full_name
        in_full = tuple(
            replace(each, was=old, to=completed_name(each.to or "", old)) if each.kind is Kind.MOVE_TABLE else each
            for each in changes
        )
        # If the name is still in the catalog, it is that of another table since.
        name = (move.to or "").lower() if query.successor and (move := move_among(in_full)) else old
        self.asked[query] = replace(table, full_name=name, columns=apply_changes(table.columns, changes))
        return in_full

    def rewind(self) -> None:
        self.asked = dict(self._first)
