"""Indexes a repository's words once, and looks closely only at the files that have both names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cascade_action.model.change import TableChange
from cascade_action.model.patch import Coverage, Leftover
from cascade_action.repair.data_checks import CheckKind, check_kind
from cascade_action.repair.text_search.checks import check_lines, finding, is_named_after, suite_names
from cascade_action.repair.text_search.code import SHARDED
from cascade_action.repair.text_search.selection import FileSelection
from cascade_action.repair.text_search.terms import SearchTerms
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import MEGABYTE, lossy_text

LARGEST_FILE = 5 * MEGABYTE
FOUND = "a search of this file's text finds it here"
_TOO_LARGE = "too large"
_SPACED = re.sub(r"\W", " ", "".join(map(chr, range(128))))  # for `translate`


@dataclass
class _WordIndex:
    paths: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by word
    too_large: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)  # of Great Expectations, which need not name their tables
    reasons: Counter[str | None] = field(default_factory=Counter)  # None counts the files that are searched

    def having(self, *names: str) -> set[str]:
        """The paths of the files that have all the words of any of these names."""
        having = ([set(self.paths.get(word, ())) for word in _words(name)] for name in names)
        return {path for sets in having if sets for path in set.intersection(*sets)}

    def naming(self, wanted: SearchTerms) -> set[str]:
        """Those that have the table, under any of its names, and the column."""
        found = self.having(wanted.table_name, *wanted.table_aliases)
        return found & self.having(wanted.change.column) if wanted.change.column else found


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
            for path in (
                *self._unclaimed_index.naming(wanted),
                *self._unclaimed_index.too_large,
                *self._suites(wanted),
            ):
                candidates[path].append(wanted)
        found = {leftover for path in sorted(candidates) for leftover in self._search(path, candidates[path])}
        return tuple(sorted(found, key=lambda each: (each.path, each.line, each.reason, each.causes)))

    def claimed_with_any(self, *names: str) -> set[str]:
        return self._claimed_index.having(*names)

    def claimed_with_both(self, wanted: SearchTerms) -> set[str]:
        """The claimed files that have the table and the column, one of which may be behind an alias."""
        index = self._claimed_index
        return index.naming(wanted) | (index.having(wanted.table_name) & index.having(*wanted.column_aliases))

    @property
    def coverage(self) -> Coverage:
        reasons = self._unclaimed_index.reasons
        passed_over = sorted((reason, count) for reason, count in reasons.items() if reason)
        return Coverage(as_text=reasons[None], passed_over=tuple(passed_over))

    @cached_property
    def _selection(self) -> FileSelection:
        return FileSelection(self._files)

    @cached_property
    def _unclaimed_index(self) -> _WordIndex:
        return self._index(path for path in self._files if path not in self._claimed)

    @cached_property
    def _claimed_index(self) -> _WordIndex:
        """The words of the formats' files. Its `too_large` is not used, as a format reports such a file of its own."""
        return self._index(path for path in self._files if path in self._claimed)

    def _index(self, paths: Iterable[str]) -> _WordIndex:
        index, selection = _WordIndex(), self._selection
        for path in paths:
            reason = selection.reason_by_path(path) or selection.reason_by_content(data := self._files[path])
            if not reason and len(data) > LARGEST_FILE:
                reason = _TOO_LARGE
                index.too_large.append(path)
            elif not reason:
                for word in _words(text := lossy_text(data)):
                    index.paths[word].append(path)
                index.suites += [path] * (check_kind(path, text) is CheckKind.EXPECTATIONS)
            index.reasons[reason] += 1
        return index

    def _search(self, path: str, changes: Sequence[SearchTerms]) -> Iterator[Leftover]:
        text = lossy_text(self._files[path])
        if path in self._unclaimed_index.too_large:
            text, limit = text.lower(), f"the limit of {LARGEST_FILE // MEGABYTE} MB"
            for wanted in changes:
                if all(word in text for word in _words(f"{wanted.table_name} {wanted.change.column}")):
                    yield wanted.leftover(path, 1, f"this file, over {limit} for a search, may read it")
            return
        kind = check_kind(path, text)
        for wanted in changes:
            for line in (check_lines(kind, path, text, wanted) if kind else wanted.lines(path, text))[:1]:
                yield wanted.leftover(path, line, finding(kind) if kind else FOUND)

    def _suites(self, wanted: SearchTerms) -> Iterator[str]:
        """Those that are called after the table, or that another file names beside it, as a checkpoint does."""
        index = self._unclaimed_index
        for path in (
            index.having(wanted.change.column).intersection(index.suites) if wanted.change.column else index.suites
        ):
            text = lossy_text(self._files[path]).lower()
            beside = index.having(*suite_names(path, text)) & index.having(wanted.table_name)
            if beside.difference(index.suites) or is_named_after(path, text, wanted.table_name):
                yield path


def _words(text: str) -> set[str]:
    """With `orders` for BigQuery's `orders_*` and `orders_20*`."""
    text = re.sub(r"\\[nrt]", " ", text).lower()
    words = set(text.translate(_SPACED).split() if text.isascii() else re.findall(r"\w+", text))  # the first is faster
    return words.union(SHARDED.findall(text)) if re.search(r"_\d*\*", text) else words
