"""The GitHub stand-in."""

from cascade_action.model.comment import Thread
from tests.forge.conftest import FILES
from tests.forge.rigs.rig import ADA, Shown
from tests.support.github_state import BOT


def rig(request, _tmp_path):
    yield GitHubRig(request.getfixturevalue("github"))


class GitHubRig:
    bot = BOT

    def __init__(self, github):
        self._github = github
        self._repo = github.create_repo("Acme/DBT", FILES)
        self._repo.outsiders.add("nobody")
        self.config = self._repo.config()

    @property
    def writes(self):
        return [write for write in self._github.writes if not write.endswith("/git-receive-pack")]

    def lose_next_reply(self):
        self._github.lose_reply("POST|PATCH", "^/repos/")

    def grant(self, login, access):
        self._repo.access[login] = access

    def comment(self, thread, body, author=ADA):
        return self._repo.comment(self._held(thread), body, author).id

    def edit_comment(self, thread, id, body):
        next(comment for comment in self._held(thread).comments if comment.id == id).edit(body)

    def merge(self, thread):
        self._repo.merge(self._held(thread), squash=True)

    def close(self, thread):
        self._repo.close(self._held(thread))

    def set_draft(self, thread, draft):
        self._held(thread).draft = draft

    def open_issue(self, title, body, author=ADA):
        return Thread(self._repo.open_issue(title, body, author).number, is_issue=True)

    def delete_issue(self, thread):
        self._held(thread).state = "deleted"

    def turn_off_issues(self):
        self._repo.has_issues = False

    def read(self, thread):
        held = self._held(thread)
        common = held.title, held.body, held.state == "open", [comment.body for comment in held.comments]
        if thread.is_issue:
            return Shown(*common)
        return Shown(*common, held.draft, frozenset(held.labels), frozenset(held.reviewers))

    def verdicts(self, commit):
        return {each["context"]: each["state"] == "success" for each in self._repo.statuses if each["sha"] == commit}

    def _held(self, thread):
        return self._repo.threads[thread.number - 1]
