"""Requests to GitHub through PyGithub, with a token or as an App.

It uses PyGithub's requester and not its objects, which send requests of their own.
"""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar

from github import Auth, Github
from github.Requester import Requester
from jwt import PyJWTError

from cascade_action.config.settings import GitHubAppConfig
from cascade_action.errors import Refused
from cascade_action.forge.connection import Rejected, checked_token, checked_url
from cascade_action.forge.github.replies import InstallationToken, Viewer
from cascade_action.forge.limits import RateLimits
from cascade_action.forge.rest.api import ApiReply, ApiRequest, RestApi, T
from cascade_action.forge.rest.replies import Complaint
from cascade_action.masking import remember
from cascade_action.util.lazy import cached_property

API_VERSION = "2022-11-28"
LIMITS = RateLimits("GitHub", ((60, 72), (3600, 450)))  # a tenth under its 80 a minute and 500 an hour
_RENEWAL_MARGIN = timedelta(minutes=15)  # an App's token has to outlast the longest fetch

# At debug level PyGithub logs whole replies, and one of them holds an App's token.
logging.getLogger("github.Requester").addFilter(lambda record: "/access_tokens" not in record.getMessage())


class GitHubApi(RestApi):
    limits = LIMITS
    largest_page: ClassVar = {"per_page": 100}

    _grant: InstallationToken | None = None
    _connection: tuple[str, Requester] | None = None

    @property
    def app(self) -> GitHubAppConfig | None:
        return self._config.app

    def token(self) -> str:
        return self._installation(self.app).token.get_secret_value() if self.app else checked_token(self._config)

    def app_permissions(self) -> Mapping[str, str] | None:
        return self._installation(self.app).permissions if self.app else None

    def graphql(self, query: str, shape: type[T], **variables: Any) -> T:
        body = {"query": query, "variables": variables}
        url = f"{self._url.removesuffix('/v3')}/graphql"
        request = ApiRequest("POST", url, body=body, is_write=query.startswith("mutation"))
        reply = self._call(request)
        if (complaint := self._read(request, reply, Complaint)).errors:
            self._allowance.observe(403, {}, str(complaint))  # GraphQL reports a rate limit with status 200
            raise Refused(f"GitHub refused a GraphQL request: {complaint}")
        return self._read(request, reply, shape)

    @cached_property
    def _url(self) -> str:
        return checked_url(self._config, "https://api.github.com or https://HOST/api/v3")

    def _find_login(self) -> str:
        if not self.app:
            try:
                return super()._find_login()
            except Rejected as error:
                if error.status != 403:  # the answer to an installation's token, such as a workflow's GITHUB_TOKEN
                    raise
        return self.graphql("query { viewer { login } }", Viewer).login

    def _call(self, request: ApiRequest) -> ApiReply:
        with self._lock:
            had_grant = self._grant is not None
            try:
                return super()._call(request)
            except Rejected as error:
                if error.status != 401 or not had_grant:
                    raise
            self._grant = None  # it was revoked early; a request that got 401 changed nothing
            return super()._call(request)

    def _installation(self, app: GitHubAppConfig) -> InstallationToken:
        with self._lock:
            if self._grant is None or self._grant.expires_at - datetime.now(UTC) < _RENEWAL_MARGIN:
                request = ApiRequest("POST", f"/app/installations/{app.installation}/access_tokens")
                try:
                    self._grant = self._read(request, self._send(request, _app_token(app)), InstallationToken)
                except Rejected as error:
                    raise Refused(
                        f"GitHub gave App {app.id} no token for installation {app.installation} "
                        f"({error.status} {error.complaint}); check `forge.app` and this machine's clock"
                    ) from None
                remember(self._grant.token.get_secret_value(), until=self._grant.expires_at.timestamp())
            return self._grant

    def _exchange(self, request: ApiRequest, token: str) -> ApiReply:
        requester = self._requester(token)
        headers = {"Accept": "application/vnd.github+json", **request.headers}
        try:
            return ApiReply(
                *requester.requestJson(request.verb, request.path, dict(request.query), headers, request.body)
            )
        except RuntimeError as error:  # PyGithub's word for a redirect that it will not follow
            raise Refused(f"check `forge.api_url`: {error}") from None

    def _advice(self, reply: ApiReply) -> Mapping[int, str]:
        needed = reply.headers.get("x-accepted-github-permissions")
        return {
            401: "the token or the App's key is wrong or has expired",
            403: "the token or App lacks a permission" + (f"; it needs {needed}" if needed else ""),
            404: "check `forge.repository` and `forge.api_url`, and that the token or App may see the repository",
        }

    def _requester(self, token: str) -> Requester:
        if self._connection is None or self._connection[0] != token:
            # By default PyGithub repeats a POST that failed, and sleeps between requests.
            client = Github(
                auth=Auth.AppAuthToken(token) if self.app else Auth.Token(token),  # an App's must be `Bearer`
                base_url=self._url,
                api_version=API_VERSION,
                user_agent="cascade-action",
                timeout=self._timeout_seconds,
                retry=None,
                seconds_between_requests=None,
                seconds_between_writes=None,
            )
            self._connection = (token, client.requester)
        return self._connection[1]


def _app_token(app: GitHubAppConfig) -> str:
    key = app.private_key.get_secret_value().replace("\\n", "\n")  # as it often is in an environment variable
    try:
        return Auth.AppAuth(app.id, key or " ").create_jwt()
    except (PyJWTError, ValueError, TypeError, AttributeError):
        raise Refused("`forge.app.private_key` is not an RSA private key; give the whole .pem file's text") from None
