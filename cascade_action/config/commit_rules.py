"""The settings that say how a repository wants its commits and branches."""

import re
from typing import Annotated

from pydantic import AfterValidator

_AUTHOR = re.compile(r"([^<>]+)<([^<>\s@]+@[^<>\s@]+)>")
_BRANCH_PREFIX = re.compile(r"(?!refs/|.*(\.\.|\.lock/|\./))(\w[\w.+-]*/)*\w[\w.+-]*[/_-]")
_COMMIT_PREFIX_LENGTH = 40  # which leaves room within every forge's limit on titles
_BRANCH_PREFIX_LENGTH = 80  # and within a file's name, as which git stores a branch


def _author(author: str) -> str:
    found = _AUTHOR.fullmatch(author.strip())
    if not (found and found.group().isprintable()):
        raise ValueError("give a name and an address, such as `Data Bot <data-bot@example.com>`")
    return f"{found[1].strip()} <{found[2]}>"


def _commit_prefix(prefix: str) -> str:
    prefix = prefix.strip()
    if not prefix.isprintable() or len(prefix) > _COMMIT_PREFIX_LENGTH:
        raise ValueError(f'give one line of at most {_COMMIT_PREFIX_LENGTH} characters, such as `"fix(dbt):"`')
    return prefix


def _branch_prefix(prefix: str) -> str:
    if len(prefix) > _BRANCH_PREFIX_LENGTH or not _BRANCH_PREFIX.fullmatch(prefix):
        raise ValueError(
            f"give the start of a branch's name, such as `bot/`: up to {_BRANCH_PREFIX_LENGTH} letters, digits "
            "and `._+-/` that end in `/`, `-` or `_`"
        )
    return prefix


def _format_command(command: str) -> str:
    # File names are appended to it. After `;` or on a line of their own, they would be run as a program.
    if not command.strip() or command.rstrip().endswith((";", "&", "|")):
        raise ValueError("give a command that the names of files can follow, such as `sqlfluff fix`")
    return command.strip()


FormatCommand = Annotated[str, AfterValidator(_format_command)]
CommitAuthor = Annotated[str, AfterValidator(_author)]
CommitPrefix = Annotated[str, AfterValidator(_commit_prefix)]
BranchPrefix = Annotated[str, AfterValidator(_branch_prefix)]
