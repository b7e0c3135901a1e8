import os

import pytest

from cascade_action.errors import CascadeError, Conflict, Refused
from cascade_action.git.checkout import Checkout
from tests.forge.helpers import BRANCH, MODEL, repair
from tests.support.remotes import git, write_files

ODD_NAME = 'dbt/models/a "quoted" né\tme\n[1].sql'


def test_refresh_follows_the_branch_and_prunes_cascades_own(checkout, remote):
    head = remote.commit({"a": "1"}, BRANCH)
    remote.commit({"a": "2"}, "feature")
    assert checkout.refresh("main") == remote.head()
    assert checkout.heads() == {BRANCH: head}
    remote.delete(BRANCH)
    remote.git("update-ref", "refs/heads/main", "feature")
    assert checkout.refresh("main") == remote.head("feature")
    assert checkout.heads() == {}


def test_refresh_follows_a_rewritten_branch(checkout, remote):
    first = remote.head()
    remote.commit({"a": "1"})
    checkout.refresh("main")
    remote.git("update-ref", "refs/heads/main", first)
    assert checkout.refresh("main") == first


def test_a_new_checkout_never_says_that_branches_are_gone(checkout, remote):
    head = remote.commit({"a": "1"}, BRANCH)
    assert checkout.heads() == {BRANCH: head}


def test_a_missing_branch_or_repository_names_the_key(checkout, tmp_path):
    with pytest.raises(Refused, match="check `branch`"):
        checkout.refresh("master")
    with pytest.raises(Refused, match="check `url`"):
        Checkout(tmp_path / "other.git", str(tmp_path / "nowhere.git")).refresh("main")


@pytest.mark.parametrize("name", ["", "a b", "a:refs/heads/main", "*", "../x", "a\nb", "a.lock"])
def test_a_name_that_is_no_ref_is_refused(checkout, name):
    with pytest.raises(Refused, match="not a name that git allows"):
        checkout.fetch(name)


def test_files_are_the_regular_ones_byte_for_byte(checkout, remote):
    files = {ODD_NAME: b"\xef\xbb\xbfselect 1\r\n", "dbt/seeds/big.csv": b"\0\xff\n" * 500_000, "dbt/empty.sql": b""}
    with remote.editing() as folder:
        write_files(folder, files)
        (folder / "dbt/link.sql").symlink_to("models/orders.sql")
        remote.clone(folder / "dbt/submodule")
    found = checkout.files(checkout.refresh("main"), "./dbt/")
    expected = {path.removeprefix("dbt/"): content for path, content in files.items()}
    assert dict(found) == expected | {"models/orders.sql": remote.read(MODEL).encode()}
    assert "link.sql" not in found


def test_files_are_read_in_batches_and_a_large_one_only_when_asked_for(checkout, remote, monkeypatch):
    small = {f"jobs/{n}.{n}": f"job {n}" for n in range(50)}
    remote.commit({"seeds/a.csv": "id\n" * 2_000_000, **small})
    files = checkout.files(checkout.refresh("main"))
    assert files[MODEL].startswith(b"select")
    monkeypatch.setenv("PATH", "")
    assert {path: files[path].decode() for path in small} == small
    assert "seeds/a.csv" in files
    with pytest.raises(CascadeError, match="git is not on the PATH"):
        files["seeds/a.csv"]


def test_files_that_fill_several_batches_are_all_read(checkout, remote):
    large = {f"{n}.txt": str(n) * 1_500_000 for n in range(7)}
    remote.commit({**large, "copy.py": large["0.txt"]})
    files = checkout.files(checkout.refresh("main"))
    assert [path for path in large if files[path].decode() != large[path]] == []
    assert files["copy.py"] == files["0.txt"]


@pytest.mark.parametrize("project_dir", ["transform", "README.md", "DBT", ".."])
def test_a_missing_folder_is_not_an_empty_project(checkout, project_dir):
    with pytest.raises(CascadeError, match="check `project_dir`"):
        checkout.files(checkout.refresh("main"), project_dir)


def test_a_commit_changes_only_its_files_and_keeps_their_modes(checkout, remote):
    with remote.editing() as folder:
        (folder / MODEL).chmod(0o755)
        write_files(folder, {".gitattributes": "* text=auto\n"})
    files = {MODEL: b"select 2\r\n", ODD_NAME: b"\xff"}
    checkout.push(BRANCH, checkout.commit(checkout.refresh("main"), files, "Bridge né\n\nWhy.", 1_000_500), None)
    assert sorted(remote.changed(BRANCH)) == sorted(files)
    assert remote.read(MODEL, BRANCH) == "select 2\r\n"
    assert remote.git("ls-tree", BRANCH, MODEL).startswith("100755")
    assert (
        remote.git("log", "-1", "--format=%an %ct %P %B", BRANCH)
        == f"Cascade 1000 {remote.head()} Bridge né\n\nWhy.\n\n"
    )
    remote.git("fsck", "--strict")


def test_the_same_inputs_give_the_same_commit_whatever_the_user_has_set(checkout, remote, tmp_path, monkeypatch):
    plain = repair(checkout)
    hooks = tmp_path / "hooks"
    for hook in ("pre-push", "reference-transaction"):
        write_files(hooks, {hook: f'#!/bin/sh\ncase "$GIT_DIR" in *other.git) touch {tmp_path}/ran;; esac\n'})
        (hooks / hook).chmod(0o755)
    settings = f"[core]\nhooksPath={hooks}\nautocrlf=true\n[commit]\ngpgSign=true\n[push]\ngpgSign=true\n"
    write_files(tmp_path, {"gitconfig": f"{settings}[i18n]\ncommitEncoding=latin1\n"})
    variables = {
        "GIT_CONFIG_GLOBAL": tmp_path / "gitconfig",
        "GIT_DIR": remote.path,
        "GIT_AUTHOR_NAME": "Ada",
        "TZ": "EST5",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    other = Checkout(tmp_path / "other.git", remote.url)
    other.push(BRANCH, repair(other), None)
    assert remote.branches() == {BRANCH: plain}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("path", ["../x", "/x", ".git/config", "dbt", "README.md/x", "link", "link/x"])
def test_a_commit_replaces_nothing_but_regular_files(checkout, remote, path):
    with remote.editing() as folder:
        (folder / "link").symlink_to("dbt")
    with pytest.raises(CascadeError, match="cannot commit"):
        checkout.commit(checkout.refresh("main"), {path: b"x"}, "Edit", 0)


def test_history_is_compared(checkout, remote):
    base, ours = remote.head(), repair(checkout)
    assert checkout.is_ancestor(base, ours)
    assert not checkout.is_ancestor(ours, base)
    assert not checkout.is_ancestor("1" * 40, base)
    assert checkout.changed_paths(base, ours) == [MODEL]


def test_export_keeps_modes_and_only_links_that_stay_inside(checkout, remote, tmp_path):
    with remote.editing() as folder:
        write_files(folder, {"run.sh": "true\n", ".gitattributes": "dbt export-ignore\n"})
        (folder / "run.sh").chmod(0o755)
        for name, target in {"inside": "dbt/models", "here": ".", "up": "here/..", "outside": tmp_path}.items():
            (folder / name).symlink_to(target)
    into = tmp_path / "export"
    checkout.export(checkout.refresh("main"), into)
    assert (into / "inside/orders.sql").read_text() == remote.read(MODEL)
    assert os.access(into / "run.sh", os.X_OK)
    assert {path.name for path in into.iterdir() if path.is_symlink()} == {"inside", "here"}


def test_a_push_moves_only_the_head_that_it_expects(checkout, remote):
    first, second = repair(checkout), repair(checkout, "buyer_id")
    checkout.push(BRANCH, first, None)
    checkout.push(BRANCH, first, None)  # as after a lost reply
    with pytest.raises(Conflict):
        checkout.push(BRANCH, second, None)
    checkout.push(BRANCH, second, first)
    assert checkout.heads() == remote.branches() == {BRANCH: second}


def test_a_persons_commit_survives_under_a_formatters(checkout, remote):
    """renovatebot/renovate#28225"""
    ours = repair(checkout)
    checkout.push(BRANCH, ours, None)
    remote.commit({"notes.md": "Checked."}, BRANCH)
    formatted = remote.commit({"notes.md": "Checked.\n"}, BRANCH, "Format")
    with pytest.raises(Conflict):
        checkout.push(BRANCH, repair(checkout, "buyer_id"), ours)
    with pytest.raises(Conflict):
        checkout.delete(BRANCH, ours)
    assert remote.branches() == {BRANCH: formatted}


def test_a_branch_that_a_person_deleted_is_not_pushed_again(checkout, remote):
    ours, newer = repair(checkout), repair(checkout, "buyer_id")
    checkout.push(BRANCH, ours, None)
    remote.delete(BRANCH)
    with pytest.raises(Conflict):
        checkout.push(BRANCH, newer, ours)
    checkout.delete(BRANCH, ours)
    assert checkout.heads() == remote.branches() == {}


def test_only_cascades_branches_are_written(checkout, remote):
    base = remote.head()
    with pytest.raises(Refused, match="only to branches that start with cascade/"):
        checkout.push("main", repair(checkout), base)
    with pytest.raises(Refused):
        checkout.delete("main", base)
    assert remote.head() == base


def test_a_rule_at_the_remote_is_quoted(checkout, remote):
    write_files(remote.path, {"hooks/pre-receive": "#!/bin/sh\necho Commits must be signed; exit 1\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    with pytest.raises(Refused, match="Commits must be signed"):
        checkout.push(BRANCH, repair(checkout), None)


def test_old_commits_that_nothing_needs_are_dropped(checkout, folder):
    old = repair(checkout)
    newest = repair(checkout, "buyer_id")
    for path in (folder / "objects").rglob("*"):
        os.utime(path, (0, 0))
    git(folder, "repack", "-q")
    git(folder, "config", "gc.autoPackLimit", "1")
    checkout.commit(newest, {f"{n}.sql": b"%d" % n for n in range(200)}, "A second pack", 0)
    checkout.refresh("main")
    assert (checkout.has(old), checkout.has(newest)) == (False, True)
