"""A GitHub-shaped server on loopback, in front of real bare repositories. It serves the REST API and git over HTTP.

with running_github(tmp_path) as github:
    repo = github.create_repo("acme/analytics", {"models/orders.sql": "select 1"})
    config = {"name": "analytics", **repo.config()}  # `url` and `forge`; `config(app=True)` for a GitHub App
    github.fail("POST", "/pulls$", 502)              # also lose_reply, stall and throttle
    ...
    (pull,) = repo.pulls                             # .title .body .state .labels .comments ...
    repo.merge(pull)                                 # also close, open_pull and comment, as a person
    repo.remote.commit({...}, branch=pull.branch)    # see remotes.py
    assert len(github.writes) == 2

Each REST request and reply is checked against GitHub's OpenAPI description. A violation fails the test at its
end, and so does an injected fault that never fired.
"""

import secrets

from tests.support import github_routes
from tests.support.github_description import description
from tests.support.github_state import BOT, Account, App, Repo
from tests.support.remotes import Remote
from tests.support.stand_in import HttpError, StandIn

ALWAYS = float("inf")


class GitHub(StandIn):
    api = "/api/v3"

    def __init__(self, folder, url):
        super().__init__(url, description())
        self.token = f"ghp_{secrets.token_hex(18)}"
        self.accounts = {self.token: Account(BOT)}  # by token; delete one to revoke it
        self.app = App()
        self.repos = {}
        self._folder = folder

    def create_repo(self, name, files):
        repo = Repo(self, name, Remote.create(self._folder / f"{name}.git", files), len(self.repos) + 1)
        self.repos[name.lower()] = repo
        return repo

    def create_token(self, login, **permissions):
        """A login that ends in `[bot]` gets an installation's token. For example: `contents="read"`."""
        token = f"ghs_{secrets.token_hex(18)}"
        self.accounts[token] = account = Account(login)
        account.permissions.update(permissions)
        return token

    def throttle(self, seconds, method="", path="^/repos/", times=1):
        message = "You have exceeded a secondary rate limit."
        self.fail(method, path, 403, times, message, {"Retry-After": str(seconds)})

    def serve_api(self, request):
        return github_routes.serve(self, request)

    def git_remote(self, name, credentials, is_push):
        account = self.accounts.get(credentials.removeprefix("x-access-token:"))
        if account is None:
            raise HttpError(401, "Invalid username or token.", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        account.require("contents", "write" if is_push else "read")
        repo = self.repo(name)
        repo.follow_branches()
        return repo.remote

    def repo(self, name):
        if name.lower() not in self.repos:
            raise HttpError(404, "Not Found")
        return self.repos[name.lower()]


def running_github(folder):
    """The repositories are kept under `folder/github`."""
    return GitHub.running(folder / "github")
