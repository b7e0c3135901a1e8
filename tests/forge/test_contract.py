"""What every hosted forge does alike. The tests are few and long, since a real server takes seconds for a push."""

from dataclasses import replace
from importlib import import_module

import pytest

from cascade_action.errors import Refused, Unavailable
from cascade_action.model.comment import Thread
from cascade_action.model.pull_request import PullState, Wording
from cascade_action.util.clock import HOUR, MINUTE, now
from tests.forge.helpers import BRANCH, MODEL, WORDING, connect, propose, repair
from tests.forge.rigs import RIGS
from tests.forge.rigs.rig import ADA, BO

DRAFT = replace(WORDING, draft=True)
WAITING = Wording("Cascade needs a person", "One change waits.")


@pytest.fixture(params=RIGS)
def rig(request, tmp_path):
    yield from import_module(f"tests.forge.rigs.{request.param}").rig(request, tmp_path)


@pytest.fixture
def connection(tmp_path, rig):
    return connect(tmp_path / "state", rig.config)


@pytest.fixture
def forge(connection):
    return connection[1]


@pytest.fixture
def restarted(tmp_path, rig):
    """Makes a forge that remembers nothing."""
    return lambda name="analytics", **keys: connect(tmp_path / "state", rig.config, name=name, **keys)[1]


def thread_of(issue):
    return Thread(issue.number, is_issue=True)


def last_lines(texts):
    return [text.splitlines()[-1] for text in texts]


def test_a_pull_request_is_opened_reworded_and_merged(rig, connection, restarted):
    checkout, forge = connection
    assert (forge.probe(), forge.find(BRANCH), rig.writes) == ([], None, [])
    pull = propose(checkout, forge)
    thread = Thread(pull.number)
    assert (pull.state, pull.head, pull.base, pull.from_fork) == (PullState.OPEN, repair(checkout), "main", False)
    assert (rig.read(thread).title, rig.read(thread).body) == (WORDING.title, WORDING.body)
    assert (forge.signed(pull.head), forge.is_queued(pull)) == (pull.head, False)

    forge = restarted()
    assert forge.find(BRANCH) == forge.get(pull.number) == forge.ensure_open(BRANCH, "main", WORDING) == pull
    assert forge.find(f"{BRANCH}-2") is None
    for wording in (Wording(" Two\nlines ", "One.\r\n\r\nTwo.\n"), Wording("é" * 1000, "b" * 2_000_000, draft=True)):
        forge.ensure_open(BRANCH, "main", wording)
        writes = len(rig.writes)
        assert (forge.ensure_open(BRANCH, "main", wording), len(rig.writes)) == (pull, writes)
    assert rig.read(thread).title.endswith("é…")
    with pytest.raises(Refused, match="77"):
        forge.get(77)

    forge.ensure_open(BRANCH, "main", WORDING)
    rig.merge(thread)
    forge.ensure_closed(pull)
    assert (forge.find(BRANCH).state, forge.get(pull.number).branch) == (PullState.MERGED, BRANCH)
    assert b"customer_id" in checkout.files(checkout.refresh("main"))[MODEL]
    assert checkout.heads() == {}


def test_a_closed_pull_request_stays_closed(rig, connection, forge):
    first = propose(*connection)
    rig.close(Thread(first.number))
    assert forge.find(BRANCH).state is PullState.CLOSED
    second = forge.ensure_open(BRANCH, "main", WORDING)
    assert (forge.find(BRANCH), forge.get(first.number).state) == (second, PullState.CLOSED)

    for _ in range(2):
        forge.ensure_closed(second)
    assert forge.find(BRANCH) == replace(second, state=PullState.CLOSED)
    assert len(rig.writes) == 3


def test_a_draft_follows_cascades_wish_and_no_person_is_overruled(rig, connection, forge):
    thread = Thread(propose(*connection, DRAFT).number)

    def is_draft_after(title, draft):
        forge.ensure_open(BRANCH, "main", Wording(title, f"{title}.", draft))
        assert rig.read(thread).title == title
        return rig.read(thread).draft

    assert rig.read(thread).draft
    assert is_draft_after("More evidence", draft=True)
    assert not is_draft_after("Answered", draft=False)
    assert is_draft_after("In doubt again", draft=True)
    rig.set_draft(thread, False)
    assert not is_draft_after("A person marked it ready", draft=True)
    assert not is_draft_after("Answered again", draft=False)
    rig.set_draft(thread, True)
    assert is_draft_after("A person holds it back", draft=False)


def test_each_write_is_made_once_even_if_its_reply_is_lost(rig, connection, forge, restarted):
    rig.grant(ADA, "write")
    head = repair(connection[0])
    forge.push(BRANCH, head, None)

    def once(write):
        rig.lose_next_reply()
        with pytest.raises(Unavailable):
            write(forge)
        result = write(restarted())
        writes = len(rig.writes)
        write(forge)
        assert len(rig.writes) == writes
        return result

    pull = once(lambda forge: forge.ensure_open(BRANCH, "main", WORDING))
    thread = Thread(pull.number)
    once(lambda forge: forge.ensure_labels(pull, ["cascade", "schema change"]))
    once(lambda forge: forge.ensure_reviewers(pull, [f"@{ADA.title()}", rig.bot]))
    once(lambda forge: forge.ensure_comment(pull, "check", "Fails."))
    once(lambda forge: forge.ensure_comment(pull, "check", "Passes."))
    rig.comment(thread, "Why?")
    (question,) = forge.comments([thread], 0)
    once(lambda forge: forge.ensure_reply(question, "Because."))
    issue = once(lambda forge: forge.ensure_issue(WAITING, None))
    once(lambda forge: forge.ensure_issue_closed(issue, "Nothing waits."))
    for verdict in ("fail", "pass", "inconclusive"):
        once(lambda forge, verdict=verdict: forge.ensure_status(head, verdict, f"🔥 {verdict} " * 99, "Details."))
        assert rig.verdicts(head) == {"cascade/analytics": verdict == "pass"}

    shown = rig.read(thread)
    assert (pull.number, shown.labels, shown.reviewers) == (1, {"cascade", "schema change"}, {ADA})
    assert last_lines(shown.comments) == ["Passes.", "Why?", "Because."]
    assert rig.open_issue("Next", "").number == issue.number + 1

    with pytest.raises(Refused, match="nobody"):
        forge.ensure_reviewers(pull, ["nobody"])


def test_comments_are_those_of_people_on_the_threads_asked_for(rig, connection, forge, restarted):
    pull = propose(*connection)
    on_pull, on_issue = Thread(pull.number), thread_of(forge.ensure_issue(WAITING, None))
    threads, start = [on_pull, on_issue], now() - MINUTE
    assert forge.comments(threads, start) == forge.comments([], start) == []

    forge.ensure_comment(pull, "check", "/cascade dismiss")
    rig.comment(rig.open_issue("Another matter", "Text."), "Elsewhere.")
    first = rig.comment(on_issue, "First.", BO)
    second = rig.comment(on_pull, "By the token's owner.", rig.bot)
    found = forge.comments(threads, start)
    assert [(each.id, each.thread, each.author, each.body, each.edited) for each in found] == [
        (first, on_issue, BO, "First.", False),
        (second, on_pull, rig.bot, "By the token's owner.", False),
    ]
    assert all(start < each.time <= now() and str(each.id) in each.url for each in found)
    assert found[0].author_id != found[1].author_id
    assert forge.comments([on_pull], start) == found[1:]
    assert found[1] in forge.comments(threads, found[1].time)
    assert forge.comments(threads, now() + HOUR) == []

    for comment in found:
        forge.ensure_reply(comment, f"/cascade retry\n\nTo {comment.author}.")
        forge.ensure_reply(comment, "Other words.")
    assert last_lines(rig.read(on_issue).comments) == ["First.", f"To {BO}."]
    assert forge.comments(threads, start) == found

    rig.edit_comment(on_issue, first, "Changed.")
    for reader in (forge, restarted()):
        assert reader.comments(threads, start) == [replace(found[0], body="Changed.", edited=True), found[1]]


def test_only_write_access_counts(rig, forge):
    thread = thread_of(forge.ensure_issue(WAITING, None))
    for author in (ADA, BO, rig.bot):
        rig.comment(thread, "Hello.", author)
    comments = forge.comments([thread], 0)
    assert [forge.may_write(comment) for comment in comments] == [False, False, True]
    rig.grant(ADA, "write")
    rig.grant(BO, "read")
    assert [forge.may_write(comment) for comment in comments] == [True, False, True]
    assert not forge.may_write(replace(comments[0], author="gone", author_id=987_654))


def test_each_entry_keeps_one_issue(rig, forge, restarted):
    issue, other = forge.ensure_issue(WAITING, None), restarted("finance").ensure_issue(WAITING, None)
    thread = thread_of(issue)
    assert issue != other
    assert issue.url.endswith(f"/issues/{issue.number}")
    assert [restarted().ensure_issue(WAITING, known) for known in (issue.number, None, other.number)] == [issue] * 3
    assert len(rig.writes) == 2

    forge.ensure_issue_closed(issue, "Nothing waits.")
    assert (rig.read(thread).is_open, last_lines([rig.read(thread).body])) == (False, ["Nothing waits."])
    assert forge.ensure_issue(Wording("Two wait", "Two changes wait."), None) == issue
    shown = rig.read(thread)
    assert (shown.is_open, shown.title, last_lines([shown.body])) == (True, "Two wait", ["Two changes wait."])

    rig.delete_issue(thread)
    forge.ensure_issue_closed(issue, "Nothing waits.")
    assert forge.ensure_issue(WAITING, issue.number) not in (issue, other)


def test_a_pasted_marker_is_not_trusted(rig, forge):
    thread = thread_of(issue := forge.ensure_issue(WAITING, None))
    copy = rig.open_issue(WAITING.title, rig.read(thread).body)
    assert forge.ensure_issue(WAITING, None) == forge.ensure_issue(WAITING, copy.number) == issue

    asked = rig.comment(thread, "Why?")
    rig.comment(thread, f"<!-- cascade:reply:{asked} -->\nNo reason.", BO)
    forge.ensure_reply(forge.comments([thread], 0)[0], "Because.")
    assert last_lines(rig.read(thread).comments) == ["Why?", "No reason.", "Because."]


def test_issues_that_are_turned_off_are_named(rig, forge, restarted):
    issue = forge.ensure_issue(WAITING, None)
    rig.turn_off_issues()
    for known in (issue.number, None):
        with pytest.raises(Refused, match=r"turned off.*`forge\.issue: false`"):
            forge.ensure_issue(WAITING, known)
    assert restarted().probe() == []
    assert ["turned off" in problem for problem in restarted(issue=True).probe()] == [True]


def test_a_wrong_token_or_repository_is_named_and_the_token_is_not(rig, restarted, caplog):
    caplog.set_level("DEBUG")
    token = "a-wrong-token-0123456789"
    problems = restarted(token=token).probe() + restarted(repository="acme/missing").probe()
    assert ("token" in problems[0], "`forge.repository`" in problems[1]) == (True, True)
    for secret in (token, rig.config["forge"]["token"]):
        assert secret not in caplog.text + "".join(problems)
