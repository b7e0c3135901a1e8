"""A worker's reading of its repository's merged commits, kept in the cache until a new commit could add to it."""

from cascade_action.errors import Failures, Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.journal import key_of
from cascade_action.reconcile.repo_work import RepoWork
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import MergesRead, ReadMerges
from cascade_action.util import metrics

_KEPT = 1000  # answers, since those of incidents that are over stay until then


def last_read(repo: str, services: Services) -> MergesRead:
    return services.journal.cache.get(MergesRead, f"merges in {repo}", services.repairs.version) or MergesRead()


def read_merges(repo: HostedRepo, task: ReadMerges, services: Services, work: RepoWork) -> None:
    """History that cannot be read only leaves the question open, and so is no outage."""
    from cascade_action.check.merges import MergeReader  # most changes are certain, and never need it

    head, last, failures = task.base.commit, last_read(repo.name, services), Failures()
    if len(last.found) > _KEPT or not _still_holds(last, repo, head):
        last = MergesRead()
    queries = [each for each in task.queries if key_of(each) not in last.found]
    names, found = set(last.names), dict.fromkeys(map(key_of, queries), ()) | dict(last.found)
    if queries:
        metrics.MERGE_READINGS.inc()
        with failures.boundary(repo.name):
            reader = MergeReader(repo.config, repo.checkout, head, services.config, services.catalog)
            answers, searched = reader.read(queries)
            names, found = names | searched, found | {key_of(query): own for query, own in answers.items()}
    if isinstance(error := failures.get(repo.name), Unavailable):
        raise error
    if error:
        work.load(incidents := sorted({each.incident for each in queries}))
        work.note(incidents, f"the merges of {repo.name}, which may show a rename, could not be read: {error}")
        work.save()
    names |= {name for query in queries for name in query.names}
    read = MergesRead(head, tuple(sorted(names)), found)
    services.journal.cache.put(f"merges in {repo.name}", services.repairs.version, read)


def _still_holds(last: MergesRead, repo: HostedRepo, head: str) -> bool:
    if last.commit in ("", head):
        return True
    return repo.checkout.is_ancestor(last.commit, head) and not repo.checkout.merges(
        head, last.names, after=last.commit
    )
