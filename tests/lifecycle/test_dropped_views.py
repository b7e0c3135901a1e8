"""Which removals belong to another incident, and when a mass removal matters."""

from dataclasses import replace

import pytest

from cascade_action.impact.entity import Entity
from cascade_action.impact.views import view_facts
from cascade_action.lifecycle.dropped_views import is_mass_removal_without, views_by_cause
from cascade_action.lifecycle.states import conclude
from cascade_action.model.change import Change, Kind
from cascade_action.model.dataset import ViewFacts
from cascade_action.model.impact import Asset, Basis, Decision, Grade, Impact, Risk
from cascade_action.model.incident import Stage
from cascade_action.model.record import Held, IncidentRecord, NetChange, Phase, RepoStatus
from cascade_action.util.clock import DAY
from tests.support.company import dataset, lineage_aspect, schema_aspect

GONE, DROP, RENAME = Change(Kind.DROP_TABLE), Change(Kind.DROP, "Coupon"), Change(Kind.RENAME, "coupon", "code")
AMONG_MANY = {"phase": Phase.NEW, "inbox": Held("6 tables vanished at once", removed=True)}


def incident(name, change=GONE, time=0, platform="postgres", **fields):
    fields = {"phase": Phase.ACTIVE, "impact": Impact(), **fields}
    return IncidentRecord(name, dataset(name, platform), 0, 0, net=NetChange((), (change,), last_event=time), **fields)


def view(name, on, uses="", is_certain=True, **fields):
    return incident(name, view=ViewFacts((dataset(on),), tuple(uses.split()), is_certain), **fields)


def read_by(name, table="t"):
    path = dataset(table), dataset(name)
    return Impact((Asset(path[1], "dataset", f"wh.{name}", path, Grade.CONFIRMED, Basis.SQL, "", path[:1]),))


def grouped(*records, back=""):
    removed = {each.dataset for each in records if each.net.is_removal and each.id != back}
    return {cause: sorted(each.id for each in views) for cause, views in views_by_cause(records, removed).items()}


@pytest.mark.parametrize(
    ("cause", "removal", "belongs"),
    [
        (incident("t"), view("v", "t"), True),
        (incident("t", DROP), view("v", "t", "id coupon"), True),
        (incident("t", DROP), view("v", "t"), True),
        (incident("t", DROP), view("v", "t", "id"), False),
        (incident("t", DROP, impact=read_by("v")), view("v", "t", "id"), True),  # it only filters on the column
        (incident("t", DROP, impact=read_by("v")), incident("v", view=ViewFacts()), True),  # hard-deleted
        (incident("t", DROP, impact=read_by("v")), incident("v"), False),  # a table
        (incident("t", RENAME), view("v", "t"), False),
        (incident("t"), view("v", "other"), False),
        (incident("t"), view("v", "t", platform="looker"), False),
        (incident("t", time=DAY), view("v", "t"), True),
        (incident("t"), view("v", "t", time=3 * DAY), False),
        (incident("t", phase=Phase.PLANNED), view("v", "t"), False),
        (incident("t", DROP), view("v", "t", **AMONG_MANY), True),
        (incident("t", **AMONG_MANY), view("v", "t", **AMONG_MANY), True),
        (incident("t", **AMONG_MANY), view("v", "t", is_certain=False, **AMONG_MANY), False),
    ],
)
def test_whether_a_removal_belongs_to_a_drop(cause, removal, belongs):
    assert grouped(cause, removal) == grouped(removal, cause) == ({"t": ["v"]} if belongs else {})


def test_views_on_views_belong_to_the_first_cause_and_a_cycle_keeps_one_incident():
    assert grouped(view("w", "v"), view("v", "t"), incident("t", DROP)) == {"t": ["v", "w"]}
    assert grouped(view("w", "v"), view("v", "w")) == {"v": ["w"]}


@pytest.mark.parametrize("back", ["t", "v"])
def test_what_has_returned_is_neither_cause_nor_effect(back):
    assert grouped(incident("t"), view("v", "t"), back=back) == {}


def test_a_table_with_its_views_is_no_mass_removal():
    table, *views = records = [incident(name, **AMONG_MANY) for name in "tuvwxy"]
    assert is_mass_removal_without(records, {table.id: views[:1]})
    assert not is_mass_removal_without(records, {table.id: views})


@pytest.mark.parametrize(
    ("aspects", "expected"),
    [
        ({"subTypes": {"typeNames": ["Table"]}}, None),
        ({"subTypes": {"typeNames": ["Materialized View"]}}, ("", True)),
        (
            {"viewProperties": {"viewLanguage": "SQL", "viewLogic": "select * from t where A"}},
            ("a from id select t where", True),
        ),
        ({"upstreamLineage": lineage_aspect(dataset("v"), dataset("t"), "b")}, ("b id", False)),
    ],
)
def test_what_the_catalog_tells_of_a_view(aspects, expected):
    facts = view_facts(Entity({dataset("v"): {"schemaMetadata": schema_aspect("id"), **aspects}}))
    assert (facts and (" ".join(facts.names), facts.is_certain)) == expected


@pytest.mark.parametrize(
    ("known", "state"),
    [
        ({}, "harmless"),
        ({"impact": read_by("v")}, "held"),
        ({"repos": (RepoStatus("a", Stage.MANUAL),)}, "held"),
        ({"impact": Impact(gaps=("lineage cannot be read",))}, "held"),
        ({"repos": (RepoStatus("a"),)}, "settling"),
        ({"repos": (RepoStatus("a", error="it is out of reach"),)}, "blocked"),
    ],
)
def test_one_of_many_removed_tables_is_harmless_once_nothing_is_known_to_read_it(known, state):
    searched = incident("t", repos=(RepoStatus("a", Stage.CLEAN),), risk=Risk(0, 0, Decision.PASS, ""), **AMONG_MANY)
    assert conclude(replace(searched, **known)).shown.state == state
