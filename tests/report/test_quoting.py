"""Names stay text. The judge is a real Markdown parser, not a pattern of our own."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cascade_action import report
from cascade_action.model.change import Strategy
from cascade_action.report import markdown, quoting
from tests.support import incidents

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = [
    "a|b",
    "a\\|b",
    "`",
    "a``b```c",
    "x\n# heading\n```",
    "<img src=x>",
    "</details><!--",
    "[x](https://example.invalid)",
    "**bold** _it_ ~~no~~",
    "@team fixes #12",
    "closes https://example.invalid/o/r/issues/1",
    "Resolves GH-3 [skip ci]",
    "!1 %1 &1 $1 ~bug %v2 @-x GL-1 [epic:1]",
    "Implements issue #4, closing ABC-1",
    "/close",
    "x\n```\n/merge\n",
    "- item",
    "1. item",
    'a"] --> b["',
    "\x1b[31mred\u202e",
    "trailing\\",
    "größe 名前",
]
TEXTS = st.lists(st.sampled_from([*"`|\\*_[]()<>&#@~$-+=.!1a/% \n\t", "&amp;"]), min_size=1, max_size=12).map("".join)


def tokens(text):
    return [token for block in PARSER.parse(text) for token in (block, *(block.children or ()))]


def structure(text):
    return Counter(token.type for token in tokens(text) if token.type != "text")


def shown(text):
    parts = [token.content for token in tokens(text) if token.type in ("text", "code_inline")]
    return "".join(parts).replace("\u200b", "")


def documents(name):
    incident = incidents.named(name)
    findings = incident.progress[0].findings
    wording = report.pull_request_wording("analytics", [incident], findings, report.Context(Strategy.BRIDGE))
    comments = report.Context(Strategy.BRIDGE, has_comments=True)
    return [
        wording.body,
        report.question_wording("analytics", [incident], findings, comments).body,
        report.issue_wording("analytics", [incident], None).body,
        report.passport(incident, "https://hub.example").text,
        report.comment_left_alone([incident]),
        report.comment_closed(name),
        report.comment_not_needed(name),
    ]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_quoted_text_reads_as_it_was_written(text):
    assert shown(quoting.code(text)) == quoting.visible(text)
    assert shown(quoting.prose(text)) == quoting.visible(text).strip()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_a_cell_stays_one_cell(text):
    table = markdown.table(("a", "b", "c"), [text], lambda it: (quoting.code(it), quoting.prose(it), "end"), 1)
    assert "<td>end</td>\n</tr>" in PARSER.render(table)
    assert structure(table)["code_inline"] == 1


@pytest.mark.parametrize("name", AWKWARD)
def test_no_name_changes_the_structure_of_a_document(name):
    ordinary = "two\nlines" if "\n" in name else "ordinary"
    for document, expected in zip(documents(name), documents(ordinary), strict=True):
        assert structure(document) == structure(expected)
        assert "\x1b" not in document
        assert "\u202e" not in document


@pytest.mark.parametrize("name", AWKWARD)
def test_no_name_mentions_or_references(name):
    incident = incidents.named(name)
    findings = incident.progress[0].findings
    title = report.pull_request_wording("analytics", [incident], findings, report.Context(Strategy.BRIDGE)).title
    sentences = [token.content for document in documents(name) for token in tokens(document) if token.type == "text"]
    for text in (title, report.commit_message([incident], findings), *sentences):
        assert not re.search(r"@[-\w]|[#!&$]\d|[%~]\w|G[HL]-\d|://|\[skip ci|\[epic:", text)


@pytest.mark.parametrize("name", AWKWARD)
def test_no_name_closes_an_issue_or_is_a_quick_action(name):
    """GitLab looks for both in the raw text."""
    for document in documents(name):
        assert not re.search(r"(?i)\b(clos|fix|resolv|implement)\w*:? +(issues? +)?\S*(#|ABC-|GH-|issues/)\d", document)
        assert not re.search(r"(?m)^/(?!cascade )", document)


def test_a_closing_keyword_is_broken_even_in_code():
    assert "fixes #12" not in quoting.code("fixes #12")
    assert quoting.code("fixed_price") == "`fixed_price`"


def test_a_mermaid_label_cannot_end_early():
    assert quoting.mermaid('a"]<b>') == "a#34;#93;#60;b#62;"


def test_only_a_web_address_becomes_a_link():
    assert quoting.link("x", "javascript:void(0)") == "x"
    assert quoting.link("x", "https://git.example/a (b)") == "[x](https://git.example/a%20%28b%29)"


def test_slack_gets_no_markup_from_a_name():
    text = report.alert(incidents.named("<!channel> & @here"), "https://hub.example")
    assert "&lt;!channel&gt; &amp; @\u200bhere" in text
    assert re.findall("<[^>]*>", text) == [
        "<https://hub.example/document/urn%3Ali%3Adocument%3Acascade-a1b2c3d4e5f6|Passport>"
    ]
