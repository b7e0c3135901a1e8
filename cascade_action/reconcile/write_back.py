"""Writes incidents' passports and marks to the catalog. What cannot be written stays PENDING, and is tried again."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.catalog.writer import ensure_records
from cascade_action.errors import Failures
from cascade_action.lifecycle.catalog_records import MarkIndex, catalog_record, deserves_passport, urns_to_mark
from cascade_action.model.passport import CatalogRecord, Writeback, WritebackPhase
from cascade_action.model.record import Published
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork


def write_back(incidents: Sequence[str], work: UnitOfWork, services: Services) -> None:
    records = [
        work[incident] for incident in incidents if deserves_passport(work[incident]) and not work[incident].error
    ]
    if not records:
        return
    work.load(urn for record in records for urn in urns_to_mark(record))
    marks, failures = MarkIndex(work), Failures()
    wanted: dict[str, CatalogRecord] = {}
    for record in records:
        with failures.boundary(record.id):
            wanted[record.id], published = catalog_record(record, marks, services.config)
            if published != record.published:
                work.put(replace(record, published=published))
    work.save()  # first, so that after a crash Cascade knows which marks may be its own

    results = failures.in_batch(
        list(wanted), lambda ids: ensure_records(services.catalog, [wanted[each] for each in ids])
    )
    results |= {incident: Writeback(WritebackPhase.PENDING, (str(error),)) for incident, error in failures.items()}

    for incident, writeback in results.items():
        published = work[incident].published or Published()
        if writeback != published.writeback:
            note = services.told("; ".join((f"the passport is {writeback.phase}", *writeback.problems)))
            work.put(replace(work[incident], published=replace(published, writeback=writeback)), note)
