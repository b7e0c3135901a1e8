import subprocess
from dataclasses import replace

import pytest

from cascade_action import report
from cascade_action.model.change import Change, Kind, Retyping, Strategy, TableChange
from cascade_action.model.impact import Impact
from cascade_action.model.incident import State
from cascade_action.model.passport import Writeback, WritebackPhase
from cascade_action.model.patch import Leftover, Outcome, Proof, RunResult
from tests.support.incidents import FINDINGS, ORDERS, RENAME, asset, incident, many_assets, named
from tests.support.schemas import dataset

BRIDGE = report.Context(Strategy.BRIDGE)


def wording(incidents=None, findings=FINDINGS, context=BRIDGE):
    return report.pull_request_wording("analytics", incidents or [incident()], findings, context)


def opening(**arguments):
    return wording(**arguments).body.splitlines()[:5]


def test_the_first_five_lines_tell_the_story():
    assert wording().title == "Follow the rename of raw.orders.user_id to customer_id"
    assert opening() == [
        "- **Changed upstream:** In `wh.raw.orders`, `user_id` was renamed to `customer_id`.",
        "- **Broken now:** `models/stg_orders.sql`.",
        "- **This patch:** Edits `models/stg_orders.sql` to read `customer_id` in place of `user_id`. "
        "Each edited model keeps its output columns, in order.",
        "- **Proof:** Bound: the model keeps its meaning on the new schema. "
        "Executed: same results in DuckDB, on generated rows. Not built with the repository's own tools.",
        "- **Before you merge:** Review the diff; Cascade left nothing to do by hand here.",
    ]


@pytest.mark.parametrize(
    ("proofs", "said"),
    [
        ([], "No model was bound or executed"),
        ([Proof("a.sql")], "Not executed."),
        (
            [Proof("a.sql"), Proof("b.sql", executed=RunResult(Outcome.PASSED))],
            "1 gave the same results and 1 did not run",
        ),
        ([Proof("a.sql", executed=RunResult(Outcome.FAILED))], "1 FAILED"),
        ([Proof("a.sql", by_language_model=True)], "A language model wrote the edit to 1 model."),
    ],
)
def test_the_proof_claims_no_more_than_was_done(proofs, said):
    assert said in opening(findings=replace(FINDINGS, proofs=tuple(proofs)))[3]


def test_what_a_framework_does_after_the_merge_is_said_once():
    proofs = (Proof("a.sql", after_merge="It backfills."), Proof("b.sql", after_merge="It backfills."), Proof("c.sql"))

    body = wording(findings=replace(FINDINGS, proofs=proofs)).body

    assert "**After the merge**, for `a.sql` and `b.sql`: It backfills." in body


def test_a_language_models_edit_is_marked_even_in_a_cut_list():
    proofs = (*(Proof(f"m{n}.sql") for n in range(200)), Proof("z.sql", by_language_model=True))
    assert "`z.sql` **(edited by a language model)**" in wording(findings=replace(FINDINGS, proofs=proofs)).body


def test_what_stands_in_the_way_of_merging_is_in_the_opening():
    findings = replace(
        FINDINGS,
        leftovers=(Leftover("models/fct.sql", 7, "joins on it"),),
        outputs=(TableChange("wh.analytics.stg_orders", (RENAME,)),),
        built=RunResult(Outcome.FAILED, "1 of 3 ERROR\nDone."),
    )
    context = report.Context(Strategy.PROPAGATE, True, None, (("core", "https://git.example/pull/1"),), ("core",))
    result = wording(findings=findings, context=context)
    lines = result.body.splitlines()
    assert result.draft
    assert "The output columns change in `wh.analytics.stg_orders`" in lines[2]
    assert "build FAILED" in lines[3]
    for part in ("draft", "[`core`](https://git.example/pull/1) first", "`models/fct.sql:7`"):
        assert part in lines[4]
    assert "1 of 3 ERROR" in result.body


def test_an_announced_change_is_not_told_as_done():
    lines = opening(incidents=[incident(is_planned=True)])
    assert lines[0] == "- **Planned upstream:** In `wh.raw.orders`, `user_id` will be renamed to `customer_id`."
    assert lines[1].startswith("- **Will break:**")
    assert "The change has not happened yet" in lines[4]


def test_an_asset_that_no_repair_shields_is_named_with_its_owners():
    usual = incident()
    scores = tuple(replace(score, shielded="Sales" not in score.urn) for score in usual.risk.assets)
    body = wording([replace(usual, risk=replace(usual.risk, assets=scores))]).body
    assert "No repair protects 1 affected asset" in body.splitlines()[5]
    assert "- `Sales`, dashboard (no owner)" in body.partition("### Needs a person")[2]


def test_a_model_that_was_fixed_by_hand_is_not_called_broken():
    models = [asset(name, (ORDERS,), repo="analytics", file=f"models/{name}.sql") for name in ("by_hand", "stg_orders")]
    assert "by_hand" not in opening(incidents=[incident(models)])[1]


def test_hundreds_of_broken_models_are_counted():
    paths = tuple(f"models/m{n:03}.sql" for n in range(300))
    findings = replace(FINDINGS, changed=paths, proofs=tuple(map(Proof, paths)))
    assert "`models/m001.sql`, `models/m002.sql` and 297 more." in opening(findings=findings)[1]


def test_the_reader_of_a_retyped_column_is_not_called_broken():
    narrowed = incident(changes=(Change(Kind.RETYPE, "a", "int", retyping=Retyping.NARROWING),))
    assert opening(incidents=[narrowed])[1].startswith("- **Affected:**")


def test_missing_evidence_is_not_called_safe():
    cut = incident(impact=Impact(gaps=("the walk stopped at depth 20",)))
    assert "evidence is missing" in opening(incidents=[cut])[1]
    assert "the walk stopped at depth 20" in wording([cut]).body


def test_the_same_repair_has_the_same_words_whatever_happened_since():
    later = incident(
        state=State.BLOCKED, reason="down", updated=0, progress=(), writeback=Writeback(WritebackPhase.VERIFIED)
    )
    assert wording([later]) == wording()


def test_ten_thousand_assets_fit_and_the_rest_is_counted():
    body = wording([incident(many_assets(10_000))]).body
    assert len(body) < 65_536
    assert "9,950 more not shown, of 10,000 in all" in body
    assert "model_09999<br/>dashboard" in body
    assert "of 10,000 assets" in body


@pytest.mark.parametrize("name", ["t", "<@&" * 2000, "🧾" * 2000], ids=["short", "escaped", "wide"])
def test_three_hundred_tables_fit(name):
    incidents = [replace(named(f"{n}{name}"), id=f"{n:012}") for n in range(300)]
    each = [one.progress[0].findings for one in incidents]
    fields = ("changed", "leftovers", "proofs", "outputs")
    findings = replace(each[0], **{field: tuple(getattr(one, field)[0] for one in each) for field in fields})
    result = wording(incidents, findings, replace(BRIDGE, catalog_url="https://hub.example"))
    assert result.title == "Follow schema changes in 300 tables"
    assert len(result.body.encode()) < 65_536
    assert "of 300 in all" in result.body
    assert len(wording(incidents[:1]).title) <= 256


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (replace(RENAME, certain=False), "user_id may have been renamed to customer_id"),
        (Change(Kind.DROP, "a"), "a was dropped"),
        (Change(Kind.ADD, "a"), "a was added"),
        (
            Change(Kind.RETYPE, "a", "int", was="bigint", retyping=Retyping.NARROWING),
            "a was narrowed from bigint to int",
        ),
        (Change(Kind.RETYPE, "a", "int"), "a was retyped to int"),
        (Change(Kind.NULLABILITY, "a", "not null"), "a was made not null"),
        (Change(Kind.DROP_TABLE), "the table was removed"),
    ],
)
def test_describe_change(change, said):
    assert report.describe_change(change) == said


def test_the_headline_leads_with_what_breaks():
    both = incident(changes=(Change(Kind.ADD, "note"), RENAME))
    assert report.headline(both) == "wh.raw.orders: user_id was renamed to customer_id, with 1 other change"


@pytest.mark.parametrize("table", ["wh.raw.orders", "a..b.lock", "名前", "-x ~^:?*[\\@{", "t" * 500])
def test_git_accepts_the_branch_name(table):
    branch = report.branch_name("my.repo", [incident(dataset=dataset(table))])
    assert branch.startswith("cascade/my-repo-")
    assert branch.endswith("-a1b2c3d4e5f6")
    assert subprocess.run(["git", "check-ref-format", f"refs/heads/{branch}"], check=False).returncode == 0


def test_the_commit_message_is_wrapped_and_names_its_incident():
    lines = report.commit_message([incident()], FINDINGS).splitlines()
    assert lines[:2] == ["Follow the rename of raw.orders.user_id to customer_id", ""]
    assert lines[-1] == "Cascade-Incident: a1b2c3d4e5f6"
    assert max(map(len, lines)) <= 72
