"""Where one repository's pull request stands among the others, and beside a change that is only planned."""

from collections.abc import Mapping, Sequence

from cascade_action.analysis import UPSTREAM_REPO, findings
from cascade_action.model.change import Change, TableChange
from cascade_action.model.patch import Findings, Leftover, Patch, Proof
from cascade_action.model.record import IncidentRecord, Phase
from cascade_action.report.merge_order import changes_of, goes_first


def merge_order(
    repo: str, patch: Patch, follows: Sequence[TableChange], others: Mapping[str, Sequence[Findings]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The repositories whose pull requests merge before this one, and those whose drops have to wait for it.

    `others` has each repository with a related pull request, and those of its repairs that `may_follow` this one.
    """
    earlier, later, own = set[str](), set[str](), findings(patch)
    for cause in {cause for edit in patch.edits for cause in edit.causes if cause.startswith(UPSTREAM_REPO)}:
        is_first = goes_first(own, changes_of(change for change in follows if cause in change.causes))
        (later if is_first else earlier).add(cause.removeprefix(UPSTREAM_REPO))
    outputs = changes_of(patch.outputs)
    for name, repairs in others.items():
        if any(_reads(repair, outputs) and goes_first(repair, outputs) for repair in repairs):
            earlier.add(name)
    return tuple(sorted(earlier)), tuple(sorted(later.intersection(others)))


def is_too_early(patch: Patch, records: Sequence[IncidentRecord]) -> bool:
    """Whether it has to wait for a planned change."""
    planned = [change for record in records if record.phase is Phase.PLANNED for change in record.incident.changes]
    return bool(planned) and not goes_first(findings(patch), planned)


def may_follow(repair: Findings, repo: str) -> bool:
    """Whether a repair can be one for that repository's outputs."""
    causes = _causes(repair)
    return UPSTREAM_REPO + repo in causes if causes else bool(repair.diff)


def _reads(repair: Findings, outputs: Sequence[Change]) -> bool:
    return bool(_causes(repair)) or any(change.column in repair.diff for change in outputs)


def _causes(repair: Findings) -> set[str]:
    """None for one of YAML alone, which is stored without them."""
    parts: tuple[Proof | Leftover | TableChange, ...] = (*repair.proofs, *repair.leftovers, *repair.outputs)
    return {cause for part in parts for cause in part.causes}
