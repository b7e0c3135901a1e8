"""The order in which a migration is carried out, and whose each step is."""

from collections.abc import Iterator, Sequence

from cascade_action.model.change import Kind, move_among
from cascade_action.model.impact import Impact
from cascade_action.model.incident import Incident, Progress
from cascade_action.model.plan import Migration, PlanFile, Step, patch_file
from cascade_action.plan.view_ddl import one_by_one
from cascade_action.plan.views import DependentView
from cascade_action.report import assets, sections
from cascade_action.report.merge_order import goes_first, in_merge_order
from cascade_action.report.words import series


def steps(preview: Incident, migration: Migration, views: Sequence[DependentView] = ()) -> Iterator[Step]:
    """Patches merge before a drop. After any other change, since they use what it brings."""
    impact, bridge = preview.impact or Impact(), migration.bridge
    protected = {risk.urn for risk in preview.risk.assets if risk.shielded} if preview.risk else set()
    exposed = [asset for asset in impact.assets if asset.urn not in protected and asset.repo is None]
    names = series([asset.name for asset in exposed])
    repos = in_merge_order(preview.progress)
    early = [each for each in repos if goes_first(each.findings, preview.changes)]
    late = [each for each in repos if each not in early]
    owners = {each.repo: assets.owners(asset for asset in impact.assets if asset.repo == each.repo) for each in repos}

    if any(change.kind is not Kind.RETYPE for change in preview.changes):
        old = "table" if move_among(preview.changes) else "columns"
        yield Step(f"Mark the old {old} as deprecated: ingest {PlanFile.DEPRECATION} into DataHub.", impact.owners)
    if impact.gaps:
        yield Step(f"Look for readers that Cascade could not see: {'; '.join(impact.gaps[:3])}.", impact.owners)
    yield from (Step(text, owners[each.repo]) for each in repos for text in _preparing(each, each in early))
    if exposed:
        yield Step(f"Agree on a time with the owners of what no repair protects: {names}.", assets.owners(exposed))
    if views:
        yield Step(_about_views(views), tuple(dict.fromkeys(owner for view in views for owner in view.owners)))

    when = "and let its models run before you go on"
    yield from (Step(text, owners[each.repo]) for each in early for text in _merging(each, when))
    yield from (Step(text, impact.owners) for text in _changing(migration))

    yield from (Step(text, owners[each.repo]) for each in late for text in _merging(each, "before its models next run"))
    if exposed:
        meanwhile = f" Until then, a reader of the table can use {bridge.name}." if bridge else ""
        yield Step(f"Adapt {names} to the change.{meanwhile}", assets.owners(exposed))
    ingest = "Ingest the table into DataHub. Cascade knows the change when it arrives, and follows it to the end."
    yield Step(ingest, impact.owners)
    if bridge:
        yield Step(f"Drop the view {bridge.name} once nothing reads it.", impact.owners)


def _about_views(views: Sequence[DependentView]) -> str:
    edited = [view.name for view in views if view.new_query]
    return (
        f"Agree on a time with the owners of the views that are in the way. "
        f"The change drops {one_by_one(views[::-1])}, and makes them again in the opposite order."
        + (f" Review the new definition of {series(edited)} in {PlanFile.MIGRATION}." if edited else "")
    )


def _preparing(repo: Progress, is_early: bool) -> Iterator[str]:
    if repo.findings.changed:
        review = f"Review the pull request in {repo.repo} ({patch_file(repo.repo)})."
        yield review if is_early else f"{review} Do not merge it yet."
    if repo.findings.leftovers:
        yield f"Prepare edits by hand in {repo.repo}: {series([*map(sections.place, repo.findings.leftovers)])}."


def _changing(migration: Migration) -> Iterator[str]:
    if migration.losses:
        yield "Back the table up, since the rollback cannot bring all of its data back."
    yield from migration.forward.by_hand
    if migration.forward.statements:
        yield f"Run {PlanFile.MIGRATION}, and switch whatever writes to the table at the same time."
    if migration.bridge:
        yield f"Run {PlanFile.VIEW} and then {PlanFile.TEST}, which must return no rows."


def _merging(repo: Progress, when: str) -> Iterator[str]:
    parts = {"the pull request": repo.findings.changed, "the edits by hand": repo.findings.leftovers}
    if what := series([part for part, present in parts.items() if present]):
        yield f"Merge {what} in {repo.repo}, {when}."
