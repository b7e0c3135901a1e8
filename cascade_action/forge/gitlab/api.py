"""Requests to GitLab through python-gitlab: counted, within the rate limits, and each sent exactly once.

It uses the client's requests and not its objects, so that replies are checked and errors keep their headers.
"""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from gitlab import Gitlab
from pydantic import TypeAdapter, ValidationError

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import Refused, Unavailable
from cascade_action.forge.connection import (
    TIMEOUT_SECONDS,
    Rejected,
    checked_token,
    checked_url,
    failure,
    identity,
    no_reply,
)
from cascade_action.forge.gitlab.replies import GitLabComplaint
from cascade_action.forge.limits import RateLimits, allowance_of
from cascade_action.forge.protocol import WriteLog
from cascade_action.masking import mask
from cascade_action.util.lazy import cached_property
from cascade_action.util.metrics import API_CALLS

T = TypeVar("T")

_REST = "/api/v4"
_EXAMPLE = f"https://HOST{_REST}"
_LIMITS = RateLimits("GitLab", ((60, 54),))  # a tenth under GitLab.com's 60 comments a minute
_ADVICE = {
    401: "the token is wrong, revoked or expired; a job token cannot be used",
    403: "the token needs the scope `api`, and its account the role Developer",
    404: "check `forge.repository` and `forge.api_url`, and that the token may see the project",
}


class GitLabApi:
    def __init__(
        self, config: ForgeConfig, timeout_seconds: float = TIMEOUT_SECONDS, log: WriteLog | None = None
    ) -> None:
        self._config = config
        self._timeout_seconds = timeout_seconds
        self._allowance = allowance_of(_LIMITS, config.api_url.rstrip("/"), identity(config), log)

    def token(self) -> str:
        return checked_token(self._config)

    def get(self, path: str, shape: type[T], **query: Any) -> T:
        return _read(self._send("GET", path, query=query), shape)

    def each(self, path: str, shape: type[list[T]], **query: Any) -> Iterator[T]:
        """The items of a list. A page is fetched only when it is reached."""
        for page in count(1):
            response = self._send("GET", path, query=query | {"per_page": 100, "page": page})
            yield from _read(response, shape)
            # Not by an empty page: GitLab drops what the account may not see only after it has cut the pages.
            if response.headers.get("x-next-page") != str(page + 1):
                return

    def write(self, verb: str, path: str, shape: type[T], **body: Any) -> T:
        """If this raises `Unavailable` the write may still have been made, so look before repeating it."""
        return _read(self._send(verb, path, body=body, is_write=True), shape)

    def graphql(self, query: str, shape: type[T]) -> T:
        """The reply to a query that changes nothing."""
        response = self._send("POST", f"{self._client.url}/api/graphql", body={"query": query})
        if (complaint := _read(response, GitLabComplaint)).errors:
            raise Refused(f"GitLab refused a GraphQL request: {complaint}")
        return _read(response, shape)

    @cached_property
    def _client(self) -> Gitlab:
        url = checked_url(self._config, _EXAMPLE)
        if not url.endswith(_REST):
            raise Refused(f"`forge.api_url` must look like {_EXAMPLE}")
        session = requests.Session()
        session.hooks["response"].append(self._inspect)
        # As a bearer token, GitLab takes personal, project, group and OAuth tokens alike.
        return Gitlab(
            url.removesuffix(_REST),
            oauth_token=self.token(),
            timeout=self._timeout_seconds,
            user_agent="cascade-action",
            session=session,
        )

    def _send(
        self,
        verb: str,
        path: str,
        query: dict[str, Any] | None = None,
        body: dict[str, Any] | None = None,
        is_write: bool = False,
    ) -> requests.Response:
        client = self._client
        self._allowance.spend(is_write)
        API_CALLS.labels("gitlab").inc()
        try:
            return client.http_request(verb, path, query, body, obey_rate_limit=False, max_retries=0)
        except requests.RequestException as error:
            raise no_reply(client.api_url, f"{verb} {path}", error) from None

    def _inspect(self, response: requests.Response, **_: object) -> None:
        """Raises for a reply that is no success, before the client could wait on it or follow it to another host."""
        status, headers = response.status_code, response.headers
        complaint = mask(_complaint(response), [self.token()]) if status >= 300 else ""
        self._allowance.observe(status, headers, complaint)
        if status >= 300 and not self._is_renamed_project(response.request.method, headers):
            raise failure("GitLab", _request(response), status, headers, complaint, _ADVICE)

    def _is_renamed_project(self, verb: str | None, headers: Mapping[str, str]) -> bool:
        return verb == "GET" and headers.get("location", "").startswith(f"{self._client.api_url}/projects/")


def is_missing(error: Rejected) -> bool:
    """Whether a 404 is about something within the project, and not about a project that is gone or hidden."""
    return error.status == 404 and "Project Not Found" not in error.complaint


def _read(response: requests.Response, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError:
        raise Unavailable(f"the reply to {_request(response)} is not GitLab's; check `forge.api_url`") from None


def _request(response: requests.Response) -> str:
    return f"{response.request.method} {urlsplit(response.url).path.split(_REST)[-1]}"


def _complaint(response: requests.Response) -> str:
    try:
        return str(GitLabComplaint.model_validate_json(response.content)) or "no reason given"
    except ValidationError:
        return "no reason given"  # such as a proxy's page of HTML
