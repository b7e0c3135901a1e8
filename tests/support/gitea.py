"""A throwaway Gitea on loopback, for tests that need a real forge.

with running_gitea() as gitea:
    bot = gitea.create_user("bot")
    repo = gitea.create_repo(bot, "warehouse")
    gitea.merge(bot, repo, number=1)
"""

import json
import os
import pwd
import secrets
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from tests.support import loopback, needs

STARTUP_TIMEOUT_SECONDS = 60

# Everything that could reach another host is switched off.
APP_INI = """\
RUN_USER = {run_user}
RUN_MODE = prod
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[service]
DISABLE_REGISTRATION = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
[federation]
ENABLED = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
DEFAULT_BRANCH = main
[actions]
ENABLED = false
[packages]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = {page_size}
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""

# An empty proxy map keeps loopback traffic away from any proxy in the environment.
_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class User:
    login: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class Gitea:
    binary: str
    home: Path
    port: int
    account: pwd.struct_passwd

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/v1"

    def create_user(self, login: str, scopes: tuple[str, ...] = ("all",)) -> User:
        password = secrets.token_hex(16)
        command = self._spawn(
            *("admin", "user", "create", "--username", login, "--password", password),
            *("--email", f"{login}@example.invalid", "--must-change-password=false"),
        )
        if command.wait():
            raise RuntimeError(f"could not create {login}:\n{self._log()}")
        basic = b64encode(f"{login}:{password}".encode()).decode()
        wanted = {"name": "rig", "scopes": scopes}
        return User(login, self._call(f"/users/{login}/tokens", f"Basic {basic}", wanted)["sha1"])

    def create_repo(self, owner: User, name: str) -> str:
        """Create a private repository with one commit on main and return its full name."""
        wanted = {"name": name, "private": True, "auto_init": True}
        return self._call("/user/repos", f"token {owner.token}", wanted)["full_name"]

    # Gitea answers 405 until it has worked out, in the background, that the pull request can be merged.
    @retry(
        retry=retry_if_exception_type(urllib.error.HTTPError),
        wait=wait_fixed(0.2),
        stop=stop_after_delay(30),
        reraise=True,
    )
    def merge(self, user: User, repo: str, number: int) -> None:
        """Squash a pull request and delete its branch."""
        wanted = {"Do": "squash", "delete_branch_after_merge": True}
        self._call(f"/repos/{repo}/pulls/{number}/merge", f"token {user.token}", wanted)

    def get(self, user: User, path: str) -> Any:
        return self._call(path, f"token {user.token}")

    def send(self, user: User, method: str, path: str, /, **body: Any) -> Any:
        return self._call(path, f"token {user.token}", body or None, method)

    def _call(
        self, path: str, authorization: str, body: dict[str, Any] | None = None, method: str | None = None
    ) -> Any:
        headers = {"Authorization": authorization, "Content-Type": "application/json"}
        request = urllib.request.Request(
            self.api_url + path, body and json.dumps(body).encode(), headers, method=method
        )
        with _http.open(request, timeout=30) as response:
            return json.loads(response.read() or b"null")

    def _spawn(self, *arguments: str) -> subprocess.Popen[bytes]:
        identity: dict[str, Any] = {}
        if self.account.pw_uid != os.geteuid():
            identity = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        environment = {"HOME": str(self.home), "USER": self.account.pw_name, "PATH": os.environ["PATH"]}
        with (self.home / "gitea.log").open("ab") as log:
            return subprocess.Popen(
                [self.binary, "--config", str(self.home / "app.ini"), *arguments],
                cwd=self.home,
                env=environment,
                stdout=log,
                stderr=log,
                **identity,
            )

    def _wait_until_ready(self, server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            try:
                _http.open(f"{self.url}/api/healthz", timeout=2).close()
                return
            except OSError:
                time.sleep(0.05)
        raise RuntimeError(f"Gitea did not start:\n{self._log()}")

    def _log(self) -> str:
        return (self.home / "gitea.log").read_text(errors="replace")


@contextmanager
def running_gitea(page_size: int = 50) -> Iterator[Gitea]:
    binary = needs.program("gitea")
    # Gitea will not run as root, so root hands it to an unprivileged account.
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

    with tempfile.TemporaryDirectory(prefix="gitea-") as directory:
        gitea = Gitea(str(Path(binary).absolute()), Path(directory), loopback.free_port(), account)
        config = gitea.home / "app.ini"
        config.write_text(
            APP_INI.format(run_user=account.pw_name, home=gitea.home, port=gitea.port, page_size=page_size)
        )
        for path in (gitea.home, config):
            os.chown(path, account.pw_uid, -1)

        server = gitea._spawn("web")
        try:
            gitea._wait_until_ready(server)
            yield gitea
        finally:
            _stop(server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(timeout=10)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
