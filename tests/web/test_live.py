"""The pages of a pipeline that works with the stand-ins for DataHub and GitHub."""

import re
import shlex
import threading
from urllib.parse import quote

import pytest
import requests
import uvicorn
from click.testing import CliRunner

from cascade_action.cli import main
from cascade_action.config import pipeline_file
from cascade_action.model.passport import passport_urn
from cascade_action.web import pages, server
from cascade_action.web.site import Site
from tests.support.company import (
    KNOWN_FILE,
    KNOWN_SQL,
    MODELS,
    ORDERS,
    RENAMED,
    SOURCES,
    STAGING,
    STAGING_FILE,
    STAGING_SQL,
)
from tests.support.reading import links, page_text

CATALOG = "https://catalog.example"
BUYERS_SQL = STAGING_SQL.replace("user_id", "user_id as buyer_id")
UNREPAIRABLE = {KNOWN_FILE: None, "export.sh": "psql -c 'select user_id from wh.raw.orders'\n"}


@pytest.fixture
def get(company):
    """Fetches a page. The server starts with the first, so a test may change the settings until then."""
    company.settings["catalog_url"] = CATALOG
    running = []

    def fetch(path=None):
        if not running:
            site = Site(pipeline_file.load(company.pipeline_file()), company.journal)
            serving = uvicorn.Server(uvicorn.Config(server.application(site, ()), log_level="warning", ws="none"))
            running.extend((serving, threading.Thread(target=serving.run, args=([listener],))))
            running[1].start()
        path = path or f"/incidents/{company.incident().id}"
        response = requests.get(f"http://127.0.0.1:{listener.getsockname()[1]}{path}", timeout=30)
        assert response.status_code == 200, response.text
        return response.text

    with server.listen("127.0.0.1", 0) as listener:
        yield fetch
        if running:
            running[0].should_exit = True
            running[1].join()


def rename(company):
    company.change(RENAMED)
    company.settle()


def only_check(get):
    (path,) = re.findall(r'href="(/checks/[^"]+)"', get("/checks"))
    return path


def commands(page):
    return [page_text(each) for each in re.findall(r'<div class="command">.*?<pre>(.*?)</pre>', page, re.DOTALL)]


def paste(page, flag):
    """Runs the command with this flag just as the page gives it."""
    (command,) = {each for each in commands(page) if flag in each.split()}
    result = CliRunner().invoke(main, shlex.split(command)[1:], catch_exceptions=False)
    assert result.exit_code in (0, 3), result.output


def test_links_lead_to_the_forge_and_the_catalog_and_the_passport_is_the_servers(company, get):
    rename(company)
    incident = company.incident()
    pulls = {each.pull_request.url for each in incident.progress}
    assert {url.partition("/acme/")[2] for url in pulls} == {"analytics/pull/1", "finance/pull/1"}
    in_catalog = {f"{CATALOG}/dataset/{quote(urn, safe='')}" for urn in (ORDERS, STAGING)}
    assert links(get()) >= pulls | in_catalog
    assert "Passport VERIFIED" in page_text(get())

    urn, path = passport_urn(incident.id), f"/incidents/{incident.id}/passport"
    assert links(get(path)) >= {*pulls, f"{CATALOG}/document/{quote(urn, safe='')}"}

    stored = company.datahub.get(urn, "documentInfo")
    company.datahub.put(urn, "documentInfo", stored | {"title": "All is well"})
    assert re.search('role="alert"><p>[^<]*someone edited it', get())
    assert ">VERIFIED<" not in get()

    text = stored["contents"]["text"].replace("**State:**", "All is well. **State:**")
    company.datahub.put(urn, "documentInfo", stored | {"contents": {"text": text}})
    for page in (get(), get(path)):
        assert "was altered after Cascade wrote it" in page_text(page)
        assert "ALTERED" in page
        assert ">VERIFIED<" not in page
    assert 'role="alert"' in get()
    assert "All is well." in get(path)

    company.datahub.put(urn, "status", {"removed": True})
    assert "Passport MISSING" in page_text(get())
    company.datahub.delete(urn)
    assert "Passport MISSING" in page_text(get())


def test_a_catalog_that_does_not_answer_neither_holds_the_page_up_nor_verifies(company, get, monkeypatch):
    rename(company)
    monkeypatch.setattr(pages, "_AUDIT_SECONDS", 0.1)
    answering = threading.Event()
    company.datahub.before("*", answering.wait)
    try:
        said = page_text(get())
    finally:
        answering.set()
    assert "Passport not checked" in said
    assert "customer_id as user_id" in said


def test_a_declined_repair_is_proposed_again_by_the_command_on_its_page(company, get):
    rename(company)
    company.repos["finance"].close(company.pull("finance"))
    company.sync()
    assert "finance: a person closed the pull request Next: Reopen it" in page_text(get())

    paste(get(), "--retry")
    assert "An answer is waiting for the next pass A person asked to try again." in page_text(get())
    assert "declined an answer is waiting" in page_text(get("/"))
    company.wait(1)
    assert company.states() == ["proposed"]
    assert "waiting" not in get() + get("/")


def test_a_blocked_incident_says_what_to_do(company, get):
    company.cut_off("finance")
    rename(company)
    assert company.states() == ["blocked"]
    assert "Next: Remove the cause; cascade doctor examines" in page_text(get())
    company.github.heal()
    paste(get(), "--retry")
    company.wait(1)
    assert company.states() == ["proposed"]


def test_a_failed_build_is_run_again_by_the_command_on_its_page(company, get):
    company.settings["repos"][0]["verify_command"] = f"test -e {company.folder}/warehouse_is_up"
    rename(company)
    assert "Next: Read the build's output" in page_text(get())
    (company.folder / "warehouse_is_up").touch()
    paste(get(), "--retry")
    company.wait(1)
    assert "own build: passed" in page_text(get())


def test_an_incident_with_only_unprotected_assets_is_dismissed_by_the_command_on_its_page(company, get):
    company.add_dataset(ORDERS.replace("raw.orders", "growth.buyers"), "user_id:int", ORDERS, "user_id")
    rename(company)
    assert "No repair protects 1 dataset (no owner): wh.growth.buyers Next: Tell their owners" in page_text(get())
    paste(get(), "--dismiss")
    company.wait(1)
    assert company.states() == ["proposed"]


def test_a_dismissal_does_not_pass_for_a_repair(company, get):
    company.repos["finance"].remote.commit(UNREPAIRABLE)
    rename(company)
    company.decide("dismiss")
    left = "A person dismissed what was left, so code in finance stays unrepaired."
    for said in (page_text(get()), company.passport_text(), company.run("explain", company.incident().id)):
        assert f"A pull request is open in analytics. {left}" in " ".join(said.split())
        assert "every broken model" not in said
    company.merge("analytics")
    company.sync()
    assert company.states() == ["resolved"]
    assert left in page_text(get())
    assert "Nothing that Cascade knows of" not in get()


def test_paths_start_at_the_repositorys_root(company, get):
    project = {"dbt_project.yml": "name: finance\n", "models/sources.yml": SOURCES, KNOWN_FILE: KNOWN_SQL}
    moved = {f"transform/{path}": text for path, text in project.items()}
    company.repos["finance"].remote.commit(dict.fromkeys(project) | moved | UNREPAIRABLE)
    company.settings["repos"][1]["project_dir"] = "transform"
    asked = get("/what-if?table=raw.orders&column=user_id&to=customer_id")
    rename(company)
    for said in map(page_text, (asked, get())):
        assert "finance, export.sh:1" in said
        assert f"transform/{KNOWN_FILE} bound: passed" in said
        assert said.count(KNOWN_FILE) == said.count(f"transform/{KNOWN_FILE}") > 1
        assert "../" not in said
    passport = page_text(get(f"/incidents/{company.incident().id}/passport"))
    assert "VERIFIED" in passport
    assert passport.count(KNOWN_FILE) == passport.count(f"transform/{KNOWN_FILE}") > 1
    assert "../" not in passport


def test_so_do_those_of_a_check(company, get):
    analytics, spend = company.repos["analytics"], "models/fct_spend.sql"
    project = {"dbt_project.yml": "name: analytics\n", "models/sources.yml": SOURCES, **MODELS["analytics"]}
    analytics.remote.commit(dict.fromkeys(project) | {f"transform/{path}": text for path, text in project.items()})
    company.settings["repos"][0]["project_dir"] = "transform"
    hooked = project["dbt_project.yml"] + "on-run-start: ['drop table raw.users']\n"
    analytics.remote.commit({f"transform/{STAGING_FILE}": BUYERS_SQL, "transform/dbt_project.yml": hooked}, branch="b")
    number = analytics.open_pull("b").number
    printed = company.run("check", "--name", "analytics", "--pr", str(number), exits=3)
    for said in (page_text(get(only_check(get))), printed):
        assert said.count(spend) == said.count(f"transform/{spend}") > 1
        assert said.count("dbt_project.yml") == said.count("transform/dbt_project.yml") > 0


def test_a_what_if_does_not_speak_of_the_past(company, get):
    company.repos["finance"].remote.commit({"export.sh": UNREPAIRABLE["export.sh"]})
    for change, reason in (("drop", "user_id is dropped, and"), ("rename", "user_id becomes customer_id, and")):
        said = page_text(get(f"/what-if?table=raw.orders&change={change}&column=user_id&to=customer_id"))
        assert reason in said
        assert not re.search("was (dropped|renamed)|is now|what changed", said)


def test_a_what_if_leads_with_its_gaps_and_is_no_pass(company, get):
    company.cut_off("finance")
    said = page_text(get("/what-if?table=raw.users&change=drop&column=country"))
    assert re.search("Would affect Not known.*Evidence is missing, so more may be affected finance was not", said)
    assert not re.search("nothing is affected|No affected asset| pass |cascade decide [0-9a-f]", said, re.IGNORECASE)


def test_a_check_offers_its_whole_patch_and_then_links_to_it(company, get):
    analytics = company.repos["analytics"]
    analytics.remote.commit({STAGING_FILE: BUYERS_SQL}, branch="buyers")
    number = analytics.open_pull("buyers").number
    company.run("check", "--name", "analytics", "--pr", str(number), exits=3)
    assert re.search(r"buyers analytics .* fail \S*stg_orders: .* \d+ → 0", page_text(get("/checks")))

    path = only_check(get)
    assert "analytics Cascade has the whole patch" in page_text(get(path))
    assert "by hand" not in get(path)
    assert f"{CATALOG}/dataset/{quote(STAGING, safe='')}" in links(get(path))
    paste(get(path), "--stack")
    pulls = {url.partition("/acme/")[2] for url in links(get(path)) if "/acme/" in url}
    assert (pulls, commands(get(path))) == ({"analytics/pull/1", "analytics/pull/2"}, [])
