"""A real Gitea. The token has only the scopes that the manual names."""

import time
from functools import cache
from itertools import count

from cascade_action.model.comment import Thread
from tests.forge.rigs.rig import ADA, BO, Shown
from tests.support.relay import relaying

SCOPES = ("write:repository", "write:issue", "read:user", "read:organization")
OWNER = "owner"

_numbers = count(1)


def rig(request, _tmp_path):
    gitea = request.getfixturevalue("gitea")
    with relaying(gitea.port) as relay:
        yield GiteaRig(gitea, relay)


@cache
def _people(gitea):
    people = {login: gitea.create_user(login) for login in (OWNER, ADA, BO)}
    gitea.send(people[OWNER], "POST", "/orgs", username="Acme")
    return people | {GiteaRig.bot: gitea.create_user(GiteaRig.bot, SCOPES)}


class GiteaRig:
    bot = "cascade-bot"

    def __init__(self, gitea, relay):
        self.relay = relay
        self._gitea, self._people = gitea, _people(gitea)
        self.name = self.send("POST", "/orgs/Acme/repos", name=f"DBT-{next(_numbers)}", auto_init=True)["full_name"]
        self.grant(self.bot, "admin")
        forge = {"type": "gitea", "repository": self.name.lower(), "token": self._people[self.bot].token}
        self.config = {"url": f"{gitea.url}/{self.name}.git", "forge": forge | {"api_url": f"{relay.url}/api/v1"}}

    def send(self, method, path, by=OWNER, /, **body):
        """A path that does not start with a slash is below the repository's."""
        path = path if path.startswith("/") else f"/repos/{self.name}/{path}".rstrip("/")
        return self._gitea.send(self._people[by], method, path, **body)

    @property
    def writes(self):
        return self.relay.writes

    def lose_next_reply(self):
        self.relay.loses_next_write = True

    def grant(self, login, access):
        self.send("PUT", f"collaborators/{login}", permission=access)

    def comment(self, thread, body, author=ADA):
        return self.send("POST", f"issues/{thread.number}/comments", author, body=body)["id"]

    def edit_comment(self, thread, id, body):
        time.sleep(1 - time.time() % 1)  # its times are in whole seconds, and its API shows nothing else of an edit
        self.send("PATCH", f"issues/comments/{id}", body=body)

    def merge(self, thread):
        self._gitea.merge(self._people[OWNER], self.name, thread.number)

    def close(self, thread):
        self.send("PATCH", f"issues/{thread.number}", state="closed")

    def set_draft(self, thread, draft):
        self.send("PATCH", f"pulls/{thread.number}", title="[WIP] " * draft + self.read(thread).title)

    def open_issue(self, title, body, author=ADA):
        return Thread(self.send("POST", "issues", author, title=title, body=body)["number"], is_issue=True)

    def delete_issue(self, thread):
        self.send("DELETE", f"issues/{thread.number}")

    def turn_off_issues(self):
        self.send("PATCH", "", has_issues=False)

    def read(self, thread):
        held = self.send("GET", f"{'issues' if thread.is_issue else 'pulls'}/{thread.number}")
        return Shown(
            held["title"].removeprefix("WIP: "),
            held["body"],
            held["state"] == "open",
            [comment["body"] for comment in self.send("GET", f"issues/{thread.number}/comments")],
            held.get("draft", False),
            frozenset(label["name"] for label in held["labels"]),
            frozenset(user["login"] for user in held.get("requested_reviewers") or ()),
        )

    def verdicts(self, commit):
        statuses = self.send("GET", f"commits/{commit}/status")["statuses"] or ()
        return {status["context"]: status["status"] == "success" for status in statuses}
