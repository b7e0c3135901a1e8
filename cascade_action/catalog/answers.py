"""Notes what a catalog answered, so that a result made from it can be kept for as long as the answers stay the same."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from cascade_action.catalog.protocol import Aspects, Catalog, Edge, Versioned, Write
from cascade_action.errors import Refused
from cascade_action.model.passport import Tag
from cascade_action.model.schema import Json
from cascade_action.util.groups import grouped

Method = Literal["aspects", "incoming", "find_datasets", "list_entities"]
_Question = tuple[Method, tuple[str, ...]]  # with the names of the aspects or relationships
_OWN_TAGS = {tag.urn for tag in Tag}


class Answers(NamedTuple):
    """What one method gave for each URN or name that it was asked about, as digests."""

    method: Method
    options: tuple[str, ...]
    digests: Mapping[str, str]


class RecordingCatalog:
    """A read-only `Catalog` that caches every answer, so make a new one for each pass."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._known: dict[_Question, dict[str, Any]] = defaultdict(dict)
        self.has_failed = False  # then what was made from it also depends on a question that has no answer

    def answers(self) -> tuple[Answers, ...]:
        # Copied first, since another thread may be asking.
        known = ((question, found.copy()) for question, found in sorted(self._known.copy().items()))
        return tuple(
            Answers(*question, {subject: _digest(found[subject]) for subject in sorted(found)})
            for question, found in known
        )

    def still_gives(self, answers: Iterable[Answers]) -> bool:
        """Whether the catalog gives the same answers now. A refusal counts as a different one."""
        try:
            return all(
                _digest(found) == digests[subject]
                for method, options, digests in answers
                for subject, found in self._ask(method, options, digests).items()
            )
        except Refused:
            return False

    def aspects(self, urns: Collection[str], names: Collection[str]) -> dict[str, Aspects]:
        return {urn: found for urn, found in self._ask("aspects", names, urns).items() if found}

    def incoming(self, urns: Collection[str], relationships: Collection[str]) -> list[Edge]:
        return [edge for edges in self._ask("incoming", relationships, urns).values() for edge in edges]

    def find_datasets(self, name: str) -> list[str]:
        return list(self._ask("find_datasets", (), [name])[name])

    def list_entities(self, kind: str) -> list[str]:
        return list(self._ask("list_entities", (), [kind])[kind])

    def versioned(self, urns: Collection[str], name: str) -> dict[str, Versioned]:
        raise TypeError("a version must be read afresh")

    def series(self, urn: str, name: str, limit: int) -> list[Json]:
        raise TypeError("an analysis reads no time series whole")

    def write(self, writes: Sequence[Write]) -> None:
        raise TypeError("an analysis writes nothing")

    def _ask(self, method: Method, options: Collection[str], subjects: Collection[str]) -> dict[str, Any]:
        known = self._known[method, tuple(sorted(options))]
        if missing := [each for each in dict.fromkeys(subjects) if each not in known]:
            try:
                found = self._read(method, options, missing)
            except Exception:
                self.has_failed = True
                raise
            for subject in missing:
                known.setdefault(subject, found.get(subject, ()))
        return {subject: known[subject] for subject in subjects}

    def _read(self, method: Method, options: Collection[str], subjects: list[str]) -> Mapping[str, Any]:
        if method == "aspects":
            return {
                urn: _without_own_tags(each) or () for urn, each in self._catalog.aspects(subjects, options).items()
            }
        if method == "incoming":
            return grouped((edge.destination, edge) for edge in sorted(self._catalog.incoming(subjects, options)))
        search: Callable[[str], list[str]] = getattr(self._catalog, method)
        return {subject: sorted(search(subject)) for subject in subjects}


def _without_own_tags(aspects: Aspects) -> Aspects:
    """The aspects without Cascade's tags, which it writes after an analysis and which must not invalidate that."""
    if not isinstance(tags := aspects.get("globalTags", {}).get("tags"), list):
        return aspects
    others = [each for each in tags if not (isinstance(each, dict) and str(each.get("tag")) in _OWN_TAGS)]
    rest = {name: aspect for name, aspect in aspects.items() if name != "globalTags"}
    return rest | {"globalTags": {"tags": others}} if others else rest


def _digest(answer: object) -> str:
    return hashlib.blake2b(json.dumps(answer, sort_keys=True).encode(), digest_size=8).hexdigest()
