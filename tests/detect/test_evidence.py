"""Evidence beyond two column lists: partition keys, the other tables of a run, and profiles."""

from dataclasses import replace

import pytest

from cascade_action.detect import Hints, Precedents, net_changes, samples_around
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from tests.support.schemas import brief, schema


def judged(before, after, **hints):
    """A name that ends with `*` is marked as a partition key."""
    sides = [
        tuple(replace(each, name=each.name.rstrip("*"), partition=each.name.endswith("*")) for each in schema(text))
        for text in (before, after)
    ]
    return brief(net_changes(sides, Hints(**hints)))


@pytest.mark.parametrize(
    ("platform", "before", "after", "expected"),
    [
        ("glue", "n:double coupon dt", "n:double browser dt", "coupon>browser?"),
        ("trino", "n:double coupon year:int day:date", "n:double browser year:int day:date", "coupon>browser?"),
        ("glue", "n:double coupon dt", "n:double browser dt hour:int", "coupon>browser? +hour"),
        ("glue", "coupon n:double dt", "promo n:double dt", "coupon>promo"),
        ("glue", "coupon n:double dt", "promo n:double browser dt", "coupon>promo +browser"),
        ("glue", "id created dt", "id created_at dt", "created>created_at"),
        ("hive", "id coupon dt*", "id browser dt*", "coupon>browser?"),
        ("hive", "id coupon dt", "id browser dt*", "coupon>browser?"),
        ("hive", "id coupon day*", "id browser days*", "coupon>browser? day>days?"),
        ("athena", "coupon status dt*", "promo status dt*", "coupon>promo"),
        ("databricks", "id coupon dt*", "id browser dt*", "coupon>browser?"),
        ("bigquery", "coupon dt* status", "promo dt* status", "coupon>promo"),
        ("postgres", "id coupon dt", "id promo dt", "coupon>promo"),
        ("delta-lake", "id:long coupon status", "id:long browser status", "coupon>browser?"),
        ("glue", "s:struct s.a s.z dt", "s:struct s.b s.z dt", "s.a>s.b"),
    ],
)
def test_partition_keys_are_no_evidence_of_order(platform, before, after, expected):
    assert judged(before, after, platform=platform) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("id coupon status", "id status coupon_code", "coupon>coupon_code?"),
        ("id amount:numeric z", "id z note amount_cents:int", "amount>amount_cents? amount:int? +note"),
        ("id coupon status", "id status coupon_count:int", "-coupon? +coupon_count"),
        ("id from_day:timestamp z", "id start_day:date z", "from_day>start_day from_day:date"),
        ("id role z", "id roles:text[] z", "role>roles role:text[]"),
        ("id paid:bool z", "id paid_at:timestamp z", "paid>paid_at? paid:timestamp?"),
    ],
)
def test_a_related_name(before, after, expected):
    assert judged(before, after) == expected


@pytest.mark.parametrize(
    ("elsewhere", "before", "after", "expected"),
    [
        ("plays>views", "id plays", "id views", "plays>views"),
        ("user_id>buyer_id", "id user_name", "id buyer_name", "user_name>buyer_name"),
        ("plays>views", "id likes plays z", "id views z", "-likes plays>views"),
        ("plays>views", "id plays:int", "id views:bigint", "plays>views plays:bigint"),
        ("plays>views?", "id plays", "id views", "plays>views?"),
        ("zip_number>zip_code", "id page_number", "id page_code", "page_number>page_code?"),
        ("land>land_code", "id coupon", "id coupon_code", "coupon>coupon_code?"),
        ("plays>views", "id plays", "id views:int", "-plays +views"),
        ("plays>views", "id plays z", "id z views", "-plays +views"),
    ],
)
def test_a_rename_in_another_table(elsewhere, before, after, expected):
    rename = Change(Kind.RENAME, *elsewhere.rstrip("?").split(">"), certain="?" not in elsewhere)
    assert judged(before, after, precedents=Precedents({"songs": [rename]})) == expected


def profile(**samples):
    return {"fieldProfiles": [{"fieldPath": name, "sampleValues": list(samples[name])} for name in samples]}


@pytest.mark.parametrize(
    ("profiles", "expected"),
    [
        ([profile(b="klmnopqrst"), profile(b="jihgfedcba"), {}, profile(A="abcdefghij")], "a>b"),
        ([profile(b="klmnopqrst"), profile(a="abcdefghij")], "a>b?"),
        ([profile(b="ynynynynyn"), profile(a="ynynynynyn")], "a>b?"),
        ([profile(id="0123456789", b="0123456789"), profile(id="0123456789", a="0123456789")], "a>b?"),
        ([profile(a="abcdefghij")], "a>b?"),
    ],
)
def test_sample_values(profiles, expected):
    before, after = samples_around(profiles, ["a"])
    assert judged("id a", "id b", samples_before=before, samples_after=after) == expected


def test_a_malformed_profile_is_refused():
    with pytest.raises(CascadeError, match="profile"):
        samples_around([{"fieldProfiles": [7]}], ["a"])
