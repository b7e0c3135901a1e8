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

Each REST request and reply is checked against GitHub's OpenAPI description, and a fault fails the test at its end.
"""

import json
import os
import re
import secrets
import subprocess
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

from tests.support import github_routes, loopback
from tests.support.github_description import description
from tests.support.github_state import BOT, Account, App, HttpError, Repo
from tests.support.remotes import Remote

API = "/api/v3"
ALWAYS = float("inf")


@dataclass
class Request:
    method: str
    path: str  # without the API's prefix
    query: dict
    headers: dict
    data: bytes = field(repr=False)
    status: int | None = None

    @property
    def body(self):
        return json.loads(self.data or b"{}")

    @property
    def is_git(self):
        return ".git/" in self.path

    @property
    def is_rest(self):
        return not self.is_git and self.path != github_routes.GRAPHQL

    @cached_property
    def operation(self):
        return description().find(self.method, self.path) if self.is_rest else None

    @property
    def is_write(self):
        if self.is_git:
            return self.path.endswith("/git-receive-pack")
        if self.path.endswith("/graphql"):
            return self.body["query"].startswith("mutation")
        return self.method != "GET" and not self.path.endswith("/access_tokens")


@dataclass
class Fault:
    method: str
    path: str
    times: float
    error: HttpError | None = None  # None: the connection is closed without a reply
    applied: bool = False
    stalls: bool = False


class GitHub:
    def __init__(self, folder, url):
        self.url = url
        self.api_url = url + API
        self.token = f"ghp_{secrets.token_hex(18)}"
        self.accounts = {self.token: Account(BOT)}  # by token; delete one to revoke it
        self.app = App()
        self.repos = {}
        self.requests = []
        self.violations = []  # of the OpenAPI description
        self.page_size = 100
        self.reply_headers = {}  # added to every reply of the API
        self.stopping = threading.Event()
        self._folder = folder
        self._faults = []
        self._lock = threading.Lock()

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

    @property
    def writes(self):
        """Each attempt to change something, by API or by push, as `POST /repos/acme/analytics/pulls`."""
        return [f"{request.method} {request.path}" for request in self.requests if request.is_write]

    def fail(self, method, path, status, times=1, message="Injected fault", headers=None, applied=False):
        """Answers `status` where the patterns `method` and `path` are found; if `applied`, after doing the work."""
        self._faults.append(Fault(method, path, times, HttpError(status, message, headers=headers), applied))

    def lose_reply(self, method, path, times=1):
        """Does the work, then closes the connection."""
        self._faults.append(Fault(method, path, times, applied=True))

    def stall(self, method, path, times=1):
        """Neither works nor answers."""
        self._faults.append(Fault(method, path, times, stalls=True))

    def throttle(self, seconds, method="", path="^/repos/", times=1):
        message = "You have exceeded a secondary rate limit."
        self.fail(method, path, 403, times, message, {"Retry-After": str(seconds)})

    def heal(self):
        self._faults.clear()

    def answer(self, request):
        """The status, headers and body of the reply, or None for no reply."""
        with self._lock:
            self.requests.append(request)
            self._check(request)
            fault = self._take_fault(request)
            if fault is None or fault.applied:
                reply = self._serve(request)
        if fault and fault.stalls:
            self.stopping.wait()
        if fault:
            reply = fault.error and _error_reply(fault.error)
        request.status = reply and reply[0]
        return reply

    def _take_fault(self, request):
        for fault in self._faults:
            if fault.times > 0 and re.search(fault.method, request.method) and re.search(fault.path, request.path):
                fault.times -= 1
                return fault
        return None

    def _check(self, request):
        if request.operation:
            self.violations += request.operation.request_faults(request.query, request.body if request.data else None)
        elif request.is_rest:
            self.violations.append(f"{request.method} {request.path} is not described")

    def _serve(self, request):
        try:
            if request.is_git:
                return self._serve_git(request)
            status, headers, body = github_routes.serve(self, request)
            headers = headers | self.reply_headers
        except HttpError as error:
            status, headers, body = error.status, error.headers, error.body
        if request.operation:
            body = request.operation.completed(status, body)
            self.violations += request.operation.reply_faults(status, body)
        data = json.dumps(body).encode()
        if (request.method, status) == ("GET", 200):
            headers["ETag"] = f'W/"{sha256(data).hexdigest()}"'
            if request.headers.get("if-none-match") == headers["ETag"]:
                return 304, headers, b""
        return status, {"Content-Type": "application/json"} | headers, data

    def _serve_git(self, request):
        credentials = b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        account = self.accounts.get(credentials.removeprefix("x-access-token:"))
        if account is None:
            raise HttpError(401, "Invalid username or token.", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        name, _, rest = request.path.lstrip("/").partition(".git/")
        service = request.query.get("service", rest)
        account.require("contents", "write" if service == "git-receive-pack" else "read")
        repo = self.repo(name)
        repo.follow_branches()
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": repo.remote.url,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
            "PATH_INFO": f"/{rest}",
            "QUERY_STRING": f"service={service}",
            "REQUEST_METHOD": request.method,
            "REMOTE_USER": account.login,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=request.data, env=variables, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers, body

    def repo(self, name):
        if name.lower() not in self.repos:
            raise HttpError(404, "Not Found")
        return self.repos[name.lower()]


def _error_reply(error):
    return error.status, {"Content-Type": "application/json"} | error.headers, json.dumps(error.body).encode()


class _Handler(loopback.QuietHandler):
    def respond(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path.removeprefix(API), dict(parse_qsl(url.query)), headers, self._data())
        if reply := self.server.github.answer(request):
            status, headers, body = reply
            with suppress(ConnectionError):  # tests kill their clients
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond  # noqa: N815

    def _data(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data


@contextmanager
def running_github(folder):
    """The repositories are kept under `folder/github`."""
    with loopback.serving(_Handler) as server:
        server.github = GitHub(folder / "github", server.url)
        try:
            yield server.github
        finally:
            server.github.stopping.set()
    assert not server.github.violations, "\n".join(dict.fromkeys(server.github.violations))
