"""The order in which a migration is carried out, and whose each step is."""

from collections.abc import Iterator, Sequence

from cascade_action.model.change import Kind
from cascade_action.model.impact import Asset, Impact
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.plan import Migration, PlanFile, Step, patch_file
from cascade_action.report import assets, sections
from cascade_action.report.words import series


def steps(preview: Incident, migration: Migration) -> tuple[Step, ...]:
    """Patches merge after the change, because they are proved against the new columns and may fail on the old."""
    impact = preview.impact or Impact()
    shielded = {risk.urn for risk in preview.risk.assets if risk.shielded} if preview.risk else set()
    exposed = [asset for asset in impact.assets if asset.urn not in shielded and asset.repo is None]
    # A repository whose models change their columns feeds the others.
    repos = sorted(preview.progress, key=lambda progress: not progress.findings.outputs)
    owned = [(repo, assets.owners(asset for asset in impact.assets if asset.repo == repo.repo)) for repo in repos]
    return (
        *(Step(text, impact.owners) for text in _announcing(preview, impact)),
        *(Step(text, owners) for repo, owners in owned for text in _preparing(repo)),
        *_warning(exposed),
        *(Step(text, impact.owners) for text in _changing(migration)),
        *(Step(text, owners) for repo, owners in owned for text in _merging(repo)),
        *_moving(exposed, migration),
        *(Step(text, impact.owners) for text in _closing(migration)),
    )


def _announcing(preview: Incident, impact: Impact) -> Iterator[str]:
    if any(change.kind is not Kind.RETYPE for change in preview.changes):
        yield f"Mark the old columns as deprecated: ingest {PlanFile.DEPRECATION} into DataHub."
    if impact.gaps:
        yield f"Look for readers that Cascade could not see: {'; '.join(impact.gaps[:3])}."


def _preparing(repo: Progress) -> Iterator[str]:
    if repo.findings.changed:
        yield f"Review the pull request in {repo.repo} ({patch_file(repo.repo)}). Do not merge it yet."
    if repo.findings.leftovers:
        yield f"Prepare edits by hand in {repo.repo}: {series([*map(sections.place, repo.findings.leftovers)])}."


def _warning(exposed: Sequence[Asset]) -> Iterator[Step]:
    if exposed:
        yield Step(
            f"Agree on a time with the owners of what no patch shields: {_names(exposed)}.", assets.owners(exposed)
        )


def _changing(migration: Migration) -> Iterator[str]:
    if migration.losses:
        yield "Back the table up, since the rollback cannot bring all of its data back."
    yield from migration.forward.by_hand
    if migration.forward.statements:
        yield f"Run {PlanFile.MIGRATION}, and switch whatever writes to the table at the same time."
    if migration.bridge:
        yield f"Run {PlanFile.VIEW} and then {PlanFile.TEST}, which must return no rows."


def _merging(repo: Progress) -> Iterator[str]:
    if repo.findings.changed or repo.findings.leftovers:
        parts = {"the pull request": repo.findings.changed, "the edits by hand": repo.findings.leftovers}
        what = series([part for part, present in parts.items() if present])
        yield f"Merge {what} in {repo.repo}, before its models next run."


def _moving(exposed: Sequence[Asset], migration: Migration) -> Iterator[Step]:
    if exposed:
        meanwhile = f" Until then, a reader of the table can use {migration.bridge.name}." if migration.bridge else ""
        yield Step(f"Adapt {_names(exposed)} to the change.{meanwhile}", assets.owners(exposed))


def _closing(migration: Migration) -> Iterator[str]:
    yield "Ingest the table into DataHub. Cascade knows the change when it arrives, and follows it to the end."
    if migration.bridge:
        yield f"Drop the view {migration.bridge.name} once nothing reads it."


def _names(exposed: Sequence[Asset]) -> str:
    return series([asset.name for asset in exposed])
