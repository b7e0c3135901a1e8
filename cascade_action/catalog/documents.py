"""A passport as a DataHub document, and the incident that DataHub shows on the changed dataset."""

from collections.abc import Mapping

from cascade_action.catalog import stored_changes
from cascade_action.catalog.edges import strings_at
from cascade_action.catalog.goals import Goal, Key, created
from cascade_action.catalog.protocol import ABSENT, Catalog, Upsert, Versioned, Write
from cascade_action.model.passport import Passport, StoredPassport, WritebackPhase, passport_urn
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type

ACTOR = "urn:li:corpuser:cascade"
UNMARKED = "unmarked"  # the custom property that says which marks the server refused

_MOST_RELATED = 1000
_RELATABLE = (
    *("dataset", "chart", "dashboard", "dataFlow", "dataJob", "container"),
    *("mlFeature", "mlFeatureTable", "mlPrimaryKey", "mlModel", "mlModelGroup"),
)


def read_passport(catalog: Catalog, incident: str) -> StoredPassport | None:
    urn, name = document_key(incident)
    aspects = catalog.aspects([urn], [name, "status"]).get(urn, {})
    document = aspects.get(name)
    if document is None or aspects.get("status", {}).get("removed"):  # as DataHub's pages delete it
        return None
    properties = custom_properties(document)
    is_verified = properties.get("writeback") == WritebackPhase.VERIFIED
    return StoredPassport(
        title=document.get("title", ""),
        text=document.get("contents", {}).get("text", ""),
        state=properties.get("state", ""),
        phase=WritebackPhase.VERIFIED if is_verified else WritebackPhase.PENDING,
        seal=properties.get("seal", ""),
    )


def document_key(incident: str) -> Key:
    return passport_urn(incident), "documentInfo"


def custom_properties(document: Json | None) -> Mapping[str, str]:
    properties: Mapping[str, str] = (document or {}).get("customProperties", {})
    return properties


def document_goal(passport: Passport, phase: WritebackPhase, extras: Mapping[str, str]) -> Goal:
    """The passport as a document. Text and phase share an aspect, so no new text shows under an old VERIFIED."""
    urn, name = document_key(passport.incident)
    properties = {"incident": passport.incident, "state": str(passport.state), "writeback": phase.value}
    change = stored_changes.as_properties(passport.change)

    def plan(current: Versioned) -> Write | None:
        old = current.value or {
            "status": {"state": "PUBLISHED"},
            "source": {"sourceType": "NATIVE"},
            "created": _stamp(passport.created),
        }
        kept = {
            key: value for key, value in custom_properties(old).items() if key not in (UNMARKED, stored_changes.KEY)
        }
        new = old | {
            "title": passport.title,
            "contents": {"text": passport.text},
            "customProperties": {**kept, **properties, "seal": passport.seal, **change, **extras},
            "relatedAssets": _related_assets(passport, old),
        }
        if new == old:
            return None
        return Upsert(urn, name, new | {"lastModified": _stamp(passport.updated)}, current.version)

    return Goal((urn, name), plan)


def filing_goals(incident: str) -> list[Goal]:
    """Keeps a passport on its assets' pages, and out of DataHub's search and its tree of documents."""
    urn = passport_urn(incident)
    return [
        created(urn, "documentSettings", {"showInGlobalContext": False}),
        created(urn, "subTypes", {"typeNames": ["Cascade passport"]}),
    ]


def alarm_goal(passport: Passport, dataset: str, active: bool) -> Goal:
    """DataHub's own incident on the changed dataset, raised or resolved."""
    urn, name = f"urn:li:incident:cascade-{passport.incident}", "incidentInfo"
    state = "ACTIVE" if active else "RESOLVED"
    status = {"state": state, "lastUpdated": _stamp(passport.updated)}
    words = {
        "title": passport.title,
        "description": f"Cascade's passport has the details: {passport_urn(passport.incident)}",
    }

    def plan(current: Versioned) -> Write | None:
        if current.value is None:
            origin = {"type": "DATA_SCHEMA", "entities": [dataset], "created": _stamp(passport.created)}
            return Upsert(urn, name, origin | words | {"status": status}, ABSENT) if active else None
        old = current.value
        if strings_at(old, "status.state") == [state]:
            new = old | {"title": passport.title}
        elif active and strings_at(old, "status.lastUpdated.actor") != [ACTOR]:
            return None  # a person resolved it
        else:
            new = old | {"title": passport.title, "status": status}
        return None if new == old else Upsert(urn, name, new, current.version)

    return Goal((urn, name), plan)


def _related_assets(passport: Passport, document: Json) -> list[Json]:
    """The document's related assets and the passport's. None is removed, as a person may have added it."""
    known = set(strings_at(document, "relatedAssets.asset"))
    wanted = [urn for urn in dict.fromkeys((passport.dataset, *passport.related)) if entity_type(urn) in _RELATABLE]
    return [*document.get("relatedAssets", []), *({"asset": urn} for urn in wanted[:_MOST_RELATED] if urn not in known)]


def _stamp(time: int) -> Json:
    return {"time": time, "actor": ACTOR}
