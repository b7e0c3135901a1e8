"""Narrows thousands of files down to those that may use a name, by their text and the macros and vars that they use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from cascade_action.repair.dbt.project.macros import Macro, words_of
from cascade_action.util.text import lossy_text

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
_TABLE_IN_VARIABLE = re.compile(r"(?:from|join)\s+\{\{-?\s*+(?!(?:ref|source|this)\b)")
_BUILDS_TEXT = re.compile(r"""~|["']\s*[+%]\s*["'(\w]|\+\s*["']|[|.]\s*(?:join|replace|format)\b|endset""")


def lowered(data: bytes) -> str:
    """Any file's text for searching, however large or wrongly encoded it is."""
    return lossy_text(data).lower()


def has_word(text: str, word: str) -> bool:
    """Both are in lower case."""
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def has_taken(text: str, old: str, new: str) -> bool:
    """Whether text that cannot be bound looks mended by hand: the new name replaces the old, or is aliased to it."""
    old, new = old.rpartition(".")[2], new.lower()
    was, now, gap = re.escape(old), re.escape(new), r"\W+(?:(?:as|alias|col)\W+)?"
    is_aliased = re.search(rf"\b(?:{now}{gap}{was}|{was}{gap}{now})\b", text) is not None
    return has_word(text, new) and (old == new or is_aliased or not has_word(text, old))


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
        return self._where(_computes_a_table)

    @cached_property
    def assembling_tables(self) -> set[str]:
        """The files that read a table out of a variable and also put strings together. Only rendering tells more."""
        reading = self._where(_TABLE_IN_VARIABLE.search)
        return reading and reading & self._where(_BUILDS_TEXT.search)

    def _where(self, holds: Callable[[str], object]) -> set[str]:
        """The files of whose text, or of whose macros' text, this holds."""
        own = {path for path, text in self._texts.items() if holds(text)}
        macros = [macro for macro in self._macros if holds(macro.definition.source.lower())]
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
