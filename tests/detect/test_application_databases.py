"""What holds only where an application's migrations alter the table: constraints, and columns that never move."""

import pytest

from cascade_action.detect import Hints, Precedents, net_changes
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.schema import read_schema
from cascade_action.model.urns import field_urn
from tests.support.schemas import brief, dataset, schema


def aspect(columns, **foreign_keys):
    return {
        "fields": [{"fieldPath": column.name, "nativeDataType": column.type} for column in schema(columns)],
        "foreignKeys": [
            {"name": name, "sourceFields": [field_urn(dataset("orders"), column) for column in sources.split()]}
            for name, sources in foreign_keys.items()
        ],
    }


def judged(*schemas, platform="postgres", **hints):
    aspects = (aspect(each) if isinstance(each, str) else each for each in schemas)
    return net_changes([read_schema(each) for each in aspects], Hints(platform=platform, **hints))


@pytest.mark.parametrize(
    ("platform", "before", "after", "expected"),
    [
        ("postgres", aspect("id user", fk="user"), aspect("id buyer", fk="buyer"), "user>buyer"),
        ("postgres", aspect("id a(b),c", fk="a(b),c"), aspect("id d", fk="d"), "a(b),c>d"),
        ("postgres", aspect("id user", fk="user"), aspect("id buyer", other="buyer"), "user>buyer?"),
        ("postgres", aspect("id user"), aspect("id buyer", fk="buyer"), "user>buyer?"),
        ("postgres", aspect("id a b z", fk="b"), aspect("id c z", fk="c"), "-a b>c"),
        ("postgres", aspect("id a b", fk="a b"), aspect("id c d", fk="c d"), "a>c b>d"),
        ("postgres", aspect("id a z", fk="a"), aspect("id z b", fk="b"), "a>b?"),
        ("postgres", aspect("id sent_to", fk="sent_to"), aspect("id sent_from", fk="sent_from"), "sent_to>sent_from?"),
        ("postgres", aspect("id user", **{"": "user"}), aspect("id buyer", **{"": "buyer"}), "user>buyer?"),
        ("mysql", aspect("id user", fk="user"), aspect("id buyer", fk="buyer"), "user>buyer"),
        ("mysql", aspect("id user", t_ibfk_1="user"), aspect("id buyer", t_ibfk_1="buyer"), "user>buyer?"),
        ("bigquery", aspect("id user", people="user"), aspect("id buyer", people="buyer"), "user>buyer?"),
    ],
)
def test_a_foreign_key_that_survives_identifies_its_column(platform, before, after, expected):
    assert brief(judged(before, after, platform=platform)) == expected


@pytest.mark.parametrize("keys", [7, [7], [{"name": 7}], [{"name": "fk", "sourceFields": [7]}]])
def test_a_malformed_foreign_key_is_refused(keys):
    with pytest.raises(CascadeError, match="foreign key"):
        read_schema({"fields": [], "foreignKeys": keys})


@pytest.mark.parametrize(
    ("before", "after", "migrated", "loaded"),
    [
        ("id coupon z", "id z coupon_code", "-coupon? +coupon_code", "coupon>coupon_code?"),
        ("id coupon y z", "id y coupon_code z", "-coupon? +coupon_code", "coupon>coupon_code?"),
        ("id paid:bool z", "id z paid_at:date", "-paid? +paid_at", "paid>paid_at? paid:date?"),
        ("id userId z", "id z user_id", "userId>user_id?", "userId>user_id?"),
        ("id userId", "id user_id", "userId>user_id?", "userId>user_id"),
        ("id tags", "id tag", "tags>tag?", "tags>tag"),
        ("aB id userId", "a_b id user_id", "aB>a_b userId>user_id", "aB>a_b userId>user_id"),
        ("id created", "id created_at", "created>created_at", "created>created_at"),
    ],
)
def test_a_migration_and_a_loader(before, after, migrated, loaded):
    assert [brief(judged(before, after, platform=each)) for each in ("postgres", "snowflake")] == [migrated, loaded]


@pytest.mark.parametrize(
    ("later", "hints", "expected", "to"),
    [
        ((), {"answers": {"coupon": None}}, "-coupon +coupon_code", None),
        ((), {"answers": {"coupon": "coupon_code"}}, "coupon>coupon_code", "coupon_code"),
        ((), {"declared": {"coupon": "coupon_code"}}, "coupon>coupon_code", "coupon_code"),
        ((), {"in_place": False}, "coupon>coupon_code?", "coupon_code"),
        (("id z coupon_code n:int", "id z promo n:int"), {}, "-coupon? +n +promo", "promo"),
        (("id z",), {}, "-coupon", None),
        (("id z coupon_code coupon",), {}, "+coupon_code", None),
    ],
)
def test_what_becomes_of_a_drop_in_doubt(later, hints, expected, to):
    changes = judged("id coupon z", "id z coupon_code", *later, **hints)
    assert (brief(changes), changes[0].to) == (expected, to)


def test_a_table_is_no_precedent_for_itself():
    precedents = Precedents({table: [Change(Kind.RENAME, "a", "b")] for table in ("orders", "refunds")})
    assert precedents.without("orders").like("a", "b") == "in the same run, refunds renamed a to b"
    assert not Precedents({"orders": [Change(Kind.RENAME, "a", "b")]}).without("orders").like("a", "b")
