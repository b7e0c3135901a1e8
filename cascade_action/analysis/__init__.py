"""What a change would do: the patches, the impact and the risk. The daemon and every command ask `analyse`."""

from cascade_action.analysis.analyse import Analysis, analyse, may_concern, may_reach
from cascade_action.analysis.repo_repair import RepoChanges, RepoRepair
from cascade_action.analysis.resolver import Ambiguous, Resolver
from cascade_action.analysis.snapshot import UPSTREAM_REPO, RepoAnalysis, RepoSnapshot, findings, is_only_for
from cascade_action.impact import by_cause
