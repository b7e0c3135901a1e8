"""What the GitLab stand-in holds, and what a person can do there. See gitlab.py."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

BOT, PERSON = "project_1_bot", "analyst"
REPORTER, DEVELOPER, MAINTAINER = 20, 30, 40

ids = count(1000)

_DRAFT = re.compile(r"(\[draft\]|\(draft\)|draft:) *", re.IGNORECASE)
# Some of GitLab's names. It is stricter than GitLab, whose releases skip code blocks, each in its own way.
QUICK_ACTION = re.compile(
    r"^/(approve|assign|close|draft|label|merge|ready|rebase|shrug|title)(?: .*)?\s*$", re.I | re.M
)


def now():
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


@dataclass
class User:
    username: str
    state: str = "active"
    id: int = field(default_factory=lambda: next(ids))


@dataclass
class Note:
    author: User
    body: str
    system: bool = False
    edited_by: User | None = None
    id: int = field(default_factory=lambda: next(ids))
    created_at: datetime = field(default_factory=now)
    updated_at: datetime | None = None

    def touch(self):
        """As a reaction does, or resolving its thread."""
        self.updated_at = max(now(), self.created_at + timedelta(milliseconds=1))

    def edit(self, body, editor):
        self.body, self.edited_by = body, editor
        self.touch()


@dataclass
class Issue:
    iid: int
    author: User
    title: str
    description: str = ""
    state: str = "opened"
    labels: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    updated_at: datetime = field(default_factory=now)
    moved_to_id: int | None = None

    @property
    def comments(self):
        return [note.body for note in self.notes if not note.system]

    def add_note(self, note):
        """GitLab saves itself a write if the thread was updated within the minute."""
        self.notes.append(note)
        if note.created_at - self.updated_at > timedelta(minutes=1):
            self.updated_at = note.created_at
        return note


@dataclass(kw_only=True)
class MergeRequest(Issue):
    branch: str
    base: str
    head: str
    from_fork: bool = False
    reviewers: list = field(default_factory=list)
    train_status: str | None = None

    @property
    def draft(self):
        return bool(_DRAFT.match(self.title))

    @property
    def bare_title(self):
        return self.title[found.end() :] if (found := _DRAFT.match(self.title)) else self.title


class Project:
    def __init__(self, gitlab, name, remote):
        self.name = name
        self.remote = remote
        self.id = next(ids)
        self.former_names = []
        self.archived = False
        self.turned_off = set()  # `issues`, `merge_requests`
        self.is_free = False  # the plan: one reviewer, and no merge trains
        self.members = {BOT: DEVELOPER}
        self.group_members = {}
        self.issues = {}  # by iid
        self.pipelines = {}  # the id of each commit's newest
        self.statuses = []  # each as it was posted, with its `sha` and `pipeline_id`; oldest first
        self.quick_actions = []  # those that were run
        self._gitlab = gitlab
        self._pulls = {}
        self._issue_numbers = count(1)

    @property
    def web_url(self):
        return f"{self._gitlab.url}/{self.name}"

    def config(self):
        """The `url` and `forge` of an entry in `repos`."""
        api = {"api_url": self._gitlab.api_url, "token": self._gitlab.token}
        return {"url": f"{self.web_url}.git", "forge": {"type": "gitlab", "repository": self.name, **api}}

    def access_level(self, username):
        return max(self.members.get(username, 0), self.group_members.get(username, 0))

    @property
    def pulls(self):
        """By iid."""
        self.follow_branches()
        return self._pulls

    def open_pull(self, branch, base="main", author=PERSON, title="Edit models", description="", from_fork=False):
        """For a branch of `remote`. With `from_fork=True` the branch is then left only as the merge request's ref."""
        ends = {"branch": branch, "base": base, "head": self.remote.head(branch), "from_fork": from_fork}
        pull = MergeRequest(len(self._pulls) + 1, self._gitlab.user(author), title, **ends)
        pull.description = self.run_quick_actions(pull, description)
        self._pulls[pull.iid] = pull
        self._point_ref(pull)
        if from_fork:
            self.remote.delete(branch)
        return pull

    def open_issue(self, title, description, author=PERSON):
        issue = Issue(next(self._issue_numbers), self._gitlab.user(author), title)
        issue.description = self.run_quick_actions(issue, description)
        self.issues[issue.iid] = issue
        return issue

    def comment(self, thread, body, author=PERSON, **fields):
        return thread.add_note(Note(self._gitlab.user(author), self.run_quick_actions(thread, body), **fields))

    def merge(self, pull):
        self.follow_branches()
        self.remote.squash(pull.branch, pull.base)
        pull.state = "merged"
        self.remote.delete(pull.branch)

    def add_pipeline(self, sha, *jobs):
        self.pipelines[sha] = next(ids)
        self.statuses += [
            {"name": job, "state": "running", "sha": sha, "pipeline_id": self.pipelines[sha]} for job in jobs
        ]

    def run_quick_actions(self, thread, text):
        """Returns the text as it is stored: without them."""
        text = text.replace("\r", "")
        self.quick_actions += (names := [name.lower() for name in QUICK_ACTION.findall(text)])
        if "close" in names:
            thread.state = "closed"
        return QUICK_ACTION.sub("", text).rstrip()

    def follow_branches(self):
        """An open merge request moves with its branch, and closes when that is deleted."""
        following = [pull for pull in self._pulls.values() if pull.state == "opened" and not pull.from_fork]
        heads = self.remote.branches("") if following else {}
        for pull in following:
            if pull.branch not in heads:
                pull.state = "closed"
            elif heads[pull.branch] != pull.head:
                pull.head = heads[pull.branch]
                self._point_ref(pull)

    def _point_ref(self, pull):
        self.remote.git("update-ref", f"refs/merge-requests/{pull.iid}/head", pull.head)
