"""Finds datasets by name, given with as many of its last parts as are known, and entities by type."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from cascade_action.model.urns import dataset_key, ends_with, entity_type


class NameIndex:
    def __init__(self, urns: Iterable[str] = ()) -> None:
        self._by_last_part: dict[str, dict[str, str]] = defaultdict(dict)
        self.add(urns)

    def add(self, urns: Iterable[str]) -> None:
        for urn in urns:
            if key := dataset_key(urn):
                self._by_last_part[key.name.lower().rpartition(".")[2]][urn] = key.name

    def find(self, name: str) -> list[str]:
        """The URNs whose name ends with these parts, in any letter case. An empty name fits every dataset."""
        if not name:
            return sorted(urn for names in self._by_last_part.values() for urn in names)
        names = self._by_last_part.get(name.lower().rpartition(".")[2], {})
        return sorted(urn for urn, whole in names.items() if ends_with(whole, name))


class Listing:
    """The URNs that a catalog without a server searches."""

    def __init__(self, urns: Collection[str] = ()) -> None:
        self.names = NameIndex()
        self.by_type: dict[str, set[str]] = defaultdict(set)
        self.add(urns)

    def add(self, urns: Collection[str]) -> None:
        self.names.add(urns)
        for urn in urns:
            self.by_type[entity_type(urn)].add(urn)
