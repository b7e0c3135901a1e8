"""HTTP to a DataHub server: short retries, and failures as errors that hold no secret."""

import re
from http import HTTPStatus
from typing import Any

import requests
from datahub.configuration.common import ConfigurationError
from datahub.ingestion.graph.client import DataHubGraph
from requests.adapters import HTTPAdapter
from tenacity import RetryCallState, retry, retry_if_exception, stop_after_attempt, wait_random_exponential

from cascade_action.errors import BadToken, CascadeError, Conflict, Refused, Unavailable
from cascade_action.masking import mask, remember, remember_credentials
from cascade_action.util.metrics import API_CALLS

_ATTEMPTS = 3
_LONGEST_WAIT = 2.0  # seconds; a longer one is the reconciler's to schedule, so that other work goes on
_LONGEST_REASON = 300
_BACKOFF = wait_random_exponential(multiplier=0.2, max=_LONGEST_WAIT)


class NoSuchRoute(Refused):
    """The server is too old for this call, or is not GMS."""


def _may_pass_soon(error: BaseException) -> bool:
    return isinstance(error, Unavailable) and (error.retry_after or 0) <= _LONGEST_WAIT


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.retry_after if isinstance(error, Unavailable) and error.retry_after else _BACKOFF(state)


class Client:
    def __init__(self, graph: DataHubGraph) -> None:
        # The SDK's own retries can hold one call for minutes, and the framework shares its client with others.
        own = DataHubGraph(graph.config)
        self._session = own.session
        for adapter in self._session.adapters.values():
            if isinstance(adapter, HTTPAdapter):
                adapter.max_retries = HTTPAdapter().max_retries  # none
        self._server = own._gms_server  # with the SDK's corrections, such as /api/gms for DataHub Cloud
        self._name = "DataHub at " + re.sub(r"//[^/]*@", "//", self._server)
        self._secrets = [text for text in (graph.config.token, *(graph.config.extra_headers or {}).values()) if text]
        remember(graph.config.token, str(self._session.headers.get("Authorization", "")).partition(" ")[2])
        remember_credentials(self._server)

    @retry(retry=retry_if_exception(_may_pass_soon), stop=stop_after_attempt(_ATTEMPTS), wait=_pause, reraise=True)
    def call(self, path: str, query: dict[str, Any] | None = None, body: Any = None) -> Any:
        """The JSON that the server answers. The request is a POST if there is a body, else a GET."""
        API_CALLS.labels("datahub").inc()
        try:
            response = self._session.request(
                "GET" if body is None else "POST", self._server + path, params=query, json=body
            )
        except (requests.exceptions.InvalidHeader, UnicodeError):
            raise BadToken("the DataHub token holds a line break or another character that HTTP cannot carry") from None
        except ConfigurationError:
            raise BadToken("the provider in `datahub.auth` gave no token; check its config") from None
        except requests.Timeout:
            raise Unavailable(f"{self._name} did not answer in time") from None
        except OSError as error:  # whose text may quote the URL's credentials
            raise Unavailable(f"cannot reach {self._name} ({type(error).__name__})") from None
        if not response.ok:
            raise self._failure(response)
        try:
            return response.json()
        except ValueError:
            raise self.not_gms() from None

    def not_gms(self) -> Unavailable:
        return Unavailable(f"{self._name} does not answer as GMS does; is `datahub.server` the web pages' address?")

    def close(self) -> None:
        self._session.close()

    def _failure(self, response: requests.Response) -> CascadeError:
        status = response.status_code
        if status == HTTPStatus.UNAUTHORIZED:
            return BadToken(f"{self._name} answered 401: the token is missing, wrong or expired")
        reason = self._reason(response)
        message = f"{self._name} answered {status}: {reason[:_LONGEST_REASON]}"
        if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
            wait = response.headers.get("Retry-After", "")
            return Unavailable(message, float(wait) if wait.isdecimal() else None)
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            return NoSuchRoute(message)
        # Rest.li answers 422 both for a failed precondition and for an invalid value.
        if status in (HTTPStatus.CONFLICT, HTTPStatus.PRECONDITION_FAILED) or "Expected version" in reason:
            return Conflict(message)
        return Refused(message)

    def _reason(self, response: requests.Response) -> str:
        try:
            answer = response.json()
            reason = str(answer.get("message") or answer["error"])
        except (ValueError, AttributeError, KeyError):
            reason = response.reason or "no reason given"
        return " ".join(mask(reason, self._secrets).split())
