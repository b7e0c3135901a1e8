"""A suggested rename or move as a draft: what it asks, the patch that a yes would need, and its merging."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from cascade_action.detect import apply_changes
from cascade_action.lifecycle.decisions import decide
from cascade_action.lifecycle.denials import with_denials
from cascade_action.lifecycle.history import History
from cascade_action.lifecycle.required_changes import required_change
from cascade_action.lifecycle.schema_moves import asked_way
from cascade_action.model.change import Change, DatasetChange, Kind, move_among
from cascade_action.model.incident import Instruction
from cascade_action.model.move import TABLE
from cascade_action.model.patch import Findings
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullState
from cascade_action.model.record import HumanDecision, IncidentRecord, Question, RepoStatus, Verb
from cascade_action.util.groups import grouped

_NO_ANSWER = "merged the draft without its own edits, which is no answer"
_TOO_LATE = "merged the draft, although there is another answer, which stands"


def suggestions(record: IncidentRecord) -> dict[str, str]:
    """The renames to ask about, as new names by old ones. A drop in doubt has no likely answer to draft.

    A move is asked about first and alone, by its table's URN, so that one draft can hold those of a whole schema.
    """
    if (move := move_among(record.net.changes)) and move.to and not move.certain:
        return {} if record.dismissed or record.net.is_unlikely else {record.dataset: move.to}
    asked = (change for change in record.net.changes if change.kind is Kind.RENAME and not change.certain)
    return {change.column: change.to for change in asked if change.to and not record.dismissed}


def by_question(records: Iterable[IncidentRecord]) -> list[list[IncidentRecord]]:
    """Those that share a draft: the tables of a schema's move together, and any other alone."""
    return list(grouped((asked_way(record) or record.id, record) for record in records).values())


def with_certain(record: IncidentRecord, renames: Mapping[str, str]) -> IncidentRecord:
    def confirmed(change: Change) -> Change:
        is_meant = change.kind in (Kind.RENAME, Kind.MOVE_TABLE) and renames.get(_key(change, record)) == change.to
        return replace(change, certain=True) if is_meant else change

    return replace(record, net=replace(record.net, changes=tuple(map(confirmed, record.net.changes))))


def supposing(record: IncidentRecord, renames: Mapping[str, str]) -> IncidentRecord:
    """The record as if these suggestions were true, and were all that needs an edit."""
    net = with_certain(record, renames).net
    if record.dataset in renames:  # the changes to its columns wait for that answer too
        return replace(record, net=replace(net, former_names={}), repos=())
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
    """Whether it has become certain what happened to a column or table that the draft asks about."""
    kinds = (Kind.RENAME, Kind.DROP, Kind.MOVE_TABLE, Kind.DROP_TABLE)
    gone = (change for change in record.net.changes if change.kind in kinds)
    return any(change.certain and _key(change, record) in proposal.asks for change in gone)


def with_question(
    status: RepoStatus, proposals: Iterable[Proposal], patch: Findings | None = None, is_over: bool = False
) -> RepoStatus:
    """The status with the draft among the incident's proposals there. `patch` is the suggested one, if it is known.

    An incident that `is_over` remembers a draft that a person closed, for the next one with the same question.
    """
    last = status.question
    if last and last.pull.state is PullState.MERGED:
        return status  # what it changed for other repositories stays true
    drafts = (each for each in proposals if each.asks and each.pull and not each.finished)
    draft = max(drafts, key=lambda each: each.is_live, default=None)
    if draft is None or draft.pull is None:
        return replace(status, question=None) if last and not (last.is_declined and is_over) else status
    findings = patch if patch and draft.is_live else last.findings if last else Findings()
    return replace(status, question=Question(draft.pull, findings, draft.state is ProposalState.DECLINED))


def is_new_merge(proposal: Proposal, record: IncidentRecord) -> bool:
    """Whether it is a draft that was merged, and the incident has not heard of that."""
    if not (proposal.asks and proposal.state is ProposalState.MERGED and record.is_open):
        return False
    return all(each.url != _url(proposal) for each in record.instructions)


def after_merge(history: History, incident: str, proposal: Proposal, is_yes: bool, now: int) -> History:
    """The history once a draft is merged, which answers for every repository."""
    record = history[incident]
    if is_yes:
        repos = tuple(_adopted(each, proposal) if each.repo == proposal.repo else each for each in record.repos)
        record, answer = replace(record, repos=repos), merged_answer(proposal, record)
        if not is_denied(proposal, record):
            return decide(history.put(record), answer, now)
        record = with_denials(record, answer.answers, record.net.answers)
    what = _TOO_LATE if is_yes else _NO_ANSWER
    told = (*record.instructions, Instruction(now, "", what, _url(proposal)))
    return history.put(replace(record, instructions=told), f"a person {what} ({_url(proposal)})")


def is_denied(draft: Proposal, record: IncidentRecord) -> bool:
    """Whether a person has given another answer. That outranks a merge, which may have been seen late."""
    return any(record.net.answers.get(old, new) != new for old, new in merged_answer(draft, record).answers.items())


def merged_answer(draft: Proposal, record: IncidentRecord) -> HumanDecision:
    answers = {TABLE: draft.asks[record.dataset]} if record.dataset in draft.asks else draft.asks
    return HumanDecision(record.id, Verb.ANSWER, answers, url=_url(draft))


def _key(change: Change, record: IncidentRecord) -> str:
    """Under which a draft asks about it."""
    return change.column or record.dataset


def _adopted(status: RepoStatus, draft: Proposal) -> RepoStatus:
    """The draft counts as a repair that was offered and merged."""
    if status.findings.changed or status.question is None:
        return replace(status, adopted=True)
    return replace(status, adopted=True, findings=status.question.findings, pull_request=draft.pull)


def _url(proposal: Proposal) -> str:
    return proposal.pull.url if proposal.pull else proposal.branch
