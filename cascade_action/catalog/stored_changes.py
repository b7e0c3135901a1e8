"""An incident's change as a property of its passport, so that a run without the journal can read it."""

import json
import logging
from collections.abc import Collection, Iterator
from dataclasses import fields

from pydantic import TypeAdapter, ValidationError

from cascade_action.catalog.edges import RELATED_ASSET
from cascade_action.catalog.protocol import Catalog
from cascade_action.model.change import Change, TableChange
from cascade_action.model.incident import MadeChange, State
from cascade_action.model.passport import passport_urn
from cascade_action.model.schema import Json

KEY = "change"

logger = logging.getLogger("datahub_actions.cascade")

_LONGEST = 30_000  # DataHub indexes a custom property as one term, which may have 32,766 bytes
_OPEN = {state.value for state in State if state.open}


def as_properties(change: TableChange | None) -> dict[str, str]:
    if change is None:
        return {}
    stored = {"table": change.table, "platform": change.platform, "changes": list(map(_as_json, change.changes))}
    text = json.dumps(stored, separators=(",", ":"))
    return {KEY: text} if len(text) <= _LONGEST else {}


def changes_in_passports(catalog: Catalog, urns: Collection[str]) -> Iterator[MadeChange]:
    """The change of each incident whose passport lists one of these datasets as a related asset."""
    related = {edge.source for edge in catalog.incoming(urns, [RELATED_ASSET])}
    passports = sorted(urn for urn in related if urn.startswith(passport_urn("")))
    for urn, aspects in catalog.aspects(passports, ["documentInfo"]).items() if passports else ():
        document = aspects["documentInfo"]
        if KEY in (properties := document.get("customProperties", {})):
            try:
                change = TypeAdapter(TableChange).validate_json(properties[KEY])
            except ValidationError:
                logger.warning("The property `%s` of %s is damaged, so that incident is left out", KEY, urn)
                continue
            opened, is_open = document.get("created", {}).get("time", 0), properties.get("state") in _OPEN
            yield MadeChange(urn.removeprefix(passport_urn("")), opened, is_open, change)


def _as_json(change: Change) -> Json:
    kept = (each for each in fields(change) if each.name not in ("evidence", "alternatives"))
    return {each.name: value for each in kept if (value := getattr(change, each.name)) != each.default}
