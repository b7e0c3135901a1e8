"""Finds what `check` would have found in the commits that were merged, for the daemon. It runs no model."""

from cascade_action.check.merges.search import MergeReader

__all__ = ["MergeReader"]
