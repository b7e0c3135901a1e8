"""Finds renames by position, in a table that is altered in place.

There a renamed column keeps its place and an added one goes to the end. So a new name that stands before a surviving
column was not added, while a new name at the end may be either. Partition keys are listed after that end.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from cascade_action.detect import names
from cascade_action.detect.evidence import Link, Pair, SchemaComparison
from cascade_action.detect.types import are_labels
from cascade_action.model.rename_evidence import PLACE_AT_END, PLACE_BEFORE_KEYS, PLACE_OF_SEVERAL
from cascade_action.model.schema import Column

_SORTED_BY_CHANCE = 6  # more columns than this are in alphabetical order only if something sorted them
_PATTERN = 3  # this many columns, all of a table, edited in the same way follow a convention
_INSIDE = "it stands in the old column's place; an added column would come last"


@dataclass
class Slot:
    """The columns that went and came between two surviving neighbours."""

    went: list[Column] = field(default_factory=list)
    came: list[Column] = field(default_factory=list)
    at_end: bool = False  # whether an added column could stand here


def slots(
    olds: Sequence[Column], news: Sequence[Column], kept: dict[str, str], partition_keys: Collection[str]
) -> list[Slot]:
    """One slot before each survivor and a last one for the end. Empty when the survivors were reordered."""
    arrived = set(kept.values())
    survivors = [kept[column.name] for column in olds if column.name in kept]
    if survivors != [column.name for column in news if column.name in arrived]:
        return []
    runs = zip(_runs(olds, set(kept)), _runs(news, arrived), strict=True)
    ends = [*(survivor in partition_keys for survivor in survivors), True]
    return [Slot(went, came, at_end) for (went, came), at_end in zip(runs, ends, strict=True)]


def altered_in_place(found: Sequence[Slot], olds: Sequence[Column], news: Sequence[Column]) -> bool:
    """Whether drops, renames and additions at the end can explain the new order."""
    if not found or any(len(slot.came) > len(slot.went) for slot in found if not slot.at_end):
        return False
    return not (_alphabetical(olds) and _alphabetical(news))


def by_order(found: Sequence[Slot], comparison: SchemaComparison) -> list[Link]:
    placed = [(slot, _align(slot, comparison)) for slot in found]
    inner = [(slot, pairs) for slot, pairs in placed if not slot.at_end]
    links = [link for slot, pairs in inner for link in _inside(slot, pairs, comparison)]
    earlier = [pair for _, pairs in inner for pair in pairs]
    for end, last in placed[len(inner) :]:
        uniform = len({names.edit(*pair.labels) for pair in last}) == 1
        if uniform and len(found) == 1 and len(last) == len(end.went) >= _PATTERN:
            links += [pair.link(pair.alike, "every column's name changed in the same way") for pair in last]
        else:
            links += _at_end(end, last, earlier, comparison, PLACE_AT_END if end is found[-1] else PLACE_BEFORE_KEYS)
    return links


def _at_end(
    end: Slot, last: Sequence[Pair], earlier: Sequence[Pair], comparison: SchemaComparison, doubt: str
) -> list[Link]:
    links, proved = [], _proved(last, earlier, comparison.is_migrated)
    if proved:  # that column survives, so those before it are not at the end after all
        head = Slot(end.went[: end.went.index(last[proved - 1].old)], end.came[: proved - 1])
        links += _inside(head, last[: proved - 1], comparison)
        links.append(last[proved - 1].link(True, "it stands in the old column's place"))
    crowded = len(end.went) > len(end.came)  # then a position and a type alone are too little
    return links + [pair.link(False, doubt) for pair in last[proved:] if pair.related or not crowded]


def _inside(slot: Slot, pairs: Sequence[Pair], comparison: SchemaComparison) -> list[Link]:
    links = []
    for pair in pairs:
        if len(slot.went) == len(slot.came) or _is_unambiguous(pair, slot, comparison):
            certain = pair.same_type or pair.related or pair.precedent or are_labels(pair.old.type, pair.new.type)
            links.append(pair.link(bool(certain), _INSIDE))
        else:
            links.append(pair.link(False, PLACE_OF_SEVERAL))
    return links


def _is_unambiguous(pair: Pair, slot: Slot, comparison: SchemaComparison) -> bool:
    """Whether the name, or else the type, rules out each other column that could have stood in this place."""
    place = slot.came.index(pair.new)
    others = slot.went[place : place + len(slot.went) - len(slot.came) + 1]
    candidates = [comparison.pair(old, pair.new) for old in others if old is not pair.old]
    competing = (each for each in candidates if each.same_family)
    return pair.same_family and all(_support(pair) > _support(each) for each in competing)


def _support(pair: Pair) -> tuple[bool, ...]:
    return pair.identified, bool(pair.precedent), pair.related


def _proved(last: Sequence[Pair], earlier: Sequence[Pair], is_migrated: bool) -> int:
    """How many of the last pairs are renames: up to one that is identified, or is edited like a certain rename."""
    conventions = {names.edit(*pair.labels) for pair in earlier if pair.related}
    proved = 0
    for count, pair in enumerate(takewhile(lambda pair: not pair.new.partition, last), 1):
        edit = names.edit(*pair.labels)
        # An ORM often writes a drop and an addition for a field that is only respelt, such as `userId` to `user_id`.
        is_respelt = is_migrated and not any(edit) and not pair.traits
        is_known = pair.alike and ((pair.identified and not is_respelt) or edit in conventions)
        if (is_known or (pair.precedent and pair.same_family)) and not pair.contrasting:
            conventions |= {names.edit(*other.labels) for other in last[proved:count] if other.related}
            proved = count
    return proved


def _plausible(pair: Pair) -> bool:
    return pair.alike or pair.identified or (pair.same_family and bool(pair.related or pair.precedent))


def _align(slot: Slot, comparison: SchemaComparison) -> list[Pair]:
    """The best way to give each new name, in order, an old column. At the end, the later names may get none."""
    # After each round, best[n] pairs all the new names so far with columns among the first n that went.
    best: list[tuple[float, tuple[Pair, ...]] | None] = [(0.0, ())] * (len(slot.went) + 1)
    chosen: tuple[Pair, ...] = ()
    highest, at_end = 0.0, slot.at_end
    for place, new in enumerate(slot.came[: len(slot.went)]):
        limit = len(slot.went) if at_end else len(slot.went) - len(slot.came) + place + 1
        previous, best = best, [None] * len(best)
        for n, old in enumerate(slot.went):
            best[n + 1] = leader = best[n]
            if (start := previous[n]) and n < limit:
                pair = comparison.pair(old, new)
                if (not at_end or _plausible(pair)) and (not leader or start[0] + pair.weight > leader[0]):
                    best[n + 1] = start[0] + pair.weight, (*start[1], pair)
        if best[-1] is None:
            break
        if not at_end or best[-1][0] > highest:
            highest, chosen = best[-1]
    return list(chosen)


def _runs(columns: Sequence[Column], survivors: set[str]) -> list[list[Column]]:
    runs: list[list[Column]] = [[]]
    for column in columns:
        if column.name in survivors:
            runs.append([])
        else:
            runs[-1].append(column)
    return runs


def _alphabetical(columns: Sequence[Column]) -> bool:
    listed = [column.name.casefold() for column in columns]
    return len(listed) > _SORTED_BY_CHANCE and listed == sorted(listed)
