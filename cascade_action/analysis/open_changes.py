"""The changes of open incidents. The catalog shows their tables as they are now, but some code is still as it was."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from itertools import dropwhile, product

from cascade_action.catalog.protocol import Catalog
from cascade_action.catalog.stored_changes import changes_in_passports
from cascade_action.config.settings import JOURNAL_FILE, Config
from cascade_action.detect import compose
from cascade_action.model.change import Change, DatasetChange, Kind, TableChange, move_among
from cascade_action.model.incident import State
from cascade_action.model.record import IncidentRecord
from cascade_action.model.schema import Column
from cascade_action.model.urns import ends_with
from cascade_action.report import words
from cascade_action.sql.text import has_word
from cascade_action.util.groups import grouped


@dataclass(frozen=True)
class OpenChanges:
    catalog: Catalog  # for its passports
    records: Sequence[IncidentRecord] = ()  # from the journal: all on each dataset that has an open one

    def concerning(self, urns: Collection[str]) -> list[TableChange]:
        """The net change of each table that is or leads to one of these datasets. Its causes are the open incidents."""
        datasets = {record.dataset for record in self.records if not _concerned(record).isdisjoint(urns)}
        made = {each.incident: each for each in changes_in_passports(self.catalog, urns)}
        made |= {each.id: each.made_change for each in self.records if each.dataset in datasets and each.made_change}
        in_turn = sorted(made.values(), key=lambda each: each.opened)
        found = []
        for own in grouped(((each.change.platform, each.change.table), each) for each in in_turn).values():
            if since := list(dropwhile(lambda each: not each.is_open, own)):
                net = reduce(compose, (each.change.changes for each in since))
                causes = tuple(each.incident for each in since if each.is_open)
                found.append(replace(since[0].change, changes=net, causes=causes))
        return found

    def with_lagging_readers(self, change: DatasetChange) -> DatasetChange:
        """A further change also reaches the code that an open incident's repairs will point at what it changes."""
        table, breaking = change.change, [each for each in change.change.changes if each.breaking]
        lagging, gaps = list[Change](), []
        for earlier in self.concerning([change.dataset]) if breaking else ():
            move, name = move_among(earlier.changes), f"incident {words.series(earlier.causes)} is open"
            if not ends_with(table.table, (move and move.to) or earlier.table):
                continue
            if move:
                gaps.append(f"{name}, and its repairs will point the readers of {earlier.table} at this table")
            for old, further in product(earlier.changes, breaking):
                if further.column and _takes_from(old, further.column):
                    lagging.append(replace(further, column=old.column, certain=False))  # so no patch answers for it
                    gaps.append(f"{name}, and its repairs will have the readers of {old.column} read {further.column}")
        before = table.before and (*table.before, *(Column(each.column) for each in lagging))
        whole = replace(table, changes=(*table.changes, *lagging), before=before)
        return replace(change, change=whole, gaps=(*change.gaps, *gaps))


def open_changes(config: Config, catalog: Catalog, may_be_in_ci: bool = False) -> OpenChanges:
    """A run in CI leaves a shared journal alone, since opening it with a later release would upgrade it."""
    has_journal = not may_be_in_ci if config.journal_url else (config.state_dir / JOURNAL_FILE).exists()
    if not has_journal:
        return OpenChanges(catalog)
    from cascade_action.journal import Journal

    url = config.journal_url.get_secret_value() if config.journal_url else None
    with closing(Journal(config.state_dir, url)) as journal:
        return OpenChanges(catalog, journal.records_on(journal.datasets_in(*(each for each in State if each.open))))


def _takes_from(change: Change, column: str) -> bool:
    """Whether a repair for this change reads the column."""
    is_new_name = change.kind is Kind.RENAME and (change.to or "").lower() == column.lower()
    return is_new_name or has_word(change.expression.lower(), column.lower())


def _concerned(record: IncidentRecord) -> set[str]:
    assets = record.impact.assets if record.impact else ()
    return {record.dataset, record.net.successor, *(asset.urn for asset in assets)}
