"""A proposal's life, and where a repository stands."""

from dataclasses import replace

import pytest

from cascade_action.lifecycle.proposals import Action, Wanted, covers, next_action, observe, retried
from cascade_action.lifecycle.statuses import advance, lacks_repair
from cascade_action.model.incident import Stage
from cascade_action.model.patch import Findings, Leftover, Outcome, Proof, RunResult
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.model.record import RepoStatus

REPAIRS = {"i1": "a>b"}
PULL = PullRequest("cascade/orders", "https://forge.invalid/1", PullState.OPEN)
NEW = Proposal("analytics", PULL.branch, dry_run=False, incidents=("i1",))
PUSHED = replace(NEW, head="ours", repairs=REPAIRS, files=("m.sql",))
OPEN = replace(PUSHED, pull=PULL, wording="words", introduced=True)
EDITED, MERGED, DECLINED, WITHDRAWING, WITHDRAWN = (
    replace(OPEN, state=ProposalState(state)) for state in ("edited", "merged", "declined", "withdrawing", "withdrawn")
)
WANTED = Wanted(REPAIRS, "ours", "words", "remark")
MOVED_ON = replace(WANTED, repairs={"i1": "a>c"}, commit="newer")
UNWANTED = Wanted(comment="remark")

FAILED = RunResult(Outcome.FAILED)
NOTHING, EDITS, LEFTOVERS = Findings(), Findings(("m.sql",)), Findings(leftovers=(Leftover("job.py", 1, "reads it"),))
UNSEEN = RepoStatus("analytics")
CLEAN = replace(UNSEEN, outcome=Stage.CLEAN, commit="old")
PROPOSED = replace(CLEAN, outcome=Stage.PROPOSED, findings=EDITS)
REPAIRED = replace(PROPOSED, outcome=Stage.REPAIRED, adopted=True)
MANUAL = replace(CLEAN, outcome=Stage.MANUAL, findings=LEFTOVERS)


@pytest.mark.parametrize(
    ("proposal", "head", "pull", "is_in_base", "expected"),
    [
        (NEW, None, None, False, "open"),
        (NEW, "theirs", None, False, "edited"),
        (replace(OPEN, pushing="newer"), "newer", "open", False, "open"),  # the push's reply was lost
        (replace(OPEN, pushing="newer"), "ours", "open", False, "open"),  # the push was
        (OPEN, "ours", "open", False, "open"),
        (OPEN, "theirs", "open", False, "edited"),
        (OPEN, None, "merged", False, "merged"),  # squashed
        (OPEN, "ours", "closed", True, "merged"),  # by hand
        (PUSHED, None, None, True, "merged"),
        (EDITED, "theirs", "merged", False, "merged"),
        (OPEN, "ours", "closed", False, "declined"),
        (PUSHED, None, None, False, "declined"),  # the branch was deleted
        (DECLINED, "ours", "open", False, "open"),
    ],
)
def test_observe(proposal, head, pull, is_in_base, expected):
    assert observe(proposal, head, pull and replace(PULL, state=PullState(pull)), is_in_base).state == expected


@pytest.mark.parametrize(
    ("proposal", "head", "wanted", "expected"),
    [
        (NEW, None, WANTED, Action.PUSH),
        (PUSHED, "ours", WANTED, Action.DESCRIBE),
        (replace(OPEN, introduced=False), "ours", WANTED, Action.INTRODUCE),
        (OPEN, "ours", WANTED, None),
        (OPEN, "ours", MOVED_ON, Action.PUSH),
        (OPEN, "ours", replace(WANTED, wording="other words"), Action.DESCRIBE),
        (OPEN, "ours", UNWANTED, Action.WITHDRAW),
        (EDITED, "theirs", replace(WANTED, commit="rebased", wording="other words"), None),
        (EDITED, "theirs", MOVED_ON, Action.COMMENT),
        (replace(EDITED, comment="remark"), "theirs", MOVED_ON, None),
        (EDITED, "theirs", UNWANTED, Action.COMMENT),
        (replace(EDITED, comment="remark"), "theirs", UNWANTED, Action.FINISH),
        (MERGED, "ours", UNWANTED, Action.DELETE_BRANCH),
        (MERGED, "theirs", UNWANTED, Action.FINISH),
        (MERGED, None, WANTED, None),  # reverted
        (DECLINED, "ours", MOVED_ON, None),
        (DECLINED, "ours", UNWANTED, Action.DELETE_BRANCH),
        (DECLINED, "theirs", UNWANTED, Action.FINISH),
        (WITHDRAWING, "ours", WANTED, Action.WITHDRAW),
        (WITHDRAWN, None, WANTED, Action.FINISH),
    ],
)
def test_next_action(proposal, head, wanted, expected):
    assert next_action(proposal, head, wanted) is expected


@pytest.mark.parametrize(
    ("proposal", "change", "file", "expected"),
    [
        (OPEN, "a>c", "other.sql", True),
        (EDITED, "a>c", "m.sql", True),
        (DECLINED, "a>c", "m.sql", True),
        (MERGED, "a>b", "m.sql", True),  # reverted
        (MERGED, "a>b", "other.sql", False),
        (MERGED, "a>c", "m.sql", False),
        (WITHDRAWN, "a>b", "m.sql", False),
        (replace(DECLINED, finished=True), "a>b", "m.sql", False),
        (replace(OPEN, incidents=("i2",)), "a>b", "m.sql", False),
        (retried(DECLINED, "i1"), "a>b", "m.sql", False),
        (retried(MERGED, "i1"), "a>b", "m.sql", False),
        (retried(OPEN, "i1"), "a>b", "m.sql", True),
    ],
)
def test_covers(proposal, change, file, expected):
    assert covers(proposal, "i1", change, [file]) is expected


@pytest.mark.parametrize(
    ("last", "needs", "proposals", "stage", "adopted", "needs_person", "lowers_risk"),
    [
        (UNSEEN, NOTHING, [], "clean", False, False, True),
        (UNSEEN, EDITS, [], "manual", False, False, False),
        (UNSEEN, EDITS, [OPEN], "proposed", False, False, True),
        (CLEAN, EDITS, [replace(OPEN, built=FAILED)], "proposed", False, True, False),
        (CLEAN, replace(EDITS, proofs=(Proof("m.sql", executed=FAILED),)), [OPEN], "proposed", False, False, False),
        (replace(PROPOSED, error="down"), EDITS, [OPEN], "proposed", False, False, True),
        (PROPOSED, EDITS, [EDITED], "edited", False, False, True),
        (PROPOSED, EDITS, [replace(EDITED, repairs={"i1": "older"})], "edited", False, True, False),
        (PROPOSED, EDITS, [DECLINED], "declined", False, False, False),
        (PROPOSED, EDITS, [DECLINED, OPEN], "proposed", False, False, True),
        (PROPOSED, NOTHING, [MERGED], "mended", True, False, True),
        (PROPOSED, NOTHING, [DECLINED], "mended", True, False, True),  # by hand
        (MANUAL, NOTHING, [], "mended", True, False, True),
        (PROPOSED, LEFTOVERS, [MERGED], "manual", True, False, True),
        (REPAIRED, NOTHING, [], "mended", True, False, True),
        (REPAIRED, EDITS, [MERGED], "manual", True, True, False),  # reverted
        (REPAIRED, EDITS, [MERGED, OPEN], "proposed", True, False, True),  # a new reader
        (replace(PROPOSED, unverifiable=True), NOTHING, [WITHDRAWN], "manual", False, True, False),
        (replace(PROPOSED, unverifiable=True), NOTHING, [MERGED], "mended", True, False, True),
    ],
)
def test_advance(last, needs, proposals, stage, adopted, needs_person, lowers_risk):
    status = advance(last, "new", needs, proposals, REPAIRS)
    assert (status.progress.stage, status.adopted, bool(status.reason)) == (stage, adopted, needs_person)
    assert lacks_repair(status) is not lowers_risk


@pytest.mark.parametrize(("last", "lacks"), [(UNSEEN, True), (PROPOSED, True), (MANUAL, True), (REPAIRED, False)])
def test_in_an_outage_only_a_merged_repair_lowers_the_risk(last, lacks):
    status = replace(last, error="it cannot be reached")
    assert (status.progress.stage, lacks_repair(status)) == ("blocked", lacks)
