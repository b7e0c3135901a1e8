"""Takes in what has waited for the worker: journalled events, people's decisions, and changes whose event was lost."""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.detect.successors import WINDOW
from cascade_action.errors import BadToken, CascadeError, Failures, Refused, Unavailable
from cascade_action.impact.identities import identity_aspects, identity_in
from cascade_action.journal import Journal, Reject
from cascade_action.lifecycle.decisions import decide
from cascade_action.lifecycle.folding import fold, fold_catalog
from cascade_action.lifecycle.history import History
from cascade_action.lifecycle.schema_moves import answered_way
from cascade_action.model.event import SCHEMA, STATUS
from cascade_action.model.record import Verb
from cascade_action.model.schema import read_schema
from cascade_action.model.urns import DatasetKey
from cascade_action.reconcile.formatting import FORMATTED
from cascade_action.reconcile.intake import reject
from cascade_action.reconcile.moves import answer_for_schema
from cascade_action.reconcile.unit_of_work import UnitOfWork

logger = logging.getLogger("datahub_actions.cascade")

_BATCH = 500
_NO_DATASET = DatasetKey("cascade", "probe", "PROD").urn


def fold_events(journal: Journal, now: int, settle: int = 0) -> None:
    """An event that cannot be folded is kept as a reject, and holds up no other.

    A new table opens no incident, but has the removals that it may explain looked at once `settle` has passed.
    """
    while arrivals := journal.arrivals(_BATCH):
        work = UnitOfWork(journal, now)
        work.load(arrival.event.urn for arrival in arrivals)
        for _, arrived, event in arrivals:
            failures = Failures()
            with failures.boundary(event.origin):
                work.update(fold(work.history(event.urn), event, arrived))
            for origin, error in failures.items():
                reject(journal, Reject(now, origin, str(error), json.dumps(asdict(event))))
        datasets = ((work.history(each.event.urn).dataset, each.event.time) for each in arrivals)
        new = [dataset for dataset, time in datasets if time and dataset.presence.came == time and not dataset.removed]
        with work.saving() as transaction:
            transaction.wake_removals(new, WINDOW, arrivals[-1].time + settle)
            transaction.forget_arrivals([arrival.id for arrival in arrivals])
        if len(arrivals) < _BATCH or arrivals[-1].time > now:
            return  # or a steady stream would keep the rest of the pass waiting


def fold_drift(journal: Journal, catalog: Catalog, now: int, watches: Callable[[str], bool]) -> None:
    """Compares every tracked schema with the catalog's, because a source can skip events.

    One unreadable dataset fails its whole batch, so that is halved. Only a catalog that is down ends the comparison.
    """
    urns, failures = list(filter(watches, journal.tracked_urns())), Failures()
    batches = [urns[start : start + _BATCH] for start in range(0, len(urns), _BATCH)]
    with failures.boundary("the tracked schemas"):
        while batches:
            batch, attempt = batches.pop(), Failures()
            with attempt.boundary(batch[0]):
                _compare(batch, catalog, UnitOfWork(journal, now), failures)
            for error in attempt.values():
                _raise_if_down(catalog, error)
                if middle := len(batch) // 2:
                    batches += (batch[:middle], batch[middle:])
                else:
                    failures |= attempt
    for what, error in failures.items():
        logger.warning("Cannot compare %s with the catalog: %s", what, error)


def _compare(urns: Sequence[str], catalog: Catalog, work: UnitOfWork, failures: Failures) -> None:
    current, moved = catalog.aspects(urns, (SCHEMA, STATUS, *identity_aspects(urns))), {}
    identities = {}
    for urn, tracked in work.journal.tracked(current).items():
        with failures.boundary(urn):
            aspects, known = current[urn], History(tracked)
            schema = read_schema(aspects[SCHEMA]) if SCHEMA in aspects else None
            removed = bool(aspects.get(STATUS, {}).get("removed"))
            if fold_catalog(known, schema, removed, work.now) != known:  # or its incidents need not be read
                moved[urn] = schema, removed
            identity = identity_in(urn, aspects)
            if (
                identity.table_id or identity.replacement or tracked.identity.replacement
            ) and identity != tracked.identity:
                identities[urn] = identity
    work.load((*moved, *identities))
    for urn, identity in identities.items():  # which a hard delete would erase
        work.update(replace(work.history(urn), dataset=replace(work.history(urn).dataset, identity=identity)))
    for urn, now in moved.items():
        if all(record.arrived is None for record in work.history(urn).records):  # or it is read once it has settled
            with failures.boundary(urn):
                work.update(fold_catalog(work.history(urn), *now, work.now, "the catalog differs from the last event"))
    work.save()


def _raise_if_down(catalog: Catalog, error: CascadeError) -> None:
    """A server answers 500 for one corrupt aspect as it does for an outage. A read of nothing tells which."""
    if isinstance(error, BadToken) or (isinstance(error, Unavailable) and error.retry_after):
        raise error
    if isinstance(error, Unavailable):
        with suppress(Refused):
            catalog.aspects([_NO_DATASET], (STATUS,))


def apply_decisions(work: UnitOfWork) -> None:
    if not (decisions := work.journal.decisions()):
        return
    work.load(work.journal.datasets_of({decision.incident for decision in decisions.values()}))
    retries, failures = False, Failures()
    for decision in (each for each in decisions.values() if each.incident in work):
        with failures.boundary(decision.incident):
            way = answered_way(decision, work[decision.incident])
            work.update(decide(work.history(work[decision.incident].dataset), decision, work.now))
            if way:
                answer_for_schema(work, decision, way)
        if decision.verb is Verb.RETRY:
            retries = True
    for incident, error in failures.items():
        work.note(incident, f"a person's decision could not be carried out: {error}")
    if retries:
        work.journal.cache.clear(but=FORMATTED)  # a formatter may not write the same twice, which would mean a push
    outages = work.journal.outages() if retries else {}
    with work.saving() as transaction:
        transaction.end_outages(outages)
        transaction.forget_decisions(decisions)
