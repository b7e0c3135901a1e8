"""Requests to GitHub through PyGithub: signed, counted, within the rate limits, and each sent exactly once.

It uses PyGithub's requester and not its objects, which send requests of their own and do not fit Gitea.
"""

import logging
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import count
from typing import Any, TypeVar

import requests
from github import Auth, Github
from github.Requester import Requester
from jwt import PyJWTError
from pydantic import TypeAdapter, ValidationError

from cascade_action.config.settings import ForgeConfig, GitHubAppConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.github.replies import Complaint, InstallationToken, User, Viewer
from cascade_action.forge.limits import RateLimits, allowance_of, retry_after
from cascade_action.forge.protocol import WriteLog
from cascade_action.masking import mask, remember
from cascade_action.util.lazy import cached_property
from cascade_action.util.metrics import API_CALLS

T = TypeVar("T")

API_VERSION = "2022-11-28"
LIMITS = RateLimits("GitHub", ((60, 72), (3600, 450)))  # a tenth under its 80 a minute and 500 an hour
_TIMEOUT_SECONDS = 30
_RENEWAL_MARGIN = timedelta(minutes=15)  # an App's token has to outlast the longest fetch
_ADVICE = {
    401: "the token or the App's key is wrong or has expired",
    403: "the token or App lacks a permission",
    404: "check `forge.repository` and `forge.api_url`, and that the token or App may see the repository",
}

# At debug level PyGithub logs whole replies, and one of them holds an App's token.
logging.getLogger("github.Requester").addFilter(lambda record: "/access_tokens" not in record.getMessage())


class Rejected(Refused):
    """GitHub answered with a 4xx status. `complaint` holds its own words."""

    def __init__(self, message: str, status: int, complaint: str) -> None:
        super().__init__(message)
        self.status = status
        self.complaint = complaint


@dataclass(frozen=True)
class _ApiRequest:
    verb: str
    path: str
    query: Mapping[str, Any] | None = None
    body: Mapping[str, Any] | None = None
    is_write: bool = False

    def __str__(self) -> str:
        return f"{self.verb} {self.path}"


@dataclass(frozen=True)
class _Reply:
    request: _ApiRequest
    headers: Mapping[str, str]
    text: str

    def read(self, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(self.text)
        except ValidationError:
            raise Unavailable(f"the reply to {self.request} is not GitHub's; check `forge.api_url`") from None


class Api:
    def __init__(
        self, config: ForgeConfig, timeout_seconds: int = _TIMEOUT_SECONDS, log: WriteLog | None = None
    ) -> None:
        self.app = config.app
        self._url = config.api_url.rstrip("/")
        self._timeout_seconds = timeout_seconds
        self._token = config.token.get_secret_value().strip() if config.token else ""
        self._grant: InstallationToken | None = None
        self._connection: tuple[str, Requester] | None = None
        self._lock = threading.RLock()  # a requester holds the request in progress
        identity = f"installation {self.app.installation}" if self.app else sha256(self._token.encode()).hexdigest()
        self._allowance = allowance_of(LIMITS, self._url, identity, log)

    def token(self) -> str:
        """The current token, for the API and for git alike."""
        if self.app:
            return self._installation(self.app).token.get_secret_value()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Refused("`forge.token` holds a space or a character that no token has; copy it again")
        return self._token

    def app_permissions(self) -> Mapping[str, str] | None:
        return self._installation(self.app).permissions if self.app else None

    @cached_property
    def login(self) -> str:
        """The account that Cascade acts as."""
        if not self.app:
            try:
                return self.get("/user", User).login
            except Rejected as error:
                if error.status != 403:  # the answer to an installation's token, such as a workflow's GITHUB_TOKEN
                    raise
        return self.graphql("query { viewer { login } }", Viewer).login

    def get(self, path: str, shape: type[T], **query: Any) -> T:
        return self._call(_ApiRequest("GET", path, query)).read(shape)

    def get_all(self, path: str, shape: type[list[T]], **query: Any) -> list[T]:
        items: list[T] = []
        for page in count(1):
            reply = self._call(_ApiRequest("GET", path, query | {"per_page": 100, "page": page}))
            items += (found := reply.read(shape))
            if not found or 'rel="next"' not in reply.headers.get("link", ""):
                break
        return items

    def write(self, verb: str, path: str, shape: type[T], **body: Any) -> T:
        """If this raises `Unavailable` the write may still have been made, so look before repeating it."""
        return self._call(_ApiRequest(verb, path, body=body, is_write=True)).read(shape)

    def graphql(self, query: str, shape: type[T], **variables: str) -> T:
        body = {"query": query, "variables": variables}
        url = f"{self._url.removesuffix('/v3')}/graphql"
        reply = self._call(_ApiRequest("POST", url, body=body, is_write=query.startswith("mutation")))
        if (complaint := reply.read(Complaint)).errors:
            self._allowance.observe(403, {}, str(complaint))  # GraphQL reports a rate limit with status 200
            raise Refused(f"GitHub refused a GraphQL request: {complaint}")
        return reply.read(shape)

    def _call(self, request: _ApiRequest) -> _Reply:
        with self._lock:
            had_grant = self._grant is not None
            try:
                return self._send(request, Auth.Token(self.token()))
            except Rejected as error:
                if error.status != 401 or not had_grant:
                    raise
            self._grant = None  # it was revoked early; a request that got 401 changed nothing
            return self._send(request, Auth.Token(self.token()))

    def _installation(self, app: GitHubAppConfig) -> InstallationToken:
        with self._lock:
            if self._grant is None or self._grant.expires_at - datetime.now(UTC) < _RENEWAL_MARGIN:
                request = _ApiRequest("POST", f"/app/installations/{app.installation}/access_tokens")
                try:
                    self._grant = self._send(request, _signed_by(app)).read(InstallationToken)
                except Rejected as error:
                    raise Refused(
                        f"GitHub gave App {app.id} no token for installation {app.installation} "
                        f"({error.status} {error.complaint}); check `forge.app` and this machine's clock"
                    ) from None
                remember(self._grant.token.get_secret_value(), until=self._grant.expires_at.timestamp())
            return self._grant

    def _send(self, request: _ApiRequest, auth: Auth.Auth) -> _Reply:
        requester = self._requester(auth)
        self._allowance.spend(request.is_write)
        API_CALLS.labels("github").inc()
        accept = {"Accept": "application/vnd.github+json"}
        try:
            status, headers, text = requester.requestJson(
                request.verb, request.path, dict(request.query or {}), accept, request.body
            )
        except requests.RequestException as error:
            raise Unavailable(f"no reply from {self._url} to {request}: {_cause(error)}") from None
        except RuntimeError as error:  # PyGithub's word for a redirect that it will not follow
            raise Refused(f"check `forge.api_url`: {error}") from None
        complaint = mask(_complaint(text), [auth.token]) if status >= 300 else ""
        self._allowance.observe(status, headers, complaint)
        if status >= 300:
            raise _failure(request, status, headers, complaint)
        return _Reply(request, headers, text)

    def _requester(self, auth: Auth.Auth) -> Requester:
        if not re.fullmatch(r"https?://[^/@:\s]+(:\d{1,5})?(/\S*)?", self._url):
            raise Refused("`forge.api_url` must look like https://api.github.com or https://HOST/api/v3")
        if self._connection is None or self._connection[0] != auth.token:
            # By default PyGithub repeats a POST that failed, and sleeps between requests.
            client = Github(
                auth=auth,
                base_url=self._url,
                api_version=API_VERSION,
                user_agent="cascade-action",
                timeout=self._timeout_seconds,
                retry=None,
                seconds_between_requests=None,
                seconds_between_writes=None,
            )
            self._connection = (auth.token, client.requester)
        return self._connection[1]


def _signed_by(app: GitHubAppConfig) -> Auth.Auth:
    key = app.private_key.get_secret_value().replace("\\n", "\n")  # as it often is in an environment variable
    try:
        return Auth.AppAuthToken(Auth.AppAuth(app.id, key or " ").create_jwt())
    except (PyJWTError, ValueError, TypeError, AttributeError):
        raise Refused("`forge.app.private_key` is not an RSA private key; give the whole .pem file's text") from None


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate is not trusted; name your authority's in REQUESTS_CA_BUNDLE"
    return "it timed out" if isinstance(error, requests.Timeout) else "the connection failed"


def _complaint(text: str) -> str:
    try:
        return str(Complaint.model_validate_json(text))
    except ValidationError:
        return "no reason given"  # such as a proxy's page of HTML


def _failure(request: _ApiRequest, status: int, headers: Mapping[str, str], complaint: str) -> CascadeError:
    message = f"GitHub answered {request} with {status} ({complaint})"
    if status >= 500 or status == 408:
        return Unavailable(message, retry_after(headers))
    if advice := _ADVICE.get(404 if status < 400 else status):
        message += f": {advice}"
    if status == 403 and (needed := headers.get("x-accepted-github-permissions")):
        message += f"; it needs {needed}"
    return Rejected(message, status, complaint)
