"""The changes of open incidents. The catalog shows their tables as they are now, but some code is still as it was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import dropwhile

from cascade_action.catalog.protocol import Catalog
from cascade_action.catalog.stored_changes import changes_in_passports
from cascade_action.detect import compose
from cascade_action.model.change import TableChange
from cascade_action.model.record import IncidentRecord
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


def _concerned(record: IncidentRecord) -> set[str]:
    assets = record.impact.assets if record.impact else ()
    return {record.dataset, record.net.successor, *(asset.urn for asset in assets)}
