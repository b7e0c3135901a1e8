"""Short ways to write a record and to see what a catalog holds."""

from cascade_action.catalog.writer import ensure_records
from cascade_action.model.passport import Writeback, WritebackPhase


def attempt(catalog, record):
    return ensure_records(catalog, [record])[record.passport.incident]


def ensure(catalog, record):
    assert attempt(catalog, record) == Writeback(WritebackPhase.VERIFIED)


def value_of(catalog, urn, name):
    return catalog.aspects([urn], [name]).get(urn, {}).get(name)


def tags_of(catalog, urn):
    return {entry["tag"] for entry in (value_of(catalog, urn, "globalTags") or {"tags": []})["tags"]}


def properties_of(catalog, urn):
    assignments = (value_of(catalog, urn, "structuredProperties") or {"properties": []})["properties"]
    return {each["propertyUrn"].rpartition(":")[2]: next(iter(each["values"][0].values())) for each in assignments}
