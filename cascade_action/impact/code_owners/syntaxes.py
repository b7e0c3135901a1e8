"""Where each forge looks for CODEOWNERS, and what a line of it means there."""

import glob
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from cascade_action.impact.code_owners.patterns import ANY_FOLDERS, BadLine, Glob, Regex

_WORD = re.compile(r"(?:\\.|[^\s\\])+")  # a backslash keeps the next character, even a space
_BEFORE_COMMENT = re.compile(r"(?:\\.|[^#\\])*")
_ESCAPED = re.compile(r"\\(.)")
_EMAIL = r"[^@\s]+@[^@\s]+"
_EVERYTHING_BELOW = (ANY_FOLDERS, "*")
_LONGEST_PATTERN = 1_000


@dataclass(frozen=True)
class OwnerRule:
    """Within a section the last rule that matches counts, unless an exclusion matches. All sections count."""

    pattern: Glob | Regex
    owners: tuple[str, ...]  # `@login`, `@organisation/team`, `@@role` or an e-mail address
    section: str = ""
    is_exclusion: bool = False


class OwnerSyntax(ABC):
    """Reads one file, line by line."""

    places: ClassVar[tuple[str, ...]]  # the first that exists counts

    @abstractmethod
    def rule(self, line: str) -> OwnerRule | None:
        """For a stripped line that is neither empty nor a comment. Raises `BadLine`."""


class GitHubSyntax(OwnerSyntax):
    places = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
    _OWNER = re.compile(rf"@[\w-]+(/[\w.-]+)?|{_EMAIL}")

    def rule(self, line: str) -> OwnerRule:
        pattern, *owners = _words(_without_comment(line))
        if pattern.startswith(("!", "\\#")) or "[" in _ESCAPED.sub("", pattern):
            raise BadLine("GitHub has no `!`, `[ ]` or `\\#` in patterns")
        if wrong := [owner for owner in owners if not self._OWNER.fullmatch(owner)]:
            raise BadLine(f"{wrong[0]!r} is not @login, @organisation/team or an e-mail address")
        if not (parts := _parts(pattern)):
            raise BadLine("its pattern names no file; for all files, write `*`")
        above = () if "/" in pattern.rstrip("/") else (ANY_FOLDERS,)
        if pattern.endswith("/") or parts[-1] == ANY_FOLDERS:
            below: tuple[str, ...] = _EVERYTHING_BELOW
        else:  # a file or a folder; but unlike in .gitignore, `docs/*` does not reach into folders
            below = () if parts[-1] == "*" else (ANY_FOLDERS,)
        return OwnerRule(_glob(*above, *parts, *below), tuple(owners))


class GitLabSyntax(OwnerSyntax):
    places = ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
    _OWNER = re.compile(rf"@@?[\w.-]+(?:/[\w.-]+)*|{_EMAIL}")
    _HEADING = re.compile(r"\^?\[([^\]]+)\](?:\[\d*\])?(\s.*)?")

    def __init__(self) -> None:
        self._section = ""
        self._default_owners: tuple[str, ...] = ()

    def rule(self, line: str) -> OwnerRule | None:
        if heading := self._HEADING.fullmatch(line):
            self._section, self._default_owners = heading[1].lower(), self._owners((heading[2] or "").split())
            return None
        written, *words = _words(line)
        pattern = written.removeprefix("!").replace("[^", "[!")
        parts = [*(() if pattern.startswith("/") else [ANY_FOLDERS]), *_parts(pattern)]
        if pattern.endswith("/"):
            parts += _EVERYTHING_BELOW
        elif pattern.rpartition("/")[2] == ANY_FOLDERS:  # only `**/` reaches into folders
            parts[-1] = "*"
        elif not pattern:
            raise BadLine("it has no pattern")
        owners = self._owners(words) or self._default_owners
        return OwnerRule(_glob(*parts), owners, self._section, is_exclusion=written.startswith("!"))

    def _owners(self, words: list[str]) -> tuple[str, ...]:
        """GitLab passes over any other word, and knows no comment at the end of a line."""
        return tuple(word for word in (word.strip(",") for word in words) if self._OWNER.fullmatch(word))


class GiteaSyntax(OwnerSyntax):
    places = ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS")
    _OWNER = re.compile(r"@?[\w.-]+(/[\w.-]+)?")

    def rule(self, line: str) -> OwnerRule:
        pattern, *words = (_ESCAPED.sub(r"\1", word) for word in _words(_without_comment(line)))
        owners = tuple(f"@{word.removeprefix('@')}" for word in words if self._OWNER.fullmatch(word))
        if not owners:
            raise BadLine("it names no @login or @organisation/team")
        regex = Regex(f"^{pattern.removeprefix('!').removeprefix('/')}$", is_negated=pattern.startswith("!"))
        return OwnerRule(regex, owners, section=line)  # every rule that matches counts


SYNTAXES: dict[str, type[OwnerSyntax]] = {"github": GitHubSyntax, "gitlab": GitLabSyntax, "gitea": GiteaSyntax}


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line)
    return found.group() if found else line


def _words(line: str) -> list[str]:
    """The pattern, and then the others."""
    words = _WORD.findall(line)
    if not words or len(words[0]) > _LONGEST_PATTERN:
        raise BadLine(f"its pattern must have from 1 to {_LONGEST_PATTERN:,} characters")
    return words


def _parts(pattern: str) -> list[str]:
    return [_ESCAPED.sub(lambda found: glob.escape(found[1]), part) for part in pattern.split("/") if part]


def _glob(*parts: str) -> Glob:
    return Glob(tuple(each for part, run in groupby(parts) for each in ([part] if part == ANY_FOLDERS else run)))
