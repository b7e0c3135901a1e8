"""A configured repository, with its checkout and its forge."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence

from cascade_action.config.settings import Config, RepoConfig
from cascade_action.forge.factory import open_forge
from cascade_action.forge.protocol import WriteLog
from cascade_action.git.formatter import FormatterOutput, run_formatter
from cascade_action.git.merging import merged_file
from cascade_action.model.patch import FileEdit
from cascade_action.report.commit import prefixed_message


class HostedRepo:
    def __init__(self, repo: RepoConfig, config: Config, log: WriteLog | None = None) -> None:
        self.config = repo
        self.name = repo.name
        self.checkout, self.forge = open_forge(repo, config.state_dir, config.mode, log)
        self.siblings = [each for each in config.repos if each.url == repo.url and each.name != repo.name]

    def refresh(self) -> str:
        """Fetches, and returns the commit of the default branch."""
        return self.checkout.refresh(self.config.branch)

    def commit(self, parent: str, edits: Iterable[FileEdit], message: str, time: int) -> str:
        """Commits the edits on `parent`, with the repository's `commit_author` and `commit_prefix`."""
        files = {self._from_root(edit.path): edit.after for edit in edits}
        message = prefixed_message(self.config.commit_prefix, message)
        return self.checkout.commit(parent, files, message, time, self.config.commit_author)

    def run_formatter(self, parent: str, edits: Sequence[FileEdit]) -> FormatterOutput:
        """What `format_command` makes of these edits. Its settings and scripts are those of `parent`."""
        commit = self.commit(parent, edits, "Format", 0)
        return run_formatter(self.checkout, commit, [edit.path for edit in edits], self.config)

    def has_changed(self, paths: Iterable[str], old: str, new: str) -> bool:
        """Whether any of these files of the project differs between two commits."""
        return not set(self.checkout.changed_paths(old, new)).isdisjoint(map(self._from_root, paths))

    def merges_into(self, commit: str, base: str, edits: Sequence[FileEdit]) -> bool:
        """Whether merging one of Cascade's commits would make these edits of `base`, and no others."""
        checkout, wanted = self.checkout, {self._from_root(edit.path): edit.after for edit in edits}
        parent = checkout.parent(commit)
        if parent is None or (parent != base and not checkout.is_ancestor(parent, base)):
            return False
        if set(checkout.changed_paths(parent, commit)) != wanted.keys():
            return False
        moved = wanted.keys() & checkout.changed_paths(parent, base) if parent != base else ()
        ours, common = map(checkout.files, (base, parent)) if moved else ({}, {})
        theirs = {path: data for path, (entry, data) in checkout.written(parent, commit).items() if entry.is_file}
        return all(
            after == theirs.get(path)
            if path not in moved
            else path in ours and path in common and after == merged_file(ours[path], common[path], theirs[path])
            for path, after in wanted.items()
        )

    def has_lines_of(self, commit: str, base: str) -> bool:
        """Whether `base` has every line that a commit added, and where it added none, none that it removed."""
        checkout = self.checkout
        if not checkout.has(commit) or (parent := checkout.parent(commit)) is None:
            return False
        versions = [checkout.files(each) for each in (parent, commit, base)]
        for path in checkout.changed_paths(parent, commit):
            before, after, now = (Counter(map(bytes.strip, each.get(path, b"").splitlines())) for each in versions)
            added, removed = after - before, before - after
            if any(now[line] <= before[line] for line in added):
                return False
            if not added and any(now[line] >= before[line] for line in removed):
                return False
        return True

    def _from_root(self, path: str) -> str:
        return posixpath.normpath(self.config.prefix + path)
