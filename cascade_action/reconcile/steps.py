"""One pass of the worker."""

from cascade_action.reconcile.alerts import send_alerts
from cascade_action.reconcile.confirmer import Confirmer
from cascade_action.reconcile.inbox import apply_decisions
from cascade_action.reconcile.incident_failures import IncidentFailures
from cascade_action.reconcile.incidents import IncidentReconciler
from cascade_action.reconcile.repositories import Repositories
from cascade_action.reconcile.requester import Requester
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.unit_of_work import UnitOfWork
from cascade_action.reconcile.walks import KnownWalks
from cascade_action.reconcile.write_back import write_back


def run_pass(services: Services, requester: Requester, now: int, everything: bool = False) -> set[str]:
    """Does what is due at `now`, and returns the repositories that it went on without.

    With `everything`, nothing waits for its timer or its back-off.
    """
    work = UnitOfWork(services.journal, now)
    apply_decisions(work)
    repos = Repositories(services, work, requester, everything)
    failures = IncidentFailures(work)
    confirmer = Confirmer(services, work, failures)
    incidents = IncidentReconciler(services, work, KnownWalks(services, repos.catalog), failures)
    incidents.load(everything)

    repos.fetch()
    confirmer.reverse_late_merges()
    confirmer.take_merged_answers(repos.took_up)
    confirmer.confirm(repos.adoption, repos.read_merges)
    incidents.choose_active()
    repos.mark_unverifiable(incidents.required())

    # Only the impact shows that a new incident merely follows from another. The repairs are then made without it.
    analysed = incidents.required()
    analysis = repos.analyse(analysed)
    incidents.find_impact(analysis, repos.basis)
    if incidents.tell_copies(confirmer.confirmed):  # and it alone shows which tables are loaded from a changed one
        confirmer.confirm(repos.adoption, repos.read_merges)
        analysis = repos.analyse(analysed := incidents.required())
        incidents.find_impact(analysis, repos.basis)
    incidents.hand_over_to_copies()
    incidents.drop_derived(analysis)
    incidents.follow_dropped_views(analysis)
    if (required := incidents.required()) != analysed:
        analysis = repos.analyse(required)
    repos.analyse_suggested(incidents.suggested())

    # Risk depends on which pull requests open and pass, and they state it and name each other. Hence two rounds.
    for reword in (False, True):
        incidents.weigh(analysis)
        repos.propose(analysis, incidents.required(), reword)
    incidents.weigh(analysis)
    incidents.mention_twins(analysis, confirmer.confirmed)
    incidents.drop_old_removals()
    concluded = incidents.conclude()
    repos.plan_issues()
    repos.finish()

    write_back(concluded, work, services)
    send_alerts(concluded, work, services)
    incidents.schedule(concluded, repos.busy)
    return repos.busy
