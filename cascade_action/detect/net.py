"""The net change over a table's successive schemas: follow each column step by step, then compare the two ends."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cascade_action.detect import step
from cascade_action.detect.algebra import NOT_NULL, NULLABLE, marked_flat, retype
from cascade_action.detect.evidence import Link, Pair, SchemaComparison
from cascade_action.detect.hints import Hints
from cascade_action.detect.names import Likeness
from cascade_action.detect.nesting import ROOT, Tree, leaf
from cascade_action.detect.readings import comparable
from cascade_action.detect.splits import with_splits_in_doubt
from cascade_action.detect.types import around_fields
from cascade_action.model.change import Change, Kind
from cascade_action.model.rename_evidence import NAME_BETWEEN, NO_SUCCESSOR, OTHER_TIME, THERE_ALREADY
from cascade_action.model.schema import Schema, same_names

Links = dict[str, Link]  # by the column's name in the first schema


def net_changes(schemas: Sequence[Schema], hints: Hints) -> tuple[Change, ...]:
    """The changes from the first schema to the last. It takes at least two, the oldest first."""
    trees = [Tree(schema) for schema in comparable(schemas)]
    links = {name: Link(name, name) for name in trees[0].columns}
    for before, after in pairwise(trees):
        links = _advance(links, step.link_columns(before, after, hints))
        links |= _returned(links, trees[0], after)
    ends = SchemaComparison(trees[0], trees[-1], hints)
    links = _with_statements(links, ends, hints)
    _extend(links, _staged_renames(links, trees, ends, hints), ends, hints)
    flat = {name for tree in (trees[0], trees[-1]) for name in tree.columns if tree.is_flat(name)}
    changes = [*_changes_of_old_columns(links, ends, hints), *_additions(links, ends)]
    _, dropped = step.stated([name for name in ends.before.columns if name not in links], (), hints)
    return marked_flat(with_splits_in_doubt(changes, dropped), flat)


def _advance(links: Links, latest: Sequence[Link]) -> Links:
    """The links continued by one more step: `a` to `b` and then `b` to `c` is `a` to `c`."""
    by_old = {link.old: link for link in latest}
    advanced = {}
    for name, link in links.items():
        if then := by_old.get(link.new):
            renamed_again = (NAME_BETWEEN.format(link.new),) if link.evidence and then.evidence else ()
            evidence = tuple(dict.fromkeys(link.evidence + renamed_again + then.evidence))
            both = Link(name, then.new, link.certain and then.certain, evidence, link.replaces or then.replaces)
            advanced[name] = Link(name, then.new) if then.new.casefold() == name.casefold() else both
    return advanced


def _returned(links: Links, first: Tree, now: Tree) -> Links:
    """Links each first column to the present one of its name, unless two certain renames passed that name on."""
    taken = {link.new for link in links.values() if link.certain}
    return {
        old: Link(old, new)
        for old, new in same_names(first.columns, now.columns).items()
        if not (old in links and links[old].certain and new in taken) and first.is_flat(old) == now.is_flat(new)
    }


def _with_statements(links: Links, ends: SchemaComparison, hints: Hints) -> Links:
    """The links, overruled by what people stated. A stated rename may span several steps."""
    kept = same_names(ends.before.columns, ends.after.columns)
    for name in step.passed_on(ends.before.columns, ends.after.columns, hints):
        kept.pop(name, None)
    went = [name for name in ends.before.columns if name not in kept]
    stated, dropped = step.stated(went, ends.after.columns, hints)
    established = set(kept.values()) - set(same_names(hints.added_earlier, ends.after.columns).values())
    # A declaration may cover many tables, and some of them always had both columns.
    stated = [
        Link(link.old, link.new, False, (*link.evidence, THERE_ALREADY.format(link.new)))
        if step.DECLARED in link.evidence and link.new in established
        else link
        for link in stated
    ]
    overruled, targets = dropped | {link.old for link in stated}, {link.new for link in stated}
    links = {old: link for old, link in links.items() if old in kept or not (old in overruled or link.new in targets)}
    _extend(links, stated, ends, hints)
    return links


def _staged_renames(links: Links, trees: Sequence[Tree], ends: SchemaComparison, hints: Hints) -> list[Link]:
    """Suggested renames in two steps: the new column is added first and the old one dropped later, or vice versa."""
    went = [name for name in ends.before.columns if name not in links]
    _, dropped = step.stated(went, (), hints)
    targets = {link.new for link in links.values()}
    renamed_to = {link.new for link in links.values() if link.evidence}
    earlier = set(same_names(hints.added_earlier, ends.after.columns).values()) - renamed_to
    came = [name for name in ends.after.columns if name in earlier or name not in targets]

    def in_one_step(old: str, new: str) -> bool:
        return all((old in tree.columns) != (new in tree.columns) for tree in trees)

    pairs = (
        ends.pair(ends.before.columns[old], ends.after.columns[new])
        for old in went
        for new in came
        if old not in dropped and _same_parent(old, new, links, ends) and not in_one_step(old, new)
    )
    return [pair.link(False, OTHER_TIME) for pair in step.best_pairs(filter(_may_replace, pairs))]


def _may_replace(pair: Pair) -> bool:
    if pair.identified:
        return True
    return pair.same_family if pair.related else pair.same_type and pair.likeness is Likeness.GENERIC


def _extend(links: Links, more: Sequence[Link], ends: SchemaComparison, hints: Hints) -> None:
    for link in more:
        links[link.old] = link
        for inner in step.link_fields(link, ends, hints):
            links.setdefault(inner.old, inner)


def _same_parent(old: str, new: str, links: Links, ends: SchemaComparison) -> bool:
    parent = ends.before.parent(old)
    if parent == ROOT:
        return ends.after.parent(new) == ROOT
    return parent in links and links[parent].new == ends.after.parent(new)


def _changes_of_old_columns(links: Links, ends: SchemaComparison, hints: Hints) -> Iterator[Change]:
    """What became of each old column. A struct's drop or rename is not repeated for its fields."""
    drops = {each.old: each.evidence for each in hints.merged if each.new is None}
    pending = [(column, True) for column in ends.before.children(ROOT)]
    while pending:
        old, certain = pending.pop()
        link = links.get(old.name)
        if link and link.replaces:
            yield Change(Kind.DROP, old.name, link.new, certain=False, type=old.type, evidence=link.evidence)
        elif link:
            certain = certain and link.certain
            yield from _differences(link, certain, links, ends)
            pending += [(child, certain) for child in ends.before.children(old.name)]
        else:
            yield Change(Kind.DROP, old.name, type=old.type, evidence=drops.get(old.name, (NO_SUCCESSOR,)))


def _differences(link: Link, certain: bool, links: Links, ends: SchemaComparison) -> Iterator[Change]:
    old, new = ends.before.columns[link.old], ends.after.columns[link.new]
    labels = {
        leaf(old.name, ends.before.parent(old.name)).casefold(),
        leaf(new.name, ends.after.parent(new.name)).casefold(),
    }
    moved = old.name.casefold() != new.name.casefold() and not _same_parent(old.name, new.name, links, ends)
    if len(labels) > 1 or moved:
        yield Change(Kind.RENAME, old.name, new.name, certain, evidence=link.evidence)
    # A struct's type spells out its fields, and their changes are reported on the fields.
    has_fields = ends.before.children(old.name) and ends.after.children(new.name)
    if not has_fields or around_fields(old.type) != around_fields(new.type):
        yield from retype(old.name, old.type, new.type, certain, ends.platform)
    if old.nullable != new.nullable:
        yield Change(Kind.NULLABILITY, old.name, NULLABLE if new.nullable else NOT_NULL, certain)


def _additions(links: Links, ends: SchemaComparison) -> Iterator[Change]:
    known = {ROOT} | {link.new for link in links.values() if not link.replaces}
    for name, column in ends.after.columns.items():
        if name not in known and ends.after.parent(name) in known:
            yield Change(Kind.ADD, name, type=column.type)
