import pytest

from cascade_action.config.settings import RepoConfig
from cascade_action.model.check import Evidence, Run
from cascade_action.model.incident import Incident, Progress, Stage
from cascade_action.model.patch import Findings, Leftover
from cascade_action.report.paths import Roots

ROOTS = Roots([RepoConfig(name="shop", url=".", project_dir="transform"), RepoConfig(name="flat", url="..")])


def shown(reason, repo="shop"):
    findings = Findings(("top.sql", "my models/b.sql"), leftovers=(Leftover("models/a.sql", 1, reason),))
    incident = Incident("a1", "urn", 0, 0, progress=(Progress(repo, Stage.MANUAL, findings=findings),))
    return ROOTS.incident(incident).progress[0].findings.leftovers[0].reason


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("the meta in models/a.yml:2 names it", "the meta in transform/models/a.yml:2 names it"),
        ("it depends on shop.model.lkml:3, and", "it depends on transform/shop.model.lkml:3, and"),
        ("used by ../dags/größe.py (jobs/x.py).", "used by dags/größe.py (transform/jobs/x.py)."),
        ("top.sql and my models/b.sql use it", "transform/top.sql and transform/my models/b.sql use it"),
    ],
)
def test_a_path_in_a_reason_starts_at_the_root(reason, expected):
    assert shown(reason) == expected
    assert shown(reason, "flat") == reason


@pytest.mark.parametrize(
    "reason",
    [
        "wh.raw.orders.sql is dropped, and/or 1/2.5 of it",
        "`cat models/a.sql ` and {% include 'parts/x.sql' %}",
        "see https://example.com/a.html, /etc/x.yml and profiles.yml",
    ],
)
def test_other_words_stay(reason):
    assert shown(reason) == reason


def test_a_gap_of_a_check_names_a_model_and_a_migration_from_the_root():
    gaps = ("the run of models/a.sql failed", "db/V2__fee.sql:3 cannot be read")
    evidence = Evidence("shop", "a", "b", 0, runs=(Run("a", "models/a.sql"),), gaps=gaps)
    assert ROOTS.evidence(evidence).gaps == ("the run of transform/models/a.sql failed", gaps[1])
