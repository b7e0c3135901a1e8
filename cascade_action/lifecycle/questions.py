"""A suggested rename as a draft pull request: what it asks, the patch that a yes would need, and its merging."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from cascade_action.detect import apply_changes
from cascade_action.lifecycle.decisions import decide
from cascade_action.lifecycle.history import History
from cascade_action.lifecycle.required_changes import required_change
from cascade_action.model.change import Change, DatasetChange, Kind
from cascade_action.model.incident import Instruction
from cascade_action.model.patch import Findings
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullState
from cascade_action.model.record import HumanDecision, IncidentRecord, Question, RepoStatus, Verb

_NO_ANSWER = "merged the draft with edits that do not read the suggested name, which is no answer"


def suggestions(record: IncidentRecord) -> dict[str, str]:
    """The renames to ask about, as new names by old ones. A drop in doubt has no likely answer to draft."""
    asked = (change for change in record.net.changes if change.kind is Kind.RENAME and not change.certain)
    return {change.column: change.to for change in asked if change.to and not record.dismissed}


def with_certain(record: IncidentRecord, renames: Mapping[str, str]) -> IncidentRecord:
    def confirmed(change: Change) -> Change:
        is_meant = change.kind is Kind.RENAME and renames.get(change.column) == change.to
        return replace(change, certain=True) if is_meant else change

    return replace(record, net=replace(record.net, changes=tuple(map(confirmed, record.net.changes))))


def supposing(record: IncidentRecord, renames: Mapping[str, str]) -> IncidentRecord:
    """The record as if these suggestions were true, and were all that needs an edit."""
    net = with_certain(record, renames).net
    own = tuple(change for change in net.changes if change.column in renames or not change.may_need_edits)
    if own != net.changes:
        net = replace(net, changes=own, schemas=(net.schemas[0], apply_changes(net.schemas[0], own)))
    return replace(record, net=replace(net, former_names={}), repos=())


def suggested_change(history: History, record: IncidentRecord) -> DatasetChange:
    """What the repositories would have to follow after a yes, beside the record's certain changes."""
    supposed = supposing(record, suggestions(record))
    return required_change(history.put(supposed), supposed)


def still_asks(proposal: Proposal, asked: Mapping[str, str]) -> bool:
    """Whether a draft stands for these suggestions. One that was closed also stands for any part of its own.

    A draft never comes to ask something else, since merging it must mean what its reviewer read.
    """
    if proposal.finished or proposal.state is ProposalState.WITHDRAWN or not asked:
        return False
    is_over = proposal.state in (ProposalState.DECLINED, ProposalState.MERGED)
    return asked.items() <= proposal.asks.items() if is_over else asked == proposal.asks


def is_answered(proposal: Proposal, record: IncidentRecord) -> bool:
    """Whether it has become certain what happened to a column that the draft asks about."""
    gone = (change for change in record.net.changes if change.kind in (Kind.RENAME, Kind.DROP))
    return any(change.certain and change.column in proposal.asks for change in gone)


def with_question(status: RepoStatus, proposals: Iterable[Proposal], patch: Findings | None = None) -> RepoStatus:
    """The status with the draft among the incident's proposals there. `patch` is the suggested one, if it is known."""
    last = status.question
    if last and last.pull.state is PullState.MERGED:
        return status  # what it changed for other repositories stays true
    drafts = (each for each in proposals if each.asks and each.pull and not each.finished)
    draft = max(drafts, key=lambda each: each.is_live, default=None)
    if draft is None or draft.pull is None:
        return replace(status, question=None) if last else status
    findings = patch if patch and draft.is_live else last.findings if last else Findings()
    return replace(status, question=Question(draft.pull, findings))


def is_new_merge(proposal: Proposal, record: IncidentRecord) -> bool:
    """Whether it is a draft that was merged, and the incident has not heard of that."""
    if not (proposal.asks and proposal.state is ProposalState.MERGED and record.is_open):
        return False
    return all(each.url != _url(proposal) for each in record.instructions)


def after_merge(history: History, proposal: Proposal, is_yes: bool, now: int) -> History:
    """The history once a draft is merged, which answers for every repository."""
    record = history[proposal.incidents[0]]
    if not is_yes:
        told = (*record.instructions, Instruction(now, "", _NO_ANSWER, _url(proposal)))
        return history.put(replace(record, instructions=told), f"a person {_NO_ANSWER} ({_url(proposal)})")
    repos = tuple(_adopted(each, proposal) if each.repo == proposal.repo else each for each in record.repos)
    answer = HumanDecision(record.id, Verb.ANSWER, proposal.asks, url=_url(proposal))
    return decide(history.put(replace(record, repos=repos)), answer, now)


def _adopted(status: RepoStatus, draft: Proposal) -> RepoStatus:
    """The draft counts as a repair that was offered and merged."""
    if status.findings.changed or status.question is None:
        return replace(status, adopted=True)
    return replace(status, adopted=True, findings=status.question.findings, pull_request=draft.pull)


def _url(proposal: Proposal) -> str:
    return proposal.pull.url if proposal.pull else proposal.branch
