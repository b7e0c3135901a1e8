"""Talks to a repository's URL through git, and turns git's complaints into errors that say what to do."""

import re
from collections.abc import Callable, Collection, Mapping
from itertools import accumulate

from cascade_action.errors import CascadeError, Conflict, Refused, Unavailable
from cascade_action.git.command import Git, GitError, GitOutput

# The first pattern that fits a complaint decides. One that none fits may be the clone's own fault.
_MEANINGS: tuple[tuple[str, type[CascadeError], str], ...] = (
    (r"No space left|Disk quota exceeded", Unavailable, "a disk is full; free some space"),
    (r"couldn't find remote ref|not our ref", Refused, "check `branch`"),
    (r"returned error: 3\d\d", Refused, "it has moved; set `url` to its new address"),
    (r"returned error: (408|429|5\d\d)", Unavailable, "Cascade will try again"),
    (
        r"could not read (Username|Password)|Authentication failed|returned error: 40[13]|Permission denied \(",
        Refused,
        "check that the token or SSH key is current, and may read and write the repository's contents",
    ),
    (r"Host key verification failed", Refused, "add the host to ~/.ssh/known_hosts"),
    (
        r"repository .*not found|does not appear to be a git repository|is this a git repository",
        Refused,
        "check `url`, and that the token or SSH key may see the repository",
    ),
    (r"dubious ownership", Refused, "run Cascade as the repository's owner, or list it in git's `safe.directory`"),
    (
        r"unable to access|Could not read from remote|RPC failed|hung up|early EOF|unexpected disconnect",
        Unavailable,
        "check the network and `url`",
    ),
)
# Git often adds that the remote hung up, which would pass a damaged clone off as an outage.
_DAMAGE = re.compile(r"corrupt|object file .* is empty|bad (tree )?object|unable to read \w{40}|unresolved delta")
_LOST_RACE = re.compile(r"stale info|but expected|reference already exists|incorrect old value")
_BUSY = re.compile(r"\.lock'|failed to lock|unpacker error|remote failure|No space left|Internal Server Error")


class GitRemote:
    def __init__(self, url: str, token: Callable[[], str | None], user: str) -> None:
        self._url = url
        self._token = token
        self._user = user

    def fetch(self, git: Git, refs: Mapping[str, str]) -> None:
        """Fetches `refs`, which maps each local ref to its source."""
        options = ("--quiet", "--prune", "--no-tags", "--no-write-fetch-head")
        self._run(git, ("fetch", *options), [f"+{source}:{local}" for local, source in refs.items()])

    def has(self, git: Git, ref: str) -> bool:
        return bool(self._run(git, ("ls-remote",), [ref]).data)

    def branches(self, git: Git, pattern: str) -> list[str]:
        listing = self._run(git, ("ls-remote", "--heads"), [f"refs/heads/{pattern}"]).text
        return [line.partition("\trefs/heads/")[2] for line in listing.split("\n") if line]

    def push(self, git: Git, ref: str, commit: str | None, expected: str | None) -> None:
        """Moves `ref` from `expected` to `commit`, where None means absent. Being there already is success."""
        lease = f"--force-with-lease={ref}:{expected or ''}"
        output = self._run(git, ("push", "--porcelain", lease), [f"{commit or ''}:{ref}"], statuses=(0, 1))
        if output.status != 0:
            raise self._rejection(ref.removeprefix("refs/heads/"), output)

    def dry_run_push(self, git: Git, commit: str, prefix: str) -> None:
        """Raises what a push would, as far as can be known without sending anything."""
        for name in accumulate(prefix.split("/")[:-1], "{}/{}".format):
            if self.has(git, f"refs/heads/{name}"):
                raise Refused(f"{self._url} has a branch `{name}`, so git allows none under {prefix}; rename it")
        self._run(git, ("push", "--dry-run", "--force"), [f"{commit}:refs/heads/{prefix}probe"])

    def _run(self, git: Git, command: tuple[str, ...], refs: list[str], statuses: Collection[int] = (0,)) -> GitOutput:
        if self._url.lower().startswith(("http://", "https://")) and (token := self._token()):
            git = git.with_token(self._url, token, self._user)
        try:
            return git.run(*command, "--", self._url, *refs, statuses=statuses)
        except GitError as error:
            raise self._explained(command[0], error.complaint) from None

    def _rejection(self, branch: str, output: GitOutput) -> CascadeError:
        verdicts = [line.rpartition("\t")[2] for line in output.text.splitlines() if line.startswith("!")]
        if not verdicts or _DAMAGE.search(output.complaint):
            return self._explained("push", output.complaint)
        reason = f"{verdicts[0]}; {output.complaint}"
        if _LOST_RACE.search(reason):
            return Conflict(f"someone else has moved the branch {branch} at {self._url}")
        kind = Unavailable if _BUSY.search(reason) else Refused
        return kind(f"{self._url} did not accept the branch {branch}: {reason}")

    def _explained(self, command: str, complaint: str) -> CascadeError:
        if _DAMAGE.search(complaint):
            return GitError(command, complaint)
        for pattern, kind, advice in _MEANINGS:
            if re.search(pattern, complaint, re.IGNORECASE):
                action = "push to" if command == "push" else "read"
                return kind(f"cannot {action} {self._url}: {advice} (git said: {complaint})")
        return GitError(command, complaint)
