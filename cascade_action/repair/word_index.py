"""Finds the files that have a word, so that a format parses only those."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from cascade_action.sql.text import WORD, has_word, lowered
from cascade_action.util.lazy import cached_property

_SCANS_BEFORE_INDEXING = 30  # about what indexing every word costs
_SPACED = re.sub(r"\W", " ", "".join(map(chr, range(128))))  # for `translate`
_SHARD = re.compile(r"\.`?(\w*?)_?(?:\d*\*`|(?<=_)\d*\*|20\d{6}\b|(?<=_)[{$])")


def longest_words(names: Iterable[str]) -> set[str]:
    """The word by which to search for each name, such as `orders` for `eu-orders`."""
    return {max(WORD.findall(name.lower()), key=len, default="") for name in names}


class WordIndex:
    def __init__(self, files: Mapping[str, bytes], paths: Iterable[str]) -> None:
        self.texts = {path: lowered(files[path]) for path in paths}
        self._scans = 0

    def having(self, words: Iterable[str]) -> set[str]:
        """The paths of the files with any of these words, which are in lower case."""
        return {path for word in words for path in (*self._having(word), *self._with_shards(word))}

    def _with_shards(self, word: str) -> list[str]:
        return [path for start, path in self._shard_names if word.startswith(start)]

    @cached_property
    def _shard_names(self) -> list[tuple[str, str]]:
        """The `events` of each `events_20*`, `events_20260101` or `events_{{ day }}`, with its path."""
        signs = ("`", "_20", "_*")
        found = ((_SHARD.findall(text), path) for path, text in self.texts.items() if any(s in text for s in signs))
        return [(start, path) for starts, path in found for start in set(starts)]

    def _having(self, word: str) -> list[str]:
        self._scans += 1
        if self._scans > _SCANS_BEFORE_INDEXING:
            return self._index.get(word, [])
        return [path for path, text in self.texts.items() if word in text and has_word(text, word)]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path, text in self.texts.items():
            for word in _words(text):
                index[word].append(path)
        return index


def _words(text: str) -> set[str]:
    """The text's words. ASCII is split, which is three times as fast as a search."""
    return set(text.translate(_SPACED).split() if text.isascii() else WORD.findall(text))
