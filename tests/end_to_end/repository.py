"""The company's dbt repository on a real Gitea, and a clone of it."""

import shutil


class Repository:
    def __init__(self, gitea, shell, files):
        self._gitea, self._shell = gitea, shell
        self._user = gitea.create_user("data-team")
        self._name = gitea.create_repo(self._user, "analytics")
        self.clone = shell.folder / "analytics"
        self.settings = {
            "url": f"{gitea.url}/{self._name}.git",
            "forge": {"type": "gitea", "api_url": gitea.api_url, "repository": self._name, "token": self._user.token},
        }
        url = self.settings["url"].replace("://", f"://{self._user.login}:{self._user.token}@")
        shell.run("git", "clone", url, self.clone)
        shutil.copytree(files, self.clone, dirs_exist_ok=True)
        self._git("add", ".")
        self._git(
            "-c", "user.name=Data team", "-c", "user.email=data@example.invalid", "commit", "-m", "Add the models"
        )
        self._git("push")

    def pull_requests(self):
        """Open, closed and merged ones, as Gitea's API gives them."""
        return self._gitea.get(self._user, f"/repos/{self._name}/pulls?state=all")

    def changed_lines(self, pull):
        """The lines that a pull request removes and adds, by path: `{"a.sql": ["-old", "+new"]}`."""
        self._git("fetch", "origin", f"refs/pull/{pull['number']}/head")
        changed = {}
        for path in self._git("diff", "--name-only", "main...FETCH_HEAD").splitlines():
            hunks = self._git("diff", "main...FETCH_HEAD", "--", path).partition("\n@@")[2]
            changed[path] = [line for line in hunks.splitlines() if line.startswith(("-", "+"))]
        return changed

    def comment(self, pull, body):
        self._gitea.send(self._user, "POST", f"/repos/{self._name}/issues/{pull['number']}/comments", body=body)

    def comments(self, pull):
        return [
            each["body"]
            for each in self._gitea.get(self._user, f"/repos/{self._name}/issues/{pull['number']}/comments")
        ]

    def merge(self, pull):
        """Merges on Gitea, and brings the clone up to date."""
        self._gitea.merge(self._user, self._name, pull["number"])
        self._git("pull", "--ff-only")

    def _git(self, *arguments):
        return self._shell.run("git", "-C", self.clone, *arguments).stdout
