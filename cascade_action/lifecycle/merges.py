"""What an incident in doubt asks of the repositories' merged commits, and what it makes of their answers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from cascade_action.config.dialect_names import dialect_of
from cascade_action.detect import suspicion
from cascade_action.detect.merges import as_column_renames, merged_drops, merged_renames
from cascade_action.detect.names import letters
from cascade_action.detect.successors import doubts_about_name
from cascade_action.lifecycle.confirmation import may_hide_rename
from cascade_action.lifecycle.history import History, unconfirmed
from cascade_action.lifecycle.loaders import is_table_elsewhere, with_upstream
from cascade_action.lifecycle.schedule import WAIT_FOR_MERGES
from cascade_action.model.change import Change, Kind
from cascade_action.model.dataset import DatasetFacts
from cascade_action.model.merges import MergedChange, MergedFate, MergeQuery, table_word
from cascade_action.model.move import TABLE, Pairing
from cascade_action.model.record import IncidentRecord, Phase, UpstreamRename
from cascade_action.model.schema import Schema
from cascade_action.model.urns import platform_of, short_name
from cascade_action.util.clock import DAY
from cascade_action.util.lazy import cached_property

_WINDOW = 90 * DAY  # from a merge to the incident, since a release may come long after it


class Uncertainty:
    """What an incident's schemas leave open. `changes` are those that they seem to show."""

    def __init__(
        self, record: IncidentRecord, facts: DatasetFacts, changes: Sequence[Change], pairing: Pairing | None
    ) -> None:
        self._record, self._facts, self._changes, self._pairing = record, facts, changes, pairing
        later = [pairing.schema] if pairing and pairing.schema else []
        self._schemas = [each for each in (*record.net.own_schemas, *unconfirmed(record).schemas, *later) if each]

    def queries(self) -> Iterator[MergeQuery]:
        """About the table itself, and those that it may be loaded from. A certain rename asks nothing."""
        record, facts, pairing = self._record, self._facts, self._pairing
        if record.phase not in (Phase.NEW, Phase.ACTIVE) or record.dismissed or not self._schemas:
            return
        query = MergeQuery(record.id, record.dataset, facts.platform, (), record.opened - _WINDOW, self._schemas[0])
        if unconfirmed(record).removed:
            if pairing and pairing.successor and (not pairing.certain or (self._went and self._came)):
                table = table_word(short_name(record.dataset))
                yield replace(query, names=(table, *self._went), successor=pairing.successor)
            return
        is_open = may_hide_rename(self._changes) or self._looks_like_a_fault()
        if is_open and self._went and self._came:
            yield replace(query, names=self._went)
        if facts.in_place and (is_open or any(each.kind is Kind.ADD for each in self._changes)) and self._came:
            for urn in facts.upstreams:
                if is_table_elsewhere(record.dataset, urn) and dialect_of(platform_of(urn)):
                    yield replace(query, dataset=urn, platform=platform_of(urn), names=self._came, before=())

    def answered(self, history: History, query: MergeQuery, merges: Sequence[MergedChange], now: int) -> History:
        """The history with what the merges add. Its incident is then to be confirmed again."""
        record = history[self._record.id]
        if query.dataset != record.dataset:
            known = [each for each in history.dataset.upstream if each.incident == record.id]
            return with_upstream(history, record.id, _once(chain(known, self._upstream(query, merges))), now)
        fates = (*self._renames(merges), *self._move(merges), *merged_drops(merges, self._changes))
        settled = {(each.old, each.new) for each in record.net.merged}
        if not (news := dict.fromkeys(each for each in fates if (each.old, each.new) not in settled)):
            return history
        net = replace(record.net, merged=(*record.net.merged, *news))
        return history.put(replace(record, net=net, inbox=unconfirmed(record)))

    def _renames(self, merges: Sequence[MergedChange]) -> Iterator[MergedFate]:
        """From the first schema to the last, and in each step, since the schemas may show only some steps."""
        names = list(map(_names, self._schemas))
        for before, after in ((names[0], names[-1]), *pairwise(names)):
            yield from merged_renames(merges, _only_in(before, after), before, after)

    def _move(self, merges: Sequence[MergedChange]) -> Iterator[MergedFate]:
        """Only to a table that is a candidate. A rename to `orders_bak` is as likely a cautious drop."""
        if pairing := self._pairing:
            old, names = short_name(self._record.dataset), (pairing.name, *pairing.alternatives)
            found = merged_renames(as_column_renames(merges), [old], [old], names)
            yield from (replace(each, old=TABLE) for each in found if not doubts_about_name(old, each.new or ""))

    def _upstream(self, query: MergeQuery, merges: Sequence[MergedChange]) -> Iterator[UpstreamRename]:
        """The renames in a table that this one is loaded from, also those of a name in between."""
        before, after, table = _names(self._schemas[0]), _names(self._schemas[-1]), short_name(query.dataset)
        for each in merged_renames(merges, dict.fromkeys((*before, *after)), before, after, letters):
            yield UpstreamRename(each.old, each.new or "", table, self._record.id, each.evidence)

    @cached_property
    def _went(self) -> tuple[str, ...]:
        return _only_in(chain.from_iterable(map(_names, self._schemas)), _names(self._schemas[-1]))

    @cached_property
    def _came(self) -> tuple[str, ...]:
        return _only_in(_names(self._schemas[-1]), _names(self._schemas[0]))

    def _looks_like_a_fault(self) -> bool:
        return self._record.inbox is not None and suspicion(self._schemas[0], self._schemas[-1]) is not None


def with_wait(record: IncidentRecord, is_unread: bool, builders: Collection[str], now: int) -> IncidentRecord:
    """The record with its wait for merged commits begun, kept or ended. `is_unread`: a repository is still busy.

    `builders` are the busy ones that may define its table. They put off its confirmation for up to `WAIT_FOR_MERGES`.
    """
    since = (record.merges_awaited or now) if is_unread else 0
    inbox = unconfirmed(record)
    is_news = inbox.schemas or (inbox.removed and not record.is_confirmed)
    if builders and now < since + WAIT_FOR_MERGES and is_news and not (inbox.hold or inbox.vouched_for):
        reason = f"Cascade is still looking for the change among the merges of {', '.join(sorted(builders))}"
        return replace(record, merges_awaited=since, inbox=replace(inbox, waits_for=reason))
    if record.merges_awaited and inbox.waits_for:
        record = replace(record, inbox=replace(inbox, waits_for=""))
    return record if since == record.merges_awaited else replace(record, merges_awaited=since)


def is_deferred(record: IncidentRecord) -> bool:
    """Whether it is not confirmed for now, so that nobody is asked what a repository is about to tell."""
    return bool(record.merges_awaited and unconfirmed(record).waits_for)


def _names(schema: Schema) -> list[str]:
    return [column.name for column in schema]


def _only_in(names: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    folded = {name.casefold() for name in others}
    return tuple(dict.fromkeys(name for name in names if name.casefold() not in folded))


def _once(renames: Iterable[UpstreamRename]) -> list[UpstreamRename]:
    """The latest for each old name."""
    return list({each.old: each for each in renames}.values())
