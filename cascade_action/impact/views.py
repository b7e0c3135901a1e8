"""Reads what a view is built on, which the catalog still has after a soft delete."""

import re

from cascade_action.impact.entity import Entity
from cascade_action.model.dataset import ViewFacts


def view_facts(entity: Entity) -> ViewFacts | None:
    """A view's upstreams and the names that it may use; None if the catalog says that it is no view."""
    kinds = [kind.lower() for kind in entity.strings("subTypes", "typeNames")]
    is_view = any(kind.endswith("view") for kind in kinds) or any(entity.aspects("viewProperties"))
    if kinds and not is_view:
        return None
    used = [
        *re.findall(r"\w+", entity.sql),
        *(each.column for flow in entity.column_lineage for each in flow.upstreams),
    ]
    # Its own columns stand for a `*`. A view of which no more is known may have used any column.
    names = [*used, *(column.name for column in entity.schema or ())] if used or not is_view else []
    upstreams = entity.strings("upstreamLineage", "upstreams.dataset")
    return ViewFacts(upstreams, tuple(sorted({name.casefold() for name in names})), is_view)
