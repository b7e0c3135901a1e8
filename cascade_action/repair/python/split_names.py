"""Finds a table's name that no one literal has in one piece, as in `f"raw.stg_{name}"` or `"stg_" + name`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.word_index import WordIndex
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word

_SEAM = r"""["'](?:[\s\\]*+(?:\+[\s\\]*+)?[rfb]{0,2}["'])"""  # between two literals
_BEFORE_VALUE = r"""\{|%[s(]|["']\s*\+"""
_AFTER_VALUE = r"""(?:\}|[%)]s|\+\s*[rf]{0,2}["'])"""
_JOINT = re.compile(r"""\}_\{|s_%[s(]|["']_["']\s*(?:\+|\.join)""")
_MAY_BE_JOINT = re.compile(r"\}_\{|s_%[s(]|\A_\Z")
_READS = re.compile(r"\bselect\b|table|\.[hs]ql\b")


@lru_cache(maxsize=256)
def files_with_parts(index: WordIndex, table: str) -> frozenset[str]:
    """Those that join a part of the name to something, if the rest of it is written out too. It parses nothing."""
    found = set[str]()
    for head, tail in _halves(table):
        start, end = rf"(?<!\w){re.escape(head)}", rf"{re.escape(tail)}(?!\w)"
        heads = _matching(index, head, rf"""{start}_?["'{{%]""")
        tails = _matching(index, tail, rf"""(?:["'}}]|[%)]s)_?{end}""") if heads else []
        joined = re.compile(rf"{start}_?(?:{_BEFORE_VALUE}|{_SEAM}_?{end})|{_AFTER_VALUE}_?{end}")
        if tails and (len(head) > 1 or f"{head}_" in table):
            found.update(path for path in {*heads, *tails} if joined.search(index.texts[path]))
            found.update(_with_joint(index) if f"{head}_{tail}" == table else ())
    return frozenset(found)


def literals_with_parts(program: Program, table: str) -> Iterator[LiteralId]:
    """Those that lack the name, and become part of a string that has it. Adjacent literals count as one."""
    halves = [re.escape(each) for pair in _halves(table) for each in pair]
    heads, tails = "|".join(halves[::2]), "|".join(halves[1::2])
    part = re.compile(
        rf"(?<!\w)(?:{heads})_?(?:\Z|[{{%])|(?:\A|\}}|[%)]s)_?(?:{tails})(?!\w)|{_MAY_BE_JOINT.pattern}"
        rf"|(?<!\w){re.escape(table)}(?!\w)",
        re.IGNORECASE,
    )
    for path in sorted(files_with_parts(program.sources.words, table)):
        is_spelled = has_word(program.sources.words.texts[path], table)
        for literal in program.literals(path, part):
            if not (is_spelled and has_word(program.module(path).written(literal).lower(), table)):
                with suppress(CannotTell):
                    uses = program.uses(literal).uses
                    yield from [literal] * any(has_word(use.text.lower(), table) for use in uses)


def _halves(table: str) -> list[tuple[str, str]]:
    pairs = ((table[:index].rstrip("_"), table[index:].lstrip("_")) for index in range(1, len(table)))
    return [pair for pair in dict.fromkeys(pairs) if all(pair)]


def _matching(index: WordIndex, text: str, pattern: str) -> list[str]:
    search = re.compile(pattern).search
    return [path for path, code in index.texts.items() if text in code and search(code)]


def _with_joint(index: WordIndex) -> list[str]:
    """The files that join two values as `f"{layer}_{name}"` does, and have to do with tables."""
    return [path for path, code in index.texts.items() if _JOINT.search(code) and _READS.search(code)]
