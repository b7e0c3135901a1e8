"""The daemon's way from a question to a resolved incident, on GitLab."""

import pytest

from tests.support import gms
from tests.support.company import Company
from tests.support.gitlab_state import DEVELOPER, PERSON


@pytest.fixture
def company(tmp_path, gitlab):
    with gms.serve() as datahub:
        yield (company := Company(tmp_path, datahub, gitlab))
        company.restart()


def test_a_draft_asks_a_comment_answers_and_merging_resolves(asked):
    project = asked.repos["analytics"]
    project.group_members[PERSON], pull = DEVELOPER, project.pulls[1]
    assert pull.title == "Draft: Was raw.orders.amount renamed to fee?"
    assert "\n/cascade rename amount=fee\n" in pull.description

    project.comment(pull, "/cascade rename amount=fee").touch()
    asked.listen()
    asked.sync()
    assert (pull.title, len(pull.comments)) == ("Follow the rename of raw.orders.amount to fee", 2)

    for each in asked.repos.values():
        assert (each.pulls[1].draft, each.quick_actions) == (False, [])
        each.merge(each.pulls[1])
    asked.sync()
    assert asked.states() == ["resolved"]
