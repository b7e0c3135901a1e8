"""What the stand-ins for forges share: HTTP on loopback, git behind it, faults on demand, and an OpenAPI check."""

import json
import os
import re
import subprocess
import threading
from abc import ABC, abstractmethod
from base64 import b64decode
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

from tests.support import loopback

GRAPHQL = "/api/graphql"  # which no OpenAPI description covers


class HttpError(Exception):
    def __init__(self, status, message, errors=None, headers=None):
        self.status = status
        self.body = {"message": message} | ({"errors": errors} if errors else {})
        self.headers = headers or {}


@dataclass
class Request:
    method: str
    path: str  # without the API's prefix
    query: dict
    headers: dict
    data: bytes = field(repr=False)
    status: int | None = None
    operation: object = None  # its OpenAPI description

    @property
    def body(self):
        return json.loads(self.data or b"{}")

    @property
    def is_git(self):
        return ".git/" in self.path

    @property
    def is_rest(self):
        return not self.is_git and self.path != GRAPHQL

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
    fired: bool = False


class StandIn(ABC):
    root = ""  # the path that the whole server runs under
    api: str  # the REST API's, below that

    def __init__(self, url, description):
        self.url = url + self.root
        self.api_url = self.url + self.api
        self.requests = []
        self.violations = []  # of the OpenAPI description
        self.page_size = 100
        self.reply_headers = {}  # added to every reply of the API
        self.stopping = threading.Event()
        self._description = description
        self._faults = []
        self._lock = threading.Lock()

    @classmethod
    @contextmanager
    def running(cls, folder):
        with loopback.serving(_Handler) as server:
            server.stand_in = stand_in = cls(folder, server.url)
            try:
                yield stand_in
            finally:
                stand_in.stopping.set()
        assert not stand_in.violations, "\n".join(dict.fromkeys(stand_in.violations))
        stand_in.heal()

    @abstractmethod
    def serve_api(self, request):
        """The status, headers and JSON of the reply, unless it raises `HttpError`."""

    @abstractmethod
    def git_remote(self, name, credentials, is_push):
        """The `Remote` of this name, if `USER:PASSWORD` may use it."""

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

    def heal(self, must_have_fired=True):
        """Ends every fault. One that no request met fails the test, which would pass for the wrong reason."""
        with self._lock:
            unfired = [f"{fault.method} {fault.path}" for fault in self._faults if not fault.fired]
            self._faults.clear()
        assert not (must_have_fired and unfired), f"These faults never fired: {unfired}"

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
                fault.fired = True
                return fault
        return None

    def _check(self, request):
        request.operation = self._description.find(request.method, request.path) if request.is_rest else None
        if request.operation:
            self.violations += request.operation.request_faults(request.query, request.body if request.data else None)
        elif request.is_rest:
            self.violations.append(f"{request.method} {request.path} is not described")

    def _serve(self, request):
        try:
            if request.is_git:
                return self._serve_git(request)
            status, headers, body = self.serve_api(request)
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
        name, _, rest = request.path.lstrip("/").partition(".git/")
        service = request.query.get("service", rest)
        remote = self.git_remote(name, credentials, is_push=service == "git-receive-pack")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": remote.url,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
            "PATH_INFO": f"/{rest}",
            "QUERY_STRING": f"service={service}",
            "REQUEST_METHOD": request.method,
            "REMOTE_USER": "someone",
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=request.data, env=variables, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers, body


def _error_reply(error):
    return error.status, {"Content-Type": "application/json"} | error.headers, json.dumps(error.body).encode()


class _Handler(loopback.QuietHandler):
    def respond(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        stand_in = self.server.stand_in
        if not url.path.startswith(stand_in.root):
            self.send_error(404)
            return
        path = url.path.removeprefix(stand_in.root).removeprefix(stand_in.api)
        if (data := self._data()) is None:
            self.close_connection = True
        elif reply := stand_in.answer(Request(self.command, path, dict(parse_qsl(url.query)), headers, data)):
            status, headers, body = reply
            with suppress(ConnectionError):  # tests kill their clients
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond  # noqa: N815

    def _data(self):
        """The request's body, or None if the client went away before its end."""
        if self.headers.get("Transfer-Encoding") != "chunked":
            data = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
            return data if len(data) == length else None
        data = b""
        while line := self.rfile.readline():
            size = int(line, 16)
            data += self.rfile.read(size + 2)[:-2]
            if not size:
                return data
        return None
