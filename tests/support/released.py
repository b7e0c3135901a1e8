"""The company as the first release left it: its journal, git remotes, pull requests and catalog.

with released_company(tmp_path) as company:
    company.sync()
    assert company.states(dataset("raw.declined")) == ["declined"]

The README in `HISTORIES` says which dataset has which history.
"""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support.company import Company, running_company
from tests.support.github_state import Comment, Pull

HISTORIES = Path(__file__).parents[2] / "fixtures/journal-0001-histories"


def restore_journal(dump, state_dir):
    state_dir.mkdir(exist_ok=True)
    with closing(sqlite3.connect(state_dir / "journal.db")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))


def stored_bodies(dump, table):
    """The JSON in each row of a table such as `cases`, read without any of Cascade's code."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
        return [json.loads(body) for (body,) in connection.execute(f"select body from cascade_{table}")]


class ReleasedCompany(Company):
    def __init__(self, folder, datahub, github):
        stored = json.loads((HISTORIES / "company.json").read_bytes())
        self.folder, self.datahub, self.github = folder, datahub, github
        self.now = stored["now"]
        self.repos = {name: _restore_repo(github, name) for name in stored["repos"]}
        # From here on the address is only used in links. They are part of a pull request's wording, so with another
        # port in them every pull request that names a sister would be written again.
        github.url = "https://github.example"
        self.settings = {
            "mode": "apply",
            "state_dir": str(folder / "state"),
            "renames": stored["renames"],
            "repos": [
                {"name": name, "datasets": [f"wh.{name}.*"], **stored["repos"][name], **repo.config()}
                for name, repo in self.repos.items()
            ],
        }
        for urn, name, aspect in _lines("aspects.jsonl"):
            datahub.put(urn, name, aspect)
        restore_journal(HISTORIES / "journal.sql", folder / "state")


def released_company(folder):
    return running_company(folder, ReleasedCompany)


def _restore_repo(github, name):
    repo = github.create_repo(f"acme/{name}", {})
    subprocess.run(
        ["git", "fast-import", "--quiet", "--force"],
        input=(HISTORIES / f"{name}.fast-export").read_bytes(),
        cwd=repo.remote.path,
        env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
        check=True,
    )
    for fields in _lines("pulls.jsonl"):
        if fields.pop("repo") == name:
            # New ids, since the stand-in's counter would hand out the stored ones again.
            comments = [Comment(each["author"], each["body"]) for each in fields.pop("comments")]
            repo.threads.append(Pull(**fields, comments=comments))
    return repo


def _lines(name):
    return map(json.loads, (HISTORIES / name).read_bytes().splitlines())
