"""Composes changes, inverts them, and applies them to a schema."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from cascade_action.detect.nesting import Tree, ancestors, follow
from cascade_action.detect.types import retyping
from cascade_action.model.change import Change, Kind, Overlap, Retyping
from cascade_action.model.schema import Column, Schema, same_names

NULLABLE = "nullable"
NOT_NULL = "not null"

_ORDER = (Kind.DROP_TABLE, Kind.MOVE_TABLE, Kind.DROP, Kind.RENAME, Kind.RETYPE, Kind.NULLABILITY)
_RANK = {kind: n for n, kind in enumerate(_ORDER)}

_ByKind = dict[Kind, Change]  # the changes to one column


def in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    """The changes sorted by column, with additions last."""
    return tuple(
        sorted(changes, key=lambda change: (change.kind is Kind.ADD, change.column, _RANK.get(change.kind, 0)))
    )


def marked_flat(changes: Iterable[Change], flat: Collection[str]) -> tuple[Change, ...]:
    """The changes in order, each saying whether it is about one of these flat columns, by its old name or its new."""
    return in_order(replace(each, flat=any("." in name and name in flat for name in _names(each))) for each in changes)


def retype(column: str, was: str, now: str, certain: bool = True, platform: str = "") -> list[Change]:
    """One change, or none if these are the same type."""
    how = retyping(was, now, platform)
    return [Change(Kind.RETYPE, column, now, certain, was, how)] if how else []


def compose(first: Sequence[Change], second: Sequence[Change]) -> tuple[Change, ...]:
    """The net effect of `first` and then `second`, which names columns as `first` left them."""
    if removal := [change for change in (*second, *first) if change.kind is Kind.DROP_TABLE]:
        return (removal[0],)
    if moves := [change for change in (*first, *second) if change.kind is Kind.MOVE_TABLE]:
        columns = compose(of_columns(first), of_columns(second))
        return (*(_moved_on(*moves) if moves[1:] else moves), *columns)
    if begun := [change for change in (*first, *second) if change.overlap is Overlap.BEGINS]:
        return _with_begun(compose(_as_additions(first), _as_additions(second)), begun, second)
    added = {change.column: change for change in first if change.kind is Kind.ADD}
    by_column = _by_column(change for change in first if change.kind is not Kind.ADD)
    later = _by_column(change for change in second if change.kind is not Kind.ADD)
    origin_of = {new: old for old, new in _renames(first).items()}
    spelling = same_names(later, {*added, *origin_of} | {name for name in by_column if not _gone(by_column[name])})
    arrivals = [change for change in second if change.kind is Kind.ADD]
    flat = {name for change in (*first, *second) if change.flat for name in _names(change)}
    for name, by_kind in later.items():
        current = spelling.get(name, name)
        if current in added:
            arrivals += _as_added(added.pop(current), by_kind)
        elif name in flat or not any(outer in added for outer in ancestors(current)):
            origin = follow(current, origin_of, name in flat)
            by_column[origin] = _continued(origin, by_column.get(origin, {}), by_kind)
    return marked_flat(_with_arrivals(by_column, [*added.values(), *arrivals]), flat)


def of_columns(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Without the move or the removal of the table itself."""
    return tuple(change for change in changes if change.kind not in (Kind.MOVE_TABLE, Kind.DROP_TABLE))


def invert(changes: Sequence[Change], table: str = "") -> tuple[Change, ...]:
    """The changes that undo these. A dropped table has no inverse, since its columns are not known.

    The inverse of a move is a change of the new table, and leads back to `table`, or else to the move's `was`.
    """
    renames = _renames(changes)
    undone = []
    for change in changes:
        column = follow(change.column, renames, change.flat)
        match change.kind:
            case Kind.MOVE_TABLE if table or change.was:
                undone.append(replace(change, to=table or change.was, was=change.to, alternatives=()))
            case Kind.RENAME if change.overlap is Overlap.BEGINS:
                undone.append(Change(Kind.DROP, change.to or ""))
            case Kind.RENAME if change.overlap is Overlap.ENDS:
                undone.append(Change(Kind.ADD, change.column))
            case Kind.ADD:
                undone.append(Change(Kind.DROP, change.column, type=change.type))
            case Kind.DROP:
                undone.append(Change(Kind.ADD, change.column, type=change.type))
            case Kind.RENAME:
                undone.append(replace(change, column=column, to=change.column))
            case Kind.RETYPE:
                # Only the platform, which is not known here, tells some types apart.
                unjudged = Change(Kind.RETYPE, column, change.was, change.certain, change.to, Retyping.UNKNOWN)
                if change.was:
                    undone += retype(column, change.to or "", change.was, change.certain) or [unjudged]
            case Kind.NULLABILITY:
                undone.append(replace(change, column=column, to=NOT_NULL if change.to == NULLABLE else NULLABLE))
    return marked_flat(undone, {name for change in changes if change.flat for name in _names(change)})


def apply_changes(schema: Schema, changes: Sequence[Change]) -> Schema:
    """The schema afterwards. Changes that it already shows are passed over."""
    if any(change.kind is Kind.DROP_TABLE for change in changes):
        return ()
    types = {column.name: column.type for column in schema}
    changes = _as_additions(changes, types)
    spelling = same_names((change.column for change in changes), [column.name for column in schema])
    fitting = [replace(change, column=spelling[change.column]) for change in changes if change.column in spelling]
    by_column, renames = _by_column(fitting), _renames(fitting)
    dropped = {name for name, by_kind in by_column.items() if Kind.DROP in by_kind}
    tree = Tree(schema)
    remaining = [column for column in schema if dropped.isdisjoint(tree.outwards(column.name))]
    unmoved = {column.name for column in remaining if tree.follow(column.name, renames) == column.name}
    columns: dict[str, Column] = {}
    for column in remaining:
        name = tree.follow(column.name, renames)
        if name == column.name or name not in unmoved:  # a rename onto an existing column leaves that one
            columns[name] = _altered(column, name, by_column.get(column.name, {}))
    for change in changes:
        if change.kind is Kind.ADD and spelling.get(change.column, change.column) not in columns:
            columns[change.column] = Column(change.column, change.type)
    return tuple(columns.values())


def _altered(column: Column, name: str, by_kind: _ByKind) -> Column:
    if name != column.name:
        column = replace(column, name=name, field_path="")
    if change := by_kind.get(Kind.RETYPE):
        column = replace(column, type=change.to or "", field_path="", native_type="")
    if change := by_kind.get(Kind.NULLABILITY):
        column = replace(column, nullable=change.to == NULLABLE)
    return column


def _names(change: Change) -> tuple[str, ...]:
    return (change.column, change.to) if change.kind is Kind.RENAME and change.to else (change.column,)


def _renames(changes: Iterable[Change]) -> dict[str, str]:
    return {change.column: change.to for change in changes if change.kind is Kind.RENAME and change.to}


def _by_column(changes: Iterable[Change]) -> dict[str, _ByKind]:
    by_column: dict[str, _ByKind] = {}
    for change in changes:
        by_column.setdefault(change.column, {})[change.kind] = change
    return by_column


def _gone(by_kind: _ByKind) -> bool:
    return Kind.DROP in by_kind or Kind.RENAME in by_kind


def _as_added(addition: Change, by_kind: _ByKind) -> list[Change]:
    if Kind.DROP in by_kind:
        return []
    column = _altered(Column(addition.column, addition.type), addition.column, by_kind)
    name = by_kind[Kind.RENAME].to if Kind.RENAME in by_kind else None
    return [Change(Kind.ADD, name or column.name, type=column.type)]


def _continued(origin: str, earlier: _ByKind, later: _ByKind) -> _ByKind:
    if drop := later.get(Kind.DROP):
        was = earlier[Kind.RETYPE].was if Kind.RETYPE in earlier else None
        return {Kind.DROP: replace(drop, column=origin, type=was or drop.type)}
    by_kind = dict(earlier)
    for kind, change in later.items():
        before = by_kind.pop(kind, None)
        for net in _merged(before, change) if before else [replace(change, column=origin)]:
            by_kind[kind] = net
    certain = Kind.RENAME not in by_kind or by_kind[Kind.RENAME].certain
    return {kind: replace(change, certain=certain) for kind, change in by_kind.items()}


def _as_additions(changes: Sequence[Change], types: Mapping[str, str] = {}) -> list[Change]:
    """To the schema, the start of a loader's rename is only a new column."""
    return [
        Change(Kind.ADD, each.to or "", type=types.get(each.column, "")) if each.overlap is Overlap.BEGINS else each
        for each in changes
    ]


def _with_begun(net: Sequence[Change], begun: Sequence[Change], later: Sequence[Change]) -> tuple[Change, ...]:
    """Puts back each loader's rename that `net` shows as an addition, unless one of its columns has gone.

    It also stands if its old column got another name, since following that name alone would lose the new rows.
    """
    added = {change.column for change in net if change.kind is Kind.ADD}
    gone = {change.column for change in net if change.kind is Kind.DROP or change.overlap is Overlap.ENDS}
    renames = _renames(_as_additions(later))
    followed = (replace(each, to=renames.get(each.to or "", each.to)) for each in begun if each.column not in gone)
    standing = [each for each in followed if each.to in added]
    shown = {(Kind.ADD, each.to) for each in (*standing, *net) if each.overlap}
    shown |= {(Kind.RENAME, each.column) for each in standing}
    return in_order((*(each for each in net if (each.kind, each.column) not in shown), *standing))


def _moved_on(earlier: Change, later: Change) -> list[Change]:
    """Two moves of a table. Only `was` can tell that the second leads back."""
    if (earlier.was or "").casefold() == (later.to or "").casefold():
        return []
    evidence = tuple(dict.fromkeys(earlier.evidence + later.evidence))
    return [replace(later, was=earlier.was, certain=earlier.certain and later.certain, evidence=evidence)]


def _merged(earlier: Change, later: Change) -> list[Change]:
    """Two changes of one kind to one column."""
    if later.kind is Kind.RETYPE:
        return retype(earlier.column, earlier.was, later.to or "") if earlier.was else [replace(earlier, to=later.to)]
    if later.kind is Kind.NULLABILITY:
        return [earlier] if earlier.to == later.to else []
    if earlier.column.casefold() == (later.to or "").casefold():
        return []
    evidence = tuple(dict.fromkeys(earlier.evidence + later.evidence))
    return [replace(earlier, to=later.to, certain=earlier.certain and later.certain, evidence=evidence)]


def _with_arrivals(by_column: dict[str, _ByKind], arrivals: Sequence[Change]) -> Iterator[Change]:
    """A column that was dropped and is added back has at most changed its type."""
    dropped = [name for name, by_kind in by_column.items() if Kind.DROP in by_kind]
    returned = same_names((arrival.column for arrival in arrivals), dropped)
    for arrival in arrivals:
        if name := returned.get(arrival.column):
            yield from retype(name, by_column[name][Kind.DROP].type, arrival.type)
        else:
            yield arrival
    for name in by_column.keys() - returned.values():
        yield from by_column[name].values()
