"""Narrows thousands of files down to those that may use a name, by their text and the macros and vars that they use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from cascade_action.repair.contents.macros import Macro, words_of
from cascade_action.text import encoding_of

_SCANS_BEFORE_INDEXING = 40  # about what indexing every word costs
_WORD = re.compile(r"\w+")
_LITERALS = r"""(?:\s*(?:\w+\s*=\s*)?(?:'[^'{]*'|"[^"{]*"|\d+)\s*,?)*+\s*\)"""
_BUILT_NAME = r"""\s+(?:[\w."`]+\{\{|\{\{[^}]*(?:~|\}\}\w))"""
_COMPUTED_TABLE = [
    re.compile(pattern)
    for pattern in (
        rf"ref\s*\((?!{_LITERALS})",
        rf"source\s*\((?!{_LITERALS})",
        rf"from{_BUILT_NAME}",
        rf"join{_BUILT_NAME}",
        r"get_relation",
        r"information_schema",
        r"relation\.create",
    )
]


def lowered(data: bytes) -> str:
    """Any file's text for searching, however large or wrongly encoded it is."""
    return data.decode(encoding_of(data).codec, "replace").lower()


def has_word(text: str, word: str) -> bool:
    """Both are in lower case."""
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


class Search:
    def __init__(self, files: Mapping[str, bytes], macros: list[Macro], variables: list[tuple[str, object]]) -> None:
        self._texts = {path: lowered(data) for path, data in files.items()}
        self._indirect = [(macro.called_as, macro.words) for macro in macros]
        self._indirect += [({name.lower()}, words_of(str(value)[:100_000])) for name, value in variables]
        self._macros = macros
        self._scans = 0

    def text(self, path: str) -> str:
        """A model's, in lower case; empty for any other file."""
        return self._texts.get(path, "")

    def using(self, names: Iterable[str]) -> set[str]:
        """The files that have one of these names, or use a macro or var that does."""
        return {path for word in self.leading_to(names) for path in self._having(word)}

    def leading_to(self, names: Iterable[str]) -> list[str]:
        """These names, and those of the macros and vars that use them."""
        words = list({max(_WORD.findall(name.lower()), key=len, default="") for name in names})
        for word in words:
            for called_as, body in self._indirect:
                if word in body:
                    words += sorted(called_as.difference(words))
        return words

    @cached_property
    def computing_tables(self) -> set[str]:
        """The files that may read a table whose name is nowhere in their text."""
        own = {path for path, text in self._texts.items() if _computes_a_table(text)}
        macros = [macro for macro in self._macros if _computes_a_table(macro.definition.source.lower())]
        return own | self.using(name for macro in macros for name in macro.called_as)

    def _having(self, word: str) -> list[str]:
        self._scans += 1
        if self._scans > _SCANS_BEFORE_INDEXING:
            return self._index.get(word, [])
        return [path for path, text in self._texts.items() if word in text and has_word(text, word)]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path, text in self._texts.items():
            for word in set(_WORD.findall(text)):
                index[word].append(path)
        return index


def _computes_a_table(text: str) -> bool:
    return "{" in text and any(pattern.search(text) for pattern in _COMPUTED_TABLE)
