"""Requests to Gitea or Forgejo, with a token."""

from collections.abc import Mapping
from typing import ClassVar

import requests

from cascade_action.forge.connection import checked_token, checked_url
from cascade_action.forge.limits import RateLimits
from cascade_action.forge.rest.api import ApiReply, ApiRequest, RestApi
from cascade_action.util.lazy import cached_property


class GiteaApi(RestApi):
    limits = RateLimits("Gitea")  # it has none of its own, but a proxy in front of it may answer 429
    largest_page: ClassVar = {"limit": 50}

    def token(self) -> str:
        return checked_token(self._config)

    @cached_property
    def _session(self) -> requests.Session:
        return requests.Session()

    def _exchange(self, request: ApiRequest, token: str) -> ApiReply:
        def with_token(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
            prepared.headers["Authorization"] = f"token {token}"
            return prepared

        response = self._session.request(
            request.verb,
            checked_url(self._config, "https://HOST/api/v1") + request.path,
            params=request.query,
            json=request.body,
            headers={"Accept": "application/json", "User-Agent": "cascade-action", **request.headers},
            auth=with_token,  # a plain header would lose to an entry in ~/.netrc
            timeout=self._timeout_seconds,
            allow_redirects=not request.is_write,  # a redirected write would arrive as a GET, and seem to succeed
        )
        return ApiReply(response.status_code, response.headers, response.content.decode(errors="replace"))

    def _advice(self, reply: ApiReply) -> Mapping[int, str]:
        return {
            401: "the token is wrong or was deleted",
            403: "the token lacks a scope, or its account a permission",
            404: "check `forge.repository` and `forge.api_url`, and that the token may see the repository",
        }
