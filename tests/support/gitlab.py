"""A GitLab-shaped server on loopback, in front of real bare repositories. It serves the API and git over HTTP.

with running_gitlab(tmp_path) as gitlab:
    project = gitlab.create_repo("acme/data/analytics", {"models/orders.sql": "select 1"})
    config = {"name": "analytics", **project.config()}  # `url` and `forge`
    gitlab.fail("POST", "/merge_requests$", 502)        # see stand_in.py
    ...
    pull = project.pulls[1]                             # .title .description .state .labels .comments ...
    project.comment(pull, "/cascade retry")             # also merge, open_pull and open_issue, as a person
    assert project.quick_actions == []

It runs under a relative URL root, as a self-managed server may. Each REST request and reply is checked against
GitLab's OpenAPI description, and a violation fails the test at its end.
So does an injected fault that never fired.
"""

import secrets
from dataclasses import dataclass

from tests.support import gitlab_routes
from tests.support.gitlab_description import description
from tests.support.gitlab_state import BOT, DEVELOPER, Project, User
from tests.support.remotes import Remote
from tests.support.stand_in import HttpError, StandIn


@dataclass
class Token:
    user: User
    scopes: list


class GitLab(StandIn):
    root, api = "/gitlab", "/api/v4"

    def __init__(self, folder, url):
        super().__init__(url, description())
        self.users, self.tokens, self.projects = {}, {}, []
        self.token = self.create_token(BOT)
        self._folder = folder

    def user(self, username):
        """Made on first mention."""
        return self.users.setdefault(username, User(username))

    def create_token(self, username, scopes=("api",)):
        token = f"glpat-{secrets.token_hex(10)}"
        self.tokens[token] = Token(self.user(username), list(scopes))
        return token

    def create_repo(self, name, files):
        self.projects.append(Project(self, name, Remote.create(self._folder / f"{name}.git", files)))
        return self.projects[-1]

    def project(self, name_or_id, token):
        for project in self.projects:
            names = (str(project.id), project.name.lower(), *project.former_names)
            if name_or_id.lower() in names and project.access_level(token.user.username):
                return project
        raise HttpError(404, "404 Project Not Found")

    def serve_api(self, request):
        return gitlab_routes.serve(self, request)

    def git_remote(self, name, credentials, is_push):
        token = self.tokens.get(credentials.removeprefix("oauth2:"))
        if token is None:
            raise HttpError(401, "HTTP Basic: Access denied.", headers={"WWW-Authenticate": 'Basic realm="GitLab"'})
        project = self.project(name, token)
        if is_push and (project.access_level(token.user.username) < DEVELOPER or "api" not in token.scopes):
            raise HttpError(403, "You are not allowed to push code to this project.")
        project.follow_branches()
        return project.remote


def running_gitlab(folder):
    """The repositories are kept under `folder/gitlab`."""
    return GitLab.running(folder / "gitlab")
