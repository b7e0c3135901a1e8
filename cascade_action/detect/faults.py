"""Tells a schema that ingestion got wrong from one that a migration changed."""

from collections.abc import Sequence

from cascade_action.detect.hints import Hints
from cascade_action.detect.nesting import ROOT, Tree
from cascade_action.detect.readings import comparable
from cascade_action.detect.step import link_columns
from cascade_action.model.merges import MergedFate
from cascade_action.model.schema import Schema

_FEW = 3  # a migration may well take this many columns from a small table


def suspicion(before: Schema, after: Schema, merged: Sequence[MergedFate] = ()) -> str | None:
    """Why `after` looks like an ingestion fault, in words; None if it can be believed."""
    if before and not after:
        return f"the schema arrived empty; it had {len(before)} {'column' if len(before) == 1 else 'columns'}"
    old, new = map(Tree, comparable((before, after)))
    columns = {column.name for column in old.children(ROOT)}
    if len(columns - new.columns.keys()) * 2 <= len(columns):
        return None
    lost = len(columns - {link.old for link in link_columns(old, new, Hints(merged=merged)) if link.certain})
    if lost * 2 > len(columns) and (lost > _FEW or lost == len(columns) > 1):
        return f"{lost} of its {len(columns)} columns vanished at once"
    return None
