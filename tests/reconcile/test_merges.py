"""How the daemon takes merged commits as evidence. What they show is in tests/check/test_merges.py."""

import pytest

from cascade_action.util import metrics
from tests.reconcile.test_side_by_side import finish_all, hanging, hurried, passes_until
from tests.support.company import DOUBTFUL, KNOWN, RENAMED, STAGING_FILE, USERS, USERS_RENAMED, dataset
from tests.support.merges import add_application, merge, open_pull
from tests.support.moves import PURCHASES, changes, move
from tests.support.schemas import brief


def migration(*actions, table="raw.orders", version=2):
    return {f"db/V{version}__change.sql": "".join(f"alter table {table} {action};\n" for action in actions)}


RENAME = migration("rename column amount to fee")


@pytest.fixture
def app(company):
    company.settings["questions"] = "pull_request"
    company.settings["repos"].pop()  # finance, which adds nothing here
    company.datahub.delete(KNOWN)
    return add_application(company)


def shown(company):
    return (
        company.states(),
        brief(company.incident().changes),
        [pull.draft for pull in company.pulls("analytics", None)],
    )


def readings():
    return metrics.MERGE_READINGS._value.get()


@pytest.mark.parametrize("how", ["squash", "rebase"])
def test_a_pull_request_counts_as_it_was_in_the_end(company, app, how):
    merge(app, open_pull(app, migration("rename column amount to total"), RENAME), how)
    company.change(DOUBTFUL)
    company.settle()
    assert shown(company) == (["proposed"], "amount>fee", [False])


def test_a_real_drop_beside_an_addition_is_no_question(company, app):
    app.remote.commit(migration("drop column amount", "add column fee numeric"))
    company.change(DOUBTFUL)
    company.settle()
    drop, _ = company.incident().changes
    assert (brief(company.incident().changes), "drops it, and adds fee" in drop.evidence[0]) == ("-amount +fee", True)
    company.decide("answer", amount="fee")
    assert brief(company.incident().changes) == "amount>fee"


def test_a_merge_after_the_event_answers_the_draft_and_only_news_is_read(company, app):
    company.change(RENAMED)
    before = readings()
    company.settle()
    assert readings() == before

    company.change(DOUBTFUL)
    company.settle()
    assert (brief(company.incident().changes), readings()) == ("amount>fee?", before + 2)
    app.remote.commit({"README.md": "The shop, again.\n"})
    company.wait(300)
    assert readings() == before + 2

    app.remote.commit(RENAME)
    company.wait(300)
    assert (company.states(), company.pull("analytics").draft, readings()) == (["proposed"], False, before + 3)


def test_renames_of_most_columns_are_no_fault(company, app, webhook):
    names = {"user_id": "who", "status": "step", "coupon": "deal", "amount": "fee"}
    app.remote.commit(migration(*(f"rename column {old} to {new}" for old, new in names.items())))
    company.change("order_id:int who:int step deal fee:numeric")
    company.settle()
    assert (company.states(), webhook.messages) == (["proposed"], [])
    assert {each.column: each.to for each in company.incident().changes} == names


def test_a_table_is_followed_through_its_new_names_with_its_columns(company, app, webhook):
    app.remote.commit(migration("rename to sales"))
    app.remote.commit(migration("rename to purchases", table="raw.sales", version=3))
    app.remote.commit(migration("rename column amount to fee", table="raw.purchases", version=4))
    move(company, PURCHASES, DOUBTFUL)
    company.settle()
    assert changes(company) == ["move_table wh.raw.purchases", "rename amount fee"]
    assert (company.states(), company.pull("analytics").draft, webhook.messages) == (["proposed"], False, [])


@pytest.mark.parametrize(("written", "ingested"), [("orders_bak", "orders_bak"), ("sales", "purchases")])
def test_a_move_to_a_backup_or_to_another_table_stays_a_question(company, app, written, ingested):
    app.remote.commit(migration(f"rename to {written}"))
    move(company, dataset(f"raw.{ingested}"))
    company.settle()
    assert changes(company) == [f"move_table wh.raw.{ingested}?"]


def test_nobody_is_asked_what_a_slow_repository_is_about_to_tell(company, app, webhook):
    app.remote.commit(RENAME)
    hurried(company, fetch=0.3)
    with hanging(company, "acme/app"):
        company.change(DOUBTFUL)
        company.change(USERS_RENAMED, USERS)
        company.settle()
        passes_until(company, lambda: company.states(USERS) == ["proposed"])
        assert "among the merges of app" in company.incident().reason
        assert STAGING_FILE not in company.repos["analytics"].remote.changed(company.pull("analytics").branch)
    finish_all(company)
    assert shown(company) == (["proposed"], "amount>fee", [False, False])
    assert webhook.messages == []


def test_a_repository_that_stays_slow_is_not_waited_for_long(company, app):
    app.remote.commit(RENAME)
    hurried(company, fetch=0.3)
    with hanging(company, "acme/app"):
        company.change(DOUBTFUL)
        company.settle()
        company.wait(121)
        passes_until(company, lambda: company.pulls("analytics"))
        assert shown(company) == (["needs_person"], "amount>fee?", [True])
    finish_all(company)
    assert shown(company) == (["proposed"], "amount>fee", [False])


def test_a_dead_repository_is_not_waited_for_and_is_read_when_it_is_back(company, app):
    app.remote.commit(RENAME)
    company.cut_off("app")
    company.change(DOUBTFUL)
    company.settle()
    assert shown(company)[1:] == ("amount>fee?", [True])
    company.github.heal()
    company.wait(300)
    assert shown(company) == (["proposed"], "amount>fee", [False])
