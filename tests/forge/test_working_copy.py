import codecs

import pytest

from cascade_action.errors import CascadeError
from cascade_action.git.working_copy import WorkingCopy
from tests.forge.helpers import MODEL
from tests.support.remotes import git, write_files

CHANGE = {MODEL: "select né from orders\n", "dbt/seeds/new.csv": "id\r\n1\r\n"}
SAVED_AS = {
    "git wrote it": lambda text: text.encode(),
    "with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "with CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "without the last newline": lambda text: text.removesuffix("\n").encode(),
}


@pytest.fixture
def clone(remote, tmp_path):
    remote.commit({"dbt/seeds/old.csv": "id\n", "dbt/gone.sql": "select 1\n"})
    remote.commit(CHANGE | {"dbt/gone.sql": None}, "change")
    return remote.clone(tmp_path / "a clone: né")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_commits_are_read_from_anywhere_in_the_repository(clone, remote):
    write_files(clone, {MODEL: "not committed"})
    copy = WorkingCopy(clone / "dbt/models")
    assert copy.root == clone
    assert copy.merge_base("HEAD", "origin/change") == copy.resolve("main") == remote.head()
    assert copy.files("origin/change", "dbt")["models/orders.sql"] == CHANGE[MODEL].encode()
    assert WorkingCopy(remote.path).files("main")[MODEL] == remote.read(MODEL).encode()


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_diff_gives_the_files_of_its_commit_and_changes_nothing(clone, saved):
    diff = SAVED_AS[saved](git(clone, "diff", "main", "origin/change"))
    git(clone, "config", "core.splitIndex", "true")
    before, copy = snapshot(clone), WorkingCopy(clone / "dbt")
    assert dict(copy.files_with_diff("main", diff, "dbt")) == dict(copy.files("origin/change", "dbt"))
    assert snapshot(clone) == before


def test_a_diff_that_lost_the_files_own_line_endings_applies(remote):
    remote.commit({MODEL: "select\r\n  a\r\n"})
    remote.commit({MODEL: "select\r\n  b\r\n"}, "change")
    diff = remote.git("diff", "main", "change").replace("\r", "")
    assert WorkingCopy(remote.path).files_with_diff("main", diff.encode())[MODEL].split() == [b"select", b"b"]


def test_a_diff_saved_with_bare_carriage_returns_applies(clone):
    diff = git(clone, "diff", "main", "origin/change", "--", MODEL).replace("\n", "\r")
    assert WorkingCopy(clone).files_with_diff("main", diff.encode())[MODEL] == CHANGE[MODEL].encode()


def test_a_diff_without_prefixes_applies_too(clone):
    copy, diff = WorkingCopy(clone), git(clone, "diff", "--no-prefix", "main", "origin/change")
    assert dict(copy.files_with_diff("main", diff.encode())) == dict(copy.files("origin/change"))


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        (b"\n", "the diff is empty"),
        (b"hello\n", "does not apply"),
        (f"--- a/{MODEL}\n+++ b/{MODEL}\n@@ -1 +1 @@\n-other\n+text\n".encode(), f"does not apply.*{MODEL}"),
        (b"--- /dev/null\n+++ b/../out.sql\n@@ -0,0 +1 @@\n+text\n", "does not apply"),
    ],
)
def test_a_wrong_diff_is_explained(clone, diff, words):
    with pytest.raises(CascadeError, match=words):
        WorkingCopy(clone).files_with_diff("main", diff)


@pytest.mark.parametrize("revision", ["nowhere", "--all", "", "main@{upstream}x", "main..origin/change", "^main"])
def test_an_unknown_revision_is_named(clone, revision):
    with pytest.raises(CascadeError, match="has no commit or branch"):
        WorkingCopy(clone).resolve(revision)


def test_a_folder_that_is_no_repository_is_named(tmp_path):
    with pytest.raises(CascadeError, match="as a git repository"):
        WorkingCopy(tmp_path / "missing")


def test_a_shallow_clone_is_told_to_fetch_its_history(remote, clone, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", remote.path.as_uri(), "shallow")
    with pytest.raises(CascadeError, match="git fetch --unshallow"):
        WorkingCopy(tmp_path / "shallow").merge_base("main", "origin/change")


def test_remote_urls_start_with_origin_and_hold_no_credentials(tmp_path):
    git(tmp_path, "init", "-q", "-b", "trunk")
    copy = WorkingCopy(tmp_path)
    assert (copy.remote_urls, copy.default_branch) == ([], "trunk")
    git(tmp_path, "remote", "add", "fork", "git@example.invalid:ada/dbt.git")
    git(tmp_path, "remote", "add", "origin", "https://ada:secret@example.invalid/acme/dbt.git")
    assert copy.remote_urls == ["https://example.invalid/acme/dbt.git", "git@example.invalid:ada/dbt.git"]


def test_the_default_branch_is_not_the_one_checked_out(clone):
    git(clone, "checkout", "-q", "change")
    assert WorkingCopy(clone).default_branch == "main"
    git(clone, "remote", "set-head", "origin", "--delete")
    assert WorkingCopy(clone).default_branch == "main"
