"""A change that has not happened yet: what it would touch, and how an approved one enters the journal."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.detect import apply_changes
from cascade_action.errors import CascadeError
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import AnalysedRepo, Limits, assess, describe, exposed, load_rules, score, table_lookup
from cascade_action.journal import Journal
from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.urns import short_name
from cascade_action.reconcile.demands import table_change
from cascade_action.reconcile.docket import Docket, digest
from cascade_action.reconcile.feeding import fed_changes
from cascade_action.reconcile.survey import Survey, findings
from cascade_action.repair import Suggest
from cascade_action.util import clock


def preview(
    config: Config, catalog: Catalog, dataset: str, changes: Sequence[Change], suggest: Suggest | None = None
) -> Incident:
    """Impact, risk and patches. It fetches the repositories, and writes to no journal, forge or catalog."""
    return preview_with_repositories(config, catalog, dataset, changes, suggest)[0]


def preview_with_repositories(
    config: Config, catalog: Catalog, dataset: str, changes: Sequence[Change], suggest: Suggest | None
) -> tuple[Incident, list[AnalysedRepo]]:
    subject = describe(catalog, [dataset])[dataset]
    before = subject.schema
    if not before:
        raise CascadeError(f"the catalog has no columns for {short_name(dataset)}")
    now, schemas = clock.now(), (before, apply_changes(before, changes))
    incident = Incident(digest(dataset, changes), dataset, now, now, State.PLANNED, "", schemas, tuple(changes))
    incident = replace(incident, platform=subject.platform)
    change, tables = table_change(incident), table_lookup(catalog, config.envs)

    remotes = [HostedRepo(repo, config) for repo in config.repos]
    surveys = [Survey(remote, remote.refresh(), tables, suggest) for remote in remotes]
    for _ in surveys:
        for survey in surveys:
            others = [other for other in surveys if other is not survey]
            survey.follow((change, *fed_changes(others, [incident], catalog, config.envs)))

    repositories = [survey.repository for survey in surveys]
    impact = assess(catalog, dataset, change, repositories, Limits(config.max_depth, config.max_assets))
    patched = any(survey.patch.edits for survey in surveys)
    risk = score(impact, changes, exposed(impact, change, repositories), load_rules(config.risk_rules), patched)
    progress = tuple(map(_progress, surveys))
    return replace(incident, impact=impact, risk=risk, progress=progress, announced=True), repositories


def announce(journal: Journal, previewed: Incident, now: int) -> str:
    """Makes an approved change an incident, whose pull requests the next pass opens. Returns its id."""
    with journal.claim(wait=True):
        docket = Docket(journal, now)
        for case in docket.history(previewed.dataset):
            if case.incident.announced and case.is_open:
                if case.incident.changes == previewed.changes:
                    return case.id
                raise CascadeError(
                    f"plan {case.id} for this table is still open; `cascade undo {case.id}` withdraws it"
                )
        before = previewed.schemas[0]
        docket.tracked(previewed.dataset).schema = docket.tracked(previewed.dataset).schema or before
        case = docket.open(previewed.dataset, now, before)
        # As answers, they make the change certain when it arrives.
        answers = {each.column: each.to for each in previewed.changes if each.kind in (Kind.RENAME, Kind.DROP)}
        case.amend(schemas=previewed.schemas, changes=previewed.changes, answers=answers, announced=True)
        case.amend(platform=previewed.platform)
        case.accepted, case.stale, case.due = True, False, now
        docket.note(case, "a person approved the plan")
        docket.save()
        return case.id


def _progress(survey: Survey) -> Progress:
    patch = survey.patch
    stage = Stage.PROPOSED if patch.edits else Stage.MANUAL if patch.leftovers else Stage.CLEAN
    return Progress(survey.remote.name, stage, survey.base, findings(patch))
