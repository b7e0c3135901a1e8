"""Every report shows the same tasks, the same searches and the same risk."""

import html
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt
from rich.console import Console
from starlette.requests import Request

from cascade_action import report
from cascade_action.config.settings import Config
from cascade_action.model.change import Strategy
from cascade_action.model.check import Evidence
from cascade_action.model.impact import Decision
from cascade_action.model.incident import Progress, Stage, State
from cascade_action.model.patch import Coverage, Leftover
from cascade_action.model.plan import Migration, Plan, PlanFile, Script
from cascade_action.report import check, terminal
from cascade_action.report.audit import Audit, Seal
from cascade_action.report.data import incident_data
from cascade_action.report.plan import plan_files, plan_story
from cascade_action.report.standing import state_sentence
from cascade_action.report.view import reasons_for_a_person
from cascade_action.web import pages
from cascade_action.web.site import Site
from tests.support.incidents import FINDINGS, RENAME, incident
from tests.support.reading import links, page_text

USUAL = incident()
DOUBT = replace(RENAME, certain=False)
LEFTOVER = replace(FINDINGS, leftovers=(Leftover("../jobs/export.py", 7, "names the table and the column"),))
UNPROTECTED = replace(USUAL.risk, assets=(USUAL.risk.assets[0], replace(USUAL.risk.assets[1], shielded=False)))
GAP = replace(USUAL.impact, gaps=("the walk stopped at depth 20",))
COVERAGE = Coverage(("dbt", "SQL"), parsed=1200, as_text=1, passed_over=(("vendored", 40), ("prose", 12)))
CLEAN = Progress("finance", Stage.CLEAN, coverage=COVERAGE)
BLOCKED = Progress("growth", Stage.BLOCKED, reason="git cannot reach it", coverage=COVERAGE)
PROPOSED = USUAL.progress[0]


def needy(**more):
    return incident(**{"state": State.NEEDS_PERSON} | more)


# By kind: an incident, the text of its one task, and the reason for its state.
TASKS = {
    "hold": (incident(state=State.HELD), "Is the change real, or an ingestion fault?", None),
    "repository": (needy(progress=(BLOCKED,)), "growth: git cannot reach it", "growth: git cannot reach it"),
    "blocked": (incident(state=State.BLOCKED, reason="the catalog is down"), "the catalog is down", None),
    "declined": (
        incident(state=State.DECLINED, progress=(replace(PROPOSED, stage=Stage.DECLINED),)),
        "analytics: a person closed the pull request",
        None,
    ),
    "question": (needy(changes=(DOUBT,)), "Was user_id renamed to customer_id?", "was user_id renamed to customer_id?"),
    "leftover": (
        needy(progress=(replace(PROPOSED, findings=LEFTOVER),)),
        "analytics, ../jobs/export.py:7: names the table and the column",
        "Cascade could not repair 1 place",
    ),
    "merged_early": (
        needy(is_planned=True, progress=(Progress("analytics", Stage.REPAIRED, findings=LEFTOVER),)),
        "the repair is merged in analytics, but the planned change has not been made yet",
        "the repair is merged in analytics, but the planned change has not been made yet",
    ),
    "unshielded": (
        needy(risk=UNPROTECTED),
        "No repair protects 1 dashboard (no owner): Sales",
        "no repair protects 1 affected asset",
    ),
    "gap": (
        needy(impact=GAP, progress=(CLEAN,)),
        "Evidence is missing: the walk stopped at depth 20",
        "the walk stopped at depth 20",
    ),
}


def printed(renderable):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def rendered(markdown):
    return html.unescape(MarkdownIt().render(markdown))


def shown(found):
    """What the passport, the terminal and the page say, as text."""
    journal = SimpleNamespace(find=lambda _: SimpleNamespace(incident=found), timeline=lambda _: [], decisions=dict)
    site = Site(SimpleNamespace(config=Config(), written={}, path=Path("/cascade.yaml")), journal)
    app = SimpleNamespace(state=SimpleNamespace(site=site))
    request = Request({"type": "http", "app": app, "path": "/", "query_string": b"", "headers": []})
    page = pages.incident(request, found.id).body.decode()
    return {
        "passport": rendered(report.passport(found, None).text),
        "terminal": printed(terminal.story(found, [], Audit(Seal.DRY_RUN, ""), None)),
        "page": " ".join((page_text(page), *links(page))),
    }


def pull_request(found):
    findings = found.progress[0].findings
    return report.pull_request_wording("analytics", [found], findings, report.Context(Strategy.BRIDGE)).body


@pytest.mark.parametrize("kind", TASKS)
def test_every_report_shows_the_same_task(kind):
    found, text, reason = TASKS[kind]
    (task,) = incident_data(found)["tasks"]
    assert (task["kind"], task["text"]) == (kind, text)
    assert len(task["commands"]) == {"hold": 2, "question": 2, "declined": 2, "leftover": 0, "merged_early": 0}.get(
        kind, 1
    )
    sections = {name: said.partition("Needs a person")[2] for name, said in shown(found).items()}
    for name, said in (sections | {"alert": report.alert(found, None).partition("•")[2]}).items():
        for line in (text, task["advice"].partition("`")[0], *(each.partition("  #")[0] for each in task["commands"])):
            assert line in said, name
    assert reasons_for_a_person(found) == ([reason] if reason else [])


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("question", "Was `user_id` renamed to `customer_id` in"),
        ("leftover", "`../jobs/export.py:7`"),
        ("unshielded", "`Sales`"),
    ],
)
def test_a_pull_request_shows_the_tasks_that_concern_it(kind, said):
    found = TASKS[kind][0]
    section = pull_request(found).partition("### Needs a person")[2]
    # Other teams' assets are not for one repository's reviewer to dismiss.
    for part in (said, *(incident_data(found)["tasks"][0]["commands"] if kind != "unshielded" else ())):
        assert part in section


@pytest.mark.parametrize(
    "found",
    [USUAL, incident(impact=GAP), incident(state=State.RESOLVED, risk=UNPROTECTED, changes=(DOUBT,))],
    ids=["proposed", "a gap while a pull request is open", "closed"],
)
def test_no_report_invents_a_task(found):
    assert incident_data(found)["tasks"] == []
    assert [name for name, said in shown(found).items() if "Needs a person" in said] == []
    assert "•" not in report.alert(found, None)


@pytest.mark.parametrize("state", State)
def test_the_reasons_are_in_order_and_do_not_depend_on_the_state(state):
    progress = (Progress("a", Stage.REPAIRED), Progress("b", Stage.MANUAL, findings=LEFTOVER, reason="merged twice"))
    found = incident(state=state, is_planned=True, changes=(DOUBT,), impact=GAP, risk=UNPROTECTED, progress=progress)
    assert reasons_for_a_person(found) == [
        "b: merged twice",
        "was user_id renamed to customer_id?",
        "Cascade could not repair 1 place",
        "the repair is merged in a, but the planned change has not been made yet",
        "the walk stopped at depth 20",
    ]


def test_reports_say_what_was_searched_and_leave_a_blocked_repository_out():
    found = incident(progress=(replace(PROPOSED, coverage=Coverage(as_text=3)), CLEAN, BLOCKED))
    plan = Plan(found, Migration("postgres", Script(), Script()), (), ())
    evidence = Evidence("analytics", "a", "b", 0, repairs=found.progress)
    reports = shown(found) | {
        "plan": printed(plan_story(plan)),
        "plan file": rendered(plan_files(plan, None)[PlanFile.OVERVIEW]),
        "check": "\n".join(check.outline(evidence)["Repair"]),
        "comment": rendered(check.comment(evidence, None)),
    }
    counted = "1,200 files parsed as dbt and SQL, and 1 other file as text. Passed over: prose (12), vendored (40)."
    uncounted = "files parsed as dbt and SQL, and other files as text. Passed over: any prose, data, migrations"
    for name, said in reports.items():
        counts = name not in ("passport", "comment")
        assert f"Searched finance, with no repair to propose: {counted if counts else uncounted}" in said, name
        assert f"Searched analytics: {'3 files' if counts else 'files'} as text." in said, name
        assert "Searched growth" not in said, name
        assert "locked, and not searched" in said, name
        assert BLOCKED.reason in said, name
    assert [each["searched"] for each in incident_data(found)["repositories"]][1:] == [
        {"formats": ["dbt", "SQL"], "parsed": 1200, "as_text": 1, "passed_over": {"prose": 12, "vendored": 40}},
        None,
    ]


def test_other_counts_leave_the_passport_as_it_is():
    later = Coverage(("dbt", "SQL"), parsed=1, as_text=0, passed_over=(("prose", 90), ("vendored", 1)))
    before, after = (incident(progress=(replace(CLEAN, coverage=each),)) for each in (COVERAGE, later))
    assert report.passport(before, None) == report.passport(after, None)


def test_a_risk_that_no_repair_lowers_is_not_told_as_before_and_after():
    risk = replace(UNPROTECTED, residual=60, decision=Decision.BLOCK)
    declined = incident(state=State.DECLINED, risk=risk, progress=(replace(PROPOSED, stage=Stage.DECLINED),))
    for name, said in shown(declined).items():
        assert "no repair lowers it" in said.lower(), name
        assert "before the repair" not in said.lower(), name


def test_a_preview_offers_no_command():
    found = incident(state=State.PLANNED, is_planned=True, risk=UNPROTECTED, progress=(BLOCKED,))
    assert [(task["advice"], task["commands"]) for task in incident_data(found)["tasks"]] == [("", [])] * 2


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"impact": GAP}, "Some evidence is missing"),
        ({"progress": (PROPOSED, Progress("finance", Stage.WORKING))}, "Cascade is still working on finance."),
        ({"progress": (PROPOSED, Progress("finance", Stage.REPAIRED))}, "The default branch is repaired in finance."),
        ({"progress": (PROPOSED, Progress("finance", Stage.DECLINED)), "dismissed": True}, "finance stays unrepaired"),
        ({"progress": (replace(PROPOSED, findings=LEFTOVER),), "dismissed": True}, "analytics stays unrepaired"),
    ],
)
def test_no_report_claims_a_pull_request_for_every_model_when_that_is_not_known(facts, said):
    for name, text in shown(incident(**facts)).items():
        assert "A pull request is open in analytics." in text, name
        assert said in text, name
        assert "every broken model" not in text, name


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"state": State.SETTLING}, "Cascade is waiting for the table to be quiet."),
        ({"state": State.SETTLING, "reason": "Cascade is still working on bi"}, "Cascade is still working on bi."),
        (
            {"state": State.CANCELLED, "reason": "it went with incident 3f9a"},
            "Cascade does nothing more about this. Why: it went with incident 3f9a.",
        ),
        (
            {"state": State.BLOCKED, "reason": "the catalog is down", "dismissed": True},
            "Cascade cannot go on for now, and will try again. Why: the catalog is down. "
            "A person dismissed what was left, and Cascade does not repair that.",
        ),
    ],
)
def test_a_state_is_given_no_cause_but_its_own(facts, said):
    assert state_sentence(incident(**facts)) == said


def test_only_a_commit_keeps_the_released_words_for_two_models():
    findings = replace(FINDINGS, proofs=FINDINGS.proofs * 2)
    found = incident(progress=(replace(PROPOSED, findings=findings),))
    assert "all 2 models" in report.commit_message([found], findings)
    assert "both models" in shown(found)["passport"]


def test_the_view_loads_no_renderer():
    script = "import sys, cascade_action.report.view; print(*sys.modules)"
    assert {"rich", "jinja2"}.isdisjoint(subprocess.check_output([sys.executable, "-c", script], text=True).split())
