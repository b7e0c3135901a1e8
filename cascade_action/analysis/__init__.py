"""What a change would do: the patches, the impact and the risk. The daemon and every command ask `analyse`."""

from cascade_action.analysis.analyse import Analysis, analyse
from cascade_action.analysis.resolver import Ambiguous, Resolver
from cascade_action.analysis.snapshot import UPSTREAM_REPO, RepoAnalysis, RepoSnapshot, findings
