"""Links the columns of two consecutive schemas: by name, by what people said, by order, and by likeness."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from cascade_action.detect import order
from cascade_action.detect.evidence import Link, Pair, SchemaComparison
from cascade_action.detect.hints import Hints
from cascade_action.detect.nesting import ROOT, Tree, leaf
from cascade_action.detect.partitions import trailing_keys
from cascade_action.model.rename_evidence import OTHER_PLACE, PLACE_IF_REBUILT, PLACE_OF_ANOTHER
from cascade_action.model.schema import Column, same_names

ANSWERED = "a person confirmed the rename"
DECLARED = "the rename is declared"
# Their columns are not listed in the order of their adding.
_SORTED_ON = frozenset({"delta-lake", "cassandra", "pulsar"})
_MOST_REUSED = 2  # more names in other places mean that the table was made anew


def link_columns(before: Tree, after: Tree, hints: Hints) -> list[Link]:
    """A link for each column that is still there, under any name."""
    return link_fields(Link(ROOT, ROOT), SchemaComparison(before, after, hints), hints)


def link_fields(parent: Link, comparison: SchemaComparison, hints: Hints) -> list[Link]:
    """The links within a struct, at every depth."""
    olds, news = comparison.before.children(parent.old), comparison.after.children(parent.new)
    if not (olds and news):
        return []
    old_names = {leaf(column.name, parent.old): column.name for column in olds}
    new_names = {leaf(column.name, parent.new): column.name for column in news}
    kept = {old_names[old]: new_names[new] for old, new in same_names(old_names, new_names).items()}
    for name in passed_on(old_names.values(), new_names.values(), hints):
        kept.pop(name, None)
    links = [Link(old, new) for old, new in kept.items()] + _renames(olds, news, kept, comparison, hints)
    return links + [inner for link in links for inner in link_fields(link, comparison, hints)]


def passed_on(before: Collection[str], after: Collection[str], hints: Hints) -> set[str]:
    """The names in both lists that people say are another column's now: `b`, after `a` to `b` while `b` became `c`."""
    statements = {old.casefold(): (new or "").casefold() for old, new in {**hints.declared, **hints.answers}.items()}
    olds, news = ({name.casefold(): name for name in names if statements} for names in (before, after))
    found = set[str]()
    for gone in olds.keys() - news.keys():
        chain, name = list[str](), statements.get(gone)
        while name in olds and name in news and name not in chain:
            chain.append(name)
            name = statements.get(name)
        if name in news and name not in olds:
            found.update(olds[each] for each in chain)
    return found


def stated(went: Iterable[str], came: Iterable[str], hints: Hints) -> tuple[list[Link], set[str]]:
    """The renames that people or their merged commits stated and that fit these names, and the stated drops."""
    gone, free = list(went), set(came)
    links, dropped = [], set()
    merged = (({each.old: each.new}, each.evidence) for each in hints.merged)
    for statements, evidence in ((hints.answers, (ANSWERED,)), (hints.declared, (DECLARED,)), *merged):
        for spelt, old in same_names(statements, gone).items():
            target = statements[spelt]
            if target is None:
                dropped.add(old)
            elif new := same_names([target], free).get(target):
                links.append(Link(old, new, True, evidence))
                free.remove(new)
            else:
                continue
            gone.remove(old)
    return links, dropped


def best_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """The pairs of the highest weight, using each column once."""
    chosen, olds, news = [], set(), set()
    for pair in sorted(pairs, key=lambda pair: -pair.weight):
        if pair.old.name not in olds and pair.new.name not in news:
            chosen.append(pair)
            olds.add(pair.old.name)
            news.add(pair.new.name)
    return chosen


def _renames(
    olds: Sequence[Column], news: Sequence[Column], kept: dict[str, str], comparison: SchemaComparison, hints: Hints
) -> list[Link]:
    arrived = set(kept.values())
    went = [column for column in olds if column.name not in kept]
    came = [column for column in news if column.name not in arrived]
    if not (went and came):
        return []
    links, dropped = stated((column.name for column in went), (column.name for column in came), hints)
    settled_olds, settled_news = dropped | {link.old for link in links}, {link.new for link in links}

    def is_open(old: str, new: str) -> bool:
        return old not in settled_olds and new not in settled_news

    pairs = [comparison.pair(old, new) for old in went for new in came if is_open(old.name, new.name)]
    is_table = comparison.after.parent(news[0].name) == ROOT
    slots = order.slots(olds, news, kept, trailing_keys(news, hints.platform) if is_table else ())
    if hints.in_place and hints.platform not in _SORTED_ON and order.altered_in_place(slots, olds, news):
        placed = [link for link in order.by_order(slots, comparison) if is_open(link.old, link.new)]
        inferred = _in_place(placed, pairs, hints.is_migrated)
    else:
        inferred = _rebuilt(pairs, slots, hints.is_migrated)
        if hints.keeps_positions and is_table:
            linked = {name for link in inferred for name in (link.old, link.new)} | settled_olds | settled_news
            inferred += _beside_reused_names(olds, news, kept, linked, comparison)
    return links + [_as_established(link, hints) for link in inferred]


def _beside_reused_names(
    olds: Sequence[Column], news: Sequence[Column], kept: dict[str, str], linked: set[str], comparison: SchemaComparison
) -> list[Link]:
    """Questions about the columns that went, if a name that passed to another column explains the new order.

    After `description` to `summary` and `sidebar` to `description`, it only seems that `sidebar` was dropped.
    """
    changed = [
        comparison.pair(old, new) for old, new in zip(olds, news, strict=False) if kept.get(old.name) != new.name
    ]
    reused = [pair for pair in changed if pair.old.name in kept]
    if len(news) < len(olds) or not 0 < len(reused) <= _MOST_REUSED or not all(pair.same_family for pair in changed):
        return []
    went = (pair for pair in changed if pair.old.name not in kept and linked.isdisjoint(pair.ends))
    return [
        Link(*pair.ends, False, (PLACE_OF_ANOTHER,), replaces=True)
        if pair.new.name in kept.values()
        else pair.link(False, PLACE_IF_REBUILT)
        for pair in went
    ]


def _as_established(link: Link, hints: Hints) -> Link:
    """A rename stays certain when the run or the profiles that showed it are past."""
    evidence = hints.established.get((link.old, link.new))
    return link if evidence is None or link.certain else Link(link.old, link.new, True, evidence)


def _in_place(by_order: Sequence[Link], pairs: Sequence[Pair], is_migrated: bool) -> list[Link]:
    """Order decides, unless a name or a trait points elsewhere. Related names in other places are questions too."""
    placed = {(link.old, link.new) for link in by_order}
    identified = [pair for pair in pairs if pair.identified]
    agreed = [pair.ends for pair in identified if pair.ends in placed]
    moved = _unused(best_pairs(identified), agreed)
    olds, news = {pair.old.name for pair in moved}, {pair.new.name for pair in moved}
    links = [link for link in by_order if link.old not in olds and link.new not in news]
    left = _unused(pairs, [*((link.old, link.new) for link in links), *(pair.ends for pair in moved)])
    related = best_pairs(pair for pair in left if pair.related and pair.same_family)
    return links + [_elsewhere(pair, is_migrated, OTHER_PLACE) for pair in moved + related]


def _elsewhere(pair: Pair, is_migrated: bool, *reasons: str) -> Link:
    """A question about a column in another place. A migration's rename does not move one, though it may make a copy."""
    return replace(pair.link(False, *reasons), replaces=is_migrated and not (pair.identified and pair.alike))


def _unused(pairs: Iterable[Pair], taken: Collection[tuple[str, str]]) -> list[Pair]:
    """The pairs that share no column with these old and new names."""
    olds, news = {old for old, _ in taken}, {new for _, new in taken}
    return [pair for pair in pairs if pair.old.name not in olds and pair.new.name not in news]


def _rebuilt(pairs: Sequence[Pair], slots: Sequence[order.Slot], is_migrated: bool) -> list[Link]:
    """The renames in a rebuilt table. Any column can be anywhere there, so the same position only suggests one."""
    same_place = {
        (old.name, new.name)
        for slot in slots
        if len(slot.went) == len(slot.came)
        for old, new in zip(slot.went, slot.came, strict=True)
    }

    def in_place(pair: Pair) -> bool:
        return pair.ends in same_place

    candidates = [
        pair
        for pair in pairs
        if pair.identified or (pair.related and pair.same_family) or (pair.same_type and in_place(pair))
    ]
    matches = Counter(column.name for pair in candidates if pair.identified for column in (pair.old, pair.new))
    links = []
    for pair in best_pairs(sorted(candidates, key=in_place, reverse=True)):
        is_unique = pair.identified and matches[pair.old.name] == matches[pair.new.name] == 1
        certain = is_unique and pair.same_type and not pair.other_origins
        place = [PLACE_IF_REBUILT] if in_place(pair) else []
        links.append(pair.link(certain, *place) if certain or place else _elsewhere(pair, is_migrated))
    return links
