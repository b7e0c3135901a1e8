"""The check's one comment on a pull request, and the `/cascade accept` that people write below it.

A run in CI has no journal, so the comment holds hidden notes: what it shows, and who has accepted what. A command
accepts what the comment showed when it was written, since every run reads the commands before it edits the comment.
"""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from cascade_action.check.acceptance import Fingerprints
from cascade_action.errors import Refused
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.forge.permissions import MOST_REFUSALS, why_not_allowed
from cascade_action.forge.text import marker
from cascade_action.lifecycle.command_lines import ACCEPT, command_lines
from cascade_action.model.check import LONGEST_REASON, Acceptance, Scope
from cascade_action.model.comment import Comment, Reply
from cascade_action.model.pull_request import PullRequest
from cascade_action.report.quoting import clip
from cascade_action.report.replies import reply_accepted, reply_refused

logger = logging.getLogger("datahub_actions.cascade")

_TOPIC = "check"
_NOTES = re.compile(r"[^\n]*\n<!-- cascade:notes:(\S+) -->")  # after the forge's own marker
_KEPT = 4  # acceptances of each scope, so that the notes leave room for the report
_NOTHING_SHOWN = {
    Scope.BREACHES: "the check showed nothing that can be accepted, which a broken consumer or model never is",
    Scope.GAPS: "the check showed no gaps to accept",
}


@dataclass(frozen=True)
class _Notes:
    shown: dict[Scope, str] = field(default_factory=dict)  # fingerprints
    given: tuple[Acceptance, ...] = ()
    newest: int = 0  # the id of the last command that was read
    refused: int = 0


class CheckThread:
    def __init__(self, remote: HostedRepo, pull: PullRequest) -> None:
        self._remote, self._pull = remote, pull
        own, comments = remote.forge.discussion(pull, _TOPIC)
        self._notes, self._replies = _notes_in(own), list[Reply]()
        self._read(comments)

    @property
    def acceptances(self) -> tuple[Acceptance, ...]:
        return self._notes.given

    def add(self, acceptances: Iterable[Acceptance]) -> None:
        given = [*self._notes.given, *acceptances]
        kept = (each for scope in Scope for each in [one for one in given if one.scope is scope][-_KEPT:])
        self._notes = replace(self._notes, given=tuple(dict.fromkeys(kept)))

    def ensure_comment(self, body: str, shown: Fingerprints) -> None:
        forge, earlier = self._remote.forge, self._notes.shown
        self._write(body, shown)
        if earlier and earlier != shown:
            # A command that came while this run worked was written under the earlier comment.
            self._read(forge.discussion(self._pull, _TOPIC)[1])
            self._write(body, shown)
        for reply in self._replies:
            try:
                forge.ensure_reply(reply.to, reply.body)
            except Refused as error:  # as on a locked thread
                logger.warning("Could not reply to %s: %s", reply.to.url, error)

    def _write(self, body: str, shown: Fingerprints) -> None:
        notes = replace(self._notes, shown=dict(shown))
        hidden = f"{marker('notes', TypeAdapter(_Notes).dump_json(notes).decode())}\n" if notes != _Notes() else ""
        self._remote.forge.ensure_comment(self._pull, _TOPIC, hidden + body)

    def _read(self, comments: list[Comment]) -> None:
        """To delete or edit a command takes it back."""
        commands = [(comment, lines) for comment in comments if (lines := command_lines(comment.body, ACCEPT))]
        standing = {"", *(comment.url for comment, _ in commands if not comment.edited)}
        self._notes = replace(self._notes, given=tuple(each for each in self._notes.given if each.url in standing))
        for comment, lines in commands:
            if comment.id > self._notes.newest:
                self._answer(comment, [self._acceptance(comment, line) for line in lines])
                self._notes = replace(self._notes, newest=comment.id)

    def _acceptance(self, comment: Comment, line: str) -> Acceptance:
        _, name, *words = line.split()
        scope = Scope.GAPS if name.lower().endswith("gaps") else Scope.BREACHES
        reason = clip(" ".join(words), LONGEST_REASON)
        return Acceptance(scope, comment.author, reason, self._notes.shown.get(scope, ""), comment.url)

    def _answer(self, comment: Comment, asked: list[Acceptance]) -> None:
        objection = (
            why_not_allowed(comment, self._remote.forge, self._remote.config.forge)
            or ("an edited comment does not count" if comment.edited else "")
            or next((_NOTHING_SHOWN[each.scope] for each in asked if not each.fingerprint), "")
        )
        if not objection:
            self.add(asked)
            said = [f"accepted the {scope} that the check showed" for scope in dict.fromkeys(e.scope for e in asked)]
            self._replies.append(Reply(comment, reply_accepted(comment.author, said)))
        elif self._notes.refused < MOST_REFUSALS:
            self._notes = replace(self._notes, refused=self._notes.refused + 1)
            self._replies.append(Reply(comment, reply_refused(comment.author, objection)))


def _notes_in(comment: str) -> _Notes:
    found = _NOTES.match(comment)
    try:
        return TypeAdapter(_Notes).validate_json(unquote(found[1])) if found else _Notes()
    except ValidationError:
        logger.warning("The notes in the check's comment are damaged, so earlier acceptances no longer count")
        return _Notes()
