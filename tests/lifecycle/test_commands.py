"""Which lines of a comment are commands, and what they decide."""

from dataclasses import replace

import pytest

from cascade_action.errors import CascadeError
from cascade_action.lifecycle.command_lines import command_lines, is_addressed
from cascade_action.lifecycle.commands import decisions_in
from cascade_action.model.change import Change, Kind
from cascade_action.model.comment import Comment, Thread
from cascade_action.model.incident import State
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, NetChange, Phase, Standing
from cascade_action.model.schema import Column
from cascade_action.report.options import for_doubt

RETRY = "/cascade retry"


@pytest.mark.parametrize(
    "body",
    [
        RETRY,
        f"  {RETRY}  \r\n",
        f"Fixed the build.\n{RETRY}\nThanks!",
        f"> Why did it fail?\n\n{RETRY}",
        f"```\n/cascade dismiss\n```\n{RETRY}",
        f">>>\n/cascade dismiss\n>>>\n{RETRY}",
        f"<blockquote>\n\n/cascade dismiss\n\n</blockquote>\n\n{RETRY}",
        f"{RETRY}\n\nOn Monday, Cascade wrote:\n> /cascade dismiss",
    ],
)
def test_a_command_is_a_line_of_its_authors_own(body):
    assert command_lines(body) == [RETRY]


@pytest.mark.parametrize(
    "body",
    [
        f"> {RETRY}",
        f"> You could write\n{RETRY}",
        f"```\n{RETRY}\n```",
        f"~~~text\n{RETRY}",
        f"````\n```\n{RETRY}\n```\n````",
        f"    {RETRY}",
        f"`{RETRY}`",
        f"Try `this:\n{RETRY}\n`",
        f"Should I say {RETRY}?",
        f"- {RETRY}",
        f"<!--\n{RETRY}\n-->",
        f"Well <!-- or\n{RETRY}\n-->",
        f"<details>\n\n{RETRY}\n\n</details>",
        f"<pre>\n{RETRY}\n</pre>",
        f"Like <code>\n{RETRY}\n</code>",
        f">>>\n{RETRY}",
        f"# {RETRY}",
        "/cascades retry",
        "/cascade/retry",
    ],
)
def test_one_that_is_only_shown_is_none(body):
    assert command_lines(body) == []


@pytest.mark.parametrize(
    ("body", "is_meant"),
    [
        (f"> Why?\n{RETRY}", True),
        (f"- one\n{RETRY}", True),
        (f'<img src="a">\n{RETRY}', True),
        (f"> {RETRY}", False),
        (f"```\n{RETRY}\n```", False),
    ],
)
def test_a_line_that_only_lacks_an_empty_one_before_it_is_worth_a_reply(body, is_meant):
    assert (command_lines(body), is_addressed(body)) == ([], is_meant)


def record(id, gone="amount", new="fee"):
    schemas = tuple((Column("id", "int"), Column(name, "int")) for name in (gone, new))
    net = NetChange(schemas, (Change(Kind.RENAME, gone, new, certain=False),), platform="postgres")
    return IncidentRecord(id, f"urn:{id}", 0, 0, Phase.ACTIVE, net=net)


ORDERS, REFUNDS, USERS = record("aa11"), record("aa22"), record("bb33", "email", "mail")
OPEN = Proposal("analytics", "cascade/orders", False)


def decided(body, records=(ORDERS,), proposal=OPEN, is_issue=False):
    comment = Comment(1, Thread(1, is_issue), "ada", 7, body, "https://forge.example/1", 0)
    found = decisions_in(comment, command_lines(body), records, proposal)
    assert {(each.author, each.url) for each in found} == {("ada", comment.url)}
    return [(each.incident, each.verb, dict(each.answers) or each.branch) for each in found]


@pytest.mark.parametrize(
    ("body", "records", "expected"),
    [
        ("/cascade rename amount=fee", [ORDERS], [("aa11", "answer", {"amount": "fee"})]),
        ("/Cascade RENAME AMOUNT=Fee", [ORDERS], [("aa11", "answer", {"amount": "fee"})]),
        ("/cascade drop email", [ORDERS, USERS], [("bb33", "answer", {"email": None})]),
        ("/cascade drop amount AA2", [ORDERS, REFUNDS], [("aa22", "answer", {"amount": None})]),
        ("/cascade dismiss", [ORDERS], [("aa11", "dismiss", "")]),
        (RETRY, [ORDERS, USERS], [("aa11", "retry", ""), ("bb33", "retry", "")]),
        (f"{RETRY}\n{RETRY}", [ORDERS], [("aa11", "retry", "")]),
        ("/cascade rebase", [ORDERS], [("aa11", "rebase", "cascade/orders")]),
    ],
)
def test_commands_become_decisions(body, records, expected):
    assert decided(body, records) == expected


@pytest.mark.parametrize(
    ("body", "expression"),
    [
        ("/cascade derive \"amount=fee || ' ' || id\"", "fee || ' ' || id"),
        ("/cascade derive amount=fee || ' ' || id", "fee || ' ' || id"),
        ("/cascade derive amount = fee * 2 * id aa11", "fee * 2 * id"),
        ("/cascade derive 'amount=fee / 100.0' aa", "fee / 100.0"),
    ],
)
def test_an_expression_may_be_quoted_as_for_a_shell_or_not_at_all(body, expression):
    comment = Comment(1, Thread(1), "ada", 7, body, "https://forge.example/1", 0)
    (decision,) = decisions_in(comment, command_lines(body), [ORDERS], OPEN)

    assert (decision.answers, decision.expressions) == ({"amount": None}, {"amount": expression})


@pytest.mark.parametrize("name", ["__a__", "a*b*", "it's", "a b", "größe", "a\\b", "<b>", "a`b`", "[a](b)"])
def test_the_replies_that_cascade_offers_are_understood_whatever_the_names(name):
    incident = record("aa11", name, f"{name}2")
    replies = [option.comment(with_id=True) for option in for_doubt("aa11", incident.net.changes[0])]

    assert [decided(reply, [incident])[0][2] for reply in replies] == [{name: f"{name}2"}, {name: None}]


@pytest.mark.parametrize(
    ("body", "circumstances", "reason"),
    [
        ("/cascade", {}, "no command; there are rename OLD=NEW, drop COLUMN"),
        ("/cascade renme amount=fee", {}, "no command"),
        ("/cascade drop 'amount", {}, "quote"),
        ("/cascade rename amount", {}, "not of the form /cascade rename OLD=NEW"),
        ("/cascade rename amount = fee", {}, "not of the form"),
        ("/cascade drop", {}, "not of the form /cascade drop COLUMN"),
        ("/cascade dismiss ''", {}, "not of the form"),
        ("/cascade derive amount", {}, "not of the form /cascade derive OLD=EXPRESSION"),
        ("/cascade derive amount=(select 1)", {}, "subquery"),
        ("/cascade derive amount=amount * 2", {}, "not a column that the table has now"),
        ("/cascade rebase now", {}, "not of the form"),
        ("/cascade rename amount=cost", {}, "cost is not among the columns that it has now: id, fee"),
        ("/cascade drop amount\n/cascade rename amount=fee", {}, "named twice"),
        ("/cascade dismiss bb33", {}, "no incident with the id bb33"),
        ("/cascade dismiss", {"records": [ORDERS, USERS]}, "several incidents"),
        ("/cascade retry aa", {"records": [ORDERS, REFUNDS]}, "several incidents"),
        ("/cascade dismiss", {"is_issue": True}, "end the command with the incident's id"),
        (RETRY, {"records": [replace(ORDERS, closed=Standing(State.RESOLVED))]}, "is resolved"),
        ("/cascade rebase", {"proposal": None}, "only an open pull request"),
        ("/cascade rebase", {"proposal": replace(OPEN, state=ProposalState.EDITED)}, "overwrite"),
        (f"{RETRY}\n" * 501, {}, "may hold 500 commands"),
    ],
)
def test_a_comment_with_a_bad_command_is_refused_whole(body, circumstances, reason):
    with pytest.raises(CascadeError, match=reason):
        decided(body, **circumstances)
