"""Which task may start beside those that run."""

import pytest

from cascade_action.reconcile.capacity import Job, has_room, host_of

NOW, LONG_AGO = 100, 0


@pytest.mark.parametrize(
    ("kind", "running", "expected"),
    [
        ("Fetch", [Job("Fetch", "b", NOW)], True),
        ("Fetch", [Job("Fetch", "b", NOW)] * 2, False),
        ("Fetch", [Job("Propose", "a", NOW)] * 2, True),
        ("Fetch", [Job("Fetch", "b", LONG_AGO)] * 4, True),
        ("Fetch", [Job("Fetch", "a", LONG_AGO)] * 3, True),
        ("Fetch", [Job("Fetch", "a", LONG_AGO)] * 4, False),
        ("Propose", [Job("Propose", "b", LONG_AGO)] * 2, False),
    ],
)
def test_only_a_stalled_fetch_makes_room_and_not_without_end(kind, running, expected):
    assert has_room(Job(kind, "a", NOW), running, limit=2, stalled_after=2) is expected


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://example.com:8443/acme/shop.git", "example.com:8443"),
        ("ssh://git@example.com/acme/shop.git", "git@example.com"),
        ("git@example.com:acme/shop.git", "git@example.com"),
        ("/srv/git/shop.git", ""),
    ],
)
def test_the_host_of_a_remote(url, host):
    assert host_of(url) == host
