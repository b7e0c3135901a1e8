"""What one proposal is to carry, and the words for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cascade_action import report
from cascade_action.analysis import findings
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.lifecycle.questions import supposing
from cascade_action.model.patch import Findings, Outcome, Patch, RunResult
from cascade_action.model.pull_request import Wording
from cascade_action.model.record import IncidentRecord
from cascade_action.reconcile.merge_order import is_too_early, merge_order
from cascade_action.reconcile.tasks import Needs
from cascade_action.report.repo_rules import with_repo_rules


@dataclass(frozen=True)
class Content:
    members: Sequence[IncidentRecord]  # those of its incidents that need edits here
    patch: Patch
    fingerprints: Mapping[str, str]
    asks: Mapping[str, str]  # as in `Proposal`
    among: Needs  # all that the repository needs of this kind

    @property
    def commit_message(self) -> str:
        """A question's reads as the repair that it is once merged."""
        records = (supposing(each, self.asks) if self.asks else each for each in self.members)
        return report.commit_message([record.incident for record in records], findings(self.patch))

    def wording(self, repo: RepoConfig, config: Config, built: RunResult) -> Wording:
        related, following = {}, defaultdict[str, list[Findings]](list)
        for other in (each for each in self.among.related if self.fingerprints.keys() & each.incidents):
            related[other.repo] = other.url
            following[other.repo] += (own for incident, own in other.following if incident in self.fingerprints)
        after, before = merge_order(repo.name, self.patch, self.among.follows, following)
        context = report.Context(
            strategy=repo.strategy or config.strategy,
            draft=self.patch.draft or is_too_early(self.patch, self.members) or built.outcome is Outcome.FAILED,
            catalog_url=config.catalog_url,
            related=tuple(sorted(related.items())),
            merge_after=after,
            merge_before=before,
            has_comments=repo.forge.type != "local",
        )
        incidents, found = [each.incident for each in self.members], replace(findings(self.patch), built=built)
        if self.asks:
            wording = report.question_wording(repo.name, incidents, found, context)
        else:
            wording = report.pull_request_wording(repo.name, incidents, found, context)
        return with_repo_rules(wording, repo.commit_prefix, self.patch.unformatted)
