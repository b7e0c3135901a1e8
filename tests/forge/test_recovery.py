"""A checkout is a cache: whatever happens to it, the next call works."""

import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.git.checkout import Checkout
from cascade_action.git.command import Git
from tests.forge.helpers import BRANCH, MODEL, repair
from tests.support.remotes import Remote, git, write_files


def overwrite(paths, content):
    assert paths
    for path in paths:
        path.unlink()
        path.write_bytes(content)


def object_of(folder, path, commit="refs/cascade/base"):
    name = git(folder, "rev-parse", f"{commit}:{path}").strip()
    return folder / "objects" / name[:2] / name[2:]


DAMAGE = {
    "removed": shutil.rmtree,
    "half made": lambda folder: (folder / "cascade-url").unlink(),
    "no HEAD": lambda folder: (folder / "HEAD").unlink(),
    "no objects": lambda folder: shutil.rmtree(folder / "objects"),
    "empty objects": lambda folder: overwrite(list(folder.glob("objects/??/*")), b""),
    "a lost file": lambda folder: object_of(folder, MODEL).unlink(),
    "a lost tree": lambda folder: object_of(folder, "").unlink(),
    "a garbled file": lambda folder: overwrite([object_of(folder, MODEL)], b"garbage"),
    "a garbled ref": lambda folder: overwrite([folder / "refs/heads" / BRANCH], b"\0" * 41),
    "a garbled config": lambda folder: overwrite([folder / "config"], b"[[["),
    "stale locks": lambda folder: write_files(
        folder, dict.fromkeys(["refs/cascade/base.lock", f"refs/heads/{BRANCH}.lock", "packed-refs.lock"], "")
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkout_is_made_again(github, repo, folder, damage):
    checkout, remote = Checkout(folder, repo.url, lambda: github.token), repo.remote
    ours = repair(checkout)
    checkout.push(BRANCH, ours, None)
    DAMAGE[damage](folder)
    remote.commit({"README.md": "More.\n"})
    restarted = Checkout(folder, repo.url, lambda: github.token)
    assert restarted.files(restarted.refresh("main"), "dbt")["models/orders.sql"] == remote.read(MODEL).encode()
    assert restarted.heads() == {BRANCH: ours}
    restarted.push(BRANCH, repair(restarted, "buyer_id"), ours)
    assert "buyer_id" in remote.read(MODEL, BRANCH)


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_after_a_refresh_is_not_taken_for_an_answer(checkout, remote, folder, damage):
    ours = repair(checkout)
    checkout.push(BRANCH, ours, None)
    DAMAGE[damage](folder)
    assert checkout.heads() == {BRANCH: ours}
    assert checkout.files(remote.head(), "dbt")["models/orders.sql"] == remote.read(MODEL).encode()


def test_damage_that_a_push_meets_is_not_taken_for_an_outage(checkout, remote, folder):
    ours = repair(checkout)
    overwrite([object_of(folder, MODEL, ours)], b"garbage")
    with pytest.raises(CascadeError):
        checkout.push(BRANCH, ours, None)
    checkout.push(BRANCH, repair(checkout), None)
    assert remote.branches() == {BRANCH: ours}


def test_a_repository_around_a_damaged_checkout_is_left_alone(remote, tmp_path):
    around = remote.clone(tmp_path / "around")
    remote.commit({"a": "1"}, BRANCH)
    checkout = Checkout(around / ".cascade/checkout.git", remote.url)
    checkout.refresh("main")
    before = git(around, "for-each-ref")
    (around / ".cascade/checkout.git/HEAD").unlink()
    checkout.refresh("main")
    assert git(around, "for-each-ref") == before


def test_another_url_gets_a_new_clone(checkout, folder, tmp_path):
    old = checkout.refresh("main")
    moved = Checkout(folder, Remote.create(tmp_path / "moved.git", {"new.sql": "select 1"}).url)
    assert list(moved.files(moved.refresh("main"))) == ["new.sql"]
    assert not moved.has(old)


def test_a_ref_that_was_once_fetched_and_is_gone_does_not_stop_a_new_clone(checkout, remote, folder):
    head = remote.commit({"a": "1"}, "feature")
    assert checkout.fetch("feature") == checkout.refresh("feature") == head
    remote.delete("feature")
    shutil.rmtree(folder)
    assert checkout.refresh("main") == remote.head()


def test_a_remote_that_is_away_does_not_cost_the_clone(checkout, remote):
    commit = checkout.refresh("main")
    shutil.rmtree(remote.path)
    with pytest.raises(Refused):
        checkout.refresh("main")
    assert MODEL in checkout.files(commit)


def test_a_state_dir_that_cannot_be_written_is_named(remote, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CascadeError, match="cannot write the checkout in"):
        Checkout(tmp_path / "file/checkout.git", remote.url).refresh("main")


def test_writers_that_share_a_folder_take_turns(remote, folder):
    def work(number):
        checkout = Checkout(folder, remote.url)
        checkout.push(f"cascade/{number}", repair(checkout, f"c{number}"), None)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(4)))
    assert len(remote.branches()) == 4


def test_a_push_that_outlives_a_killed_cascade_is_waited_for(checkout, remote, folder, tmp_path):
    started = tmp_path / "started"
    write_files(remote.path, {"hooks/pre-receive": f"#!/bin/sh\ntouch {started}; sleep 1\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    ours = repair(checkout)
    script = (
        "from pathlib import Path; from cascade_action.git.checkout import Checkout;"
        f"Checkout(Path({str(folder)!r}), {remote.url!r}).push({BRANCH!r}, {ours!r}, None)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as cascade:
        while not started.exists() and cascade.poll() is None:
            time.sleep(0.01)
        cascade.kill()
    assert cascade.returncode == -signal.SIGKILL
    checkout.refresh("main")
    assert checkout.heads() == remote.branches() == {BRANCH: ours}


def test_a_git_that_hangs_is_stopped(github, repo):
    github.stall("GET", "/info/refs")
    with pytest.raises(Unavailable, match=r"git ls-remote did not finish in 2 seconds"):
        Git(timeout_seconds=2).run("ls-remote", repo.url)
