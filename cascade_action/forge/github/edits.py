"""Finds the comments that were edited within the second in which they were written.

REST gives times in whole seconds, so there such a comment looks untouched. GraphQL says whether it was ever edited.
"""

import logging
from collections.abc import Collection, Sequence

from cascade_action.errors import Refused
from cascade_action.forge.github.api import GitHubApi
from cascade_action.forge.github.replies import CommentNodes
from cascade_action.forge.rest.replies import IssueComment
from cascade_action.util.groups import batches

logger = logging.getLogger("datahub_actions.cascade")

_QUERY = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on IssueComment { id lastEditedAt } } }"
_MOST_IDS = 100


class CommentEdits:
    def __init__(self, api: GitHubApi) -> None:
        self._api = api
        self._known: dict[tuple[str, str | None], bool] = {}  # by node and body, so each text is asked about once

    def among(self, comments: Collection[IssueComment]) -> set[int]:
        """The ids of those that were edited though their times do not show it."""
        doubtful = {(c.node_id, c.body): c.id for c in comments if c.node_id and c.updated_at == c.created_at}
        new = [node for node, body in doubtful if (node, body) not in self._known]
        edited = {node for batch in batches(new, _MOST_IDS) for node in self._ask(batch)}
        self._known = {key: self._known.get(key, key[0] in edited) for key in doubtful}
        return {doubtful[key] for key, is_edited in self._known.items() if is_edited}

    def _ask(self, nodes: Sequence[str]) -> list[str]:
        try:
            return [node.id for node in self._api.graphql(_QUERY, CommentNodes, ids=nodes).nodes if node.last_edited_at]
        except Refused as error:
            logger.warning("Only their times tell whether %d comments were edited: %s", len(nodes), error)
            return []
