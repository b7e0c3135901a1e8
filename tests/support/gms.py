"""A stand-in for DataHub's server, over real HTTP on loopback.

    with gms.serve(proposals, version="v1.5.0") as server:
        server.fail("write", 429, times=2, retry_after=30)
        catalog = connect(server.block)
        ...
        assert server.tags(urn) == {"PII"} and server.count("batchGet") < 10

The routes are `config`, `batchGet`, `scroll`, `related` (before 1.6), `list`, `write`, `graphql`, `poll` and, for
DataHub's own clients, `aspect`. A fault names one, or `*`. One that never fires fails the test.
"""

import json
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote_plus, unquote, unquote_plus, urlsplit

from tests.support import gms_events, gms_policies, gms_schemas, gms_store, loopback
from tests.support.gms_schemas import Invalid, kind

TOKEN = "stand-in-token-5f3a"
FOREVER = float("inf")
_LONGEST_URN = 512  # bytes, URL-encoded
_USAGE_QUERIES_IN_TIME = 100  # it makes one for each URN, in turn

_TROUBLES = ("read_lag", "index_is_empty", "unwritable", "unreadable")  # the faults that are set as attributes

_ROUTES = {
    "config": r"GET /config",
    "batchGet": r"POST /openapi/v3/entity/(\w+)/batchGet",
    "scroll": r"POST /openapi/v3/relationship/scroll",
    "related": r"GET /openapi/relationships/v1/",
    "list": r"GET /openapi/v3/entity/(\w+)",
    "write": r"POST /aspects",
    "aspect": r"GET /aspects/(urn[^/]+)",
    "graphql": r"POST /api/graphql",
    "poll": r"GET /openapi/v1/events/poll",
}


class Request(NamedTuple):
    route: str
    entity_type: str  # on the `aspect` route, the encoded URN
    query: dict[str, list[str]]
    body: Any

    def option(self, name, default=None):
        return self.query.get(name, [default])[0]


class Failure(Exception):
    def __init__(self, status, message, retry_after=None):
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class _Hangup(Exception):
    pass


@dataclass
class _Fault:
    route: str
    action: Callable[[], None]
    times: float
    skip: int
    afterwards: bool = False
    fired: bool = False


class StandIn:
    def __init__(self, version):
        self.url = ""
        self.version = version
        self.requests = []  # every Request, refused ones too
        self.writes = []  # (urn, aspect name, value) for every proposal that was accepted
        self.page_size = 10_000  # the most that any page holds
        self.read_lag = 0  # how many reads of a written aspect still give its old value
        self.index_is_empty = False  # the graph index has not caught up
        self.unwritable = set()  # URNs or entity types; one of them fails its whole batch with 403
        self.unreadable = set()
        self.policies = gms_policies.Policies(self.unwritable)
        self.change_log = []  # what the events API serves, each as `kafka.mcl` makes it
        self.takes_async_writes = False  # DataHub's ingestion makes them, and Cascade must not
        self.on_write = lambda proposal, old_row, new_row: None  # called for each proposal that was accepted
        self.series = defaultdict(list)  # the values of each time series by URN and aspect name, the oldest first
        self._store = gms_store.Store()
        self._stale = {}
        self._stale_reads = Counter()
        self._faults = []
        self._troubles_met = set()
        self._lock = threading.RLock()
        self._released = threading.Event()

    @property
    def block(self):
        """A pipeline's `datahub:` block."""
        return {"server": self.url, "token": TOKEN}

    # What other writers do, and what the server holds.

    def load(self, proposals):
        """Whole aspects in `aspect.json`, taken without validation."""
        for proposal in proposals:
            self.put(proposal["entityUrn"], proposal["aspectName"], proposal["aspect"]["json"])

    def put(self, urn, name, value):
        with self._lock:
            self._store.put(urn, name, value)

    def delete(self, urn, name=None):
        """One aspect, or the whole entity."""
        with self._lock:
            for key in [key for key in self._store.rows if key[0] == urn and name in (None, key[1])]:
                self._store.delete(*key)

    def get(self, urn, name):
        with self._lock:
            row = self._store.rows.get((urn, name))
        return row.value if row else None

    def all(self, name):
        """One aspect of every entity that has it, by URN."""
        with self._lock:
            return {urn: row.value for (urn, found), row in self._store.rows.items() if found == name}

    def everything(self):
        """Each (URN, aspect name) with its value, in order."""
        with self._lock:
            return [(key, self._store.rows[key].value) for key in sorted(self._store.rows)]

    def tags(self, urn):
        return {
            entry["tag"].removeprefix("urn:li:tag:") for entry in (self.get(urn, "globalTags") or {"tags": []})["tags"]
        }

    def count(self, route="*"):
        return sum(route in ("*", request.route) for request in self.requests)

    # Faults. Each lets `skip` requests pass, then strikes `times` times.

    def before(self, route, action, times=1, skip=0):
        self._faults.append(_Fault(route, action, times, skip))

    def after(self, route, action, times=1, skip=0):
        """Once the request has taken effect, and before the reply."""
        self._faults.append(_Fault(route, action, times, skip, afterwards=True))

    def fail(self, route, status, times=FOREVER, skip=0, retry_after=None):
        self.before(route, lambda: _throw(Failure(status, "Told to fail", retry_after)), times, skip)

    def hang(self, route, times=FOREVER, skip=0):
        """Never answers, and does not act. Give the client a short `timeout_sec`."""
        self.before(route, lambda: (self._released.wait(), _throw(_Hangup())), times, skip)

    def lose_reply(self, route="write", times=1, skip=0):
        self.after(route, lambda: _throw(_Hangup()), times, skip)

    def heal(self, must_have_fired=True):
        """Ends every fault, lag and refusal. One that no request met fails the test."""
        with self._lock:
            unfired = [fault.route for fault in self._faults if not fault.fired]
            unfired += [name for name in _TROUBLES if getattr(self, name) and name not in self._troubles_met]
            for each in (self._faults, self._troubles_met, self._stale_reads, self.unwritable, self.unreadable):
                each.clear()
            self.read_lag, self.index_is_empty = 0, False
        assert not (must_have_fired and unfired), f"These faults never fired: {unfired}"

    # The server.

    def _answer(self, request, authorization):
        self.requests.append(request)
        self._strike(request.route, afterwards=False)
        if request.route != "config" and authorization != f"Bearer {TOKEN}":
            raise Failure(401, "Unauthorized to perform this action.")
        handlers = {"config": self._config, "batchGet": self._batch_get, "scroll": self._scroll}
        handlers |= {"related": self._related, "list": self._list, "write": self._write, "aspect": self._aspect}
        handlers["series"] = self._series
        handlers |= {"graphql": self._graphql, "poll": partial(gms_events.polled, self.change_log)}
        if request.route not in handlers:
            raise Failure(404, "No such endpoint")
        with self._lock:
            answer = handlers[request.route](request)
        self._strike(request.route, afterwards=True)
        return answer

    def _strike(self, route, afterwards):
        due = []
        with self._lock:
            for fault in self._faults:
                if fault.route in ("*", route) and fault.afterwards == afterwards and fault.times:
                    if fault.skip:
                        fault.skip -= 1
                    else:
                        fault.times -= 1
                        fault.fired = True
                        due.append(fault.action)
        for action in due:
            action()

    def _authorize(self, trouble, urns):
        forbidden = getattr(self, trouble)
        for urn in urns:
            if urn in forbidden or kind(urn) in forbidden:
                self._troubles_met.add(trouble)
                raise Failure(403, f"User urn:li:corpuser:cascade is unauthorized to access entity {urn}")

    def _is_before(self, *number):
        """A version without a number, such as `head`, poses as 1.5."""
        return (tuple(map(int, re.findall(r"\d+", self.version))) or (1, 5)) < number

    def _aspects_of(self, entity_type):
        if entity_type not in gms_schemas.entities() or (entity_type == "document" and self._is_before(1, 4)):
            raise Failure(400, f"Failed to find entity with name {entity_type} in EntityRegistry")
        return gms_schemas.entities()[entity_type]

    def _config(self, _):
        versions = {"acryldata/datahub": {"version": self.version}}
        return {"noCode": "true", "versions": versions, "datahub": {"serverEnv": "core"}}

    def _graphql(self, request):
        self._troubles_met.add("unwritable")  # the privileges that it lists follow from that
        return self.policies.answer(request)

    def _batch_get(self, request):
        known, entities = self._aspects_of(request.entity_type), []
        self._authorize("unreadable", [wanted["urn"] for wanted in request.body])
        usage = [wanted for wanted in request.body if "datasetUsageStatistics" in wanted]
        if request.entity_type == "dataset" and len(usage) > _USAGE_QUERIES_IN_TIME:
            raise Failure(504, "Gateway Timeout")
        for wanted in request.body:
            rows = {
                name: self._read(wanted["urn"], name) for name in [name for name in wanted if name in known] or known
            }
            entity = {name: {"value": row.value} for name, row in rows.items() if row}
            for name in entity if request.option("systemMetadata") == "true" else ():
                entity[name]["systemMetadata"] = {"version": str(rows[name].version)}
            entities += [{"urn": wanted["urn"], **entity}] if entity else []
        return entities

    def _series(self, request):
        self._authorize("unreadable", [request.body["urn"]])
        values = self.series[request.body["urn"], request.body["aspect"]][::-1][: request.body["limit"]]
        return {"value": {"values": [{"aspect": {"value": json.dumps(value)}} for value in values]}}

    def _aspect(self, request):
        name = request.option("aspect")
        if not (row := self._read(unquote(request.entity_type), name)):
            raise Failure(404, "No such aspect")
        return {"version": 0, "aspect": {gms_schemas.record_name(name): row.value}}

    def _read(self, *key):
        if self._stale_reads[key]:
            self._stale_reads[key] -= 1
            self._troubles_met.add("read_lag")
            return self._stale[key]
        return self._store.rows.get(key)

    def _incoming(self, urns, request):
        edges = self._store.incoming(urns, request.query["relationshipTypes"])
        if edges and self.index_is_empty:
            self._troubles_met.add("index_is_empty")
            return []
        return edges

    def _scroll(self, request):
        if self._is_before(1, 6):
            raise Failure(405, "Request method 'POST' is not supported")
        [criterion] = request.body["destinationFilter"]["and"][0]["criteria"]
        edges, position = self._page(self._incoming(criterion["values"], request), request)
        self._authorize("unreadable", [urn for source, _, destination in edges for urn in (source, destination)])
        results = [
            {"relationshipType": relationship, "source": _end(source), "destination": _end(destination)}
            for source, relationship, destination in edges
        ]
        return {"scrollId": position, "results": results}

    def _related(self, request):
        if request.option("direction") != "INCOMING":
            raise Failure(400, "Only INCOMING is served here")
        edges, start = self._incoming([unquote_plus(request.option("urn"))], request), int(request.option("start", 0))
        page = edges[start : start + min(200, self.page_size)]
        entities = [{"urn": source, "relationshipType": relationship} for source, relationship, _ in page]
        return {"start": start, "count": len(page), "total": len(edges), "entities": entities}

    def _list(self, request):
        removed = {urn for urn, status in self.all("status").items() if status.get("removed")}
        urns, position = self._page(
            sorted(self.all(self._aspects_of(request.entity_type)[0]).keys() - removed), request
        )
        return {"scrollId": position, "entities": [{"urn": urn} for urn in urns]}

    def _page(self, items, request):
        count, start = int(request.option("count", 10)), int(request.option("scrollId", 0))
        end = start + min(5000 if count > 10_000 else count, self.page_size)
        return items[start:end], str(end) if end <= len(items) else None

    def _write(self, request):
        is_batch = request.option("action") == "ingestProposalBatch"
        if not is_batch or (request.body["async"] != "false" and not self.takes_async_writes):
            raise Failure(400, "Only synchronous batches are served here")
        proposals, staged = request.body["proposals"], {}
        self._authorize("unwritable", [proposal["entityUrn"] for proposal in proposals])
        for proposal in proposals:
            self._aspects_of(proposal["entityType"])
            key = proposal["entityUrn"], proposal["aspectName"]
            if len(quote_plus(key[0])) > _LONGEST_URN:
                continue  # a proposal that cannot be built is only logged
            try:
                staged[key] = self._value_after(proposal, staged.get(key) or self.get(*key))
            except Invalid as error:
                raise Failure(422, f"Failed to validate MCP: {error}") from None
        latest = {(proposal["entityUrn"], proposal["aspectName"]): proposal for proposal in proposals}
        for key, value in staged.items():
            self._stale[key], self._stale_reads[key] = self._store.rows.get(key), self.read_lag
            self._store.put(*key, value)
            self.writes.append((*key, value))
            self.on_write(latest[key], self._stale[key], self._store.rows[key])
        return {"value": "success"}

    def _value_after(self, proposal, current):
        urn, name = proposal["entityUrn"], proposal["aspectName"]
        row, expected = self._store.rows.get((urn, name)), proposal.get("headers", {}).get("If-Version-Match")
        if expected not in (None, actual := str(row.version) if row else "-1"):
            raise Invalid(f"Expected version {expected}, actual version {actual}")
        value = json.loads(proposal["aspect"]["value"].encode("latin-1"))  # Rest.li's bytes
        form = proposal["changeType"], proposal["aspect"]["contentType"]
        if form == ("PATCH", "application/json-patch+json"):
            value = gms_store.patch(name, current, value)
        elif form != ("UPSERT", "application/json"):
            raise Invalid(f"Unsupported change {form}")
        gms_schemas.validate(urn, name, value)
        if name == "structuredProperties":
            added = [entry for entry in value["properties"] if entry not in (current or {}).get("properties", ())]
            self._store.check_properties(added)
        return value


def _throw(error):
    raise error


def _end(urn):
    return {"urn": urn, "entityType": kind(urn)}


class _Handler(loopback.QuietHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a client that was killed or gave up
            super().handle()

    def do_GET(self):
        try:
            self._reply(200, self.server.stand_in._answer(self._request(), self.headers["Authorization"]))
        except Failure as failure:
            field = "message" if self.path.startswith("/aspects") else "error"
            self._reply(failure.status, {field: str(failure)}, failure.retry_after)
        except _Hangup:
            self.close_connection = True

    def do_POST(self):
        self.do_GET()

    def _request(self):
        url, length = urlsplit(self.path), int(self.headers["Content-Length"] or 0)
        data = self.rfile.read(length)
        if len(data) < length:
            raise _Hangup
        if url.query == "action=getTimeseriesAspectValues":
            return Request("series", "", {}, json.loads(data))
        for route, pattern in _ROUTES.items():
            if found := re.fullmatch(pattern, f"{self.command} {url.path}"):
                return Request(route, "".join(found.groups()), parse_qs(url.query), json.loads(data or "null"))
        return Request(url.path, "", {}, None)

    def _reply(self, status, answer, retry_after=None):
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data)


@contextmanager
def serve(proposals=(), version="v1.6.0"):
    stand_in = StandIn(version)
    stand_in.load(proposals)
    with loopback.serving(_Handler) as server:
        server.stand_in, stand_in.url = stand_in, server.url
        try:
            yield stand_in
        finally:
            stand_in._released.set()
    stand_in.heal()
