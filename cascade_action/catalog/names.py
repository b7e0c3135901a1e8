"""Matches a table's name, given with as many of its last parts as are known."""

from cascade_action.model.urns import dataset_key


def is_named(urn: str, name: str) -> bool:
    """An empty name fits every dataset."""
    key = dataset_key(urn)
    return key is not None and (not name or f".{key.name}".lower().endswith(f".{name}".lower()))
