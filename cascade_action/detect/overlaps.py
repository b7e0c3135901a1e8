"""A loader's rename: the new column arrives beside the old one, which is no longer filled and may go much later."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from cascade_action.detect import names
from cascade_action.detect.algebra import in_order
from cascade_action.detect.evidence import Link
from cascade_action.detect.names import Likeness
from cascade_action.detect.types import same_family
from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.schema import Schema


def as_loaded(name: str, columns: Collection[str]) -> str | None:
    """The one column that a loader would make of this name: `USER_ID` for `userId`."""
    if name in columns:
        return name
    found = [column for column in columns if names.letters(column) == names.letters(name)]
    return found[0] if len(found) == 1 else None


def with_overlaps(changes: Sequence[Change], stated: Sequence[Link], begun: Mapping[str, str]) -> tuple[Change, ...]:
    """`stated` are renames between two columns that the table has now, and `begun` those of earlier incidents."""
    targets = {link.new for link in stated}
    beginning = (
        Change(Kind.RENAME, link.old, link.new, link.certain, evidence=link.evidence, overlap=Overlap.BEGINS)
        for link in stated
    )
    others = (_ending(each, begun) for each in changes if not (each.kind is Kind.ADD and each.column in targets))
    return in_order((*others, *beginning))


def twins(added: Change, changes: Sequence[Change], before: Schema, platform: str) -> Iterator[list[str]]:
    """The unchanged columns that an added one looks like: first by a telling word, then by one such as `id`."""
    changed = {change.column for change in changes}
    alike = [
        (names.likeness(column.name, added.column), column.name)
        for column in before
        if column.name not in changed
        and same_family(column.type, added.type, platform)
        and not names.contrast(column.name, added.column)
    ]
    for likeness in (Likeness.SAME, Likeness.RELATED, Likeness.GENERIC):
        yield [name for how, name in alike if how is likeness]


def _ending(change: Change, begun: Mapping[str, str]) -> Change:
    if change.kind is not Kind.RENAME or begun.get(change.column) != change.to:
        return change
    evidence = (f"{change.to} has stood beside it since the loader's rename",)
    return replace(change, certain=True, evidence=evidence, overlap=Overlap.ENDS)
