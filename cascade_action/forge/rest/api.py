"""Requests to a REST API: counted, within the rate limits, each sent exactly once, and read into types."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, ClassVar, TypeVar

import requests
from pydantic import TypeAdapter, ValidationError

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import Unavailable
from cascade_action.forge.connection import TIMEOUT_SECONDS, Rejected, failure, identity, no_reply
from cascade_action.forge.limits import RateLimits, allowance_of
from cascade_action.forge.protocol import WriteLog
from cascade_action.forge.rest.replies import Complaint, User
from cascade_action.masking import mask
from cascade_action.util.lazy import cached_property
from cascade_action.util.metrics import API_CALLS

T = TypeVar("T")

_NOT_MODIFIED = 304


@dataclass(frozen=True)
class ApiRequest:
    verb: str
    path: str
    query: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] | None = None
    is_write: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.verb} {self.path}"


@dataclass(frozen=True)
class ApiReply:
    status: int
    headers: Mapping[str, str]  # by their names in lower case
    text: str

    def has_more_than(self, seen: int) -> bool:
        """Whether a list goes on after this page. Most of Gitea's have a count and no link."""
        total = self.headers.get("x-total-count", "")
        return 'rel="next"' in self.headers.get("link", "") or (total.isdecimal() and seen < int(total))


@dataclass(frozen=True)
class _Listing:
    request: ApiRequest
    etag: str
    items: list[Any]


class RestApi(ABC):
    limits: ClassVar[RateLimits]
    largest_page: ClassVar[Mapping[str, int]]  # the query that asks for it

    def __init__(self, config: ForgeConfig, timeout_seconds: int = TIMEOUT_SECONDS, log: WriteLog | None = None):
        self._config = config
        self._timeout_seconds = timeout_seconds
        self._lock = threading.RLock()  # neither HTTP client may be shared between threads
        self._allowance = allowance_of(self.limits, config.api_url.rstrip("/"), identity(config), log)
        self._polled: dict[str, _Listing] = {}

    @abstractmethod
    def token(self) -> str:
        """The current token, for the API and for git alike."""

    @cached_property
    def login(self) -> str:
        """The account that Cascade acts as."""
        return self._find_login()

    def get(self, path: str, shape: type[T], **query: Any) -> T:
        return self._ask(ApiRequest("GET", path, query), shape)

    def get_or_none(self, path: str, shape: type[T]) -> T | None:
        """None for what is not there, or no longer."""
        try:
            return self.get(path, shape)
        except Rejected as error:
            if error.status not in (404, 410):
                raise
        return None

    def each(self, path: str, shape: type[list[T]], **query: Any) -> Iterator[T]:
        """The items of a list. A page is asked for only when it is reached."""
        request = self._first_page(path, query)
        return self._items(request, self._call(request), shape)

    def poll(self, path: str, shape: type[list[T]], **query: Any) -> list[T]:
        """A whole list, asked for with its last ETag. Any change to it must show on its first page."""
        request, last = self._first_page(path, query), self._polled.get(path)
        if last and last.request == request:
            reply = self._call(replace(request, headers={"If-None-Match": last.etag}))
            if reply.status == _NOT_MODIFIED:
                return last.items
        else:
            reply = self._call(request)
        items = list(self._items(request, reply, shape))
        if etag := reply.headers.get("etag"):
            self._polled[path] = _Listing(request, etag, items)
        return items

    def write(self, verb: str, path: str, shape: type[T], /, **body: Any) -> T:
        """If this raises `Unavailable` the write may still have been made, so look before repeating it."""
        return self._ask(ApiRequest(verb, path, body=body, is_write=True), shape)

    @abstractmethod
    def _exchange(self, request: ApiRequest, token: str) -> ApiReply:
        """Sends it once. Raises `requests.RequestException` if there is no reply."""

    @abstractmethod
    def _advice(self, reply: ApiReply) -> Mapping[int, str]:
        """What a user can do about a failure, by its status."""

    def _find_login(self) -> str:
        return self.get("/user", User).login

    def _first_page(self, path: str, query: Mapping[str, Any]) -> ApiRequest:
        return ApiRequest("GET", path, {**query, **self.largest_page, "page": 1})

    def _items(self, request: ApiRequest, reply: ApiReply, shape: type[list[T]]) -> Iterator[T]:
        seen = 0
        for page in count(2):
            yield from (found := self._read(request, reply, shape))
            seen += len(found)
            if not (found and reply.has_more_than(seen)):
                return
            reply = self._call(replace(request, query={**request.query, "page": page}))

    def _ask(self, request: ApiRequest, shape: type[T]) -> T:
        return self._read(request, self._call(request), shape)

    def _read(self, request: ApiRequest, reply: ApiReply, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(reply.text)
        except ValidationError:
            raise Unavailable(f"the reply to {request} is not {self.limits.forge}'s; check `forge.api_url`") from None

    def _call(self, request: ApiRequest) -> ApiReply:
        with self._lock:
            return self._send(request, self.token())

    def _send(self, request: ApiRequest, token: str) -> ApiReply:
        self._allowance.spend(request.is_write)
        API_CALLS.labels(self.limits.forge.lower()).inc()
        try:
            reply = self._exchange(request, token)
        except requests.RequestException as error:
            raise no_reply(self._config.api_url, str(request), error) from None
        has_failed = reply.status >= 300 and reply.status != _NOT_MODIFIED
        complaint = mask(_complaint(reply.text), [token]) if has_failed else ""
        self._allowance.observe(reply.status, reply.headers, complaint)
        if has_failed:
            raise failure(self.limits.forge, str(request), reply.status, reply.headers, complaint, self._advice(reply))
        return reply


def _complaint(text: str) -> str:
    try:
        return str(Complaint.model_validate_json(text))
    except ValidationError:
        return "no reason given"  # such as a proxy's page of HTML
