"""Searches a repository for a table and a column, and looks closely only at the files that have both names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cascade_action.model.change import TableChange
from cascade_action.model.patch import Coverage, Leftover
from cascade_action.repair.data_checks import CheckKind, check_kind
from cascade_action.repair.text_search.checks import check_lines, finding, is_named_after, suite_names
from cascade_action.repair.text_search.index import FileIndex, words_in
from cascade_action.repair.text_search.selection import FileSelection
from cascade_action.repair.text_search.terms import SearchTerms
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import MEGABYTE, lossy_text

LARGEST_FILE = 5 * MEGABYTE
FOUND = "a search of this file's text finds it here"
_TOO_LARGE = "too large"


@dataclass
class _Unclaimed:
    """The files that no format claims, by what the search does with them."""

    searched: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)  # of Great Expectations, which need not name their tables
    reasons: Counter[str | None] = field(default_factory=Counter)  # None counts the files that are searched


class TextSearch:
    """Searches `files`, by path from the repository's root. `claimed` are those of a format. Reads none until asked."""

    def __init__(self, files: Mapping[str, bytes], claimed: Collection[str]) -> None:
        self._files = files
        self._claimed = set(claimed)

    def leftovers(
        self, changes: Sequence[TableChange], aliases: Mapping[str, frozenset[str]] | None = None
    ) -> tuple[Leftover, ...]:
        """One for each unclaimed file and each breaking change that it may feel. `aliases` are by table."""
        candidates: defaultdict[str, list[SearchTerms]] = defaultdict(list)
        breaking = [(table, change) for table in changes for change in table.changes if change.breaking]
        for table, change in breaking:
            wanted = SearchTerms(table, change, (aliases or {}).get(table.table, frozenset()))
            for path in (*_naming(self._unclaimed_index, wanted), *self._unclaimed.too_large, *self._suites(wanted)):
                candidates[path].append(wanted)
        found = {leftover for path in sorted(candidates) for leftover in self._search(path, candidates[path])}
        return tuple(sorted(found, key=lambda each: (each.path, each.line, each.reason, each.causes)))

    def claimed_with_any(self, *names: str) -> set[str]:
        return self._claimed_index.having(*names)

    def claimed_with_both(self, wanted: SearchTerms) -> set[str]:
        """The claimed files that have the table and the column, one of which may be behind an alias."""
        index = self._claimed_index
        return _naming(index, wanted) | index.among(index.having(wanted.table_name), *wanted.column_aliases)

    @property
    def coverage(self) -> Coverage:
        reasons = self._unclaimed.reasons
        passed_over = sorted((reason, count) for reason, count in reasons.items() if reason)
        return Coverage(as_text=reasons[None], passed_over=tuple(passed_over))

    @cached_property
    def _selection(self) -> FileSelection:
        return FileSelection(self._files)

    @cached_property
    def _unclaimed(self) -> _Unclaimed:
        found, selection = _Unclaimed(), self._selection
        for path in (path for path in self._files if path not in self._claimed):
            reason = selection.reason_by_path(path) or selection.reason_by_content(data := self._files[path])
            if not reason and len(data) > LARGEST_FILE:
                reason = _TOO_LARGE
                found.too_large.append(path)
            elif not reason:
                found.searched.append(path)
                found.suites += [path] * (check_kind(path, lossy_text(data)) is CheckKind.EXPECTATIONS)
            found.reasons[reason] += 1
        return found

    @cached_property
    def _unclaimed_index(self) -> FileIndex:
        return FileIndex(self._files, self._unclaimed.searched)

    @cached_property
    def _claimed_index(self) -> FileIndex:
        """It leaves out a file that is too large, which its format reports."""
        selection = self._selection
        paths = [path for path in self._files if path in self._claimed and not selection.reason_by_path(path)]
        return FileIndex(
            self._files, paths, lambda data: len(data) <= LARGEST_FILE and not selection.reason_by_content(data)
        )

    def _search(self, path: str, changes: Sequence[SearchTerms]) -> Iterator[Leftover]:
        text = lossy_text(self._files[path])
        if path in self._unclaimed.too_large:
            text, limit = text.lower(), f"the limit of {LARGEST_FILE // MEGABYTE} MB"
            for wanted in changes:
                if all(word in text for word in words_in(f"{wanted.table_name} {wanted.change.column}")):
                    yield wanted.leftover(path, 1, f"this file, over {limit} for a search, may read it")
            return
        kind = check_kind(path, text)
        for wanted in changes:
            for line in (check_lines(kind, path, text, wanted) if kind else wanted.lines(path, text))[:1]:
                yield wanted.leftover(path, line, finding(kind) if kind else FOUND)

    def _suites(self, wanted: SearchTerms) -> Iterator[str]:
        """Those that are called after the table, or that another file names beside it, as a checkpoint does."""
        index, suites = self._unclaimed_index, self._unclaimed.suites
        for path in index.among(suites, wanted.change.column) if wanted.change.column else suites:
            text = lossy_text(self._files[path]).lower()
            beside = index.having(*suite_names(path, text)) & index.having(wanted.table_name)
            if beside.difference(suites) or is_named_after(path, text, wanted.table_name):
                yield path


def _naming(index: FileIndex, wanted: SearchTerms) -> set[str]:
    """The files that have the table, under any of its names, and the column."""
    found = index.having(wanted.table_name, *wanted.table_aliases)
    return index.among(found, wanted.change.column) if wanted.change.column else found
