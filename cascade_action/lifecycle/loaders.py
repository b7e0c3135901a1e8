"""Follows a rename from an application's table to its loaded copy, and from people's statements to an incident.

No event shows a loader's rename, as the copy only gains a column. It is known from upstream, from `renames:` or from an
answer, and any of these may come before that column or after it.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from cascade_action.config.dialect_names import dialect_of
from cascade_action.detect import Hints, net_changes
from cascade_action.detect.evidence import Link
from cascade_action.detect.overlaps import as_loaded, with_overlaps
from cascade_action.detect.step import ANSWERED, DECLARED
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.schedule import due_at
from cascade_action.model.change import Change, Kind, Overlap
from cascade_action.model.impact import Asset
from cascade_action.model.incident import State
from cascade_action.model.record import IncidentRecord, Phase, UpstreamRename
from cascade_action.model.schema import Schema, same_names
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.util.clock import DAY

_WINDOW = 90 * DAY  # within which a column that was added may still turn out to be a renamed one
_UPSTREAM_KEPT = 100
_SEVERAL = "but it had another name in between, whose column here may hold some of the rows"


def copies(record: IncidentRecord) -> list[Asset]:
    """The tables below it that may be loaded from it: in another database, and with no model on the way there."""
    assets = record.impact.assets if record.impact else ()
    models = {asset.urn for asset in assets if asset.repo}
    tables = (asset for asset in assets if asset.kind == "dataset" and models.isdisjoint(asset.path))
    return [asset for asset in tables if is_table_elsewhere(asset.urn, record.dataset)]


def renames_to_pass_on(record: IncidentRecord) -> tuple[UpstreamRename, ...]:
    """Its certain renames, also from a name in between, which a copy may have by now."""
    changes = record.net.changes if record.is_made else ()
    now = {each.column: each.to for each in changes if each.kind is Kind.RENAME and each.certain and each.to}
    now |= {name: now[first] for name, first in record.net.former_names.items() if now.get(first, name) != name}
    return tuple(UpstreamRename(old, new, short_name(record.dataset), record.id) for old, new in now.items())


def with_upstream(history: History, incident: str, renames: Sequence[UpstreamRename], now: int) -> History:
    """A copy's history once it knows of these renames, in place of what it knew from that incident."""
    known = history.dataset.upstream
    if {each for each in known if each.incident == incident} == set(renames):
        return history
    upstream = (*(each for each in known if each.incident != incident), *renames)[-_UPSTREAM_KEPT:]
    history = replace(history, dataset=replace(history.dataset, upstream=upstream))
    return with_renames_noticed(history, {each.old: each.new for each in renames}, now)


def with_renames_noticed(history: History, renames: Mapping[str, str], now: int) -> History:
    """Has an incident confirmed anew, if the table gained the new column before this rename was known."""
    present, current = [column.name for column in history.dataset.schema or ()], history.current
    gone = [column.name for column in current.net.schemas[0]] if current and current.net.schemas else []
    made = [record for record in history.records if record.is_made or record.is_cancelled]
    settled = {old for record in made for old in (*record.net.answers, *_certain_renames(record))}
    added = _added_lately(history, now)
    pairs = ((as_loaded(old, {*present, *gone}), as_loaded(new, present)) for old, new in renames.items())
    if not (news := [new for old, new in pairs if old and old not in settled and new in added]):
        return history
    history, record = incident_for(history, news, now)
    return history.put(due_at(replace(record, inbox=unconfirmed(record)), now))


def incident_for(history: History, new_columns: Collection[str | None], now: int) -> tuple[History, IncidentRecord]:
    """The open incident for a rename to these columns: the current one, a harmless one reopened, or a new one."""
    last, schema = history.records[-1], history.dataset.schema or ()
    if history.current:
        return history, history.current
    if last.closed and last.closed.state is State.HARMLESS and last.phase is Phase.ACTIVE and not last.net.is_removal:
        return history.put(record := replace(last, closed=None)), record
    record = history.new_record(now, tuple(column for column in schema if column.name not in new_columns))
    record = replace(record, inbox=replace(unconfirmed(record), schemas=(schema,), vouched_for=True))
    return history.put(record), record


def loaded_changes(history: History, record: IncidentRecord, schemas: Sequence[Schema], hints: Hints) -> list[Change]:
    """`net_changes`, with what is known of a loader's renames."""
    before, after = ([column.name for column in schema] for schema in (schemas[0], schemas[-1]))
    begun = _begun(history, history.before(record))
    upstream = dict(_upstream(history, {*before, *after}))
    changes = _net_changes(schemas, hints, upstream, begun)
    new_ones = {change.column for change in changes if change.kind is Kind.ADD} | set(hints.added_earlier)
    rivals = Counter(link.new for old, link in upstream.items() if old in after and old not in begun)
    statements = (
        *(Link(old, new or "", evidence=(ANSWERED,)) for old, new in record.net.answers.items()),
        *(Link(old, new, evidence=(DECLARED,)) for old, new in hints.declared.items()),
        *(Link(old, e.new, False, (*e.evidence, _SEVERAL)) if rivals[e.new] > 1 else e for old, e in upstream.items()),
    )
    kept = set(same_names(before, after).values()) - begun.keys() if any(statements) else ()
    first: dict[str | None, Link] = {}  # the first statement about a column outranks the others
    for link in statements:
        first.setdefault(as_loaded(link.old, kept), replace(link, new=as_loaded(link.new, after) or ""))
    stated = [replace(link, old=old) for old, link in first.items() if old and link.new in new_ones - {old}]
    return list(with_overlaps(changes, stated, begun))


def is_read_copy(record: IncidentRecord, cause: IncidentRecord) -> bool:
    """Whether its table is loaded from that of another incident, and has readers that need repairs of their own."""
    is_read = any(asset.repo for asset in (record.impact.assets if record.impact else ()))
    return is_read and any(record.dataset in (asset.urn, *asset.siblings) for asset in copies(cause))


def with_renames_from(history: History, upstream: History, now: int) -> History:
    """A table's history once it knows the recent renames of one that table lineage says it is loaded from."""
    for record in (each for each in upstream.records if each.opened > now - _WINDOW):
        history = with_upstream(history, record.id, renames_to_pass_on(record), now)
    return history


def with_renames_inherited(history: History, former: History) -> History:
    """A table's history once it knows of the loader's renames from when it had another name or URN."""
    own = history.dataset
    upstream = tuple(dict.fromkeys((*former.dataset.upstream, *own.upstream)))[-_UPSTREAM_KEPT:]
    overlaps = {**own.overlaps, **_begun(former, former.records)}
    return replace(history, dataset=replace(own, upstream=upstream, overlaps=overlaps))


def has_taken_over(history: History, record: IncidentRecord) -> bool:
    """Whether a copy's own incidents cover all that breaks in it through an upstream one."""
    own = {old: new for each in history.records if each.is_made for old, new in _certain_renames(each).items()}
    columns = {*own, *(column.name for column in history.dataset.schema or ())}
    breaking = (change for change in record.net.changes if change.breaking)
    reaching = [(each, old) for each in breaking if (old := as_loaded(each.column, columns)) or not each.column]
    return bool(reaching) and all(change.kind is Kind.RENAME and old in own for change, old in reaching)


def _begun(history: History, records: Sequence[IncidentRecord]) -> dict[str, str]:
    """The new column that has come to stand beside each old one, by these incidents or before the table moved."""
    changes = (change for record in records if record.is_made for change in record.net.changes)
    own = {each.column: each.to for each in changes if each.overlap is Overlap.BEGINS and each.certain and each.to}
    return {**history.dataset.overlaps, **own}


def _upstream(history: History, columns: Collection[str]) -> Iterator[tuple[str, Link]]:
    """The renames upstream, in the copy's own spelling."""
    for each in history.dataset.upstream:
        if (old := as_loaded(each.old, columns)) and (new := as_loaded(each.new, columns)):
            evidence = f"{each.old} was renamed to {each.new} in {each.table}, which this table is loaded from"
            yield old, Link(old, new, evidence=(evidence, *each.evidence))


def _net_changes(
    schemas: Sequence[Schema], hints: Hints, upstream: Mapping[str, Link], begun: Mapping[str, str]
) -> list[Change]:
    """A column that has gone became what upstream calls it now, or else the one that has stood beside it."""
    # The loss of the new column is a drop, although the reverse of an answer is otherwise remembered.
    answers = {old: new for old, new in hints.answers.items() if begun.get(new or "") != old}
    declared = {**{old: link.new for old, link in upstream.items()}, **hints.declared}
    changes = net_changes(schemas, hints := replace(hints, answers=answers, declared=declared))
    dropped = {each.column for each in changes if each.kind is Kind.DROP or (each.to and not each.certain)}
    renamed = {each.column for each in changes if each.kind is Kind.RENAME and each.to != begun.get(each.column)}
    if ended := {old: begun[old] for old in (dropped - renamed) & begun.keys()}:
        changes = net_changes(schemas, replace(hints, answers={**ended, **answers}))
    return [_with_source(change, upstream) for change in changes]


def _with_source(change: Change, upstream: Mapping[str, Link]) -> Change:
    link = upstream.get(change.column)
    if link is None or link.new != change.to or DECLARED not in change.evidence:
        return change
    return replace(change, evidence=(*link.evidence, *(each for each in change.evidence if each != DECLARED)))


def _certain_renames(record: IncidentRecord) -> dict[str, str]:
    return {
        each.column: each.to for each in record.net.changes if each.kind is Kind.RENAME and each.certain and each.to
    }


def _added_lately(history: History, now: int) -> set[str]:
    recent = (record for record in history.records if record.is_made and record.opened > now - _WINDOW)
    changes = [change for record in recent for change in record.net.changes]
    suggested = {change.to for change in changes if change.kind is Kind.RENAME and change.to and not change.certain}
    return {change.column for change in changes if change.kind is Kind.ADD} | suggested


def is_table_elsewhere(urn: str, origin: str) -> bool:
    key, upstream = dataset_key(urn), dataset_key(origin)
    if key is None or upstream is None or dialect_of(key.platform) is None:
        return False
    return (key.platform, key.name.rsplit(".", 2)[0]) != (upstream.platform, upstream.name.rsplit(".", 2)[0])
