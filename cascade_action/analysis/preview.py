"""A change that has not happened yet, as the incident that it would be. Nothing is written."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.analysis.analyse import Analysis, analyse
from cascade_action.analysis.fetching import fetch_snapshots
from cascade_action.analysis.open_changes import open_changes
from cascade_action.analysis.resolver import Resolver
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.detect import apply_changes
from cascade_action.errors import CascadeError
from cascade_action.impact import describe
from cascade_action.model.change import Change, DatasetChange
from cascade_action.model.incident import Incident, Stage, State
from cascade_action.model.urns import short_name
from cascade_action.repair import Suggest
from cascade_action.util import clock
from cascade_action.util.digest import digest


def preview(
    config: Config, catalog: Catalog, dataset: str, changes: Sequence[Change], suggest: Suggest | None = None
) -> tuple[Incident, Analysis]:
    facts, now = describe(catalog, [dataset])[dataset], clock.now()
    if not facts.schema:
        raise CascadeError(f"the catalog has no columns for {short_name(dataset)}")
    schemas = facts.schema, apply_changes(facts.schema, changes)
    incident = Incident(digest(dataset, changes), dataset, now, now, State.PLANNED, "", schemas, tuple(changes))
    incident = replace(incident, platform=facts.platform, is_planned=True)
    change = DatasetChange(dataset, incident.table_change, (incident.table_change,))
    change = open_changes(config, catalog).with_lagging_readers(change)

    snapshots, unread = fetch_snapshots(config.repos, config, Resolver(catalog, config).tables, suggest)
    analysis = analyse([change], snapshots, catalog, config, unread)
    impact = analysis.impact(change)
    risk = analysis.risk(incident.table_change, impact, analysis.exposed(change, impact))
    return replace(incident, impact=impact, risk=risk, progress=tuple(analysis.progress(Stage.PROPOSED))), analysis
