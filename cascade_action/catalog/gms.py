"""The catalog of a DataHub server. It uses the SDK's session but not its calls, which garble types and do not page."""

import json
import re
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from datahub.configuration.common import ConfigurationError
from datahub.ingestion.graph.client import DataHubGraph
from datahub.ingestion.graph.config import DatahubClientConfig
from pydantic import ValidationError

from cascade_action.catalog.aspects import key_aspect
from cascade_action.catalog.gms_http import Client, NoSuchRoute
from cascade_action.catalog.names import NameIndex
from cascade_action.catalog.protocol import ABSENT, USAGE, Aspects, Edge, Upsert, Versioned, Write
from cascade_action.errors import CascadeError, Refused
from cascade_action.model.schema import Json
from cascade_action.model.urns import entity_type
from cascade_action.util.groups import batches, grouped
from cascade_action.util.mistakes import first_problem

_URNS_PER_READ = 250
_URNS_PER_USAGE_READ = 50  # the server asks its search index about each in turn, within one timeout
_URNS_PER_SCROLL = 1000
_PAGE = 5000
_PROPOSALS_PER_WRITE = 200
_BYTES_PER_WRITE = 5_000_000
_VERSION_SECONDS = 600  # a server may be upgraded under a running daemon
_LISTING_SECONDS = 30  # so that the names looked up in one pass share a listing
_LISTING_REUSE = 50  # times as long as it took, so that a large server spends little of its time on listings
_LONGEST_LISTING_SECONDS = 600

DOCUMENTS_SINCE = (1, 4)
_SCROLL_SINCE = (1, 6)


class _Release(NamedTuple):
    name: str
    number: tuple[int, int] | None  # None for a build from source, and for DataHub Cloud, which counts its own way
    seen: float


def connect(datahub_block: Mapping[str, Any]) -> "GmsCatalog":
    """The catalog of a pipeline's `datahub:` block. Nothing is sent until the first call."""
    try:
        config = DatahubClientConfig.model_validate(dict(datahub_block))
    except ValidationError as error:
        raise CascadeError(f"datahub.{first_problem(error)}") from None
    if not re.match(r"(?i)https?://[^/\s]", config.server):
        raise CascadeError("datahub.server: give the URL of GMS, such as http://localhost:8080")
    try:
        return GmsCatalog(DataHubGraph(config))
    except (ConfigurationError, KeyError, ValueError):  # whose text may quote a secret
        raise CascadeError("datahub.auth: its type is unknown, or its config does not fit that type") from None


class GmsCatalog:
    """Threads may share it."""

    def __init__(self, graph: DataHubGraph) -> None:
        self._client = Client(graph)
        self._release: _Release | None = None
        self._names = NameIndex()
        self._names_expire = 0.0
        self._listing = threading.Lock()  # so that threads wait for one listing, and do not each make their own

    def version(self) -> str:
        """The release, as the server spells it, such as v1.6.0."""
        return self._current_release().name

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        with self._expecting_gms():
            found = {
                entity["urn"]: {name: entity[name]["value"] for name in names if name in entity}
                for entity in self._entities(urns, names, {})
            }
        return {urn: aspects for urn, aspects in found.items() if aspects}

    def versioned(self, urns: Collection[str], name: str) -> dict[str, Versioned]:
        found = dict.fromkeys(urns, Versioned(None, ABSENT))
        with self._expecting_gms():
            for entity in self._entities(urns, [name], {"systemMetadata": "true"}):
                if aspect := entity.get(name):
                    # The server counts an aspect from before it kept versions as the first.
                    version = (aspect.get("systemMetadata") or {}).get("version") or "1"
                    found[entity["urn"]] = Versioned(aspect["value"], str(version))
        return found

    def series(self, urn: str, name: str, limit: int) -> list[Json]:
        body = {"urn": urn, "entity": entity_type(urn), "aspect": name, "limit": limit}
        with self._expecting_gms():
            found = self._client.call("/aspects", {"action": "getTimeseriesAspectValues"}, body)["value"]["values"]
            return [json.loads(each["aspect"]["value"]) for each in found]

    def incoming(self, urns: Collection[str], relationships: Collection[str]) -> list[Edge]:
        if not urns or not relationships:
            return []
        destinations, types = sorted(set(urns)), sorted(relationships)
        with self._expecting_gms():
            if not self._is_before(_SCROLL_SINCE):
                with suppress(NoSuchRoute):  # an old server whose version does not tell
                    return sorted(set(self._scrolled_edges(destinations, types)))
            return sorted({edge for urn in destinations for edge in self._listed_edges(urn, types)})

    def find_datasets(self, name: str) -> list[str]:
        # Lists them all, because what a search finds depends on how the index splits names into words.
        with self._listing:
            if (start := time.monotonic()) >= self._names_expire:
                self._names = NameIndex(self.list_entities("dataset"))
                end = time.monotonic()
                reuse = max(_LISTING_SECONDS, (end - start) * _LISTING_REUSE)
                self._names_expire = end + min(reuse, _LONGEST_LISTING_SECONDS)
            return self._names.find(name)

    def list_entities(self, kind: str) -> list[str]:
        query = {"aspects": f"{kind}Key", "skipCache": "true"}
        with self._expecting_gms():
            return sorted(entity["urn"] for entity in self._scroll(f"/openapi/v3/entity/{kind}", "entities", query))

    def write(self, writes: Sequence[Write]) -> None:
        if not all(self._supports(entity_type(write.urn)) for write in writes):
            raise Refused(f"DataHub {self.version()} has no documents; passports need 1.4 or later")
        for proposals in _write_batches(writes):
            self._client.call("/aspects", {"action": "ingestProposalBatch"}, {"proposals": proposals, "async": "false"})

    def close(self) -> None:
        self._client.close()

    def _entities(self, urns: Collection[str], names: Collection[str], query: Json) -> Iterator[Json]:
        by_type = grouped((entity_type(urn), urn) for urn in sorted(set(urns))) if names else {}
        for kind in filter(self._supports, by_type):
            # Asked only for aspects that the type lacks, the server would send all that it has.
            wanted: Json = {name: {} for name in (*names, key_aspect(by_type[kind][0]))}
            for batch in batches(by_type[kind], _URNS_PER_USAGE_READ if USAGE in names else _URNS_PER_READ):
                body = [{"urn": urn, **wanted} for urn in batch]
                yield from self._client.call(f"/openapi/v3/entity/{quote(kind, safe='')}/batchGet", query, body)

    def _scrolled_edges(self, urns: list[str], types: list[str]) -> Iterator[Edge]:
        for batch in batches(urns, _URNS_PER_SCROLL):
            criterion = {"field": "urn", "values": batch, "condition": "EQUAL"}
            body = {"destinationFilter": {"and": [{"criteria": [criterion]}]}}
            for edge in self._scroll("/openapi/v3/relationship/scroll", "results", {"relationshipTypes": types}, body):
                yield Edge(edge["source"]["urn"], edge["relationshipType"], edge["destination"]["urn"])

    def _listed_edges(self, urn: str, types: list[str]) -> Iterator[Edge]:
        escaped = urn.replace("%", "%25").replace("+", "%2B")  # this route decodes its URN twice
        query, start = {"urn": escaped, "direction": "INCOMING", "relationshipTypes": types}, 0
        while True:
            page = self._client.call("/openapi/relationships/v1/", query | {"start": start})
            yield from (Edge(found["urn"], found["relationshipType"], urn) for found in page["entities"])
            start += len(page["entities"])
            if not page["entities"] or start >= page["total"]:
                return

    def _scroll(self, path: str, field: str, query: Json, body: Json | None = None) -> Iterator[Json]:
        position: Json = {}
        while True:
            page = self._client.call(path, query | {"count": _PAGE} | position, body)
            yield from page[field]
            if not page.get("scrollId"):
                return
            if page["scrollId"] == position.get("scrollId") and not page[field]:
                raise self._client.not_gms()
            position = {"scrollId": page["scrollId"]}

    def _supports(self, kind: str) -> bool:
        return not self._is_before(DOCUMENTS_SINCE) if kind == "document" else bool(kind)

    def _is_before(self, number: tuple[int, int]) -> bool:
        found = self._current_release().number
        return found is not None and found < number

    def _current_release(self) -> _Release:
        if not self._release or time.monotonic() - self._release.seen > _VERSION_SECONDS:
            with self._expecting_gms():
                self._release = _read_release(self._client.call("/config"))
        return self._release

    @contextmanager
    def _expecting_gms(self) -> Iterator[None]:
        """Turns a reply of the wrong shape into an error for the user."""
        try:
            yield
        except (AttributeError, KeyError, TypeError, json.JSONDecodeError):
            raise self._client.not_gms() from None


def _read_release(config: Json) -> _Release:
    name = config["versions"].get("acryldata/datahub", {}).get("version") or "unknown"
    digits = re.match(r"v?(\d+)\.(\d+)", name)
    is_cloud = config.get("datahub", {}).get("serverEnv") == "cloud"
    return _Release(name, (int(digits[1]), int(digits[2])) if digits and not is_cloud else None, time.monotonic())


def _write_batches(writes: Sequence[Write]) -> Iterator[list[Json]]:
    batch: list[Json] = []
    size = 0
    for proposal in map(_proposal, writes):
        weight = len(proposal["aspect"]["value"])
        if batch and (len(batch) == _PROPOSALS_PER_WRITE or size + weight > _BYTES_PER_WRITE):
            yield batch
            batch, size = [], 0
        batch.append(proposal)
        size += weight
    if batch:
        yield batch


def _proposal(write: Write) -> Json:
    # Rest.li takes the value as bytes, one to a character, so it must be ASCII: json.dumps escapes the rest.
    if isinstance(write, Upsert):
        change, aspect = "UPSERT", {"value": json.dumps(write.value), "contentType": "application/json"}
    else:
        change, aspect = "PATCH", {"value": json.dumps(write.operations), "contentType": "application/json-patch+json"}
    proposal: Json = {
        "entityType": entity_type(write.urn),
        "entityUrn": write.urn,
        "changeType": change,
        "aspectName": write.aspect_name,
        "aspect": aspect,
    }
    return proposal | ({"headers": {"If-Version-Match": write.if_version}} if write.if_version else {})
