"""Where a repository's commands run, and what is taken from its formatter."""

from posixpath import normpath

import pytest

from cascade_action.config.settings import RepoConfig
from cascade_action.errors import Stopping
from cascade_action.git.formatter import FormatterOutput, run_formatter
from cascade_action.git.process import BUILDS
from cascade_action.git.work_tree import staged_work_tree
from tests.support.remotes import git

MODEL = "models/orders.sql"


@pytest.fixture
def formatter(checkout, remote):
    def run(command, paths=(MODEL,), **settings):
        commit = checkout.commit(
            checkout.refresh("main"), {normpath(f"dbt/{path}"): b"a\n" for path in paths}, "Edit", 0
        )
        repo = RepoConfig(name="analytics", url=remote.url, project_dir="dbt", format_command=command, **settings)
        return run_formatter(checkout, commit, paths, repo)

    return run


def test_the_work_tree_has_the_patch_staged_and_nothing_of_the_checkout(checkout, remote, folder):
    first = remote.head()
    with remote.editing() as clone:
        (clone / "outside").symlink_to("/etc")
    base = checkout.refresh("main")
    with staged_work_tree(checkout, checkout.commit(base, {f"dbt/{MODEL}": b"select 1\n"}, "Edit", 0)) as root:
        assert git(root, "diff-files") == git(root, "remote") == ""
        assert git(root, "status", "--porcelain").strip() == f"M  dbt/{MODEL}"
        assert git(root, "rev-list", "--all").split() == [base]
        assert first not in git(root, "cat-file", "--batch-all-objects", "--batch-check")
        git(root, "fsck")
        assert not any(bytes(folder) in file.read_bytes() for file in root.rglob("*") if file.is_file())
    assert not root.exists()


def test_any_name_is_one_argument_and_no_option(formatter):
    paths = ["-n.sql", "models/a b'$(false)\n.sql", "models/*.sql", "../shared/é.yml"]
    assert formatter("sed -i s/a/b/\n", paths) == FormatterOutput(dict.fromkeys(paths, b"b\n"))
    assert formatter('sed -i s/a/c/ "$@" && true').files == {MODEL: b"c\n"}


def test_a_formatter_has_the_rules_of_a_build(formatter, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_secret")
    monkeypatch.setenv("DBT_KEY", "password")
    output = formatter('echo "[$GITHUB_TOKEN] $DBT_KEY"; exit 2', verify_env=["DBT_KEY"])
    assert output.failure == "Exit status 2.\n[] ***"
    BUILDS.stop()
    try:
        with pytest.raises(Stopping):
            formatter("true")
    finally:
        BUILDS.resume()


@pytest.mark.parametrize(
    ("command", "files", "failure"),
    [
        ('grep -q b "$@" || { echo b > "$@"; exit 1; }', {MODEL: b"b\n"}, ""),
        ('echo b > "$@"; echo too long; exit 1', {MODEL: b"b\n"}, "Exit status 1.\ntoo long"),
        ('echo b > "$@"; exit 2', {}, "Exit status 2."),
        ('echo b > "$@"; sleep 9', {}, "Stopped after 0.5 seconds."),
        ('touch other "$@"; rm ../README.md', {MODEL: b"a\n"}, ""),
        ("rm", {}, ""),
        ("ln -sf /bin/sh", {}, ""),
        ('rm "$@"; mkfifo "$@"', {}, ""),
    ],
)
def test_what_is_taken_from_a_formatter(formatter, command, files, failure):
    timeout = 0.5 if "sleep" in command else 60
    assert formatter(command, verify_timeout_seconds=timeout) == FormatterOutput(files, failure)
