"""An incident's state, and when it is looked at next."""

from dataclasses import replace

import pytest

from cascade_action.config.settings import Config
from cascade_action.lifecycle.schedule import next_due
from cascade_action.lifecycle.states import conclude, state_of
from cascade_action.model.impact import Asset, AssetRisk, Basis, Decision, Grade, Impact, Risk
from cascade_action.model.incident import Stage, State
from cascade_action.model.passport import Writeback, WritebackPhase
from cascade_action.model.patch import Findings, Leftover
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.model.record import Held, Phase, Published, RepoStatus, Schedule, Standing, Unsettled
from cascade_action.util.clock import SECOND
from tests.lifecycle.stories import CONFIRM, LAST_A, LAST_B, A, B, told
from tests.support.company import ORDERS, STAGING

SHIELDED = Risk(60, 0, Decision.PASS, "")
EXPOSED = replace(SHIELDED, assets=(AssetRisk(STAGING, (), 60, shielded=False),))
READER = Asset(STAGING, "dataset", "stg_orders", (ORDERS, STAGING), Grade.CONFIRMED, Basis.SQL, "selects a")
RENAME = replace(told(A, B, CONFIRM).current, impact=Impact((READER,)), risk=SHIELDED)
QUESTION = told(LAST_A, LAST_B, CONFIRM).current.net


def status(stage, pull=None, **fields):
    return RepoStatus("repo", Stage(stage), pull_request=pull and PullRequest("b", "url", PullState(pull)), **fields)


CLEAN, PROPOSED, MENDED = status("clean"), status("proposed", "open"), status("mended", "merged")
DECLINED = status("declined", "closed")
MANUAL = status("manual", findings=Findings(leftovers=(Leftover("job.py", 1, "reads it"),)))


@pytest.mark.parametrize(
    ("repos", "fields", "expected"),
    [
        ([], {"phase": Phase.NEW, "inbox": Unsettled(1)}, "settling"),
        ([MENDED], {"risk": None}, "settling"),
        ([MENDED], {"inbox": Unsettled(1)}, "settling"),
        ([PROPOSED], {"inbox": Unsettled(1)}, "proposed"),
        ([MENDED], {"inbox": Held("no columns")}, "held"),
        ([MENDED], {"inbox": Unsettled(1, hold="no columns")}, "held"),
        ([MENDED], {"error": "the catalog is down"}, "blocked"),
        ([MENDED, RepoStatus("unseen")], {}, "blocked"),
        ([replace(MENDED, error="down")], {}, "blocked"),
        ([replace(CLEAN, error="down")], {"impact": Impact()}, "blocked"),
        ([replace(MANUAL, error="down")], {"dismissed": True}, "blocked"),
        ([CLEAN], {"impact": Impact()}, "harmless"),
        ([CLEAN], {"impact": Impact(gaps=("the walk was cut short",))}, "needs_person"),
        ([status("proposed", "planned")], {}, "planned"),
        ([PROPOSED, MENDED, CLEAN], {}, "proposed"),
        ([status("edited", "open")], {}, "proposed"),
        ([PROPOSED], {"dismissed": True}, "proposed"),
        ([PROPOSED], {"phase": Phase.PLANNED}, "proposed"),
        ([CLEAN], {"phase": Phase.PLANNED}, "needs_person"),
        ([MENDED], {"phase": Phase.PLANNED, "dismissed": True}, "needs_person"),
        ([PROPOSED, MANUAL], {}, "needs_person"),
        ([replace(PROPOSED, reason="its build fails")], {}, "needs_person"),
        ([CLEAN], {"net": QUESTION}, "needs_person"),
        ([MENDED], {"risk": EXPOSED}, "needs_person"),
        ([PROPOSED, DECLINED], {"risk": EXPOSED}, "declined"),
        ([MENDED, CLEAN], {}, "resolved"),
        ([MENDED], {"risk": EXPOSED, "dismissed": True}, "resolved"),
        ([MENDED, DECLINED], {"dismissed": True}, "resolved"),
        ([DECLINED], {"dismissed": True}, "cancelled"),
        ([MANUAL], {"dismissed": True}, "cancelled"),
        ([CLEAN], {"net": QUESTION, "dismissed": True}, "cancelled"),
        ([PROPOSED], {"closed": Standing(State.CANCELLED), "error": "down"}, "cancelled"),
    ],
)
def test_state_of(repos, fields, expected):
    record = replace(RENAME, repos=tuple(repos), **fields)
    assert state_of(record).state == expected
    assert conclude(record).is_open is (expected not in ("harmless", "resolved", "cancelled"))


WRITTEN, UNWRITTEN = (Published(writeback=Writeback(WritebackPhase(phase))) for phase in ("VERIFIED", "PENDING"))


@pytest.mark.parametrize(
    ("state", "published", "last", "untidy", "retry_after", "seconds", "failures"),
    [
        ("proposed", WRITTEN, Schedule(failures=3), False, None, 200, 0),  # the next multiple of `sync_seconds`
        ("held", WRITTEN, Schedule(), False, None, 200, 0),
        ("resolved", WRITTEN, Schedule(), False, None, None, 0),
        ("blocked", None, Schedule(), False, None, 30, 1),
        ("blocked", None, Schedule(failures=2), False, None, 120, 3),
        ("blocked", None, Schedule(failures=5000), False, None, 3600, 5001),
        ("blocked", None, Schedule(), False, 900, 900, 1),
        ("blocked", None, Schedule(), False, 1, 30, 1),
        ("resolved", UNWRITTEN, Schedule(), False, None, 30, 1),
        ("cancelled", WRITTEN, Schedule(), True, None, 30, 1),
        ("harmless", WRITTEN, Schedule(), False, None, 600, 0),
        ("harmless", WRITTEN, Schedule(rechecked=True), False, None, None, 0),
        ("harmless", None, Schedule(), False, None, None, 0),  # as for an added column
    ],
)
def test_next_due(state, published, last, untidy, retry_after, seconds, failures):
    record, now = replace(RENAME, shown=Standing(State(state)), published=published, schedule=last), 100 * SECOND
    schedule = next_due(record, now, Config(sync_seconds=300), untidy, retry_after)
    assert (schedule.due, schedule.failures) == (seconds and now + seconds * SECOND, failures)
