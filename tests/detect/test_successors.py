"""Which new table a removed one is paired with."""

from dataclasses import replace

import pytest

from cascade_action.config.moves import new_name
from cascade_action.config.pipeline_file import parse_config
from cascade_action.detect import compose, invert
from cascade_action.detect.successors import WINDOW, NewTables, pair
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.move import Identity, Presence, SeenTable
from cascade_action.model.schema import Column
from cascade_action.model.urns import DatasetKey

COLUMNS = "order_id user_id status coupon amount"
NOW = 10 * WINDOW


def new(name, columns=COLUMNS, came=NOW, platform="databricks", env="PROD", run="", **identity):
    schema = tuple(Column(each, "text") for each in columns.split())
    return SeenTable(DatasetKey(platform, name, env).urn, schema, False, Presence(came, run), Identity(**identity))


def old(name="wh.raw.orders", came=0, went=NOW, run="", **rest):
    return replace(new(name, **rest), removed=True, presence=Presence(came, run, went))


def paired(olds, news):
    """For each old table: its successor, then `?` if that is suggested, `??` if it is unlikely, `=` if it is itself."""
    found = pair((each, news) for each in olds)
    marks = {urn: "=" * p.is_same_table + "?" * (not p.certain) + "?" * p.is_unlikely for urn, p in found.items()}
    return [
        " ".join((found[each.urn].name + marks[each.urn], *found[each.urn].alternatives)) if each.urn in found else ""
        for each in olds
    ]


@pytest.mark.parametrize(
    ("gone", "candidate", "expected"),
    [
        (old(), new("wh.raw.purchases"), "wh.raw.purchases?"),
        (old(), new("wh.raw.orders_v2", came=NOW - WINDOW), "wh.raw.orders_v2?"),
        (old(), new("wh.raw.purchases", "order_id user_id status fee"), "wh.raw.purchases?"),
        (old(), new("wh.raw.refunds", "order_id user_id reason day fee"), ""),
        (old(), new("wh.raw.purchases", came=0), ""),
        (old(), new("wh.raw.purchases", came=NOW - WINDOW - 1), ""),
        (old(), new("wh.raw.purchases", came=NOW + WINDOW + 1), ""),
        (old(came=NOW - 9, run="first"), new("wh.raw.purchases", came=NOW - 8, run="first"), ""),
        (old(), new("wh.raw.purchases", platform="postgres"), ""),
        (old(), new("wh.raw.purchases", env="DEV"), ""),
        (old(), new("wh.raw.orders_bak"), "wh.raw.orders_bak??"),
        (old(), new("wh.archive.orders"), "wh.archive.orders??"),
        (old(), new("wh.raw.orders_20260301"), "wh.raw.orders_20260301??"),
        (old("wh.raw.orders_1"), new("wh.raw.orders_2"), "wh.raw.orders_2??"),
        (old(columns="id name"), new("wh.raw.colours", "id name"), "wh.raw.colours??"),
        (old(columns="id name"), new("wh.landing.orders", "id name"), "wh.landing.orders?"),
        (old(columns="id name _loaded"), new("wh.raw.colours", "id name _loaded hue"), ""),
        (old(table_id="7"), new("wh.raw.purchases", "other", table_id="7"), "wh.raw.purchases"),
        (old(table_id="7"), new("wh.raw.orders_old", table_id="7"), "wh.raw.orders_old??"),
        (old(), new("WH.RAW.ORDERS", came=0), "WH.RAW.ORDERS="),
        (old(), new("eu.wh.raw.orders"), "wh.raw.orders="),
        (old(), new("eu.wh.raw.orders", came=0), ""),
        (old("EU.wh.raw.orders"), new("eu.wh.raw.orders"), "EU.wh.raw.orders="),
        (old("raw.orders"), new("lake.raw.orders", instance="lake"), "raw.orders="),
        (old("live.wh.raw.orders"), new("us.wh.raw.orders"), ""),
        (old("a.raw.orders", instance="a"), new("b.raw.orders", instance="b"), ""),
        (
            old("p.raw.Orders", platform="bigquery", spelling="Orders"),
            new("p.raw.orders", platform="bigquery", spelling="orders"),
            "p.raw.orders?",
        ),
    ],
)
def test_one_candidate(gone, candidate, expected):
    assert paired([gone], [candidate]) == [expected]


def test_several_candidates_are_listed_and_a_tie_is_unlikely():
    copy, one, other = new("wh.raw.a_copy"), new("wh.raw.purchases"), new("wh.raw.sales")
    assert paired([old()], [copy, one]) == ["wh.raw.purchases? wh.raw.a_copy"]
    assert paired([old()], [one, other]) == ["wh.raw.purchases?? wh.raw.sales"]


def test_a_new_table_goes_to_its_best_claim():
    olds = [old(f"wh.raw.{name}") for name in "abc"]
    assert paired(olds, [new("wh.landing.a"), new("wh.landing.b")]) == ["wh.landing.a?", "wh.landing.b?", ""]
    assert paired(olds[:2], [new("wh.raw.d")]) == ["wh.raw.d??", "wh.raw.d??"]


def test_each_of_thousands_that_look_the_same_is_compared_with_a_few():
    index = NewTables(new(f"new.tenant{n}.orders") for n in range(2000))
    found = index.like(old("wh.tenant1999.orders"))
    assert new("new.tenant1999.orders").urn in found
    assert len(found) < 50


def test_moves_compose_and_invert():
    first, second = Change(Kind.MOVE_TABLE, to="b", was="a"), Change(Kind.MOVE_TABLE, to="c", was="b", certain=False)
    rename = Change(Kind.RENAME, "x", "y")
    assert compose([first, rename], [second]) == (replace(second, was="a"), rename)
    assert compose([first, rename], invert([first, rename])) == ()


def test_a_declared_table_comes_before_its_schema():
    moves = {"raw.*": "landing.*", "wh.raw.orders": "purchases"}
    names = [new_name(moves, name) for name in ("eu.wh.RAW.users", "wh.raw.orders", "wh.draw.orders")]
    assert names == ["eu.wh.landing.users", "wh.raw.purchases", None]


@pytest.mark.parametrize("moves", [{"raw.*": "landing"}, {"raw.a*": "raw.b*"}, {"raw.a": ""}, {"a": "A"}])
def test_a_declared_move_that_means_nothing_is_refused(moves):
    with pytest.raises(CascadeError, match="is like neither"):
        parse_config({"moves": moves})
