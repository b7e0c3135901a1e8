"""What a pull request's description says beside the incidents and the patch."""

from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.model.change import Strategy
from cascade_action.model.incident import Incident
from cascade_action.report.options import Channel


@dataclass(frozen=True)
class Context:
    strategy: Strategy
    draft: bool = False
    catalog_url: str | None = None
    related: tuple[tuple[str, str], ...] = ()  # repository name and pull request URL
    merge_after: tuple[str, ...] = ()  # repositories whose pull requests merge first
    merge_before: tuple[str, ...] = ()  # those whose pull requests drop a column that this one stops reading
    has_comments: bool = False  # whether Cascade takes commands in comments on this forge

    def channel(self, incidents: Sequence[Incident]) -> Channel:
        if not self.has_comments:
            return Channel.SHELL
        return Channel.COMMENT if len(incidents) == 1 else Channel.COMMENT_WITH_ID
