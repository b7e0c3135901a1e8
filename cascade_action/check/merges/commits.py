"""What one merged commit changed, by its migrations and by its models."""

import re
from collections import ChainMap
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from cascade_action.analysis.files import FileView
from cascade_action.check.candidate import Candidate, Files
from cascade_action.check.differences import Difference, edited, with_downstream
from cascade_action.check.migrations.file_kinds import other_engine
from cascade_action.check.revision import Revision
from cascade_action.detect import in_order
from cascade_action.git.history import name_pattern
from cascade_action.model.change import Change, Kind, Retyping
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
    base: Revision, head: Revision, paths: Collection[str], altered: Sequence[Difference], wanted: Collection[str]
) -> dict[str, Difference]:
    """Those of the `wanted` nodes whose columns change, by id. `paths` are the files that name such a column.

    Comparing all of a large project takes minutes, so each step is taken only if the one before leaves a doubt.
    """
    listed = (_by_names(key, base, head) for key in wanted if key in base.nodes and key in head.nodes)
    found = {each.key: each for each in listed if each.changes}
    found |= {each.key: each for each in edited(base, head, [head.nodes[key].key for key in found]) if each.changes}
    if not all(map(_is_plain, found.values())):
        named = [node.key for node in head.nodes.values() if node.path in paths]
        if starts := [each for each in (*altered, *edited(base, head, named)) if each.renamed]:
            reached = with_downstream(base, head, starts)
            found |= {each.key: each for each in reached if each.key in found and each.changes}
    # A column that is made in another way under a new name may still be the old one.
    return {key: with_drops(each, certain=False) for key, each in found.items()}


def may_copy_values(migration: bytes) -> bool:
    """By its words alone, since a statement that fills a new column breaks nothing and so is no gap."""
    return _FILLS.search(migration) is not None


def for_engine(commit: Candidate, dialect: str) -> Candidate:
    """Without the files for another engine, whose tables may have the same names."""

    def own(paths: Sequence[str]) -> tuple[str, ...]:
        return tuple(path for path in paths if not other_engine(path, dialect))

    return replace(commit, changed=own(commit.changed), changed_otherwise=own(commit.changed_otherwise))


def rewritten_columns(columns: Collection[str], changes: Sequence[Change], unjudged: Sequence[str]) -> tuple[str, ...]:
    """Those that a retype computes, or that are named in the `unjudged` texts: the migrations that have a gap."""
    computed = {each.column for each in changes if each.retyping is Retyping.UNKNOWN and not each.was}
    computed |= {each.to or "" for each in changes if each.kind is Kind.RENAME and each.column in computed}
    named = (name for name in columns if any(re.search(name_pattern([name]), text, re.I) for text in unjudged))
    return tuple(sorted({*computed, *named}))


def with_drops(difference: Difference, certain: bool) -> Difference:
    """With each drop in doubt, unless it is `certain` and a statement makes it."""
    changes = (
        replace(each, certain=certain and each.certain and NO_SUCCESSOR not in each.evidence)
        if each.kind is Kind.DROP
        else each
        for each in difference.changes
    )
    return replace(difference, changes=tuple(changes))


def _by_names(key: str, base: Revision, head: Revision) -> Difference:
    """A node's columns that go and come, without any rename."""
    old, new = ({output.name.lower() for output in side.outputs(key).columns} for side in (base, head))
    went, came = (Change(Kind.DROP, name) for name in old - new), (Change(Kind.ADD, name) for name in new - old)
    return Difference(base.nodes[key].relation, head.nodes[key].path, key, changes=in_order((*went, *came)))


def _is_plain(difference: Difference) -> bool:
    """Whether no column goes but by a certain rename."""
    gone = (each for each in difference.changes if each.kind in (Kind.DROP, Kind.RENAME))
    return all(each.column.lower() in difference.renamed for each in gone)


def _has_lines(data: bytes, of: bytes) -> bool:
    return data == of or set(of.splitlines()) <= set(data.splitlines())
