"""What reading the SQL shows: which nodes a change edits, which lie downstream, and whose columns change."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from cascade_action.check.revision import Revision
from cascade_action.detect import Hints, in_order, net_changes
from cascade_action.model.change import Change, Kind, TableChange, move_among
from cascade_action.model.schema import Column, Schema
from cascade_action.repair import Outputs

_SAME_EXPRESSION = "its expression is the same"


@dataclass
class Difference:
    """A table that the change edits or reaches."""

    table: str
    path: str
    key: str = ""  # of its node; empty for a table that DDL alters
    edited: bool = True
    parents: list["Difference"] = field(default_factory=list, repr=False, compare=False)
    changes: tuple[Change, ...] = ()
    before: Schema | None = None
    gaps: list[str] = field(default_factory=list)

    @property
    def renamed(self) -> dict[str, str]:
        renames = (change for change in self.changes if change.kind is Kind.RENAME and change.certain)
        return {change.column.lower(): (change.to or "").lower() for change in renames}

    @property
    def added(self) -> list[str]:
        return [change.column.lower() for change in self.changes if change.kind is Kind.ADD]

    @property
    def moved_to(self) -> str:
        """The name that DDL gives the table; empty if it keeps its own."""
        move = move_among(self.changes)
        return (move and move.to) or ""

    @property
    def table_change(self) -> TableChange:
        return TableChange(self.table, self.changes, self.before)

    @property
    def own_change(self) -> TableChange:
        """Without what it only passes on, which the repair engine follows from the table where it starts."""
        inherited = {(change.kind, change.column.lower()) for parent in self.parents for change in parent.changes}
        own = [change for change in self.changes if (change.kind, change.column.lower()) not in inherited]
        return TableChange(self.table, tuple(own) if self.edited else (), self.before)


def edited(base: Revision, head: Revision, changed: Collection[str]) -> list[Difference]:
    """The nodes that come, go, or get other SQL or another table. `changed` holds paths."""
    keys = suspects(base, head, changed) | (base.nodes.keys() ^ head.nodes.keys())
    found = []
    for key in sorted(keys):
        if _is_edited(key, base, head):
            found.append(_of(key, base, head))
            _compare(found[-1], base, head)  # at once, while its syntax trees are cached
    return found


def suspects(base: Revision, head: Revision, changed: Collection[str]) -> set[str]:
    """The ids of the nodes that these files may alter."""
    return {key for side in (base, head) for path in changed for key in side.dependents(path)}


def with_downstream(
    base: Revision,
    head: Revision,
    starts: Sequence[Difference],
    levels: Mapping[str, int] = {},
    incidents: Sequence[Difference] = (),
) -> list[Difference]:
    """These and the readers of each table whose columns change, each after those that it reads.

    `levels` adds as many levels of readers below some nodes, by key. The rest of a large project is never read.
    `incidents` are the tables that have changed already, and whose renames a model may pass on.
    """
    altered = [each for each in starts if not each.key]
    found = {each.key: _of(each.key, base, head) for each in starts if each.key}
    pending = [(each, 1) for each in altered] + [(each, 0) for each in found.values()]
    followed: dict[str, int] = {}  # the levels, by key or else by table
    while pending:
        parent, depth = pending.pop()
        depth = max(depth, levels.get(parent.key, 0), _has_other_columns(parent.key, base, head))
        if depth <= followed.get(parent.key or parent.table, 0):
            continue
        followed[parent.key or parent.table] = depth
        for key in _readers(parent, head):
            reader = found.setdefault(key, replace(_of(key, base, head), edited=False))
            if not any(each is parent for each in reader.parents):
                reader.parents.append(parent)
            pending.append((reader, depth - 1))
    ordered = _upstream_first(found)
    for difference in ordered:
        if difference.edited or any(parent.changes for parent in difference.parents):
            _compare(difference, base, head, incidents)
    return [*altered, *ordered]


def _readers(difference: Difference, head: Revision) -> list[str]:
    if difference.key in head.nodes:
        return head.readers_of_node(difference.key)
    return [key for name in (difference.table, difference.moved_to.lower()) if name for key in head.readers(name)]


def _has_other_columns(key: str, base: Revision, head: Revision) -> bool:
    """A removed node counts as having them. So does a seed, since its readers are run in its place."""
    if key not in base.nodes or key not in head.nodes or head.is_seed(key):
        return key in base.nodes or head.is_seed(key)
    return base.column_names(key) != head.column_names(key)


def _of(key: str, base: Revision, head: Revision) -> Difference:
    return Difference(
        (base.nodes.get(key) or head.nodes[key]).relation, (head.nodes.get(key) or base.nodes[key]).path, key
    )


def _is_edited(key: str, base: Revision, head: Revision) -> bool:
    if key not in base.nodes or key not in head.nodes or _is_moved(key, base, head):
        return True
    if base.summary(key).code == head.summary(key).code:
        return False
    old, new = base.definition(key), head.definition(key)
    return (old.words, old.unrendered) != (new.words, new.unrendered)


def _is_moved(key: str, base: Revision, head: Revision) -> bool:
    return bool(base.nodes[key].unique_id) and base.nodes[key].table.name != head.nodes[key].table.name


def _upstream_first(found: dict[str, Difference]) -> list[Difference]:
    graph = {key: [parent.key for parent in each.parents if parent.key] for key, each in found.items()}
    try:
        return [found[key] for key in TopologicalSorter(graph).static_order()]
    except CycleError:
        return list(found.values())  # running them reports the circle


def _compare(difference: Difference, base: Revision, head: Revision, incidents: Sequence[Difference] = ()) -> None:
    """Fills in its earlier columns, their changes, and the gaps."""
    key = difference.key
    if key not in base.nodes:
        return
    old = base.outputs(key)
    difference.before = None if old.doubt else _schema(output.name for output in old.columns)
    if key not in head.nodes:
        difference.changes = (Change(Kind.DROP_TABLE, evidence=(f"{difference.path} is removed",)),)
        return
    if _is_moved(key, base, head):
        difference.gaps.append(f"{difference.table} is built under another name or schema, so its old table goes stale")
    was, now = base.definition(key), head.definition(key)
    if was.words == now.words and was.unrendered != now.unrendered and not now.doubt:
        difference.gaps.append(f"{difference.path} changes in a branch that cannot be rendered")
    new = head.outputs(key)
    if old.doubt == new.doubt:
        difference.changes = _column_changes(old, new, [*incidents, *difference.parents])
    else:
        difference.gaps.append(f"the columns of {difference.table} cannot be compared: {new.doubt or old.doubt}")


def _column_changes(old: Outputs, new: Outputs, parents: Sequence[Difference]) -> tuple[Change, ...]:
    before, after = ({o.name.lower(): o for o in outputs.columns if o.name} for outputs in (old, new))
    went = {name: output for name, output in before.items() if name not in after}
    came = {name: output for name, output in after.items() if name not in before}
    by_meaning = {output.meaning: name for name, output in came.items()}
    rivals = Counter(output.meaning for output in (*went.values(), *came.values()))
    upstream = {was: (now, parent.table) for parent in parents for was, now in parent.renamed.items()}
    renames = []
    for name, output in list(went.items()):
        if output.meaning in by_meaning and rivals[output.meaning] == 2:
            target, evidence = by_meaning[output.meaning], _SAME_EXPRESSION
        else:
            target, source = upstream.get(name, ("", ""))
            evidence = f"it passes on the rename in {source}"
        if target in came:
            renames.append(Change(Kind.RENAME, went.pop(name).name, came.pop(target).name, evidence=(evidence,)))
    rest = [_schema(output.name for output in side.values()) for side in (went, came)]
    # Only the expression makes a rename certain here; a likeness of names merely suggests one.
    guessed = (replace(each, certain=each.kind is not Kind.RENAME) for each in net_changes(rest, Hints(in_place=False)))
    return in_order([*renames, *guessed])


def _schema(names: Iterable[str]) -> Schema:
    return tuple(Column(name) for name in names if name)
