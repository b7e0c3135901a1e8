"""What a change would do: the patches, the impact and the risk. The daemon and every command ask `analyse`."""

from cascade_action.analysis.analyse import Analysis, analyse
from cascade_action.analysis.resolver import Resolver
from cascade_action.analysis.snapshot import (
    UPSTREAM_REPO,
    RepoAnalysis,
    RepoSnapshot,
    fetch_snapshots,
    findings,
    snapshot_at,
)

__all__ = [
    "UPSTREAM_REPO",
    "Analysis",
    "RepoAnalysis",
    "RepoSnapshot",
    "Resolver",
    "analyse",
    "fetch_snapshots",
    "findings",
    "snapshot_at",
]
