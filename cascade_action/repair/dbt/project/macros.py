"""Finds a project's macros without compiling them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from cascade_action.repair.dbt.project.layout import Package, ProjectFile
from cascade_action.repair.dbt.template.segments import SegmentKind, segments
from cascade_action.sql.text import words_of
from cascade_action.util.graphs import reached
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_OPENING = re.compile(r"\{%[-+]?\s*(macro|test)\s+(\w+)")
_CALLED = re.compile(r"""dispatch\(\s*["'](\w+)|(?<!builtins\.)\b(\w+)\(""")
_CLOSING = re.compile(r"\{%[-+]?\s*end(?:macro|test)\b")


@dataclass(frozen=True)
class MacroDefinition:
    start: int
    end: int
    source: str  # as `macro_NAME`, so that a call to itself goes through the project as other calls do


@dataclass(frozen=True, eq=False)
class Macro:
    name: str
    file: ProjectFile
    definition: MacroDefinition

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.definition.source)

    @property
    def called_as(self) -> set[str]:
        """The names that call it: `adapter.dispatch('x')` calls `default__x`, and YAML calls `test_x` as `x`."""
        name = self.name.lower()
        return {name, name.partition("__")[2] or name, name.removeprefix("test_")}


@lru_cache(maxsize=1024)
def definitions(text: str) -> Mapping[str, MacroDefinition]:
    found: dict[str, MacroDefinition] = {}
    open_tags: list[re.Match[str]] = []
    for segment in segments(text):
        if segment.kind is not SegmentKind.STATEMENT:
            continue
        if opening := _OPENING.match(text, segment.start):
            open_tags.append(opening)
        elif _CLOSING.match(text, segment.start) and open_tags and (opening := open_tags.pop()) and not open_tags:
            name = opening[2] if opening[1] == "macro" else f"test_{opening[2]}"
            end = text[segment.start : segment.end].replace("endtest", "endmacro")
            source = f"{{% macro macro_{name}{text[opening.end() : segment.start]}{end}"
            found[name] = MacroDefinition(opening.start(), segment.end, source)
    return found


class Macros:
    def __init__(self, files: Iterable[tuple[ProjectFile, str]]) -> None:
        self.all = [Macro(name, file, found) for file, text in files for name, found in definitions(text).items()]
        self._by_name = grouped((macro.name, macro) for macro in self.all)
        self._by_call = grouped((word, macro) for macro in self.all for word in macro.called_as)

    def find(self, name: str, package: str | None, caller: Package) -> Macro | None:
        """The macro of this name in a package, where `""` is the root project.

        With None, it is the caller's own, its root project's, or any other's.
        """
        if name not in self._by_name:
            return None
        fitting = [(m, m.file.package) for m in self._by_name[name]]
        fitting = [(macro, owner) for macro, owner in fitting if owner.root is caller.root or owner.importer]
        if package is not None:
            fitting = [
                (m, owner) for m, owner in fitting if (owner.name == package if package else owner is caller.root)
            ]
        ranked = sorted(fitting, key=lambda pair: (pair[1] is not caller, pair[1] is not caller.root))
        return ranked[0][0] if ranked else None

    def called_by(self, macro: Macro) -> list[Macro]:
        """The macros that it calls or dispatches to, directly or not. A mere word does not count."""
        return reached([macro], lambda each: self._called_as(_names_called_in(each.definition.source)))[1:]

    def reached_from(self, text: str) -> list[Macro]:
        """Every macro that this template may call, directly or not."""
        return reached(self._called_as(sorted(words_of(text))), lambda each: self._called_as(sorted(each.words)))

    def _called_as(self, words: Iterable[str]) -> list[Macro]:
        return [macro for word in words for macro in self._by_call.get(word, ())]


def _names_called_in(source: str) -> list[str]:
    return [name.lower() for pair in _CALLED.findall(source) for name in pair]
