"""One patch from that of the moves and that of the columns, which was made on top of it."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.model.patch import Patch
from cascade_action.repair.line_matching import line_before
from cascade_action.repair.moves.changes import MovedTable


def with_column_repairs(moved: Patch, columns: Patch, tables: Sequence[MovedTable]) -> Patch:
    """Both patches as one, with the lines of the original files, and tables called as the caller named them."""
    edits, old_names = {edit.path: edit for edit in moved.edits}, {e.new_name: e.change.table for e in tables}
    leftovers = (replace(each, line=line_before(edits.get(each.path), each.line)) for each in columns.leftovers)
    readers = [
        replace(each, uses=tuple(replace(use, table=old_names.get(use.table, use.table)) for use in each.uses))
        for each in columns.readers
    ]
    read, proved = {(each.path, each.relation) for each in readers}, {each.path for each in columns.proofs}
    lower = replace(
        moved,
        readers=tuple(each for each in moved.readers if (each.path, each.relation) not in read),
        proofs=tuple(each for each in moved.proofs if each.path not in proved),
    )
    return lower.below(replace(columns, leftovers=tuple(leftovers), readers=tuple(readers)))
