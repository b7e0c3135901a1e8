"""Making a plan, and approving it."""

from contextlib import closing
from pathlib import Path

from cascade_action.app import runs, wiring
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.journal import Journal
from cascade_action.lifecycle.plans import approve
from cascade_action.model.incident import Incident
from cascade_action.model.plan import Plan
from cascade_action.plan.folder import write_folder
from cascade_action.plan.planning import Request, make_plan
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.report.plan import folder_name, plan_files
from cascade_action.util import clock


def write_plan(pipeline: PipelineFile, request: Request, out: Path | None) -> tuple[Plan, Path]:
    """The plan, and the folder that now holds its files."""
    plan = make_plan(request, pipeline.config, wiring.open_catalog(pipeline))
    folder = out or pipeline.config.state_dir / "plans" / folder_name(plan)
    write_folder(folder, plan_files(plan, pipeline.config.catalog_url))
    return plan, folder


def approve_plan(pipeline: PipelineFile, plan: Plan) -> Incident:
    """The plan as an incident, after the pass that opens its pull requests."""
    with closing(wiring.open_journal(pipeline.config)) as journal:
        incident = journal_plan(journal, plan.preview, clock.now())
        runs.sync(pipeline)
        return journal.find(incident).incident


def journal_plan(journal: Journal, preview: Incident, now: int) -> str:
    with journal.claim(wait=True):
        work = UnitOfWork(journal, now)
        history, incident = approve(work.history(preview.dataset), preview, now)
        work.update(history)
        work.save()
    return incident
