"""A column that was dropped beside new ones may have been split among them, or have got another unit."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cascade_action.detect import names
from cascade_action.model.change import Change, Kind

_LISTED = 5


def with_splits_in_doubt(changes: Sequence[Change], stated_drops: Collection[str]) -> list[Change]:
    """Each drop that shares a word with an added column is a question, as `full_name` with `first_name`."""
    added = [change.column for change in changes if change.kind is Kind.ADD]
    return [
        _in_doubt(change, added)
        if change.kind is Kind.DROP and change.certain and change.column not in stated_drops
        else change
        for change in changes
    ]


def _in_doubt(drop: Change, added: Sequence[str]) -> Change:
    if not (related := [name for name in added if names.share_a_word(drop.column, name)]):
        return drop
    evidence = f"it shares a word with {', '.join(related[:_LISTED])}, which came as it went"
    closest = max(related, key=lambda name: names.overlap(drop.column, name))
    return replace(drop, to=closest, certain=False, evidence=(evidence,))
