"""A dataset that only got a new URN, as when a recipe changes its letter case or adds a platform instance."""

from dataclasses import replace

from cascade_action.lifecycle.folding import shape
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.loaders import with_renames_inherited
from cascade_action.model.record import IncidentRecord, Unsettled
from cascade_action.model.schema import Schema
from cascade_action.model.urns import short_name


def handed_over(old: History, new: History, removal: IncidentRecord, schema: Schema | None) -> tuple[History, History]:
    """Both histories once the new URN has the old one's open incidents. They keep their ids and pull requests."""
    urn, new = new.dataset.urn, with_renames_inherited(new, old)
    old = replace(old, dataset=replace(old.dataset, same_as=urn))
    schemas = tuple(filter(None, (*unconfirmed(removal).schemas, schema)))
    if len({shape(each) for each in (*removal.net.own_schemas, *schemas)}) < 2 and removal.is_open:
        old = old.discard(removal, f"only its URN has changed, to that of {short_name(urn)}")
    elif removal.is_open:
        impact = None if removal.net.is_gone else removal.impact  # a removal reaches more than its columns do
        old = old.put(replace(removal, inbox=Unsettled(None, schemas), impact=impact, may_be_old=False))
        if (own := new.current) and not own.is_confirmed:
            new = new.discard(own, f"it is part of incident {removal.id}")
    for record in (each for each in old.records if each.is_open):
        opened = record.opened
        while any(each.opened == opened for each in new.records):  # the order of a dataset's incidents must be known
            opened += 1
        note = f"the table has a new URN, {urn}"
        new = new.put(replace(record, dataset=urn, opened=opened, risk=None), note)
    return replace(old, records=tuple(each for each in old.records if not each.is_open)), new
