"""Finds datasets by name, given with as many of its last parts as are known."""

from collections import defaultdict
from collections.abc import Iterable

from cascade_action.model.urns import dataset_key, ends_with


class NameIndex:
    def __init__(self, urns: Iterable[str]) -> None:
        self._by_last_part: dict[str, dict[str, str]] = defaultdict(dict)
        for urn in urns:
            if key := dataset_key(urn):
                self._by_last_part[key.name.lower().rpartition(".")[2]][urn] = key.name

    def find(self, name: str) -> list[str]:
        """The URNs whose name ends with these parts, in any letter case. An empty name fits every dataset."""
        if not name:
            return sorted(urn for names in self._by_last_part.values() for urn in names)
        names = self._by_last_part.get(name.lower().rpartition(".")[2], {})
        return sorted(urn for urn, whole in names.items() if ends_with(whole, name))
