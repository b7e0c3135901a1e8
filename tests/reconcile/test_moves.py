"""A renamed table, a moved schema and a new URN, from their events to the merge."""

import pytest

from cascade_action.model.urns import DatasetKey
from tests.support.company import BEFORE, ORDERS, RENAMED, STAGING_FILE, USERS, USERS_BEFORE, dataset
from tests.support.moves import PURCHASES, SOURCES_FILE, answer, changes, create, move


def test_a_removal_becomes_a_question_when_its_successor_turns_up_and_a_repair_after_the_answer(company):
    del company.settings["repos"][1]
    company.remove(ORDERS)
    company.settle()
    assert changes(company) == ["drop_table"]

    create(company, PURCHASES, RENAMED)
    company.settle()
    assert changes(company) == ["move_table wh.raw.purchases?", "rename user_id customer_id"]
    assert (company.states(), company.states(PURCHASES), company.branches()) == (["needs_person"], [], [])

    answer(company, "--move-to", "purchases")
    assert "identifier: purchases" in company.proposed("analytics", SOURCES_FILE)
    assert "customer_id as user_id" in company.proposed("analytics", STAGING_FILE)


def test_a_schema_that_moves_is_one_question_and_one_pull_request_in_each_repository(company, webhook):
    company.settings["questions"] = "pull_request"
    tables = {"orders": BEFORE, "users": USERS_BEFORE} | {f"unread_{name}": BEFORE for name in "abcd"}
    for name, columns in tables.items():
        company.add_dataset(dataset(f"raw.{name}"), columns)
        move(company, dataset(f"landing.{name}"), columns, dataset(f"raw.{name}"))
    company.settle()
    assert [company.pull(repo).draft for repo in company.repos] == [True, True]
    assert len(webhook.messages) == 1

    company.merge("finance")
    company.sync()
    assert changes(company, USERS) == ["move_table wh.landing.users"]
    assert changes(company, dataset("raw.unread_a")) == ["move_table wh.landing.unread_a"]
    assert (len(company.pulls("analytics", None)), company.pull("analytics").draft) == (1, False)
    assert "schema: landing" in company.proposed("analytics", SOURCES_FILE)


def test_a_new_urn_takes_the_open_incident_along_and_opens_none(proposed):
    incident, pull = proposed.incident(), proposed.pull("analytics")
    orders, users = (DatasetKey("postgres", f"eu.wh.raw.{name}", "PROD").urn for name in ("orders", "users"))
    move(proposed, orders, RENAMED)
    move(proposed, users, USERS_BEFORE, USERS)
    proposed.settle()

    assert [(each.id, each.dataset, each.state) for each in proposed.journal.incidents()] == [
        (incident.id, orders, "proposed")
    ]
    assert proposed.pull("analytics").number == pull.number


def test_a_second_server_with_the_same_table_hides_no_drop(company):
    create(company, DatasetKey("postgres", "eu.wh.raw.orders", "PROD").urn)
    company.wait(5 * 86400)
    company.remove(ORDERS)
    company.settle()

    assert (changes(company), company.states()) == (["drop_table"], ["needs_person"])


def test_a_table_whose_own_name_changes_case_breaks_its_quoted_readers(company):
    old, new, columns = dataset("raw.Events"), dataset("raw.events"), "event_id:int kind payload"
    company.add_dataset(old, columns)
    for urn, name in ((old, "Events"), (new, "events")):
        company.datahub.put(urn, "datasetProperties", {"name": name})
    company.repos["analytics"].remote.commit({"models/events.sql": 'select event_id from wh.raw."Events"\n'})
    move(company, new, columns, old)
    company.settle()

    assert company.states(old) == ["needs_person"]


def test_a_schema_that_moves_table_by_table_has_one_draft(company):
    company.settings["questions"] = "pull_request"
    del company.settings["repos"][1]
    tables = {name: f"id:int {name}_key {name}_value" for name in ("first", "second", "third")}
    company.repos["analytics"].remote.commit(
        {f"models/m_{name}.sql": f"select id from wh.raw.{name}\n" for name in tables}
    )
    for name, columns in tables.items():
        company.add_dataset(dataset(f"raw.{name}"), columns)
        move(company, dataset(f"landing.{name}"), columns, dataset(f"raw.{name}"))
        company.settle()
    assert len(company.pulls("analytics", None)) == 1

    company.merge("analytics")
    company.sync()
    assert "wh.landing.third" in company.proposed("analytics", "models/m_third.sql")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("macros/op.sql", "{% macro op() %}{% for t in ['orders'] %}{{ source('shop', t) }}{% endfor %}{% endmacro %}"),
        ("selectors.yml", "selectors:\n  - name: nightly\n    definition: 'source:shop.orders+'\n"),
    ],
)
def test_a_table_leaves_its_source_only_if_all_that_names_it_there_can_follow(company, path, text):
    company.settings["moves"] = {"raw.orders": "landing.orders"}
    company.repos["analytics"].remote.commit({path: text})
    move(company, dataset("landing.orders"))
    company.settle()

    reasons = [each.reason for each in company.incident().progress[0].findings.leftovers]
    assert (company.pulls("analytics"), any(path in reason for reason in reasons)) == ([], True)
