"""Learns from the forge what people, or a crash, have done with a proposal."""

from dataclasses import replace

from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.model.case import Fate, Proposal
from cascade_action.model.pull_request import PullState


def observe(proposal: Proposal, remote: HostedRepo, base: str) -> None:
    """The checkout must have been refreshed, and `base` is its default branch."""
    if proposal.fate in (Fate.MERGED, Fate.WITHDRAWING, Fate.WITHDRAWN):
        return
    head, pull = remote.forge.heads().get(proposal.branch), remote.forge.find(proposal.branch)
    if proposal.pushing and head == proposal.pushing:
        proposal.head, proposal.pushing = head, None
    if (pull and pull.state is PullState.MERGED) or _is_in(base, proposal, remote):
        proposal.fate, state = Fate.MERGED, PullState.MERGED
    elif (pull and pull.state is PullState.CLOSED) or (head is None and proposal.head):
        proposal.fate, state = Fate.DECLINED, PullState.CLOSED
    else:
        proposal.fate = Fate.OPEN if head == proposal.head else Fate.EDITED
        proposal.pull = pull
        return
    if known := pull or proposal.pull:
        proposal.pull = replace(known, state=state)


def _is_in(base: str, proposal: Proposal, remote: HostedRepo) -> bool:
    if proposal.head is None or not remote.checkout.has(proposal.head):
        return False
    if remote.checkout.is_ancestor(proposal.head, base):
        return True
    if remote.config.forge.type != "local":
        return False
    # With no forge to tell of a squash, it shows as the same files.
    return set(remote.checkout.changed_paths(proposal.head, base)).isdisjoint(map(remote.from_root, proposal.files))
