"""A file that Cascade cannot repair, and that names the table and the old column, is left to a person."""

import pytest

from tests.support.company import COUPONS_FILE, COUPONS_SQL, DROPPED, MODELS, SOURCES

READERS = {  # each names the column on its second line
    "dags/export.py": 'import db\ndb.run("select coupon from wh.raw.orders")\n',
    "jobs/Export.scala": 'val orders = spark.table("wh.raw.orders")\nval codes = orders.select("coupon")\n',
    "scripts/export.sh": '#!/bin/sh\npsql -c "select coupon from raw.orders"\n',
    "views/orders.view.lkml": "view: v { sql_table_name: raw.orders ;;\ndimension: d { sql: ${TABLE}.coupon ;; } }\n",
}
SCRIPT = READERS["dags/export.py"]


def project(name, folder):
    files = {"dbt_project.yml": f"name: {name}\n", "models/sources.yml": SOURCES, **MODELS[name]}
    return {f"{folder}/{path}": text for path, text in files.items()}


def drop_coupon(company):
    company.change(DROPPED)
    company.settle()


def leftovers(company):
    unrepaired = (each for each in company.incident().progress if each.stage != "mended")
    return sorted((each.repo, place.path, place.line) for each in unrepaired for place in each.findings.leftovers)


def test_readers_in_other_languages_are_leftovers_until_they_are_fixed_by_hand(company):
    remote = company.repos["analytics"].remote
    remote.commit(READERS)
    drop_coupon(company)
    assert leftovers(company) == [("analytics", path, 2) for path in READERS]
    assert (company.passports(), company.branches()) == ([("needs_person", "VERIFIED")], [])
    assert all(path in company.passport_text() for path in READERS)
    assert company.incident().risk.residual > 0

    remote.commit({path: text.replace("coupon", "status") for path, text in READERS.items() if text != SCRIPT})
    company.wait(300)
    assert (company.states(), leftovers(company)) == (["needs_person"], [("analytics", "dags/export.py", 2)])
    remote.commit({"dags/export.py": None})
    company.wait(300)
    assert (company.states(), company.stages()) == (["resolved"], {"analytics": "mended", "finance": "clean"})


def test_a_leftover_outlasts_the_merge_until_it_is_dismissed(company):
    company.repos["analytics"].remote.commit({"dags/export.py": SCRIPT, COUPONS_FILE: COUPONS_SQL})
    drop_coupon(company)
    assert "dags/export.py" in company.pull("analytics").body
    company.merge("analytics")
    company.sync()
    assert company.states() == ["needs_person"]
    company.decide("dismiss")
    assert company.states() == ["resolved"]


def test_prose_and_excluded_files_are_neither_reported_nor_edited(company):
    archived = {"archive/export.py": SCRIPT, "models/old/coupons.sql": COUPONS_SQL, "models/old/bad.sql": b"\xff\x00"}
    company.repos["analytics"].remote.commit({**archived, "README.md": SCRIPT})
    company.settings["repos"][0]["exclude"] = ["archive/**", "models/old/**"]
    drop_coupon(company)
    assert (company.states(), leftovers(company), company.branches()) == (["harmless"], [], [])


@pytest.mark.parametrize("entries", [["analytics"], ["analytics", "finance"]], ids=["one entry", "two entries"])
def test_the_whole_repository_is_searched_and_each_file_is_reported_once(company, entries):
    readers = dict.fromkeys(("analytics/load.py", "dags/export.py", "finance/load.py"), SCRIPT)
    files = project("analytics", "analytics") | project("finance", "finance") | readers
    repo = company.github.create_repo("acme/data", files | {"adhoc/codes.sql": "\nselect coupon from wh.raw.orders\n"})
    company.settings["repos"] = [{"name": name, "project_dir": name, **repo.config()} for name in entries]
    drop_coupon(company)
    assert leftovers(company) == sorted(
        [
            ("analytics", "../adhoc/codes.sql", 2),
            ("analytics", "../dags/export.py", 2),
            ("analytics", "load.py", 2),
            ("finance", "load.py", 2) if "finance" in entries else ("analytics", "../finance/load.py", 2),
        ]
    )
    assert (company.states(), repo.pulls) == (["needs_person"], [])
