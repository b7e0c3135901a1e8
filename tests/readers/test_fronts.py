"""Every format through the daemon, `plan`, what-if and `check`. The details of each are in `tests/repair/cases`."""

import json
from pathlib import Path

import pytest
import yaml

from cascade_action.analysis.preview import preview
from cascade_action.catalog.gms import connect
from cascade_action.model.change import Change, Kind
from tests.support.company import BEFORE, KNOWN, ORDERS, RENAMED, STAGING_FILE, STAGING_SQL
from tests.support.moves import move
from tests.support.remotes import git, write_files

FILES = yaml.safe_load(Path(__file__).with_name("readers.yml").read_text())
READERS = {path for path, text in FILES.items() if "wh.raw.orders" in text}
RENAME = "alter table wh.raw.orders rename column user_id to customer_id;\n"


def with_readers(company, files=FILES):
    """The second repository becomes one of readers in every format."""
    company.repos["finance"] = company.github.create_repo("acme/readers", files)
    company.settings["repos"][1] = {"name": "finance", **company.repos["finance"].config()}
    company.datahub.delete(KNOWN)
    return company


@pytest.fixture
def readers(company):
    return with_readers(company)


def proposed(company, files=FILES):
    return {path: text for path in files if (text := company.proposed("finance", path)) != files[path]}


def left(incident):
    return {each.path for progress in incident.progress for each in progress.findings.leftovers}


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_rename_is_one_pull_request_and_ends_with_its_merge_or_a_fix_by_hand(readers, by_hand):
    readers.change(RENAMED)
    readers.settle()
    edited = proposed(readers)
    assert (readers.states(), set(edited)) == (["proposed"], READERS)
    assert all("customer_id" in text for text in edited.values())

    if by_hand:
        readers.repos["finance"].remote.commit({path: text + "\n" for path, text in edited.items()})
    readers.merge(*(["analytics"] if by_hand else []))
    readers.sync()
    assert (readers.states(), readers.pulls("finance")) == (["resolved"], [])


def test_a_drop_that_they_filter_by_goes_to_a_person(readers):
    readers.change(BEFORE.replace(" status", ""))
    readers.settle()
    assert (readers.states(), left(readers.incident()), readers.branches()) == (["needs_person"], READERS, [])


def test_a_drop_that_none_reads_is_harmless(readers):
    readers.change(BEFORE.replace(" coupon", ""))
    readers.settle()
    assert (readers.states(), readers.branches()) == (["harmless"], [])


def test_a_move_changes_the_name_and_nothing_else(readers):
    readers.settings["moves"] = {"raw.orders": "raw.purchases"}
    move(readers)
    readers.settle()
    assert proposed(readers) == {path: FILES[path].replace("raw.orders", "raw.purchases") for path in READERS}
    readers.merge()
    readers.sync()
    assert readers.states() == ["resolved"]


def test_they_follow_a_model_of_another_repository_and_merge_after_it(company):
    files = {path: text.replace("raw.orders", "analytics.stg_orders") for path, text in FILES.items()}
    with_readers(company, files).settings["repos"][0]["strategy"] = "propagate"
    company.repos["analytics"].remote.commit({STAGING_FILE: STAGING_SQL.replace("amount", "amount,\n    status")})
    company.change(RENAMED)
    company.settle()
    assert (company.states(), set(proposed(company, files))) == (["proposed"], READERS)
    assert "[`analytics`]" in company.pull("finance").body.split("Before you merge")[1].splitlines()[0]


def test_what_if_and_a_plan_name_each(readers, tmp_path):
    rename = Change(Kind.RENAME, "user_id", "customer_id")
    incident, _ = preview(readers.reconciler.config, connect(readers.datahub.block), ORDERS, [rename])
    assert {asset.file for asset in incident.impact.assets if asset.repo == "finance"} == READERS

    readers.run("plan", "--table", "raw.orders", "--rename", "user_id=customer_id", "--out", str(tmp_path / "plan"))
    patch = (tmp_path / "plan/patches/finance.patch").read_text().splitlines()
    assert {line.removeprefix("+++ b/") for line in patch if line.startswith("+++")} == READERS


def test_a_migration_fails_its_check_until_each_has_followed(readers, tmp_path):
    del readers.settings["repos"][0]
    readers.settings["repos"][0]["dialect"] = "postgres"
    for urn in list(readers.datahub.all("upstreamLineage")):
        readers.datahub.delete(urn)
    checkout = tmp_path / "checkout"
    git(tmp_path, "init", "-q", "--template=", "-b", "main", checkout)

    def commit(files):
        write_files(checkout, files)
        git(checkout, "add", "-A")
        git(checkout, "commit", "-q", "-m", "Change")
        return git(checkout, "rev-parse", "HEAD").strip()

    def check(head, exits):
        call = ("check", "--repo", str(checkout), "--name", "finance", "--base", base, "--head", head, "--json")
        return json.loads(readers.run(*call, exits=exits))

    base = commit(FILES)
    failed = check(commit({"migrations/V2__rename.sql": RENAME}), exits=3)
    assert failed["verdict"] == "fail"
    assert {path for path in READERS if any(path in each["detail"] for each in failed["breaches"])} == READERS

    readers.approve(Change(Kind.RENAME, "user_id", "customer_id"))
    passed = check(commit(proposed(readers)), exits=0)
    assert (passed["verdict"], passed["gaps"]) == ("pass", [])
