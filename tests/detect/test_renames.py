from dataclasses import replace

import pytest

from cascade_action.detect import Hints, net_changes
from cascade_action.model.schema import Column
from tests.support.schemas import brief, schema

REBUILT = Hints(in_place=False)


def judged(*schemas, **hints):
    return brief(net_changes([schema(text) for text in schemas], Hints(**hints)))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param("id user_id:int status", "id customer_id:int status", "user_id>customer_id", id="mid-table"),
        pytest.param("id amount:numeric", "id shipping_fee:numeric", "amount>shipping_fee?", id="last column"),
        pytest.param("id created:date", "id created_at:date", "created>created_at", id="last, same words"),
        pytest.param("id user_name", "id userName", "user_name>userName", id="last, another style"),
        pytest.param("id amount:int", "id amount_cents:int", "amount>amount_cents?", id="last, a unit appears"),
        pytest.param("id note:text", "id rank:int", "-note +rank", id="last, another type"),
        pytest.param("id coupon status", "id status note", "-coupon +note", id="dropped and another appended"),
        pytest.param("id a b z", "id c d z", "a>c b>d", id="neighbours"),
        pytest.param("id a b z", "id c z", "a>c? -b", id="either of two"),
        pytest.param("id a:int b z", "id c z", "-a b>c", id="the type tells which"),
        pytest.param("id tags job_uuid z", "id job_id z", "job_uuid>job_id -tags", id="the name tells which"),
        pytest.param("id icon:bytea z", "id avatar z", "icon>avatar? icon:text?", id="another family"),
        pytest.param("id qty:int z", "id quantity:bigint z", "qty>quantity qty:bigint", id="with a retype"),
        pytest.param("id qty:int z", "id price:numeric z", "qty>price? qty:numeric?", id="nothing but the place"),
        pytest.param("id price_usd:int z", "id price_eur:int z", "price_usd>price_eur?", id="another currency"),
        pytest.param("id enabled:bool z", "id disabled:bool z", "enabled>disabled?", id="the opposite"),
        pytest.param("id sales_7d:int z", "id sales_30d:int z", "sales_7d>sales_30d?", id="another window"),
        pytest.param("id liked saved", "id voted saved_at", "liked>voted saved>saved_at", id="before a proved one"),
        pytest.param("user_a x user_b", "buyer_a x buyer_b", "user_a>buyer_a user_b>buyer_b", id="a convention"),
        pytest.param("id qty note", "o_id o_qty o_note", "id>o_id note>o_note qty>o_qty", id="all prefixed"),
        pytest.param("id a_on z", "id z a_at", "a_on>a_at?", id="moved to the end"),
        pytest.param("id a_on b_on z", "id b_at a_at z", "a_on>a_at? b_on>b_at?", id="names against order"),
        pytest.param("id a y z", "id b z y", "-a +b", id="reordered, so order proves nothing"),
        pytest.param("id a y z", "id b y new z", "a>b? +new", id="inserted, so the table was rebuilt"),
        pytest.param("a b c1 d e f g", "a b cx d e f g", "c1>cx?", id="sorted by the connector"),
        pytest.param("id größe:int z", "id 大小:int z", "größe>大小", id="not ASCII"),
        pytest.param("id Größe_am", "id grösseAm", "Größe_am>grösseAm", id="not ASCII, same words"),
        pytest.param("a A z", "a z", "-A", id="two spellings are two columns"),
    ],
)
def test_in_a_table_altered_in_place(before, after, expected):
    assert judged(before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("id user_id:int z", "id customer_id:int z", "user_id>customer_id?"),
        ("id user_id:int z", "userId:int z id", "user_id>userId"),
        ("id order_total:int z", "z id grand_total:int", "order_total>grand_total?"),
        ("id coupon z", "id z note", "-coupon +note"),
        ("id created z", "id z created_at created_on", "created>created_at? +created_on"),
    ],
)
def test_in_a_rebuilt_table(before, after, expected):
    assert judged(before, after, in_place=False) == expected


@pytest.mark.parametrize(
    ("old", "new", "source", "expected"),
    [
        ("buyer", "client", "user_id", "buyer>client"),
        ("first_order", "last_order", "user_id", "first_order>last_order?"),
        ("user_id", "userId", "other", "user_id>userId?"),
    ],
)
def test_upstream_lineage_tells_a_views_columns_apart(old, new, source, expected):
    origins = {"origins_before": {old: frozenset({"user_id"})}, "origins_after": {new: frozenset({source})}}
    assert judged(f"id {old}", f"{new} id", in_place=False, **origins) == expected


def test_a_description_identifies_a_column_unless_it_is_boilerplate():
    before = (Column("id", "int"), Column("buyer", "int", description="Who paid."))
    after = (Column("client", "int", description="Who paid."), Column("id", "int"))
    (rename,) = net_changes([before, after], REBUILT)
    assert rename.certain
    assert "both have the same description" in rename.evidence

    stamped = [tuple(replace(column, description="Loaded nightly.") for column in side) for side in (before, after)]
    assert brief(net_changes(stamped, REBUILT)) == "-buyer +client"


def test_evidence_is_in_words():
    (rename,) = net_changes([schema("id amount:numeric"), schema("id fee:numeric")], Hints())
    assert rename.evidence == (
        "it stands in the old column's place, but at the end of the table, where a new column would too",
        "both have the type numeric",
        "the names are not related",
    )


@pytest.mark.parametrize(
    ("hints", "expected"),
    [
        ({"answers": {"a": None}}, "-a +b +c"),
        ({"answers": {"a": "c"}}, "a>c +b"),
        ({"answers": {"A": "C"}}, "a>c +b"),
        ({"declared": {"a": "c"}}, "a>c +b"),
        ({"declared": {"a": "c"}, "answers": {"a": "b"}}, "a>b +c"),
        ({"declared": {"a": "c"}, "answers": {"a": None}}, "-a +b +c"),
        ({"declared": {"a": "z"}, "answers": {"a": None}}, "-a +b +c"),
        ({"answers": {"a": "nowhere", "id": None}}, "a>b +c"),
        ({"answers": {"a": "z"}}, "a>z +b +c"),
        ({"declared": {"a": "z"}}, "a>z? +b +c"),
        ({"declared": {"a": "z"}, "added_earlier": ["z"]}, "a>z +b +c"),
    ],
)
def test_what_people_say_wins_where_it_fits(hints, expected):
    assert judged("id a z", "id b z c", **hints) == expected


@pytest.mark.parametrize(
    ("schemas", "hints", "expected"),
    [
        (("id a z", "id b z", "id c z"), {}, "a>c"),
        (("id a z", "id b z", "id a z"), {}, ""),
        (("id a", "id b", "id a"), {}, ""),
        (("id a z", "id z", "id z a"), {}, ""),
        (("id a z", "id z", "id z a:int"), {}, "a:int"),
        (("id z", "id z a", "id z"), {}, ""),
        (("id a z", "id b z", "id z"), {}, "-a"),
        (("id a", "id b", "id b z", "id c z"), {}, "a>c? +z"),
        (("id a", "id b", "id b z", "id c z"), {"answers": {"a": "b"}}, "a>c +z"),
        (("id a", "id b", "id b z", "id c z"), {"answers": {"a": "c"}}, "a>c +z"),
        (("id a", "id b", "id b z", "id c z"), {"answers": {"a": None}}, "-a +c +z"),
        (("id a z", "id z", "id z b"), {"answers": {"a": "b"}}, "a>b"),
        (("id a z", "ID A Z", "ID B Z"), {}, "a>B"),
        (("id a z", "id a_old z", "id a_old z a"), {}, "+a_old"),
        (("id a z", "id a z tmp:int", "id z tmp:int", "id z a:int"), {}, "a:int"),
        (("a b z", "t b z", "t a z", "b a z"), {}, "a>b b>a"),
        (("id user_id:int z", "id user_id:int z buyer_id:int", "id z buyer_id:int"), {}, "user_id>buyer_id?"),
        (("id coupon z", "id coupon z note", "id z note"), {}, "-coupon +note"),
    ],
)
def test_steps_are_judged_one_by_one_and_composed(schemas, hints, expected):
    assert judged(*schemas, **hints) == expected


def test_a_loaders_twin_column_is_a_note_until_the_old_one_goes():
    """fivetran/dbt_salesforce_source#48"""
    old, both, new = "id created_date:date", "id created_date:date CreatedDate:date", "id CreatedDate:date"
    assert judged(old, both) == "+CreatedDate"
    assert judged(old, both, new) == "created_date>CreatedDate?"
    assert judged(both, new, added_earlier=["CreatedDate"]) == "created_date>CreatedDate?"
    assert judged(both, new, added_earlier=["CreatedDate"], answers={"created_date": None}) == "-created_date"
    assert judged(both, new, answers={"created_date": "CreatedDate"}) == "created_date>CreatedDate"


@pytest.mark.parametrize(
    ("platform", "before", "after", "expected"),
    [
        ("postgres", "id about n:int sidebar z:int", "id summary n:int about z:int", "-sidebar? +summary"),
        ("postgres", "id status asked:date z", "id was made:date z status", "asked>made? +was"),
        ("postgres", "id about n:int sidebar:int z", "id summary n:int about z", "-sidebar +summary"),
        ("mysql", "id about sidebar", "id summary about", "-sidebar +summary"),
    ],
)
def test_a_name_that_passes_to_another_column_makes_a_drop_a_question(platform, before, after, expected):
    assert judged(before, after, platform=platform) == expected
