"""Where one repository stands with one incident."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cascade_action.lifecycle.proposals import covers
from cascade_action.model.incident import Stage
from cascade_action.model.patch import Findings, Outcome
from cascade_action.model.proposal import Proposal, ProposalState
from cascade_action.model.record import IncidentRecord, RepoStatus
from cascade_action.util.values import updated

_STAGES = {
    ProposalState.OPEN: Stage.PROPOSED,
    ProposalState.EDITED: Stage.EDITED,
    ProposalState.DECLINED: Stage.DECLINED,
}
_UNVERIFIABLE = "the change reuses a column's name, so Cascade cannot tell whether the files edited since follow it"


def with_proposals(status: RepoStatus, proposals: Sequence[Proposal]) -> RepoStatus:
    """The status with what the forge has told of the incident's proposals there, which needs no analysis."""
    if (shown := _shown(proposals)) is None:
        return status
    adopted = status.adopted or any(map(_is_merged, proposals))
    is_declined = shown.state is ProposalState.DECLINED and status.outcome in (Stage.PROPOSED, Stage.EDITED)
    outcome = Stage.DECLINED if is_declined else status.outcome
    return replace(status, outcome=outcome, pull_request=shown.pull or status.pull_request, adopted=adopted)


def advance(
    last: RepoStatus, commit: str, needs: Findings, proposals: Sequence[Proposal], repairs: Mapping[str, str]
) -> RepoStatus:
    """The status once `commit` was found to need this. `repairs` is what a proposal that is up to date carries."""
    last, proposal = with_proposals(updated(last, error="", awaited=False), proposals), _shown(proposals)
    if last.unverifiable and last.outcome is not Stage.REPAIRED and not _is_merged(proposal):
        return replace(last, outcome=Stage.MANUAL, reason=_UNVERIFIABLE)
    (fingerprint,) = repairs.values()
    last_fingerprint, last = last.fingerprint, updated(last, reason="", fingerprint=fingerprint)
    if not (needs.changed or needs.leftovers):
        # A need that went because the change became another, such as a question, was not repaired.
        is_same_change = last.adopted or last_fingerprint in ("", fingerprint)
        if not (is_same_change and (last.findings.changed or last.findings.leftovers)):
            return updated(last, outcome=Stage.CLEAN, commit=commit, findings=needs)
        repaired_at = last.commit if last.outcome is Stage.REPAIRED else commit
        return updated(last, outcome=Stage.REPAIRED, commit=repaired_at, adopted=True)
    now = replace(last, outcome=Stage.MANUAL, commit=commit, findings=needs)
    if not needs.changed:  # what a merged patch changed downstream stays true while leftovers remain
        return replace(now, findings=replace(needs, outputs=needs.outputs or last.findings.outputs))
    if proposal is None:
        return now
    if proposal.state not in _STAGES:
        return replace(now, reason="its repair was merged, yet the default branch needs it again")
    now = replace(now, outcome=_STAGES[proposal.state], findings=replace(needs, built=proposal.built))
    if proposal.state is ProposalState.EDITED and not repairs.items() <= proposal.repairs.items():
        return replace(now, reason="someone else pushed to its branch, and the change has moved on since")
    if proposal.state is ProposalState.OPEN and proposal.built.outcome is Outcome.FAILED:
        return replace(now, reason="`verify_command` fails on the repair, so the pull request is a draft")
    if proposal.state is ProposalState.OPEN and proposal.built.outcome is Outcome.NOT_RUN and proposal.built.detail:
        return replace(now, reason="`verify_command` could not start or finish, so the repair is not known to pass")
    return now


def without_answer(
    last: RepoStatus, commit: str, needs: Findings, proposals: Sequence[Proposal], repairs: Mapping[str, str]
) -> RepoStatus:
    """As `advance`, while the repository is still building or pushing, so that its proposals may be half made."""
    ((incident, fingerprint),) = repairs.items()
    done = (
        each.state is not ProposalState.OPEN or (each.pull and repairs.items() <= each.repairs.items())
        for each in proposals
        if covers(each, incident, fingerprint, needs.changed)
    )
    if needs.changed and not last.unverifiable and not any(done):
        return replace(advance(last, commit, needs, (), repairs), outcome=Stage.WORKING, awaited=True)
    now = replace(advance(last, commit, needs, proposals, repairs), awaited=True)
    # Only the repository can tell whether a branch that someone took over still repairs the change.
    return replace(now, reason=now.reason or last.reason) if now.outcome is last.outcome is Stage.EDITED else now


def lacks_repair(status: RepoStatus) -> bool:
    """Whether the repository's patch must not lower the risk: only one that is merged, or open and passing, may."""
    if status.outcome in (Stage.CLEAN, Stage.REPAIRED):
        return False
    runs = (status.findings.built, *(proof.executed for proof in status.findings.proofs))
    is_sound = not status.reason and all(run.outcome is not Outcome.FAILED for run in runs)
    is_offered = status.outcome in (Stage.PROPOSED, Stage.EDITED)
    return bool(status.error) or (bool(status.findings.changed) and not (is_offered and is_sound))


def has_new_commits(record: IncidentRecord, commits: Mapping[str, str]) -> bool:
    """Whether any of these default branches, by repository, may show something that the last analysis did not."""
    statuses = ((record.status_in(repo), commit) for repo, commit in commits.items())
    return any(
        each.error or each.awaited or (each.commit != commit and each.outcome is not Stage.REPAIRED)
        for each, commit in statuses
    )


def _shown(proposals: Sequence[Proposal]) -> Proposal | None:
    """A live one, else a declined one, else any."""
    return max(proposals, key=lambda each: (each.is_live, each.state is ProposalState.DECLINED), default=None)


def _is_merged(proposal: Proposal | None) -> bool:
    return proposal is not None and proposal.state is ProposalState.MERGED
