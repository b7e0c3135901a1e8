"""Works out what each repository's issue should say. `comments` writes it, so that no pass waits for a forge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cascade_action import report
from cascade_action.analysis.snapshot import can_reach
from cascade_action.config.settings import RepoConfig, matches
from cascade_action.journal import key_of
from cascade_action.lifecycle.repo_issue import belongs_on_issue, is_held
from cascade_action.model.pull_request import Wording
from cascade_action.model.record import IncidentRecord
from cascade_action.model.urns import short_name
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.services import Services
from cascade_action.repair.word_index import WordIndex, longest_words


@dataclass(frozen=True)
class WantedIssue:
    incidents: tuple[str, ...]
    wording: Wording | None  # None if it is to be closed


def wanted_issue(repo: str, services: Services) -> WantedIssue | None:
    """None until a pass has worked it out."""
    return services.journal.cache.get(WantedIssue, f"issue in {repo}", services.repairs.version)


def plan_issue(repo: RepoConfig, repairs: CachedRepairs, records: Sequence[IncidentRecord], services: Services) -> None:
    """`records` are all that are open."""
    held = [each for each in records if is_held(each)]
    held = [each for each in held if can_reach(repo, each.incident.table_change, services.config.envs)]
    named = _named_in(repo, repairs, {each.id: each.dataset for each in held}, services) if held else ()
    listed = [each.incident for each in records if belongs_on_issue(each, repo.name, named)]
    wording = report.issue_wording(repo.name, listed, services.config.catalog_url) if listed else None
    if (wanted := WantedIssue(tuple(each.id for each in listed), wording)) != wanted_issue(repo.name, services):
        services.journal.cache.put(f"issue in {repo.name}", services.repairs.version, wanted)


def _named_in(repo: RepoConfig, repairs: CachedRepairs, datasets: Mapping[str, str], services: Services) -> set[str]:
    """The incidents, of those given with their datasets, whose table the repository builds or has the name of."""
    cache, group = services.journal.cache, f"holds named in {repo.name}"
    key = key_of(services.repairs.version, repairs.base.tree, *datasets)
    if (named := cache.get(list, group, key)) is None:
        index = WordIndex(repairs.snapshot.files, repairs.snapshot.files)
        words = {each: longest_words([short_name(urn).rpartition(".")[2]]) for each, urn in datasets.items()}
        named = [each for each, urn in datasets.items() if matches(urn, repo.datasets) or index.having(words[each])]
        cache.put(group, key, named)
    return set(named)
