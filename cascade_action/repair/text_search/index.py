"""Which of a repository's files have which words."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from cascade_action.repair.text_search.code import SHARDED
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

_SPACED = re.sub(r"\W", " ", "".join(map(chr, range(128))))  # for `translate`
_SCANS_BEFORE_INDEXING = 5  # about what indexing every word costs


class FileIndex:
    """The words of the files at `paths`. One whose contents `is_searched` refuses has none."""

    def __init__(
        self, files: Mapping[str, bytes], paths: Sequence[str], is_searched: Callable[[bytes], bool] = bool
    ) -> None:
        self._files, self._paths, self._is_searched = files, paths, is_searched
        self._scanned: dict[str, list[str]] = {}  # by word
        self._words_of = cache(self._read_words)

    def having(self, *names: str) -> set[str]:
        """The paths of the files that have all the words of any of these names."""
        longest = (max(words, key=len) for words in map(words_in, names) if words)
        return self.among((path for word in longest for path in self._may_have(word)), *names)

    def among(self, paths: Iterable[str], *names: str) -> set[str]:
        """As `having`, for some of the files."""
        wanted = [words for words in map(words_in, names) if words]
        return {path for path in paths if any(words <= self._words_of(path) for words in wanted)}

    def _may_have(self, word: str) -> list[str]:
        if word not in self._scanned and len(self._scanned) < _SCANS_BEFORE_INDEXING:
            self._scanned[word] = [path for path in self._paths if word in lossy_text(self._files[path]).lower()]
        return self._scanned[word] if word in self._scanned else self._index.get(word, [])

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        return grouped((word, path) for path in self._paths for word in self._read_words(path))

    def _read_words(self, path: str) -> set[str]:
        return words_in(lossy_text(data)) if self._is_searched(data := self._files[path]) else set()


def words_in(text: str) -> set[str]:
    """In lower case, and with `orders` for BigQuery's `orders_*` and `orders_20*`."""
    text = re.sub(r"\\[nrt]", " ", text).lower()
    words = set(text.translate(_SPACED).split() if text.isascii() else re.findall(r"\w+", text))  # the first is faster
    return words.union(SHARDED.findall(text)) if re.search(r"_\d*\*", text) else words
