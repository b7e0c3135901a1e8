"""What the GitHub stand-in holds, and what a person can do there. See github.py."""

import secrets
import time
from dataclasses import dataclass, field
from functools import cache
from itertools import count

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.stand_in import HttpError

BOT = "cascade-bot"
PERSON = "analyst"

ids = count(1000)


def _all_permissions():
    return dict.fromkeys(("contents", "pull_requests", "issues", "statuses", "checks"), "write")


@cache
def app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class Account:
    login: str
    permissions: dict = field(default_factory=_all_permissions)

    @property
    def is_installation(self):
        return self.login.endswith("[bot]")

    def require(self, permission, level):
        if self.permissions.get(permission) not in (level, "write"):
            needed = {"X-Accepted-GitHub-Permissions": f"{permission}={level}"}
            raise HttpError(403, "Resource not accessible by integration", headers=needed)


@dataclass
class App:
    id: int = 42
    installation: int = field(default_factory=lambda: secrets.randbelow(10**9))
    login: str = "cascade[bot]"
    permissions: dict = field(default_factory=_all_permissions)
    token_seconds: int = 3600

    @property
    def config(self):
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        return {
            "id": self.id,
            "installation": self.installation,
            "private_key": app_key().private_bytes(*form).decode(),
        }


@dataclass
class Comment:
    author: str
    body: str
    id: int = field(default_factory=lambda: next(ids))
    created: int = field(default_factory=lambda: int(time.time()))  # in whole seconds, as on GitHub
    edited: int | None = None

    @property
    def updated(self):
        return self.edited or self.created

    def edit(self, body, seconds_later=0):
        self.body, self.edited = body, self.created + seconds_later


@dataclass
class Issue:
    number: int
    author: str
    title: str
    body: str = ""
    state: str = "open"  # or "closed", or "deleted"
    comments: list = field(default_factory=list)


@dataclass
class Pull:
    number: int
    branch: str
    base: str
    head: str
    author: str
    title: str
    body: str = ""
    draft: bool = False
    from_fork: bool = False
    is_queued: bool = False
    state: str = "open"  # or "closed", or "merged"
    labels: list = field(default_factory=list)
    reviewers: list = field(default_factory=list)
    teams: list = field(default_factory=list)
    reviewed_by: list = field(default_factory=list)
    comments: list = field(default_factory=list)


class Repo:
    def __init__(self, github, name, remote, id):
        self.name = name
        self.remote = remote
        self.id = id
        self.url = f"{github.url}/{name}.git"
        self.archived = False
        self.allows_drafts = True
        self.has_issues = True
        self.signs_commits = True
        self.access = {BOT: "write", PERSON: "write"}  # by login: read, write or admin
        self.outsiders = set()  # logins and team slugs that cannot be asked for a review
        self.statuses = []  # each as it was posted, with its `sha`; oldest first
        self.check_runs = []
        self._github = github
        self.threads = []  # pull requests and issues, which share one series of numbers

    def config(self, app=False):
        """The `url` and `forge` of an entry in `repos`."""
        credentials = {"app": self._github.app.config} if app else {"token": self._github.token}
        forge = {"type": "github", "repository": self.name, "api_url": self._github.api_url, **credentials}
        return {"url": self.url, "forge": forge}

    @property
    def pulls(self):
        """All of them, oldest first."""
        self.follow_branches()
        return [thread for thread in self.threads if isinstance(thread, Pull)]

    @property
    def issues(self):
        return [thread for thread in self.threads if isinstance(thread, Issue) and thread.state != "deleted"]

    def open_issue(self, title, body="", author=PERSON):
        self.threads.append(Issue(len(self.threads) + 1, author, title, body))
        return self.threads[-1]

    def open_pull(self, branch, base="main", author=PERSON, title="Edit models", **fields):
        """For a branch of `remote`. With `from_fork=True` the branch is then left only as `refs/pull/N/head`."""
        pull = Pull(len(self.threads) + 1, branch, base, self.remote.head(branch), author, title, **fields)
        self.threads.append(pull)
        self.remote.git("update-ref", f"refs/pull/{pull.number}/head", pull.head)
        if pull.from_fork:
            self.remote.delete(branch)
        return pull

    def merge(self, pull, squash=False, delete_branch=True):
        self.follow_branches()
        (self.remote.squash if squash else self.remote.merge)(pull.branch, pull.base)
        pull.state = "merged"
        if delete_branch:
            self.remote.delete(pull.branch)

    def close(self, pull):
        pull.state = "closed"

    def comment(self, thread, body, author=PERSON):
        thread.comments.append(Comment(author, body))
        return thread.comments[-1]

    def follow_branches(self):
        """As on GitHub, an open pull request moves with its branch, and closes when that is deleted."""
        following = [
            each for each in self.threads if isinstance(each, Pull) and each.state == "open" and not each.from_fork
        ]
        heads = self.remote.branches("") if following else {}
        for pull in following:
            if pull.branch not in heads:
                pull.state = "closed"
            elif heads[pull.branch] != pull.head:
                pull.head = heads[pull.branch]
                self.remote.git("update-ref", f"refs/pull/{pull.number}/head", pull.head)
