"""What only GitLab does. The rest is in test_contract.py."""

import sys
import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.gitlab import notes
from cascade_action.forge.gitlab.api import GitLabApi
from cascade_action.forge.gitlab.quick_actions import without_quick_actions
from cascade_action.model.comment import Thread
from cascade_action.model.pull_request import PullState, Wording
from cascade_action.util import clock
from tests.forge.conftest import FILES
from tests.forge.helpers import BRANCH, WORDING, connect, propose
from tests.support import loopback
from tests.support.gitlab_state import DEVELOPER, MAINTAINER, QUICK_ACTION, REPORTER, now

COMMANDS = "/close\n\n```text\n/cascade rename a=b\n/MERGE\n```\n\r/label ~x\n/clo\rse\n/ap\0prove\n/usr/bin\n/shrug"


@pytest.fixture
def project(gitlab):
    return gitlab.create_repo("acme/data/dbt", FILES)


@pytest.fixture
def connected(tmp_path, project):
    """Makes a checkout and a forge that remembers nothing."""
    return lambda **keys: connect(tmp_path / "state", project.config(), **keys)


@pytest.fixture
def forge(connected):
    return connected()[1]


def opened(project, branch=BRANCH, **fields):
    """A merge request that costs no push."""
    project.remote.git("branch", "--force", branch, "main")
    return project.open_pull(branch, **fields)


def test_no_text_becomes_a_quick_action_and_cascades_commands_can_be_copied(gitlab, project, connected):
    checkout, forge = connected()
    pull = propose(checkout, forge, Wording("Title", COMMANDS))
    project.comment(project.pulls[1], "Why?")

    def write(text):
        forge.ensure_open(BRANCH, "main", Wording("Title", text, draft=True))
        forge.ensure_comment(pull, "check", text)
        forge.ensure_reply(forge.comments([Thread(1)], 0)[0], text)
        return forge.ensure_issue(Wording("Title", text), None)

    for text in (COMMANDS, f"{COMMANDS}\n/ready"):
        issue, writes = write(text), gitlab.writes
        write(text)
        assert gitlab.writes == writes
    forge.ensure_issue_closed(issue, COMMANDS)
    assert project.quick_actions == []
    for stored in (project.pulls[1].description, project.issues[1].description, *project.pulls[1].comments[1:]):
        assert {"/cascade rename a=b", "/usr/bin", " /MERGE"} <= set(stored.split("\n"))

    project.comment(project.pulls[1], COMMANDS)
    assert project.quick_actions == ["close", "merge", "label", "close", "shrug"]


@given(st.lists(st.sampled_from(["/", "close", "cascade", "\n", "\r", " ", "\t", "`", "x", "\u2028"])).map("".join))
def test_next_to_nothing_is_added_against_quick_actions(text):
    safe = without_quick_actions(text)
    assert not QUICK_ACTION.search(safe)
    assert safe.removeprefix("\\").replace(" ", "") == text.replace("\r", "").replace(" ", "")


def test_a_forks_merge_request_is_not_taken_for_cascades(project, forge):
    fork = opened(project, from_fork=True)
    assert (forge.find(BRANCH), forge.get(fork.iid).from_fork) == (None, True)


def test_a_merge_train_is_the_queue(project, forge):
    held = opened(project)
    pull, queued = forge.get(held.iid), []
    for held.train_status in (None, "idle", "fresh", "stale", "merging", "merged"):
        queued.append(forge.is_queued(pull))
    assert queued == [False, True, True, True, True, False]
    project.is_free, held.state, held.head = True, "locked", None
    assert (forge.is_queued(pull), forge.get(held.iid).state) == (False, PullState.OPEN)


def test_reviewers_are_added_to_peoples_own_and_those_dropped_in_silence_are_named(gitlab, project, forge):
    held = opened(project)
    project.members |= {"Ada": REPORTER, "bo": DEVELOPER, "cy": DEVELOPER}
    held.reviewers = [gitlab.user("cy")]
    gitlab.user("Ada"), gitlab.user("bo"), gitlab.user("outsider")
    with pytest.raises(Refused, match="not ask acme/data, outsider for"):
        forge.ensure_reviewers(forge.get(1), ["ada", "@acme/data", "outsider"])
    assert [user.username for user in held.reviewers] == ["cy", "Ada"]

    project.is_free, held.reviewers = True, held.reviewers[:1]
    with pytest.raises(Refused, match=r"not ask bo for.*Free plan"):
        forge.ensure_reviewers(forge.get(1), ["bo"])
    assert [user.username for user in held.reviewers] == ["cy"]


def test_a_label_with_a_comma_is_not_added_again_and_again(gitlab, project, forge):
    held = opened(project)
    for _ in range(2):
        forge.ensure_labels(forge.get(1), ["team::data", "a, b"])
    assert (held.labels, len(gitlab.writes)) == (["team::data", "a", "b"], 1)


def test_a_verdict_is_in_the_commits_newest_pipeline(gitlab, project, forge):
    commit = project.remote.head()
    for _ in range(2):
        project.add_pipeline(commit, "build", "test")
        forge.ensure_status(commit, "fail", "It breaks a model.", "")
        forge.ensure_status(commit, "fail", "It breaks a model.", "")
    own = [status["pipeline_id"] for status in project.statuses if status["name"] == "cascade/analytics"]
    assert (len(own), own[-1]) == (2, project.pipelines[commit])
    gitlab.fail("POST", "/statuses/", 409)
    with pytest.raises(Unavailable):
        forge.ensure_status(commit, "pass", "", "")


def test_a_poll_reads_only_the_merge_requests_that_can_have_news(gitlab, project, forge, monkeypatch):
    pulls = [opened(project, f"cascade/{number}") for number in range(4)]
    threads, since = [Thread(pull.iid) for pull in pulls], clock.now() - 10 * clock.SECOND
    for pull in pulls:
        pull.updated_at -= timedelta(hours=1)

    def poll(seconds=0):
        """The comments, and how many requests they took."""
        monkeypatch.setattr(notes, "monotonic", lambda: seconds)
        before = len(gitlab.requests)
        return [comment.body for comment in forge.comments(threads, since)], len(gitlab.requests) - before

    poll()
    assert poll() == ([], 1)
    pulls[1].updated_at = now() - timedelta(seconds=50)  # before `since`, and too lately for a note to move it
    project.comment(pulls[1], "First.")
    assert poll() == (["First."], 2)
    project.comment(pulls[1], "Second.")
    assert poll(30) == poll(130) == (["First.", "Second."], 2)
    assert poll(160) == (["First.", "Second."], 1)
    project.comment(pulls[1], "Third.", created_at=now() + timedelta(seconds=170))
    assert poll(190) == (["First.", "Second.", "Third."], 2)


def test_a_long_thread_is_read_only_back_to_the_time_asked_for(gitlab, project, forge):
    pull, gitlab.page_size = opened(project), 5
    for hours in range(20):
        project.comment(pull, "Text.", created_at=now() - timedelta(hours=hours))
    project.comment(pull, "approved this merge request", system=True)
    deleted = Thread(9, is_issue=True)
    assert len(forge.comments([Thread(1), deleted], clock.now() - 90 * clock.MINUTE)) == 2
    assert sum(request.path.endswith("/1/notes") for request in gitlab.requests) == 1


def test_a_reaction_is_no_edit_unless_gitlab_will_not_say(gitlab, project, connected, forge):
    pull = opened(project)
    _, liked, edited = (project.comment(pull, "/cascade retry") for _ in range(3))
    liked.touch()
    edited.edit("/cascade dismiss", gitlab.user("maintainer"))

    def marks(forge):
        return [comment.edited for comment in forge.comments([Thread(1)], 0)]

    assert marks(forge) == marks(forge) == [False, False, True]
    time.sleep(0.002)
    liked.edit("/cascade dismiss", liked.author)
    assert marks(forge) == [False, True, True]

    liked.edited_by = None
    gitlab.fail("POST", "graphql", 502)
    with pytest.raises(Unavailable):
        marks(connected()[1])
    gitlab.fail("POST", "graphql", 403)
    assert marks(connected()[1]) == [False, True, True]


def test_write_access_is_not_guessed(gitlab, project, forge):
    project.comment(opened(project), "/cascade retry", "ada")
    project.members["ada"], project.group_members["ada"] = REPORTER, MAINTAINER
    (comment,) = forge.comments([Thread(1)], 0)
    assert forge.may_write(comment)
    gitlab.user("ada").state = "blocked"
    assert not forge.may_write(comment)
    project.members.clear()
    for ask in (lambda: forge.may_write(comment), lambda: forge.comments([Thread(1)], 0)):
        with pytest.raises(Refused, match="Project Not Found"):
            ask()


def test_an_issue_that_was_moved_away_is_not_reopened(project, forge):
    first = forge.ensure_issue(WORDING, None)
    project.issues[1].state, project.issues[1].moved_to_id = "closed", 77
    assert (forge.ensure_issue(WORDING, first.number).number, project.issues[1].state) == (2, "closed")


def test_a_server_that_lags_behind_a_push_is_waited_for(gitlab, connected):
    checkout, forge = connected()
    gitlab.fail("POST", "/merge_requests$", 400, message={"source_branch": ["does not exist"]})
    with pytest.raises(Unavailable, match="not caught up"):
        propose(checkout, forge)
    gitlab.fail("POST", "/merge_requests$", 409, applied=True)
    assert forge.ensure_open(BRANCH, "main", WORDING).number == 1
    with pytest.raises(Refused, match="source_branch does not exist"):
        forge.ensure_open("cascade/never-pushed", "main", WORDING)


def test_a_rate_limit_is_neither_slept_on_nor_run_into_again(gitlab, forge):
    gitlab.fail("GET", "^/projects/", 429, headers={"Retry-After": "900"})
    for _ in range(2):
        with pytest.raises(Unavailable, match="rate limit") as raised:
            forge.find(BRANCH)
        assert 890 < raised.value.retry_after <= 900
    assert len(gitlab.requests) == 1


@pytest.mark.parametrize(("status", "error"), [(502, Unavailable), (301, Refused), (307, Refused)])
def test_a_write_is_sent_once(gitlab, project, forge, status, error):
    gitlab.fail("POST", "/issues$", status, headers={"Location": f"{gitlab.api_url}/projects/{project.id}/issues"})
    with pytest.raises(error, match=str(status)):
        forge.ensure_issue(WORDING, None)
    assert len(gitlab.writes) == 1


def test_a_renamed_project_is_followed_and_no_other_redirect(gitlab, project, connected):
    project.former_names.append("acme/old")
    assert connected(repository="acme/old")[1].find(BRANCH) is None
    with loopback.dead_address() as address:
        gitlab.fail("GET", "^/projects/", 302, headers={"Location": f"http://{address}/api/v4/projects/1"})
        with pytest.raises(Refused, match=r"302.*`forge\.api_url`"):
            connected()[1].find(BRANCH)


def test_silence_and_a_token_in_a_complaint(gitlab, project):
    config = ForgeConfig(**project.config()["forge"])
    gitlab.stall("GET", "/user")
    with pytest.raises(Unavailable, match="timed out"):
        GitLabApi(config, timeout_seconds=0.05).get("/user", object)
    gitlab.fail("GET", "/user", 400, message={"token": [f"{gitlab.token} is odd"]})
    with pytest.raises(Refused, match="is odd") as raised:
        GitLabApi(config).get("/user", object)
    assert gitlab.token not in str(raised.value)


def test_probe_names_what_to_mend(gitlab, project, connected):
    def problems(**keys):
        return "\n".join(connected(**keys)[1].probe())

    assert "only the scopes read_api" in problems(token=gitlab.create_token("project_1_bot", ["read_api"]))
    assert "must look like https://HOST/api/v4" in problems(api_url=gitlab.url)
    project.members["reader"], project.archived, project.turned_off = REPORTER, True, {"merge_requests"}
    found = problems(token=gitlab.create_token("reader"))
    assert [part in found for part in ("is archived", "merge requests turned off", "cannot push")] == [True] * 3
    assert gitlab.writes == []


def test_the_missing_extra_is_named(connected, monkeypatch):
    monkeypatch.setitem(sys.modules, "gitlab", None)
    with pytest.raises(CascadeError, match="needs the `gitlab` extra"):
        connected()


def test_the_description_catches_a_mistake_that_client_and_stand_in_could_share(gitlab, project):
    api = GitLabApi(ForgeConfig(**project.config()["forge"]))
    api.get(f"/projects/{project.id}/merge_requests", object, state="open", head=BRANCH)
    assert ["'open' is not one of" in gitlab.violations[0], "head is not described" in gitlab.violations[1]] == [
        True
    ] * 2
    gitlab.violations.clear()
