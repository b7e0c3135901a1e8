"""Finds a repository's CODEOWNERS, and the owners and reviewers that it gives."""

import logging
import posixpath
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from cascade_action.config.settings import RepoConfig
from cascade_action.impact.code_owners.patterns import BadLine, Paths
from cascade_action.impact.code_owners.syntaxes import SYNTAXES, OwnerRule, OwnerSyntax
from cascade_action.model.impact import Asset
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import MEGABYTE, lossy_text

logger = logging.getLogger("datahub_actions.cascade")

_LARGEST = 3 * MEGABYTE  # GitHub's limit
_SECONDS = 5  # of processor time for one question
_WARNINGS = 10


class CodeOwners:
    """It reads nothing until it is asked. `files` are the whole repository's; other paths start at `project_dir`."""

    def __init__(self, files: Mapping[str, bytes], repo: RepoConfig) -> None:
        self._files, self._repo = files, repo
        self._known: dict[str, tuple[str, ...]] = {}
        self._warnings = 0

    def of(self, paths: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """Each file's owners as they are written there, such as `@acme/data`."""
        from_root = {path: posixpath.normpath(self._repo.prefix + path) for path in paths}
        if (new := set(from_root.values()) - self._known.keys()) and self._rules:
            self._known |= self._look_up(new)
        return {path: self._known.get(full, ()) for path, full in from_root.items()}

    def supplied(self, assets: Collection[Asset]) -> tuple[Asset, ...]:
        """The assets, with owners for those that have none and are a file of this repository."""
        files = {
            each.urn: each.file for each in assets if each.file and each.repo == self._repo.name and not each.owners
        }
        owners = self.of(files.values())
        return tuple(replace(each, owners=owners[files[each.urn]]) if each.urn in files else each for each in assets)

    def reviewers(self, assets: Iterable[Asset], edited: Iterable[str], logins: Mapping[str, str]) -> list[str]:
        """The catalog's owners of the assets here that are in `logins`, and the code owners of other edited files."""
        here = (asset for asset in assets if asset.repo == self._repo.name)
        in_catalog = [asset for asset in here if any(owner.startswith("urn:") for owner in asset.owners)]
        unowned = set(edited).difference(asset.file for asset in in_catalog)
        owners = {owner for asset in in_catalog for owner in asset.owners}.union(*self.of(unowned).values())
        return sorted({login for owner in owners if (login := logins.get(owner) or _login(owner))})

    def _look_up(self, wanted: Collection[str]) -> dict[str, tuple[str, ...]]:
        paths, deadline = Paths(wanted), time.thread_time() + _SECONDS
        deciding: dict[str, dict[str, OwnerRule]] = {path: {} for path in wanted}  # by path and section
        for number, rule in list(self._rules.items()):
            if time.thread_time() > deadline:
                self._warn(f"gives no owners, as matching it takes more than {_SECONDS} seconds")
                self._rules.clear()
                return {}
            try:
                for sections in (deciding[path] for path in rule.pattern.matching(paths)):
                    if not sections.setdefault(rule.section, rule).is_exclusion:
                        sections[rule.section] = rule
            except BadLine as problem:
                self._skip(number, problem)
                del self._rules[number]
        return {
            path: tuple(dict.fromkeys(owner for rule in own.values() if not rule.is_exclusion for owner in rule.owners))
            for path, own in deciding.items()
        }

    @cached_property
    def _source(self) -> tuple[str, type[OwnerSyntax]] | None:
        """The file's path and syntax. For a plain git remote, the place tells the forge."""
        forge = self._repo.forge.type
        syntaxes = [SYNTAXES[forge]] if forge in SYNTAXES else SYNTAXES.values()
        return next(((place, each) for each in syntaxes for place in each.places if place in self._files), None)

    @cached_property
    def _rules(self) -> dict[int, OwnerRule]:
        """By the number of their line."""
        if self._source is None:
            return {}
        place, syntax = self._source
        if len(content := self._files[place]) > _LARGEST:
            self._warn(f"is not read, as it is larger than {_LARGEST // MEGABYTE} MB")
            return {}
        return dict(self._parsed(lossy_text(content), syntax()))

    def _parsed(self, text: str, syntax: OwnerSyntax) -> Iterator[tuple[int, OwnerRule]]:
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            try:
                if line and not line.startswith("#") and (rule := syntax.rule(line)):
                    yield number, rule
            except BadLine as problem:
                self._skip(number, problem)

    def _skip(self, number: int, problem: BadLine) -> None:
        self._warnings += 1
        if self._warnings <= _WARNINGS:
            self._warn(f"has a line {number} that is skipped: {str(problem)[:200]}")

    def _warn(self, what: str) -> None:
        assert self._source
        _warn_once(f"{self._source[0]} in {self._repo.name} {what}")


def _login(owner: str) -> str:
    """`ada` for `@ada`. Empty for a URN, an e-mail address and a role, of which no forge asks a review."""
    return owner[1:] if owner.startswith("@") and not owner.startswith("@@") else ""


@lru_cache(maxsize=256)
def _warn_once(text: str) -> None:
    # Cached, since each pass reads the file anew.
    logger.warning("%s", text)
