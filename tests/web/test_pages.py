import re
import socket
import subprocess
import sys
from contextlib import closing

import pytest
import requests
from click.testing import CliRunner
from playwright.sync_api import expect

from cascade_action.app import wiring
from cascade_action.cli import main
from tests.support.reading import page_text

FIRST_LINES = r"cells => cells.map(cell => cell.innerText.split('\n')[0])"
READERS_OF_USER_ID = {
    "warehouse.analytics.stg_orders",
    "warehouse.analytics.customer_value",
    "warehouse.finance.monthly_revenue",
    "dags/large_orders.py",
    "finance.view.orders",
    "Revenue by month",
    "Monthly close",
    "Top customers",
    "Customer health",
    "user_id",
    "churn_predictor",
    "churn-endpoint",
}


def written(pipeline):
    """All that a page must leave alone."""
    with closing(wiring.open_journal(pipeline.config)) as journal:
        incidents = journal.incidents()
    refs = [subprocess.check_output(["git", "ls-remote", repo.url]) for repo in pipeline.config.repos]
    return incidents, refs, CliRunner().invoke(main, ["export", "-c", str(pipeline.path)]).stdout


def test_from_the_list_to_the_passport(page):
    page.goto("/")
    expect(page.locator("h2").first).to_contain_text("Needs a person")
    expect(page.locator("nav")).to_contain_text("Demo data")
    page.get_by_role("link", name="warehouse.raw.orders").click()
    expect(page.locator("#repo-analytics .added").first).to_contain_text("customer_id as user_id")
    renamed = ["user_id", "customer_id"]  # in the model and the Looker view, with the DAG between them
    expect(page.locator("#repo-finance mark")).to_have_text([*renamed, "customer_id as ", *renamed])
    expect(page.locator("#repo-finance")).to_contain_text("executed: passed")
    expect(page.locator(".lineage")).to_contain_text("churn-endpoint")
    expect(page.locator("#passport .badge")).to_have_text("VERIFIED")
    page.get_by_role("link", name="Read the passport").click()
    expect(page.locator("#seal")).to_contain_text("agrees with the journal")


def test_a_thousand_assets_are_folded_paged_and_searched(page):
    page.goto("/incidents/huge")
    assert page.locator(".lineage g").count() < 40
    expect(page.locator(".lineage")).to_contain_text("DASHBOARD")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#assets")).to_contain_text("Page 2 of 40")
    page.get_by_role("link", name="team-1 84").click()
    expect(page.locator("#assets")).to_contain_text("Page 1 of 4, 84 in all")
    page.get_by_role("searchbox").fill("MODEL_00013")
    page.keyboard.press("Enter")
    expect(page.locator("#assets td:first-child")).to_have_text(["wh.marts.model_00013 dataset"])


@pytest.mark.parametrize("path", ["/", "/incidents/awkward", "/incidents/awkward/passport", "/what-if?table=<img src>"])
def test_names_stay_text(page, path):
    page.goto(path)
    expect(page.locator("main")).to_contain_text("<img src")
    assert page.locator("main img").count() == 0
    assert "\x1b" not in page.content()


def test_what_if_shows_the_patch_and_writes_nothing(page, pipeline):
    before = written(pipeline)
    page.goto("/what-if")
    page.get_by_label("Table", exact=True).fill("RAW.customers")
    page.get_by_label("Column", exact=True).fill("Country")
    page.get_by_label("New name").fill("country_code")
    page.get_by_role("button").click()
    expect(page.locator("#repo-analytics .added")).to_contain_text("country_code as country")
    expect(page.locator("#assets")).to_contain_text("customer_value")
    expect(page.locator("main")).to_contain_text("country would be renamed to country_code")
    expect(page.locator("#repo-analytics")).to_contain_text("would get a pull request")
    expect(page.locator("main")).not_to_contain_text(re.compile("will be|repair proposed|What it reaches"))
    assert written(pipeline) == before


@pytest.mark.parametrize(
    ("change", "fields", "added"),
    [
        ("Rename or move the table", {"New name": "clients"}, "clients"),
        ("Drop a column, and derive it", {"Column": "country", "SQL that derives it": "right(email, 2)"}, "right("),
    ],
)
def test_what_if_takes_moves_and_derived_columns(page, change, fields, added):
    page.goto("/what-if?table=")
    page.get_by_role("combobox").select_option(label=change)
    for label, value in ({"Table": "raw.customers"} | fields).items():
        page.get_by_role("textbox", name=label, exact=True).fill(value)
    assert page.get_by_role("textbox").count() == len(fields) + 1
    page.get_by_role("button").click()
    expect(page.locator("#repo-analytics .added").first).to_contain_text(added)


def test_a_what_if_links_to_the_open_incident_that_it_depends_on(page):
    page.goto("/what-if?table=raw.orders&change=drop&column=customer_id")
    expect(page.locator("main")).not_to_contain_text("nothing is affected", ignore_case=True)
    assert set(page.locator("#assets td:first-child").evaluate_all(FIRST_LINES)) == READERS_OF_USER_ID
    expect(page.locator("section.card").first).to_have_id("gaps")
    page.locator("#gaps a").first.click()
    expect(page.locator("h1")).to_contain_text("user_id was renamed to customer_id")


def test_a_check_leads_with_its_cause_and_gives_shares_as_the_terminal_does(page):
    page.goto("/checks")
    page.get_by_role("link", name="aaaaaaaaaaaa to bbbbbbbbbbbb").click()
    expect(page.locator("#cause")).to_have_text("wh.discounts: the sum of discount_rate moved.")
    expect(page.locator("#moved td.number")).to_have_text(["0.35", "35", "9,900%", "5%"])
    expect(page.locator("#next")).to_contain_text("--accept REASON")


def test_a_check_shows_its_subject_risk_incidents_and_acceptances(page):
    page.goto("/checks")
    expect(page.locator("tr", has_text="feature/DATA-12345")).to_contain_text("60 → 5")
    page.get_by_role("link", name="feature/DATA-12345").click()
    expect(page.locator("#moved td.number")).to_have_text(["2%", "35%", "33%", "1%"])
    expect(page.locator("#risk-1 .gauge strong")).to_have_text(["60", "5"])
    expect(page.locator("#accepted")).to_contain_text("maria accepted what was not checked: I ran it by hand")
    expect(page.locator("#accepted")).to_contain_text("What li accepted has changed since")
    expect(page.locator("#measurements")).to_contain_text("as it was before incident a1b2c3d4e5f6")
    expect(page.locator("#next")).to_contain_text("--pr N --stack")


def test_every_check_opens_even_that_of_the_first_release(address):
    paths = re.findall(r'href="(/checks/[^"]+)"', requests.get(f"{address}/checks", timeout=30).text)
    assert [requests.get(address + path, timeout=30).status_code for path in paths] == [200] * 3


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("table=nowhere", "has no table nowhere"),
        ("table=raw.odrers", "did you mean warehouse.raw.orders?"),
        ("table=raw.orders&change=retype&column=total_cents&to=bigitn", "did you mean bigint?"),
        ("table=raw.orders&change=retype&column=status&to=varchr(10)", "did you mean varchar(10)"),
        ("table=raw.orders&change=retype&column=status&to=array<bigitn>", "did you mean array<bigint>?"),
        ("table=raw.orders&change=move_table&to=customers", "already has a table"),
        ("table=raw.orders&change=derive&column=status", "Give the SQL"),
        ("table=raw.orders&change=derive&column=status&to=lower(status)", "not a column that the table has now"),
        ("table=raw.customers&column=contry&to=x", "did you mean country?"),
        ("table=raw.customers&change=drop", "Name the column"),
        ("table=raw.customers&change=drop&column=fax", "it has id, email"),
        ("table=raw.customers&column=country", "Give the new name"),
        ("table=raw.customers&column=country&to=EMAIL", "already has a column"),
        ("table=raw.customers&change=retype&column=id&to=int8", "is the same as int8"),
        ("table=raw.customers&change=other", "Choose a change"),
    ],
)
def test_a_mistake_in_the_form_is_explained(address, query, said):
    response = requests.get(f"{address}/what-if?{query}", timeout=30)
    assert response.status_code == 400
    assert said in page_text(response.text)


def test_a_link_from_another_site_only_fills_the_form(address):
    url = f"{address}/what-if?table=raw.customers&change=drop_table"
    assert 'id="lineage"' in requests.get(url, timeout=30).text
    assert 'id="lineage"' not in requests.get(url, headers={"Sec-Fetch-Site": "cross-site"}, timeout=30).text


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("Review.test", 200), ("other.test", 400), ("localhost.other.test", 400)],
)
def test_it_answers_only_to_its_own_names(address, host, status):
    assert requests.get(address, headers={"Host": host}, timeout=30).status_code == status


def test_wrong_addresses_and_methods(address):
    statuses = {"/incidents/none": 404, "/checks/none": 404, "/docs": 404, "/incidents/huge?page=x": 200}
    for path, status in statuses.items():
        assert requests.get(address + path, timeout=30).status_code == status
    assert requests.post(f"{address}/what-if", timeout=30).status_code == 405


def test_a_port_in_use_is_named(pipeline):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "-c", str(pipeline.path), "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1
    assert "choose another --port" in result.stderr


@pytest.mark.parametrize("command", [["serve"], ["demo", "--serve"]])
def test_a_missing_extra_is_named(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "pip install '.[web]'" in result.stderr
