"""Reads one repository's comments for commands, answers them, and keeps its issue up to date.

It has a claim and a client of its own, so that no pass and no build keeps an answer waiting. A comment's decisions and
its reply are journalled together, and then the reply is sent: so each is acted on once, and answered once.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from cascade_action import report
from cascade_action.config.settings import RepoConfig
from cascade_action.errors import Failures, Refused
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.forge.permissions import MOST_REFUSALS, why_not_allowed
from cascade_action.lifecycle.command_lines import command_lines, is_addressed
from cascade_action.lifecycle.commands import decisions_in
from cascade_action.lifecycle.decisions import described
from cascade_action.model.comment import Comment, CommentLog, Reply, Thread, WatchedThread
from cascade_action.model.record import HumanDecision
from cascade_action.reconcile.repo_issues import wanted_issue
from cascade_action.reconcile.services import Services
from cascade_action.report.replies import reply_accepted, reply_refused
from cascade_action.util import clock
from cascade_action.util.clock import DAY, HOUR
from cascade_action.util.digest import digest

logger = logging.getLogger("datahub_actions.cascade")

_FIRST_LOOK_BACK = DAY
_WATCHED_AFTER = 3 * DAY  # all is over, so that a late command is at least told so


class CommentReconciler:
    def __init__(self, repo: RepoConfig, services: Services) -> None:
        self.name = repo.name
        self._config, self._services, self._journal = repo.forge, services, services.journal
        self._forge = HostedRepo(repo, services.config, services.journal.forge_writes).forge
        self._log = CommentLog(repo.name, 0)
        self._reported = Failures()

    def read(self) -> None:
        """Leaves the decisions for the next pass."""
        self._run(self._read, self._send_replies)

    def update_issue(self) -> None:
        if self._config.issue:
            self._run(self._update_issue)

    def _run(self, *steps: Callable[[], None]) -> None:
        """A failure is logged when it is new, and the next call tries again."""
        with self._journal.claim(wait=False, repo=f"{self.name} comments") as claimed:
            for step in steps if claimed else ():
                self._log = self._journal.comment_log(self.name) or CommentLog(self.name, _cursor(_FIRST_LOOK_BACK))
                failures, last = Failures(), self._reported.pop(step.__name__, None)
                with failures.boundary(step.__name__):
                    step()
                for error in (each for each in failures.values() if type(each) is not type(last)):
                    logger.warning("The comments or the issue in %s have to wait: %s", self.name, error)
                self._reported |= failures

    def _read(self) -> None:
        since, current = _cursor(HOUR), {each.thread: each for each in self._current_threads()}
        self._save(threads=_with_threads(self._log.threads, *current.values()))
        threads = [each.thread for each in self._log.threads]
        for comment in self._forge.comments(threads, self._log.since) if threads else ():
            if str(comment.id) not in self._log.handled and is_addressed(comment.body):
                self._handle(comment, command_lines(comment.body))
        # A merged pull request still takes commands about what it left open.
        still_open = self._journal.open_among({incident for each in self._log.threads for incident in each.incidents})
        since = max(since, self._log.since)
        seen = (
            replace(each, last_open=since)
            if each.thread in current or still_open.intersection(each.incidents)
            else each
            for each in self._log.threads
        )
        self._save(
            since=since,
            threads=tuple(each for each in seen if each.last_open > since - _WATCHED_AFTER),
            handled={comment: time for comment, time in self._log.handled.items() if time >= since - HOUR},
        )

    def _current_threads(self) -> Iterator[WatchedThread]:
        known = {each.thread: each for each in self._log.threads}
        for proposal in self._journal.proposals(dry_run=False, repo=self.name):
            if proposal.pull and proposal.pull.number:
                last = known.get(thread := Thread(proposal.pull.number))
                yield replace(last or WatchedThread(thread, ()), incidents=proposal.incidents, branch=proposal.branch)

    def _handle(self, comment: Comment, lines: Sequence[str]) -> None:
        watched = next(each for each in self._log.threads if each.thread == comment.thread)
        decisions: Sequence[HumanDecision] = ()
        if objection := why_not_allowed(comment, self._forge, self._config):
            watched = replace(watched, refused=watched.refused + 1)
            reply = reply_refused(comment.author, objection) if watched.refused <= MOST_REFUSALS else ""
        else:
            decisions, reply = self._decided(comment, lines, watched)
        logger.info("%s: %s", comment.url, reply or "refused")
        self._save(
            decisions,
            threads=_with_threads(self._log.threads, watched),
            handled={**self._log.handled, str(comment.id): comment.time},
            unsent=self._log.unsent + ((Reply(replace(comment, body=""), reply),) if reply else ()),
        )

    def _decided(self, comment: Comment, lines: Sequence[str], on: WatchedThread) -> tuple[list[HumanDecision], str]:
        if comment.edited:  # others can edit it too, so its author may not have written the command
            return [], reply_refused(comment.author, "an edited comment does not count")
        if not lines:
            return [], reply_refused(
                comment.author, "a command needs an empty line between it and a quote, list or tag"
            )
        proposals = self._journal.proposals(dry_run=False, repo=self.name)
        proposal = next((each for each in proposals if each.branch == on.branch), None)
        records, failures = {each.id: each for each in self._journal.records(on.incidents)}, Failures()
        with failures.boundary(comment.url):
            decisions = decisions_in(comment, lines, list(records.values()), proposal)
            said = dict.fromkeys(described(each, records[each.incident]) for each in decisions)
            return decisions, reply_accepted(comment.author, list(said))
        return [], reply_refused(comment.author, str(failures[comment.url]))

    def _send_replies(self) -> None:
        for reply in self._log.unsent:
            try:
                self._forge.ensure_reply(reply.to, reply.body)
            except Refused as error:  # as on a locked thread, where waiting would not help
                logger.warning("Could not reply to %s: %s", reply.to.url, error)
            self._save(unsent=self._log.unsent[1:])

    def _update_issue(self) -> None:
        log, wanted = self._log, wanted_issue(self.name, self._services)
        if wanted is None or (wording := digest(wanted.wording) if wanted.wording else "") == log.issue_wording:
            return
        issue, threads = log.issue, log.threads
        if wanted.wording:
            issue = self._forge.ensure_issue(wanted.wording, issue.number if issue else None)
        elif issue:
            self._forge.ensure_issue_closed(issue, report.issue_closed())
        if issue and wanted.incidents:
            threads = _with_threads(
                threads, WatchedThread(Thread(issue.number, is_issue=True), wanted.incidents, last_open=log.since)
            )
        self._save(issue=issue, issue_wording=wording, threads=threads)

    def _save(self, decisions: Sequence[HumanDecision] = (), **changes: Any) -> None:
        if (log := replace(self._log, **changes)) != self._log:
            with self._journal.transaction() as transaction:
                transaction.save_comment_log(log, decisions)
            self._log = log


def _with_threads(threads: Sequence[WatchedThread], *new: WatchedThread) -> tuple[WatchedThread, ...]:
    return tuple({each.thread: each for each in (*threads, *new)}.values())


def _cursor(back: int) -> int:
    """A whole hour, so that the request stays the same and the forge can answer "not modified" for free.

    It lies well back, since the forge has a clock of its own, and may list a comment late.
    """
    return (clock.now() - back) // HOUR * HOUR
