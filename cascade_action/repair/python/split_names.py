"""Finds a table's name that is not written in one piece, as in `f"raw.stg_{name}"` or `"stg_" + name`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.code.sources import module_name
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_SEAM = r"""["'][\s\\]*+[rf]{0,2}["']"""  # between adjacent literals
_BEFORE_VALUE = r"""\{|%[s(]|["']\s*\+"""
_AFTER_VALUE = r"""(?:\}|[%)]s|\+\s*[rf]{0,2}["'])"""
_BEFORE_END = re.compile(r"""\b(\w++)["'{%]""")  # of a literal's text, or before a value
_AFTER_START = re.compile(r"""(?:["'}]|[%)]s)(\w+)""")
_JOINT = r"\}_\{|s_%[s(]"  # between two values
_HAS_JOINT = re.compile(rf"""{_JOINT}|["']_["']\s*(?:\+|\.join)""")


class SplitNames:
    def __init__(self, program: Program) -> None:
        self._program, self._texts = program, program.sources.words.texts
        self.files = cache(self._files)

    def literals(self, table: str) -> Iterator[LiteralId]:
        """The literals that become part of a string with the table's name. Adjacent ones count as one."""
        halves, program = _halves(table), self._program
        heads, tails = ("|".join(re.escape(pair[side]) for pair in halves) for side in (0, 1))
        part = (
            rf"(?<!\w)(?:{heads})_?(?:\Z|[{{%])|(?:\A|\}}|[%)]s)_?(?:{tails})(?!\w)|{_JOINT}|\A_\Z|{re.escape(table)}"
        )
        for path in sorted(self.files(table)):
            for literal in program.literals(path, re.compile(part, re.IGNORECASE)):
                with suppress(CannotTell):  # its module cannot be followed, so the name is not seen
                    if any(has_word(use.text.lower(), table) for use in program.uses(literal).uses):
                        yield literal

    def _files(self, table: str) -> set[str]:
        """Those that join a half of the name to something, if both halves are written out. It parses nothing."""
        found = set[str]()
        for head, tail in _halves(table):
            some, others = self._heads.get(re.split(r"\W", head)[-1]), self._tails.get(re.split(r"\W", tail)[0])
            if some and others:
                first, last = re.escape(head), re.escape(tail)
                start = rf"{first}(?<!\w{first})"  # a pattern that begins with its text is the quickest to search for
                joined = re.compile(rf"{start}_?(?:{_BEFORE_VALUE}|{_SEAM}_?{last})|{_AFTER_VALUE}_?{last}(?!\w)")
                found.update(path for path in some | others if joined.search(self._texts[path]))
                found.update(self._with_joint(some, others) if f"{head}_{tail}" == table else ())
        return found

    @cached_property
    def _heads(self) -> dict[str, set[str]]:
        return self._index(_BEFORE_END)

    @cached_property
    def _tails(self) -> dict[str, set[str]]:
        return self._index(_AFTER_START)

    def _index(self, pattern: re.Pattern[str]) -> dict[str, set[str]]:
        """The files by each word that the pattern finds, so that the many tables of a walk share one search."""
        words = ((word.strip("_"), path) for path, text in self._texts.items() for word in set(pattern.findall(text)))
        return {word: set(paths) for word, paths in grouped(words).items()}

    def _with_joint(self, *homes: set[str]) -> Iterator[str]:
        """The files that join two values as `f"{layer}_{name}"` does, and have each half or may import it."""
        modules = [{module_name(path).lower() for path in paths} for paths in homes]
        for path, text in self._texts.items():
            near = (
                path in own or any(has_word(text, e) for e in names) for own, names in zip(homes, modules, strict=True)
            )
            if _HAS_JOINT.search(text) and all(near):
                yield path


def _halves(table: str) -> list[tuple[str, str]]:
    pairs = ((table[:index].rstrip("_"), table[index:].lstrip("_")) for index in range(1, len(table)))
    return [pair for pair in dict.fromkeys(pairs) if all(pair)]
