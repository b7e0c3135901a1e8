"""Spares an incident its lineage walk and its risk while nothing that they were made from has changed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cascade_action.catalog.answers import Answers, RecordingCatalog
from cascade_action.errors import Failures
from cascade_action.journal import key_of
from cascade_action.model.change import DatasetChange
from cascade_action.reconcile.services import Services
from cascade_action.util.lazy import cached_property

_GROUP = "walks"


def walk_key(basis: str, change: DatasetChange, lacking: Collection[str]) -> str:
    """Without what the walk and the repairs themselves add to a change, which `basis` accounts for."""
    rest = change.dataset, change.is_planned, change.gaps, sorted(change.parts_by_repo), sorted(lacking)
    return key_of(basis, change.change, *change.parts, repr(rest))


@dataclass(frozen=True)
class _StoredWalks:
    keys: Mapping[str, str]  # by incident
    answers: tuple[Answers, ...]  # all that the pass was given


class KnownWalks:
    def __init__(self, services: Services, catalog: RecordingCatalog) -> None:
        self._cache, self._version, self._catalog = services.journal.cache, services.repairs.version, catalog

    def has(self, incident: str, key: str) -> bool:
        return self._stored.keys.get(incident) == key and self._still_holds

    def save(self, keys: Mapping[str, str]) -> None:
        """Of the incidents that this pass walked or found known. Call it once their records are saved."""
        is_known = all(self.has(incident, key) for incident, key in keys.items())
        if not is_known:
            walks = _StoredWalks({}, ()) if self._catalog.has_failed else _StoredWalks(keys, self._catalog.answers())
            self._cache.put(_GROUP, self._version, walks)

    @cached_property
    def _stored(self) -> _StoredWalks:
        return self._cache.get(_StoredWalks, _GROUP, self._version) or _StoredWalks({}, ())

    @cached_property
    def _still_holds(self) -> bool:
        with Failures().boundary(_GROUP):  # the walk then meets the same failure, and blocks its incident
            return self._catalog.still_gives(self._stored.answers)
        return False
