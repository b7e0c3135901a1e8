"""Tokens and Apps: that they work, that a wrong one is explained, and that none is ever shown or stored."""

import logging
import os
import shutil
import subprocess
import sys
from base64 import b64encode

import pytest

from cascade_action.config.settings import Mode
from cascade_action.errors import CascadeError, Refused
from tests.forge.helpers import BRANCH, connect, propose
from tests.support.github import running_github
from tests.support.remotes import write_files


def minted(github):
    return sum(request.path.endswith("/access_tokens") for request in github.requests)


@pytest.mark.parametrize("app", [False, True])
def test_no_token_reaches_argv_a_log_an_error_or_the_disk(tmp_path, github, repo, app, monkeypatch, caplog):
    spy = tmp_path / "bin/git"
    write_files(spy.parent, {"git": f'#!/bin/sh\necho "$@" >> {tmp_path}/argv\nexec {shutil.which("git")} "$@"\n'})
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("GIT_TRACE_CURL", str(tmp_path / "trace"))
    monkeypatch.setenv("GIT_TRACE_REDACT", "0")
    caplog.set_level(logging.DEBUG)
    checkout, forge = connect(tmp_path / "state", repo.config(app=app))
    propose(checkout, forge)

    token = list(github.accounts)[-1]
    encoded = b64encode(f"x-access-token:{token}".encode()).decode()
    github.fail("GET", "/pulls$", 400, message=f"Bad header: {token}")
    github.fail("GET", "/info/refs", 400, message=f"Bad header: {encoded}", headers={"Content-Type": "text/plain"})
    shown = [caplog.text]
    for call in (lambda: forge.find(BRANCH), lambda: checkout.refresh("main")):
        with pytest.raises(CascadeError, match=r"Bad header: \*\*\*") as raised:
            call()
        shown.append(str(raised.value))
    shown += [path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file()]
    assert "push" in (tmp_path / "argv").read_text()
    assert not [text for text in shown if token in text or encoded in text or "PRIVATE KEY" in text]


def test_a_redirect_does_not_take_the_token_elsewhere(tmp_path, github, repo):
    with running_github(tmp_path / "elsewhere") as elsewhere:
        target = f"{elsewhere.url}/Acme/DBT.git/info/refs?service=git-upload-pack"
        github.fail("GET", "/info/refs", 301, headers={"Location": target})
        with pytest.raises(Refused, match="it has moved"):
            connect(tmp_path / "state", repo.config())[0].refresh("main")
        assert elsewhere.requests == []


def test_an_app_uses_one_token_for_git_and_the_api(tmp_path, github, repo):
    propose(*connect(tmp_path / "state", repo.config(app=True)))
    assert (repo.pulls[0].author, minted(github)) == (github.app.login, 1)


def test_an_apps_token_is_renewed_before_it_expires_and_when_revoked(tmp_path, github, repo):
    checkout, forge = connect(tmp_path / "state", repo.config(app=True))
    github.app.token_seconds = 60
    checkout.refresh("main")
    github.app.token_seconds = 3600
    checkout.refresh("main")
    github.accounts.clear()
    assert (forge.find(BRANCH), minted(github)) == (None, 3)


def test_credentials_work_as_they_come_from_files_and_variables(tmp_path, github, repo):
    key = github.app.config["private_key"].replace("\n", "\\n")
    assert connect(tmp_path, repo.config(), token=f"{github.token}\r\n")[1].probe() == []
    assert connect(tmp_path, repo.config(app=True), app=github.app.config | {"private_key": key})[1].probe() == []
    assert github.writes == []


@pytest.mark.parametrize(
    ("forge", "mend"),
    [
        ({"token": "ghp_expired"}, "wrong or has expired"),
        ({"token": "ghp_“pasted”"}, "copy it again"),
        ({"repository": "acme/other"}, "check `forge.repository`"),
        ({"api_url": "127.0.0.1"}, "must look like https://"),
    ],
)
def test_probe_names_the_wrong_key(tmp_path, repo, forge, mend):
    (problem,) = connect(tmp_path, repo.config(), **forge)[1].probe()
    assert mend in problem


@pytest.mark.parametrize(
    ("app", "mend"),
    [({"private_key": "key.pem"}, "not an RSA private key"), ({"installation": 1}, "no token for installation 1")],
)
def test_probe_names_what_is_wrong_with_an_app(tmp_path, github, repo, app, mend):
    (problem,) = connect(tmp_path, repo.config(app=True), app=github.app.config | app)[1].probe()
    assert mend in problem


@pytest.mark.parametrize("mode", Mode)
def test_probe_finds_missing_permissions_without_writing(tmp_path, github, repo, mode):
    reader = github.create_token("reader", contents="read")
    (problem,) = connect(tmp_path, repo.config(), mode, token=reader)[1].probe()
    assert "cannot push to" in problem
    (problem,) = connect(tmp_path, repo.config(), mode, token=github.create_token("b", pull_requests=None))[1].probe()
    assert "it needs pull_requests=read" in problem
    github.app.permissions["pull_requests"] = "read"
    (problem,) = connect(tmp_path, repo.config(app=True), mode)[1].probe()
    assert "Pull requests: Read and write" in problem
    assert github.writes == []


def test_probe_finds_an_archived_repository_and_a_url_of_another(tmp_path, github, repo):
    repo.archived = True
    other = github.create_repo("NotAcme/DBT", {"a.sql": "select 1"})
    archived, mismatch = connect(tmp_path, repo.config() | {"url": other.url})[1].probe()
    assert "is archived" in archived
    assert "make them the same repository" in mismatch


def test_opening_a_forge_does_no_work(tmp_path, github, repo):
    connect(tmp_path / "state", repo.config(app=True))
    assert (github.requests, (tmp_path / "state").exists()) == ([], False)


def test_a_local_forge_does_not_import_pygithub(tmp_path):
    script = (
        "import sys, pathlib; from cascade_action.config import settings;"
        "from cascade_action.forge.factory import open_forge;"
        "open_forge(settings.RepoConfig(name='a', url='a.git'), pathlib.Path(), settings.Mode.APPLY);"
        "print('github' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "False\n"
