"""Looks for the successors of removed tables, in the journal and the catalog. The rules are in `detect`."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from cascade_action.detect.successors import WINDOW, NewTables, is_on_same_server, pair, stated_pairing
from cascade_action.impact.identities import seen_tables, table_ids
from cascade_action.lifecycle.moves import (
    StatedMove,
    as_seen,
    last_columns,
    last_removal,
    moved_on,
    remembered,
    stated_move,
)
from cascade_action.model.move import Identity, Pairing, SeenTable
from cascade_action.model.urns import dataset_key
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.util.groups import grouped

_NEAREST = 2000  # new tables that are compared by their columns, beyond one for each removal


class SuccessorSearch:
    """Its cost grows with the removals that it is asked about, and not with the tables that are new."""

    def __init__(self, services: Services, work: UnitOfWork) -> None:
        self._catalog, self._config, self._work = services.catalog, services.config, work

    def find(self, urns: Collection[str], visited: frozenset[str] = frozenset()) -> dict[str, Pairing]:
        """What each of these removed datasets is now, through any further moves."""
        self._work.load(urns)
        olds, found, unstated = self._removed(urns), {}, []
        statements = {urn: self._statement(old) for urn, old in olds.items()}
        targets = {urn: self._urns_for(olds[urn], each) for urn, each in statements.items() if each}
        named = self.read({target for each in targets.values() for target in each})
        for urn, old in olds.items():
            statement = statements[urn]
            there = (named[each] for each in targets.get(urn, ()) if each in named)
            new = min((each for each in there if is_on_same_server(old, each)), key=lambda t: t.removed, default=None)
            if statement and new:
                found[urn] = stated_pairing(old, new, statement.evidence)
            elif not (statement and statement.is_answer):
                unstated.append(old)
            elif statement.name:
                found[urn] = Pairing(statement.name)
        found |= self._detected(unstated)
        gone = {
            urn: each.successor
            for urn, each in found.items()
            if each.successor in named and named[each.successor].removed
        }
        further = set(gone.values()) - visited
        onward = self.find(further, visited | further) if further else {}
        followed = {urn: moved_on(found[urn], onward[hop]) for urn, hop in gone.items() if hop in onward}
        return {urn: each for urn, each in found.items() if urn not in gone} | followed

    def read(self, urns: Collection[str]) -> dict[str, SeenTable]:
        """As the catalog has them, with when they came and went. The journal makes up for a hard delete."""
        tables = seen_tables(self._catalog, urns)
        for urn, tracked in self._work.journal.tracked(urns).items():
            if table := tables.get(urn):
                identity = tracked.identity if table.identity == Identity() else table.identity
                is_erased = tracked.removed and table.schema is None
                tables[urn] = replace(
                    table, presence=tracked.presence, identity=identity, removed=table.removed or is_erased
                )
            elif tracked.removed:
                tables[urn] = as_seen(tracked)
        return tables

    def _removed(self, urns: Collection[str]) -> dict[str, SeenTable]:
        read, tables = self.read(urns), {}
        for history in map(self._work.history, urns):
            urn, presence = history.dataset.urn, history.dataset.presence
            record = last_removal(history)
            presence = replace(presence, went=presence.went or (record.net.last_event if record else self._work.now))
            table = read.get(urn) or as_seen(history.dataset)
            tables[urn] = replace(table, schema=last_columns(history) or table.schema, presence=presence)
        return tables

    def _statement(self, old: SeenTable) -> StatedMove | None:
        return stated_move(self._work.history(old.urn), old, self._config.declared_move(old.urn))

    def _urns_for(self, old: SeenTable, statement: StatedMove) -> list[str]:
        """The URNs that a stated name may have. The catalog's list of names may be minutes old, so it comes last."""
        if statement.urn or not (statement.name and (key := dataset_key(old.urn))):
            return [statement.urn] if statement.urn else []
        spelt = (key._replace(name=name).urn for name in (statement.name, statement.name.lower()))
        return [urn for urn in (*spelt, *self._spellings(statement.name)) if urn != old.urn]

    def _spellings(self, name: str) -> list[str]:
        found = self._catalog.find_datasets(name)
        return [urn for urn in found if (key := dataset_key(urn)) and key.name.lower() == name.lower()]

    def _detected(self, olds: Collection[SeenTable]) -> dict[str, Pairing]:
        if not olds:
            return {}
        journal, times, most = self._work.journal, [old.presence.went for old in olds], _NEAREST + len(olds)
        span = min(times) - WINDOW, max(times), max(times) + WINDOW
        came = {each.urn: as_seen(each) for each in journal.turnover.came(span, most, [old.schema for old in olds])}
        index = NewTables(came.values())
        by_id = self._by_table_id(came) if any(old.identity.table_id for old in olds) else {}
        options = {
            old.urn: {*index.like(old), *self._known_candidates(old), *by_id.get(old.identity.table_id, ())} - {old.urn}
            for old in olds
        }
        news = self.read({urn for each in options.values() for urn in each})
        # A table that went earlier may have a better claim, although its incident is not being looked at.
        others = (
            [as_seen(each) for each in journal.turnover.went(span, most) if each.urn not in options] if news else []
        )
        rivals = {other.urn: set(index.like(other)) for other in others} | options
        found = pair((old, [news[urn] for urn in sorted(rivals[old.urn]) if urn in news]) for old in (*olds, *others))
        own = {urn: found[urn] for urn in options if urn in found}
        self._work.load(each.successor for each in own.values())
        history = self._work.history
        return {
            urn: each if each.certain else remembered(each, history(urn), history(each.successor))
            for urn, each in own.items()
        }

    def _known_candidates(self, old: SeenTable) -> list[str]:
        """Its name in another letter case, however old that dataset is, and what its incident has suggested."""
        record = last_removal(self._work.history(old.urn))
        return [*self._spellings(old.name), *filter(None, [record.net.successor if record else ""])]

    def _by_table_id(self, urns: Collection[str]) -> Mapping[str, list[str]]:
        return grouped((table_id, urn) for urn, table_id in table_ids(self._catalog, urns).items())
