"""The GitLab stand-in, with a project in a subgroup."""

from cascade_action.model.comment import Thread
from tests.forge.conftest import FILES
from tests.forge.rigs.rig import ADA, BO, Shown
from tests.support.gitlab_state import BOT, DEVELOPER, REPORTER


def rig(request, _tmp_path):
    rig = GitLabRig(request.getfixturevalue("gitlab"))
    yield rig
    assert rig.project.quick_actions == []


class GitLabRig:
    bot = BOT

    def __init__(self, gitlab):
        self._gitlab = gitlab
        self.project = gitlab.create_repo("Acme/Data/DBT", FILES)
        self.config = self.project.config()
        gitlab.page_size = 2  # so that every list has pages
        for login in (ADA, BO):
            gitlab.user(login)

    @property
    def writes(self):
        return [write for write in self._gitlab.writes if not write.endswith("/git-receive-pack")]

    def lose_next_reply(self):
        self._gitlab.lose_reply("POST|PUT", "^/projects/")

    def grant(self, login, access):
        self.project.group_members[login] = {"read": REPORTER, "write": DEVELOPER}[access]

    def comment(self, thread, body, author=ADA):
        return self.project.comment(self._held(thread), body, author).id

    def edit_comment(self, thread, id, body):
        note = next(note for note in self._held(thread).notes if note.id == id)
        note.edit(body, note.author)

    def merge(self, thread):
        self.project.merge(self._held(thread))

    def close(self, thread):
        self._held(thread).state = "closed"

    def set_draft(self, thread, draft):
        pull = self._held(thread)
        pull.title = "[Draft] " * draft + pull.bare_title

    def open_issue(self, title, body, author=ADA):
        return Thread(self.project.open_issue(title, body, author).iid, is_issue=True)

    def delete_issue(self, thread):
        del self.project.issues[thread.number]

    def turn_off_issues(self):
        self.project.turned_off.add("issues")

    def read(self, thread):
        held = self._held(thread)
        common = held.description, held.state == "opened", held.comments
        if thread.is_issue:
            return Shown(held.title, *common)
        reviewers = frozenset(user.username for user in held.reviewers)
        return Shown(held.bare_title, *common, held.draft, frozenset(held.labels), reviewers)

    def verdicts(self, commit):
        return {each["name"]: each["state"] == "success" for each in self.project.statuses if each["sha"] == commit}

    def _held(self, thread):
        return (self.project.issues if thread.is_issue else self.project.pulls)[thread.number]
