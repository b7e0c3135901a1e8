import pytest

from cascade_action.errors import Conflict, Unavailable
from tests.forge.helpers import BRANCH, MODEL, connect, repair
from tests.support import github_git


@pytest.fixture
def connection(tmp_path, repo):
    return connect(tmp_path / "state", repo.config(app=True))


def test_an_apps_commit_is_signed_and_keeps_every_byte_and_mode(github, repo, connection):
    checkout, forge = connection
    with repo.remote.editing() as folder:
        (folder / "run.sh").touch(0o755)
    files = {
        MODEL: "\ufeffselect 'é' \r\n".encode(),
        "run.sh": b"psql\n",
        "new folder/ü.sql": b"select '\xe9'",
        "utf16.sql": "select 1".encode("utf-16-le"),
        "empty.sql": b"",
    }
    base = checkout.refresh("main")
    commit = checkout.commit(base, files, "Bridge é\n\nCascade-Incident: 1", 0)
    refs = repo.remote.git("for-each-ref")

    signed = forge.signed(commit)
    assert repo.remote.git("for-each-ref") == refs
    assert [write.rpartition("/")[2] for write in github.writes] == ["blobs"] * 3 + ["trees", "commits"]
    with pytest.raises(Conflict):
        forge.push(BRANCH, signed, base)
    forge.push(BRANCH, signed, None)
    assert github_git.SIGNATURE in repo.remote.git("cat-file", "commit", BRANCH)
    assert (repo.remote.head(f"{BRANCH}^{{tree}}"), repo.remote.head(f"{BRANCH}~")) == (checkout.tree(commit), base)
    assert repo.remote.git("log", "-1", "--format=%B", BRANCH).strip() == "Bridge é\n\nCascade-Incident: 1"
    assert repo.remote.git("ls-tree", BRANCH, "run.sh").startswith("100755")


def test_a_configured_author_is_kept_and_not_signed(tmp_path, github, repo):
    checkout, forge = connect(tmp_path, repo.config(app=True) | {"commit_author": "Data <data@example.invalid>"})
    commit = repair(checkout)
    assert (forge.signed(commit), github.writes) == (commit, [])


@pytest.mark.parametrize("reason", ["does not sign", "is not the same"])
def test_a_commit_that_github_does_not_sign_as_it_is_stays_unsigned(repo, connection, monkeypatch, caplog, reason):
    checkout, forge = connection
    if reason == "does not sign":
        repo.signs_commits = False
    else:
        write = github_git.write_blob
        monkeypatch.setattr(github_git, "write_blob", lambda remote, content: write(remote, content.strip()))
    commit = repair(checkout)
    assert forge.signed(commit) == commit
    assert reason in caplog.text


def test_an_outage_is_no_reason_to_go_unsigned_or_to_upload_again(github, connection):
    checkout, forge = connection
    commit = checkout.commit(checkout.refresh("main"), {MODEL: b"select '\xe9'"}, "Bridge", 0)
    github.fail("POST", "/git/trees$", 502)
    with pytest.raises(Unavailable):
        forge.signed(commit)
    assert forge.signed(commit) != commit
    assert github.writes.count("POST /repos/Acme/DBT/git/blobs") == 1
