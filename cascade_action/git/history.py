"""The commits that a branch has gained, and a text search of their diffs."""

import re
from collections.abc import Collection
from typing import NamedTuple

from cascade_action.git.command import Git

_MOST_COMMITS = 2000
_MOST_NAMES = 200  # with more, to search takes longer than to read every commit
_PULL_REQUEST = re.compile(  # as GitHub, Gitea and GitLab word a merge or a squash
    r"\AMerge pull request (?:#|'.*' \(#)(\d+)|\A.*\(#(\d+)\)$|^See merge request \S+!(\d+)$", re.MULTILINE
)


class Merge(NamedTuple):
    """A commit of the branch itself: a merge commit, a squash, or one commit of a rebase or a push."""

    commit: str
    parent: str
    time: int
    paths: tuple[str, ...]  # the files in which the search found something


def merges(git: Git, head: str, names: Collection[str], since: int, after: str) -> list[Merge]:
    """Those that add or remove a line with one of the names, the oldest first.

    A commit without a parent, such as the oldest of a shallow clone, shows no change and is left out.
    """
    limits = (f"--max-count={_MOST_COMMITS}", f"--max-age={max(since // 1000, 0)}", "--min-parents=1")
    span = (head, f"^{after}") if after else (head,)
    listing = git.run("rev-list", "--first-parent", "--timestamp", "--parents", *limits, *span, "--").text
    rows = {commit: (parent, int(time) * 1000) for time, commit, parent, *_ in map(str.split, listing.splitlines())}
    if not rows:
        return []
    pairs = "".join(f"{commit} {parent}\n" for commit, (parent, _) in reversed(rows.items()))
    search = ("--regexp-ignore-case", "-G", name_pattern(names)) if len(names) <= _MOST_NAMES else ()
    found: dict[str, list[str]] = {}
    for record in git.run("diff-tree", "--stdin", "-r", "-z", "--name-only", *search, stdin=pairs.encode()).records:
        if record in rows and record not in found:
            found[record] = []
        else:
            found[next(reversed(found))].append(record)
    return [Merge(commit, *rows[commit], tuple(paths)) for commit, paths in found.items()]


def pull_request_of(message: str) -> str:
    """The number that a commit's message gives; empty if it gives none, as after a rebase."""
    found = _PULL_REQUEST.search(message)
    return next(filter(None, found.groups())) if found else ""


def name_pattern(names: Collection[str]) -> str:
    """Each name as another layer may spell it: `shop_user_id` as `shopUserId`, or as Django's field `shop_user`."""
    parts = (re.findall(r"[^\W_]+", name.rpartition(".")[2].lower().removesuffix("_id")) for name in sorted(names))
    return "|".join(".?".join(each) or "." for each in parts)
