"""The life of a branch and its pull request: what the forge's state means, and what to do next."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from cascade_action.lifecycle.schema_moves import way_of
from cascade_action.model.patch import Outcome, RunResult
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.pull_request import PullRequest, PullState
from cascade_action.model.record import IncidentRecord, Phase

_TO_BUILD_AGAIN = RunResult(Outcome.NOT_RUN, "A person asked to run it again.")
ANSWERED = "answered"  # in place of the wording of a draft that has become the repair, and still reads as a question


class Action(Enum):
    PUSH = auto()
    BUILD = auto()  # the commit that is there, once more
    DESCRIBE = auto()  # open the pull request, or bring its words up to date
    INTRODUCE = auto()  # ask for labels and reviewers
    COMMENT = auto()  # on a branch that someone else has pushed to
    WITHDRAW = auto()
    DELETE_BRANCH = auto()
    FINISH = auto()


@dataclass(frozen=True)
class Wanted:
    """What a proposal should be now. Texts are given as digests."""

    repairs: Mapping[str, str] = field(default_factory=dict)  # as in `Proposal`; empty if no incident needs it
    commit: str | None = None
    wording: str = ""
    comment: str = ""


def own_head(proposal: Proposal, head: str | None) -> str | None:
    """Cascade's last commit on a branch that is at `head`. A push may have arrived although its reply did not."""
    return head if head and head == proposal.pushing else proposal.head


def observe(proposal: Proposal, head: str | None, pull: PullRequest | None, is_in_base: bool) -> Proposal:
    """The proposal, given its branch and pull request on the forge, and whether the default branch has its commit."""
    if head and head == proposal.pushing:
        proposal = replace(proposal, head=head, pushing=None)
    if is_in_base or (pull and pull.state is PullState.MERGED):
        state, pull_state = ProposalState.MERGED, PullState.MERGED
    elif proposal.state is ProposalState.WITHDRAWING:  # so it was Cascade that closed it
        return proposal
    elif (pull and pull.state is PullState.CLOSED) or (head is None and proposal.head):
        state, pull_state = ProposalState.DECLINED, PullState.CLOSED
    else:
        return replace(proposal, state=ProposalState.OPEN if head == proposal.head else ProposalState.EDITED, pull=pull)
    known = pull or proposal.pull
    return replace(proposal, state=state, pull=known and replace(known, state=pull_state))


def next_action(proposal: Proposal, head: str | None, wanted: Wanted) -> Action | None:
    """The next step towards what is wanted, or None. `head`, where its branch is, counts only once it is over."""
    is_needed = bool(wanted.repairs) and proposal.state is not ProposalState.WITHDRAWN
    is_untouched = head is not None and head == proposal.head
    is_outdated = not is_needed or not wanted.repairs.items() <= proposal.repairs.items()
    steps = {
        ProposalState.OPEN: (
            (Action.WITHDRAW, not is_needed),
            (Action.PUSH, proposal.head != wanted.commit),
            (Action.BUILD, proposal.built == _TO_BUILD_AGAIN),
            (Action.DESCRIBE, proposal.pull is None or proposal.wording != wanted.wording),
            (Action.INTRODUCE, not proposal.introduced),
        ),
        ProposalState.EDITED: (
            (Action.DESCRIBE, is_needed and (proposal.pull is None or proposal.wording == ANSWERED != wanted.wording)),
            (Action.COMMENT, is_outdated and proposal.pull is not None and proposal.comment != wanted.comment),
        ),
        ProposalState.MERGED: ((Action.DELETE_BRANCH, is_untouched),),
        ProposalState.DECLINED: ((Action.DELETE_BRANCH, is_untouched and not is_needed),),  # it may be reopened
        ProposalState.WITHDRAWING: ((Action.WITHDRAW, True),),
        ProposalState.WITHDRAWN: (),
    }[proposal.state]
    # A refusal or a merge is remembered for as long as an incident needs the repair.
    return next((action for action, is_due in (*steps, (Action.FINISH, not is_needed)) if is_due), None)


def may_stay(proposal: Proposal, repairs: Mapping[str, str]) -> bool:
    """Whether its commit is still for these changes, so that only other edits or a conflict call for a new one.

    A build that is tried again starts from the default branch as it is now, which may have had the fault fixed.
    """
    return not proposal.pushing and proposal.repairs == repairs and proposal.built != _TO_BUILD_AGAIN


def covers(proposal: Proposal, incident: str, fingerprint: str, files: Collection[str]) -> bool:
    """Whether an incident that needs edits to these files has its proposal in this one, and so gets no other."""
    if proposal.finished or incident not in proposal.incidents:
        return False
    if proposal.state is ProposalState.MERGED:  # and still broken, as after a revert; proposing it again would loop
        return proposal.repairs.get(incident) == fingerprint and not set(files).isdisjoint(proposal.files)
    return proposal.state is not ProposalState.WITHDRAWN


def retried(proposal: Proposal, incident: str) -> Proposal:
    """The proposal once a person has asked for an incident's declined or reverted repair, or its build, again."""
    has_not_passed = proposal.built.outcome is not Outcome.PASSED and proposal.built != RunResult()
    if proposal.state is ProposalState.OPEN and incident in proposal.incidents and has_not_passed:
        return replace(proposal, built=_TO_BUILD_AGAIN)
    if proposal.state not in (ProposalState.DECLINED, ProposalState.MERGED):
        return proposal
    return replace(proposal, incidents=tuple(each for each in proposal.incidents if each != incident))


def can_join(
    proposal: Proposal, members: Sequence[IncidentRecord], joining: Sequence[IncidentRecord], files: Collection[str]
) -> bool:
    """Whether incidents that need edits to these files belong in a proposal that already has these members."""
    if len({record.phase is Phase.PLANNED for record in (*members, *joining)}) > 1:
        return False
    runs = {run for record in joining for run in record.net.run_ids}
    ways = set(map(way_of, joining)) - {None}
    is_related = any(runs.intersection(each.net.run_ids) or way_of(each) in ways for each in members)
    is_related = is_related or not set(files).isdisjoint(proposal.files)
    return proposal.state is ProposalState.OPEN and (is_related or proposal.head is None)
