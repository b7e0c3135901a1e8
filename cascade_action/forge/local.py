"""The forge for a plain git remote: real branches, with each pull request's wording kept in `state_dir`."""

import logging
from collections.abc import Collection
from pathlib import Path

from cascade_action.errors import Refused
from cascade_action.forge.branches import Branches
from cascade_action.git.checkout import Checkout
from cascade_action.model.comment import Comment, Issue, Thread
from cascade_action.model.pull_request import BRANCH_PREFIX, PullRequest, PullState, Wording
from cascade_action.util.files import file_errors, write_whole

logger = logging.getLogger("datahub_actions.cascade")

_OTHERS = "branches/"


class LocalForge(Branches):
    """A pull request is open for as long as its branch exists."""

    _state = PullState.OPEN

    def __init__(self, checkout: Checkout, folder: Path, base: str) -> None:
        super().__init__(checkout)
        self._files = _BranchFiles(folder, checkout)
        self._base = base

    def find(self, branch: str) -> PullRequest | None:
        return self._pull(branch, self._base)

    def get(self, number: int) -> PullRequest:
        raise Refused(f"there is no pull request {number}: a forge of `type: local` has no numbered ones")

    def is_queued(self, pull: PullRequest) -> bool:
        return False

    def ensure_open(self, branch: str, base: str, wording: Wording) -> PullRequest:
        pull = self._pull(branch, base)
        if pull is None:
            raise Refused(f"cannot open a pull request for {branch}: there is no such branch")
        title = f"{'Draft: ' if wording.draft else ''}{wording.title}"
        self._files.ensure(branch, ".md", f"# {title}\n\n{wording.body.rstrip()}\n".encode(errors="replace"))
        return pull

    def ensure_closed(self, pull: PullRequest) -> None:
        logger.debug("%s counts as closed once the branch is deleted", pull.branch)

    def ensure_labels(self, pull: PullRequest, labels: Collection[str]) -> None:
        logger.debug("Labels for %s: %s", pull.branch, ", ".join(labels))

    def ensure_reviewers(self, pull: PullRequest, reviewers: Collection[str]) -> None:
        logger.debug("Reviewers for %s: %s", pull.branch, ", ".join(reviewers))

    def ensure_comment(self, pull: PullRequest, topic: str, body: str) -> None:
        logger.info("Comment for %s (%s): %s", pull.branch, topic, body)

    def comments(self, threads: Collection[Thread], since: int) -> list[Comment]:
        return []

    def discussion(self, pull: PullRequest, topic: str) -> tuple[str, list[Comment]]:
        return "", []

    def may_write(self, comment: Comment) -> bool:
        raise Refused("a forge of `type: local` knows no accounts")

    def ensure_reply(self, comment: Comment, body: str) -> None:
        raise Refused("a forge of `type: local` has no comments")

    def ensure_issue(self, wording: Wording, number: int | None) -> Issue | None:
        return None

    def ensure_issue_closed(self, issue: Issue, body: str) -> None:
        logger.debug("%s is on a forge that is no longer configured", issue.url)

    def ensure_status(self, commit: str, verdict: str, summary: str, details: str) -> None:
        logger.info("Verdict for %s: %s. %s", commit[:12], verdict, summary)

    def probe(self) -> list[str]:
        return self._checkout.probe(self._base)

    def _pull(self, branch: str, base: str) -> PullRequest | None:
        head = self.heads().get(branch)
        if head is None:
            return None
        return PullRequest(branch, self._files.path(branch, ".md").as_uri(), self._state, head=head, base=base)


class _BranchFiles:
    """The files in `state_dir` that stand for pull requests.

    The branch `cascade/NAME` has `NAME.SUFFIX`, and one under another prefix has `branches/PREFIX/NAME.SUFFIX`.
    """

    def __init__(self, folder: Path, checkout: Checkout) -> None:
        self._folder = folder.absolute()
        self._checkout = checkout

    def path(self, branch: str, suffix: str) -> Path:
        self._checkout.own_ref(branch)  # a valid branch name cannot lead out of the folder
        is_default = branch.startswith(BRANCH_PREFIX) and not branch.startswith(BRANCH_PREFIX + _OTHERS)
        name = branch.removeprefix(BRANCH_PREFIX) if is_default else _OTHERS + branch
        return self._folder / f"{name}{suffix}"

    def branches(self, suffix: str) -> list[str]:
        names = (path.relative_to(self._folder).as_posix() for path in self._folder.rglob(f"*{suffix}"))
        named = (name.removeprefix(_OTHERS) if name.startswith(_OTHERS) else BRANCH_PREFIX + name for name in names)
        return sorted(filter(self._checkout.is_own, (name.removesuffix(suffix) for name in named)))

    def read(self, branch: str, suffix: str) -> bytes | None:
        path = self.path(branch, suffix)
        with file_errors("read", path):
            return path.read_bytes() if path.exists() else None

    def ensure(self, branch: str, suffix: str, content: bytes) -> None:
        if self.read(branch, suffix) == content:
            return
        path = self.path(branch, suffix)
        with file_errors("write", path):
            write_whole(path, content)

    def remove(self, branch: str, suffix: str) -> None:
        path = self.path(branch, suffix)
        with file_errors("remove", path):
            path.unlink(missing_ok=True)
