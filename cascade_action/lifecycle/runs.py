"""What the tables of one ingestion run say about each other."""

from collections.abc import Iterable, Mapping

from cascade_action.detect import Precedents
from cascade_action.model.change import Change
from cascade_action.model.record import IncidentRecord
from cascade_action.model.urns import dataset_key, short_name


def precedents_by_dataset(
    settled: Mapping[str, Iterable[Change]], records: Iterable[IncidentRecord]
) -> dict[str, Precedents]:
    """For each settled dataset, the certain renames in the other tables of its database.

    They are those among the changes that settle together, and those confirmed earlier from the same ingestion runs.
    """
    known = list(records)
    runs = {run for record in known if record.inbox and record.dataset in settled for run in record.net.run_ids}
    earlier = {each.dataset: each.net.changes for each in known if each.is_made and runs.intersection(each.net.run_ids)}
    by_database: dict[object, dict[str, Iterable[Change]]] = {}
    for urn, changes in {**earlier, **settled}.items():
        by_database.setdefault(_database(urn), {})[short_name(urn)] = changes
    precedents = {database: Precedents(changes) for database, changes in by_database.items()}
    return {urn: precedents[_database(urn)].without(short_name(urn)) for urn in settled}


def _database(urn: str) -> object:
    key = dataset_key(urn)
    return key._replace(name=key.name.rsplit(".", 2)[0]) if key else urn
