"""The daemon, `check`, `plan`, what-if and `fix` say the same of one change."""

import json

import pytest
from click.testing import CliRunner

from cascade_action.app import what_if
from cascade_action.app.check import Check, CheckRequest
from cascade_action.catalog.gms import connect
from cascade_action.cli import main
from cascade_action.config import pipeline_file
from cascade_action.model.change import Change, Kind
from cascade_action.plan.planning import Request, make_plan
from tests.support.company import (
    BEFORE,
    KNOWN_FILE,
    ORDERS,
    RENAMED,
    SPEND,
    STAGING,
    STAGING_FILE,
    TOP_FILE,
    dataset,
)

RENAME = Change(Kind.RENAME, "user_id", "customer_id")
CITIES = "select o.address.city from {{ source('shop', 'orders') }} o\n"
SPEND_FILE = "models/fct_spend.sql"


def by_the_daemon(company, columns):
    company.change(columns)
    company.settle()
    return company.incident()


def by_plan(company, change):
    request = Request(changes=(change,), table="raw.orders")
    return make_plan(request, company.reconciler.config, connect(company.datahub.block)).preview


def by_what_if(company, change):
    form = what_if.Form("raw.orders", change.kind, change.column, change.to or "")
    return what_if.answer(form, company.reconciler.config, connect(company.datahub.block))


def by_check(company, change):
    """Of a migration, which is kept in a repository of its own."""
    clause = f"rename column {change.column} to {change.to}" if change.to else f"drop column {change.column}"
    repo = company.github.create_repo("acme/migrations", {"README.md": "Migrations.\n"})
    repo.remote.commit({"0002.sql": f"alter table wh.raw.orders {clause};\n"}, branch="migrate")
    entries = company.settings["repos"]
    company.settings["repos"] = [*entries, {"name": "migrations", "dialect": "postgres", **repo.config()}]
    pipeline = pipeline_file.load(company.pipeline_file())
    company.settings["repos"] = entries
    request = CheckRequest(company.folder, "migrations", pr=repo.open_pull("migrate").number)
    return Check(pipeline, request).judge()[0]


def by_fix(company, repo, table, *flags):
    schemas = company.datahub.all("schemaMetadata").items()
    proposals = [
        {"entityType": "dataset", "entityUrn": urn, "changeType": "UPSERT", "aspectName": "schemaMetadata"}
        | {"aspect": {"json": aspect}}
        for urn, aspect in schemas
    ]
    (catalog := company.folder / "catalog.json").write_text(json.dumps(proposals))
    folder = company.repos[repo].remote.clone(company.folder / repo)
    arguments = ["fix", str(folder), "--table", table, "--catalog", str(catalog), "--json", *flags]
    printed = json.loads(CliRunner().invoke(main, arguments, catch_exceptions=False).stdout)
    return printed["diff"], [(each["path"], each["line"], each["reason"]) for each in printed["manual"]]


def repairs(progress):
    """Each repository's diff and leftovers."""
    return {
        each.repo: (each.findings.diff, [(place.path, place.line, place.reason) for place in each.findings.leftovers])
        for each in progress
    }


def reach(found):
    """The assets and the risk of an incident, or of a checked table."""
    assets = {asset.urn: (asset.grade, asset.repo, asset.file) for asset in found.impact.assets}
    return assets, found.risk.original, found.risk.residual, found.risk.decision


@pytest.mark.parametrize(
    ("change", "after", "flags", "flags_downstream"),
    [
        (RENAME, RENAMED, "--rename user_id=customer_id --strategy propagate", "--rename user_id=customer_id"),
        (Change(Kind.DROP, "amount"), BEFORE.replace(" amount:numeric", ""), "--drop amount", "--drop spend"),
    ],
    ids=["rename", "drop"],
)
def test_the_ways_in_agree_on_a_change_that_crosses_repositories(company, change, after, flags, flags_downstream):
    company.read_across_repositories()
    company.add_dataset(dataset("finance.top"), "user_id:int spend:numeric", SPEND, "user_id spend")
    company.repos["analytics"].remote.commit(
        {
            SPEND_FILE: "select user_id, amount as spend from {{ ref('stg_orders') }}\n",
            "dags/export.py": 'run("select user_id, amount from wh.raw.orders")\n',
            "jobs/Export.scala": 'spark.sql("select user_id, amount from wh.raw.orders")\n',
        }
    )
    planned, asked, checked = by_plan(company, change), by_what_if(company, change), by_check(company, change)
    fixed = {
        "analytics": by_fix(company, "analytics", "wh.raw.orders", *flags.split()),
        "finance": by_fix(company, "finance", "wh.analytics.fct_spend", *flags_downstream.split()),
    }
    incident = by_the_daemon(company, after)

    found = [(each.findings.changed, [place.path for place in each.findings.leftovers]) for each in incident.progress]
    edited, left = (["dags/export.py"], []) if change is RENAME else ([], ["dags/export.py"])
    assert found == [((*edited, SPEND_FILE, STAGING_FILE), [*left, "jobs/Export.scala"]), ((TOP_FILE,), [])]
    assert {STAGING, SPEND, dataset("finance.top")} < reach(incident)[0].keys()
    others = {"plan": planned.progress, "what-if": asked.progress, "check": checked.repairs}
    for way, repaired in {"fix": fixed, **{way: repairs(each) for way, each in others.items()}}.items():
        assert repaired == repairs(incident.progress), way
    for way, other in {"plan": planned, "what-if": asked, "check": checked.tables[0]}.items():
        assert reach(other) == reach(incident), way


def test_a_nested_fields_new_name_stays_within_its_parent(company):
    nested, change = (
        f"address:struct address.city address.zip:int {BEFORE}",
        Change(Kind.RENAME, "address.city", "town"),
    )
    company.add_dataset(ORDERS, nested)
    company.repos["finance"].remote.commit({KNOWN_FILE: CITIES})
    planned, asked = by_plan(company, change), by_what_if(company, change)
    fixed = by_fix(company, "finance", "wh.raw.orders", "--rename", "address.city=town")
    incident = by_the_daemon(company, nested.replace("city", "town"))
    assert "o.address.town as city" in fixed[0]
    for each in (planned, asked, incident):
        assert [(c.column, c.to) for c in each.changes] == [("address.city", "address.town")]
        assert repairs(each.progress)["finance"] == fixed


def test_an_answer_about_a_nested_field_is_read_in_the_same_way(company):
    company.add_dataset(ORDERS, f"{BEFORE} address:struct address.city")
    company.repos["finance"].remote.commit({KNOWN_FILE: CITIES})
    incident = by_the_daemon(company, f"{BEFORE} address:struct address.town")
    company.run("decide", incident.id, "--rename", "address.city=town")
    company.wait(1)
    assert company.incident().answers == {"address.city": "address.town"}


@pytest.mark.parametrize("way", [by_plan, by_what_if])
def test_an_unreachable_repository_is_a_gap_in_a_preview(company, way):
    company.cut_off("analytics")
    preview = way(company, RENAME)
    assert {each.repo: each.findings.changed for each in preview.progress} == {
        "analytics": (),
        "finance": (KNOWN_FILE,),
    }
    assert ["analytics" in gap for gap in preview.impact.gaps] == [True]
    assert (preview.risk.exposed, preview.risk.decision in ("REVIEW", "BLOCK")) == ({STAGING, SPEND}, True)


def test_the_plan_command_names_the_repository_that_it_could_not_search(company):
    company.cut_off("analytics")
    printed = company.run("plan", "rename user_id to customer_id in raw.orders")
    assert "analytics was not searched" in " ".join(printed.split())


def test_an_unreachable_repository_keeps_a_check_from_passing(company):
    company.cut_off("analytics")
    evidence = by_check(company, Change(Kind.DROP, "coupon"))
    assert evidence.verdict == "inconclusive"
    assert any(gap.startswith("analytics was not searched") for gap in evidence.gaps)


@pytest.mark.parametrize("way", [by_plan, by_what_if, by_check])
def test_a_drop_reaches_the_readers_whose_repairs_are_still_open(company, way):
    opened = by_the_daemon(company, RENAMED)
    found = way(company, Change(Kind.DROP, "customer_id"))
    [found] = getattr(found, "tables", [found])
    assert {asset.urn for asset in found.impact.assets} == {asset.urn for asset in opened.impact.assets} != set()
    assert found.risk.residual == found.risk.original > 0
    assert any(gap.startswith(f"incident {opened.id} is open") for gap in found.impact.gaps)
