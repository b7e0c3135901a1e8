"""A declined repair or question stays so when its change is undone and made again, although that is a new incident."""

from collections.abc import Sequence

from cascade_action.lifecycle.flaps import breaks
from cascade_action.lifecycle.history import History
from cascade_action.model.change import Change, Overlap
from cascade_action.model.incident import Stage
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullRequest
from cascade_action.model.record import IncidentRecord
from cascade_action.util.clock import DAY

_REMEMBERED_FOR = 30 * DAY  # after which the same change is news again


def earlier_refusals(
    history: History, record: IncidentRecord, changes: Sequence[Change]
) -> dict[str, PullRequest | None]:
    """The declined pull requests, by repository, of the last incident that had all of these changes."""
    is_end = any(change.overlap is Overlap.ENDS for change in changes)  # which breaks a build that its start did not
    if is_end or (last := _last_with(history, record, changes)) is None:
        return {}
    return {**last.refused, **{each.repo: each.pull_request for each in last.repos if each.outcome is Stage.DECLINED}}


def earlier_closed_drafts(history: History, record: IncidentRecord, changes: Sequence[Change]) -> tuple[str, ...]:
    """The repositories in which a person closed that incident's question."""
    if (last := _last_with(history, record, changes)) is None:
        return ()
    closed = (each.repo for each in last.repos if each.question and each.question.is_declined)
    return tuple(dict.fromkeys((*last.unasked, *closed)))


def inherited_proposals(record: IncidentRecord, repo: str) -> list[Proposal]:
    """An earlier incident's refusal, as a declined proposal of this one. It has no branch, and is never stored."""
    if repo not in record.refused:
        return []
    return [Proposal(repo, "", False, (record.id,), ProposalState.DECLINED, pull=record.refused[repo])]


def _last_with(history: History, record: IncidentRecord, changes: Sequence[Change]) -> IncidentRecord | None:
    repeated, earlier = breaks(changes), (each for each in reversed(history.before(record)) if each.is_confirmed)
    last = next((each for each in earlier if repeated and repeated <= breaks(each.net.changes)), None)
    return last if last and record.opened - last.net.last_event <= _REMEMBERED_FOR else None
