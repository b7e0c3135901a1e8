"""When a pass in a hurry takes a repository to be hanging."""

import pytest

from cascade_action.analysis import RepoChanges
from cascade_action.reconcile.patience import Durations, Patience
from cascade_action.reconcile.tasks import Analyse, Base, Ending, Fetch, Response

FETCH = Fetch("epoch", ())


@pytest.mark.parametrize(
    ("last", "seconds"),
    [
        (None, 2),
        (Response(Ending.DONE, seconds=3), 8),
        (Response(Ending.DONE, seconds=900), 2),
        (Response(Ending.FAILED, seconds=3), 2),
    ],
)
def test_a_remote_gets_twice_its_usual_time_and_two_seconds(last, seconds):
    durations = Durations(Patience())
    durations.note("other", "Fetch", Response(Ending.DONE, seconds=5))
    if last:
        durations.note("analytics", "Fetch", last)
    assert not durations.are_overdue({"analytics": FETCH}, seconds - 0.1)
    assert durations.are_overdue({"analytics": FETCH}, seconds + 0.1)
    assert not durations.are_overdue({"analytics": FETCH, "other": FETCH}, seconds + 0.1)


def test_an_analysis_is_never_overdue():
    assert not Durations(Patience()).are_overdue({"analytics": Analyse(Base("", ""), RepoChanges(()))}, 29)
