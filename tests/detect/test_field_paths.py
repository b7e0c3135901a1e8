"""Schemas as DataHub's own converters give them."""

import json
import re

import pytest
from datahub.ingestion.extractor.json_schema_util import JsonSchemaTranslator
from datahub.ingestion.extractor.schema_util import avro_schema_to_mce_fields
from datahub.utilities.hive_schema_to_avro import get_schema_fields_for_hive_column

from cascade_action.detect import Hints, apply_changes, compose, invert, net_changes, suspicion
from cascade_action.impact.hits import AffectedPart
from cascade_action.lifecycle.folding import fold_catalog
from cascade_action.lifecycle.history import History
from cascade_action.model.record import TrackedDataset
from cascade_action.model.schema import Column, read_schema
from tests.support.schemas import brief, dataset, schema

MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
MOMENT = {"type": "long", "logicalType": "timestamp-millis"}


def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": each, "type": fields[each]} for each in fields]}


def array(items):
    return {"type": "array", "items": items}


def avro(key=False, **fields):
    return [each.to_obj() for each in avro_schema_to_mce_fields(json.dumps(record("Sale", **fields)), key)]


def json_schema(**properties):
    whole = {"type": "object", "title": "Sale", "properties": properties}
    return [each.to_obj() for each in JsonSchemaTranslator.get_fields_from_schema(whole)]


def protobuf(types, native):
    path = "[version=2.0].[type=shop_Sale]." + "".join(f"[type={each}]." for each in types.split())
    return [{"fieldPath": f"{path}total", "nativeDataType": native}]


def hive(text):
    return [each.to_obj() for word in text.split() for each in get_schema_fields_for_hive_column(*word.split("="))]


def plain(fields):
    return [field | {"fieldPath": re.sub(r"\[[^]]*\]\.", "", field["fieldPath"])} for field in fields]


def read(fields):
    return read_schema({"fields": fields})


def as_stored_earlier(fields):
    """The first release kept the first field of each plain name, with its `nativeDataType`."""
    columns = {}
    for field, bare in zip(fields, plain(fields), strict=True):
        name, key = bare["fieldPath"], field["isPartOfKey"]
        columns.setdefault(name, Column(name, field["nativeDataType"], field["nullable"], key, "", field["fieldPath"]))
    return tuple(columns.values())


def changes(*schemas):
    return net_changes(
        [read(each) if isinstance(each, list) else each for each in schemas], Hints(False, platform="kafka")
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (avro(total="long"), "long"),
        (avro(total=["null", "long"]), "long"),
        (avro(date="string"), "string"),
        (avro(total=MONEY), "decimal(9,2)"),
        (avro(total=["null", MONEY]), "decimal(9,2)"),
        (avro(total=MOMENT), "timestamp-millis"),
        (avro(total=["null", array("int")]), "array<int>"),
        (avro(total={"type": "map", "values": array("int")}), "map<string,array<int>>"),
        (avro(total=["string", "null", "int"]), "union<int,string>"),
        (avro(total=array(["int", "string"])), "array<union<int,string>>"),
        (protobuf("long", "uint64"), "uint64"),
        (protobuf("array int", "int32"), "array<int32>"),
        (json_schema(total={"type": ["number", "null"]}), "number"),
        (json_schema(total={"type": ["string", "integer"]}), "union<integer,string>"),
        (json_schema(total=array({"type": "integer"})), "array<integer>"),
        (json_schema(total={"type": "object", "additionalProperties": {"type": "integer"}}), "map(str,integer)"),
        (hive("timestamp=timestamp"), "timestamp"),
        (hive("total=uniontype<int,string>"), "union<int,string>"),
    ],
)
def test_a_fields_type(fields, expected):
    assert [column.type for column in read(fields)] == [expected]


@pytest.mark.parametrize(
    ("before", "after", "expected", "breaking"),
    [
        (avro(a="long"), avro(a="string"), "a:string", True),
        (avro(a="int"), avro(a="long"), "a:long", False),
        (avro(a="double"), avro(a="float"), "a:float", True),
        (avro(a="long"), avro(a=["null", "long"]), "a:nullable", False),
        (avro(a="long"), avro(a=MOMENT), "a:timestamp-millis", True),
        (avro(a=MONEY), avro(a=MONEY | {"precision": 12}), "a:decimal(12,2)", False),
        (avro(a=["int", "string"]), avro(a=["string", "int"]), "", False),
        (avro(user_id="long"), avro(userId="long"), "user_id>userId", True),
        (avro(a=record("A", x="int")), avro(a=record("B", x="int")), "", False),
        (
            avro(a=record("A", x="int")),
            avro(a={"type": "map", "values": record("A", x="int")}),
            "a:map<string,A>",
            True,
        ),
        (protobuf("int", "int32"), protobuf("array int", "int32"), "total:array<int32>", True),
        (json_schema(a={"type": "integer"}), json_schema(a={"type": "number"}), "a:number", False),
        (avro(True, id="long") + avro(id="long", a="int"), avro(True, id="long") + avro(a="int"), "-id", True),
        (avro(True, id="long") + avro(id="long"), avro(True, id="string") + avro(id="long"), "[key].id:string", True),
        (avro(True, id="long") + avro(a="int"), avro(a="int", id="long"), "-[key] +id", True),
    ],
)
def test_a_change_to_a_message(before, after, expected, breaking):
    found = changes(before, after)
    assert (brief(found), any(change.breaking for change in found)) == (expected, breaking)


def test_lineage_by_a_plain_path_is_affected_by_a_change_to_the_key():
    assert AffectedPart.of(changes(avro(True, id="long"), avro(True, id="string"))).among(["id"])


EVERY_KIND = [
    avro(True, id="long", region="string")
    + avro(
        id="string", a=MONEY, b=["null", MOMENT], c=["int", "string"], d=["null", array("int")], e=record("E", x="int")
    ),
    json_schema(a={"type": ["number", "null"]}, b=array({"type": "integer"}), c={"type": ["string", "integer"]}),
    hive("id=bigint u=uniontype<int,string> lines=array<struct<sku:string>> m=map<string,int>"),
]


@pytest.mark.parametrize("fields", EVERY_KIND)
def test_another_reading_of_the_same_schema_is_no_change(fields):
    assert changes(fields, plain(fields)) == changes(plain(fields), fields) == ()
    assert changes(as_stored_earlier(fields), fields) == ()
    assert suspicion(as_stored_earlier(fields), read(fields)) is None


@pytest.mark.parametrize("role", ["schema", "dismissed"])
def test_a_schema_that_was_stored_earlier_opens_no_incident(role):
    history = History(
        TrackedDataset(dataset("sales", "kafka"), **{"schema": (), role: as_stored_earlier(EVERY_KIND[0])})
    )
    assert fold_catalog(history, read(EVERY_KIND[0]), False, 1).records == ()


@pytest.mark.parametrize("with_previous", [True, False])
def test_a_real_change_is_found_from_a_schema_that_was_stored_earlier(with_previous):
    key = avro(True, id="long")
    before, after = key + avro(id="long", total="long", at=MOMENT), key + avro(id="long", total="string", at=MOMENT)
    assert brief(changes(as_stored_earlier(before), *[before] * with_previous, after)) == "total:string"


@pytest.mark.parametrize(
    ("before", "after", "expected", "flat"),
    [
        (schema("user.id:int z"), schema("user_id:int z"), "user.id>user_id", ["user.id"]),
        (schema("user user.id z"), schema("buyer user.id:int z"), "user>buyer user.id:int", ["user.id"]),
        (schema("user user.id z"), schema("user.id z"), "-user", []),
        (schema("user:struct user.id z"), schema("user:struct user.no z"), "user.id>user.no?", []),
        (schema("a user.id:int"), schema("a user:struct user.id:int"), "-user.id? +user", ["user.id"]),
        (read(hive("user=struct<a:int> user.id=int")), read(hive("user.id=int")), "-user", []),
    ],
)
def test_a_flat_name_with_a_dot_is_no_field(before, after, expected, flat):
    found = net_changes([before, after], Hints())
    assert (brief(found), [change.column for change in found if change.flat]) == (expected, flat)
    if "+" not in expected:
        assert [column.name for column in apply_changes(before, found)] == [column.name for column in after]
    assert compose(found, invert(found)) == ()
