"""What one merged commit changed, by its migrations and by its models."""

import re
from collections import ChainMap
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from cascade_action.analysis.files import FileView
from cascade_action.check.candidate import Candidate, Files
from cascade_action.check.differences import Difference, edited, with_downstream
from cascade_action.check.revision import Revision
from cascade_action.model.change import Kind
from cascade_action.model.rename_evidence import NO_SUCCESSOR

# As SQL, SQLAlchemy, Django and Liquibase can fill a new column. A foreign key's ON UPDATE fills none.
_FILLS = re.compile(
    rb"(?<!\bon )\b(update|insert|merge|select)\b|\bas \(|runpython|computed|customchange|generatedfield", re.IGNORECASE
)


def standing_part(commit: Candidate, touched: Collection[str], now: Files) -> Candidate:
    """A commit as far as its files stand `now`. `touched` are all the paths that it changes.

    A revert leaves no migration to read: it deletes the file, or some of its lines. Such a file counts as it is now.
    """
    gone = {path for path in touched if path not in now}
    edited_since = (path for path in touched if path in now and path in commit.after)
    redone = {path: now[path] for path in edited_since if not _has_lines(now[path], of=commit.after[path])}
    files = ChainMap(redone, cast(dict[str, bytes], commit.after))
    after = FileView(files, {path: path for path in commit.after if path not in gone})
    return replace(commit, after=after, changed=tuple(path for path in commit.changed if path in after))


def rebuilt(
    commit: Candidate, base: Revision, head: Revision, altered: Sequence[Difference], wanted: Collection[str]
) -> dict[str, Difference]:
    """The nodes whose columns change, by id. Those downstream are read only if a `wanted` one may be among them."""
    paths = (base.project.used_paths | head.project.used_paths).intersection(map(commit.within, commit.changed))
    keys = [key for key, model in head.project.models.items() if model.path in paths]
    reached = [each for each in (*altered, *edited(base, head, {*paths, *keys})) if each.changes]
    is_plain = len(reached) == 1 and {reached[0].key} == set(wanted)
    if reached and not is_plain:
        reached = with_downstream(base, head, reached)
    # A column that is made in another way under a new name may still be the old one.
    return {each.key: with_drops(each, certain=False) for each in reached if each.changes}


def may_copy_values(migration: bytes) -> bool:
    """By its words alone, since a statement that fills a new column breaks nothing and so is no gap."""
    return _FILLS.search(migration) is not None


def with_drops(difference: Difference, certain: bool) -> Difference:
    """With each drop in doubt, unless it is `certain` and a statement makes it."""
    changes = (
        replace(each, certain=certain and each.certain and NO_SUCCESSOR not in each.evidence)
        if each.kind is Kind.DROP
        else each
        for each in difference.changes
    )
    return replace(difference, changes=tuple(changes))


def _has_lines(data: bytes, of: bytes) -> bool:
    return data == of or set(of.splitlines()) <= set(data.splitlines())
