"""A renamed table, a moved schema and a new URN, from their events to the merge."""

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
