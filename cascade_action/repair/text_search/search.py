"""Indexes a repository's words once, and looks closely only at the files that have both names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.patch import Coverage, Leftover
from cascade_action.repair.text_search.code import code_of
from cascade_action.repair.text_search.names import column_use, table_mentions
from cascade_action.repair.text_search.selection import FileSelection
from cascade_action.util.text import MEGABYTE, lossy_text

LARGEST_FILE = 5 * MEGABYTE
_TOO_LARGE = "too large"


@dataclass
class _WordIndex:
    paths: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by word
    too_large: list[str] = field(default_factory=list)
    reasons: Counter[str | None] = field(default_factory=Counter)  # None counts the files that are searched


class TextSearch:
    """Searches `files`, by path from the repository's root, but for those in `accounted`. Reads none until asked."""

    def __init__(self, files: Mapping[str, bytes], accounted: Collection[str]) -> None:
        self._files = files
        self._accounted = accounted

    def leftovers(self, changes: Sequence[TableChange]) -> tuple[Leftover, ...]:
        """One for each file and each breaking change that it may feel, by path and line."""
        candidates: defaultdict[str, list[tuple[TableChange, Change]]] = defaultdict(list)
        breaking = [(table, change) for table in changes for change in table.changes if change.breaking]
        for table, change in breaking:
            having = [set(self._index.paths.get(word, ())) for word in _wanted(table, change)]
            for path in (*(set.intersection(*having) if having else ()), *self._index.too_large):
                candidates[path].append((table, change))
        found = {leftover for path in sorted(candidates) for leftover in self._search(path, candidates[path])}
        return tuple(sorted(found, key=lambda each: (each.path, each.line, each.reason, each.causes)))

    @property
    def coverage(self) -> Coverage:
        passed_over = sorted((reason, count) for reason, count in self._index.reasons.items() if reason)
        return Coverage(as_text=self._index.reasons[None], passed_over=tuple(passed_over))

    @cached_property
    def _index(self) -> _WordIndex:
        index, selection, accounted = _WordIndex(), FileSelection(self._files), set(self._accounted)
        for path in (path for path in self._files if path not in accounted):
            reason = selection.reason_by_path(path) or selection.reason_by_content(data := self._files[path])
            if not reason and len(data) > LARGEST_FILE:
                reason = _TOO_LARGE
                index.too_large.append(path)
            elif not reason:
                for word in _words(lossy_text(data)):
                    index.paths[word].append(path)
            index.reasons[reason] += 1
        return index

    def _search(self, path: str, changes: Sequence[tuple[TableChange, Change]]) -> Iterator[Leftover]:
        if path in self._index.too_large:
            text, limit = lossy_text(self._files[path]).lower(), f"the limit of {LARGEST_FILE // MEGABYTE} MB"
            for table, change in changes:
                if all(word in text for word in _wanted(table, change)):
                    reason = f"{_happened(table, change)}, and this file, over {limit} for a search, may read it"
                    yield Leftover(path, 1, reason, table.causes)
            return
        code = code_of(path, self._files[path])
        for table, change in changes:
            if mentions := table_mentions(code, table.table):
                offset = column_use(code, table.table, mentions, change) if change.column else mentions[0]
                if offset is not None:
                    reason = f"{_happened(table, change)}, and a search of this file's text finds it here"
                    yield Leftover(path, code.count("\n", 0, offset) + 1, reason, table.causes)


def _wanted(table: TableChange, change: Change) -> set[str]:
    return _words(f"{table.table.rpartition('.')[2]} {change.column}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", text).lower()))


def _happened(table: TableChange, change: Change) -> str:
    column = f"{table.table}.{change.column}"
    if change.kind is Kind.RENAME:
        return f"{column} is now {change.to}" if change.certain else f"{column} is gone (perhaps now {change.to})"
    if change.kind is Kind.RETYPE:
        return f"{column} now has the type {change.to}"
    return f"{column if change.column else table.table} was dropped"
