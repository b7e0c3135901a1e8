"""The draft that asks, the repository's issue, and where their answers show."""

import re
import shlex
from dataclasses import replace

import pytest

from cascade_action import report
from cascade_action.cli.incident_table import print_incidents
from cascade_action.detect import Hints, net_changes
from cascade_action.model.change import Change, Kind, Strategy
from cascade_action.model.incident import Instruction, Progress, Stage, State
from cascade_action.model.patch import Findings, Leftover
from cascade_action.report.audit import Audit, Seal
from cascade_action.report.data import incident_data, story_data
from tests.report.test_quoting import AWKWARD, tokens
from tests.report.test_view import shown
from tests.support.incidents import FINDINGS, OPENED, PULL, RENAME, incident
from tests.support.schemas import dataset, schema

(SUGGESTED,) = net_changes([schema("id:int amount:int"), schema("id:int fee:int")], Hints())
REPLACED = Change(Kind.DROP, "code", "sku", certain=False)
ASKED = incident(state=State.NEEDS_PERSON, changes=(RENAME, SUGGESTED))
ID = ASKED.id
COMMENTS = report.Context(Strategy.BRIDGE, has_comments=True)
DRAFT = replace(PULL, branch="cascade/question", url="https://git.example/pull/8", number=8)
WITH_DRAFT = replace(ASKED, progress=(Progress("analytics", Stage.CLEAN, question=DRAFT),))


def question(*incidents, context=COMMENTS):
    return report.question_wording("analytics", incidents, FINDINGS, context)


def issue(*incidents):
    return report.issue_wording("analytics", incidents, "https://hub.example")


def replies(wording):
    """What each copy button gives."""
    return [token.content.removesuffix("\n") for token in tokens(wording.body) if token.type == "fence"]


def numbered(number, **more):
    return [incident(id=f"{n:010}", dataset=dataset(f"wh.raw.t{n}"), **more) for n in range(number)]


def test_the_draft_opens_with_the_question_the_evidence_and_the_replies():
    wording = question(ASKED)
    assert (wording.title, wording.draft) == ("Was raw.orders.amount renamed to fee?", True)
    assert wording.body.splitlines()[:4] == [
        "**Was `amount` renamed to `fee` in `wh.raw.orders`?**",
        "",
        "- **For:** both have the type int.",
        "- **Against:** the names are not related.",
    ]
    assert "- **Inconclusive:** it stands in the old column's place, but at the end" in wording.body
    assert replies(wording) == ["/cascade rename amount=fee", "/cascade drop amount"]
    for said in ("Merging this answers yes", "Closing it is no answer", "The proof holds only if the answer is yes"):
        assert said in wording.body


def test_the_draft_leaves_certain_changes_and_the_risk_to_others():
    body = question(ASKED).body
    assert "to read `fee` in place of `amount`" in body
    assert not re.search("customer_id|Risk", body)


def test_merging_is_not_said_to_answer_a_drop_in_doubt():
    wording = question(replace(ASKED, changes=(REPLACED, SUGGESTED)))
    asked, _, rest = wording.body.partition("Merging this does not answer")
    assert ("sku" in wording.title + asked, "/cascade rename code=sku" in rest) == (False, True)


def test_replies_name_their_incident_where_there_are_several():
    wording = question(*numbered(2, changes=(SUGGESTED,)))
    assert wording.title == "Were 2 columns of 2 tables renamed?"
    assert wording.body.startswith("**Merging this answers yes to every question below.**")
    assert replies(wording)[2:] == ["/cascade rename amount=fee 0000000001", "/cascade drop amount 0000000001"]


def test_without_comments_the_replies_are_commands():
    wording = question(ASKED, context=report.Context(Strategy.BRIDGE))
    assert shlex.split(replies(wording)[0], comments=True) == ["cascade", "decide", ID, "--rename", "amount=fee"]
    assert "/cascade" not in wording.body


def test_a_repair_offers_comments_too():
    wording = report.pull_request_wording("analytics", [ASKED], FINDINGS, COMMENTS)
    assert replies(wording)[:2] == replies(question(ASKED))
    assert "cascade decide" not in wording.body


@pytest.mark.parametrize("name", [name for name in (*AWKWARD, "it's") if name.isprintable()])
def test_a_copied_reply_has_the_exact_names(name):
    odd = replace(ASKED, changes=(replace(SUGGESTED, column=name),))
    assert shlex.split(replies(question(odd))[1]) == ["/cascade", "drop", name]
    assert shlex.split(replies(issue(odd))[0]) == ["/cascade", "rename", f"{name}=fee", ID]


def test_the_issue_lists_this_repositorys_leftovers():
    progress = tuple(
        Progress(repo, Stage.MANUAL, findings=Findings(leftovers=(Leftover(f"{repo}.sql", 3, "joins on it"),)))
        for repo in ("finance", "analytics")
    )
    wording = issue(incident(state=State.NEEDS_PERSON, progress=progress))
    assert "- `analytics.sql:3`: joins on it" in wording.body
    assert "finance" not in wording.body
    assert replies(wording) == [f"/cascade dismiss {ID}"]


def test_the_issue_asks_only_what_no_draft_does():
    both = replace(WITH_DRAFT, changes=(SUGGESTED, REPLACED))
    answers = ["rename code=sku", "drop code", 'derive "code=EXPRESSION"']
    assert replies(issue(both)) == [f"/cascade {answer} {ID}" for answer in answers]


def test_the_issue_is_the_same_whatever_the_order_the_time_and_the_commits():
    def refused(commit, updated):
        blocked = Progress("analytics", Stage.BLOCKED, commit, FINDINGS, reason=f"a hook declined {commit}")
        return numbered(2, state=State.BLOCKED, progress=(blocked,), updated=updated)

    wording = issue(*refused("a1" * 20, 1))
    assert wording == issue(*reversed(refused("b2" * 20, 2)))
    assert wording.title == issue(ASKED).title
    assert "a hook declined" in wording.body
    assert replies(wording) == ["/cascade retry 0000000000\n/cascade retry 0000000001"]


def test_a_hold_of_many_tables_is_one_entry():
    wording = issue(*numbered(500, state=State.HELD, reason="500 tables vanished at once"))
    assert re.findall("^### .*", wording.body, re.MULTILINE) == ["### On hold: 500 tables"]
    assert [len(reply.splitlines()) for reply in replies(wording)] == [500, 500]


@pytest.mark.parametrize("state", [State.HELD, State.NEEDS_PERSON])
def test_thousands_of_incidents_fit_and_the_rest_is_counted(state):
    many = numbered(3000, state=state, changes=(SUGGESTED,), reason="it is empty")
    for body in (issue(*many).body, question(*many).body):
        assert len(body.encode()) < 60_000
        assert "more not shown, of 3,000 in all" in body


def test_the_draft_is_linked_wherever_the_question_is_put(capsys):
    print_incidents([WITH_DRAFT])
    reports = shown(WITH_DRAFT) | {"alert": report.alert(WITH_DRAFT, None), "status": capsys.readouterr().out}
    assert [name for name, said in reports.items() if DRAFT.url not in said] == []
    assert incident_data(WITH_DRAFT)["repositories"][0]["question"] == {"branch": DRAFT.branch, "url": DRAFT.url}


def test_a_decision_stands_with_its_author_who_is_not_mentioned():
    comment = Instruction(OPENED, "ada", "answered that amount became fee", "https://git.example/pull/8#c1")
    decided = incident(instructions=(comment, replace(comment, author="", url=DRAFT.url)))
    for name, said in shown(decided).items():
        text = re.sub("</?code>", "", said)
        assert "ada answered that amount became fee" in text, name
        assert "The person who merged answered" in text, name
        assert (comment.url in said, "@ada" in said) == (True, False), name
    listed = story_data(decided, [], Audit(Seal.DRY_RUN, ""))["instructions"]
    assert [(each["author"], each["url"]) for each in listed] == [("ada", comment.url), (None, DRAFT.url)]
    assert "Decisions" not in report.passport(incident(), None).text
