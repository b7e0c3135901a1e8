"""A subquery around a table whose name Jinja computes, behind a test that only the changed table passes.

It is for SQL that reads another table for each caller of a macro or turn of a loop, and so cannot take the new name.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cascade_action.repair.dbt.template.segments import STRING
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.editing.wraps import subquery_around
from cascade_action.sql.names import Table
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.sql.text import words_of

_TABLE_TAG = re.compile(r"""\b(?:from|join)\s+((?:[\w."`]*\{\{[^{}]*\}\})+[\w."`]*)""", re.IGNORECASE)
_ONE_CALL = re.compile(r"\{\{-?\s*(source|ref)\s*\(([^{}]*)\)\s*-?\}\}")
_ARGUMENT = re.compile(rf"""(?:{STRING.pattern}|\([^()]*\)|\[[^\]]*\]|[^,'"(\[])+""")
_NEEDS_BRACKETS = re.compile(r"\b(?:if|and|or|not)\b")  # before `==`
_CODE = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_PARAMETERS = re.compile(r"\{%[-+]?\s*macro\s+\w+\s*\(([^)]*)")
_PLACES = 4  # that are tried one by one; each costs a proof


class _Place(NamedTuple):
    """Where a template computes a table's name."""

    span: Span
    text: str
    parameters: frozenset[str]  # those of its macro that it uses


def computes_table(template: str) -> bool:
    return any(_variables(found[1]) for found in _TABLE_TAG.finditer(template))


def conditional_wraps(draft: Draft, maps: SourceMaps, changed: str, tables: Sequence[Table]) -> Iterator[list[Splice]]:
    """`tables` are the changed table as the model refers to it. A test on one parameter is the easiest to read."""
    around = next(filter(None, (subquery_around(draft, *each) for each in draft.branch.notes.tables)), None)
    if around is None:
        return
    names = " ".join([changed, *(table.label for table in tables)]).lower()
    templates = dict.fromkeys([Span(maps.path, 0, len(maps.texts[maps.path]) + 1), *maps.shared])
    places = [place for template in templates for place in _places(template, maps, names)]
    strings = [each for each in STRING.findall(maps.texts[maps.path]) if each[1:-1] and each[1:-1].lower() in names]

    def wrapped(place: _Place, test: str) -> Splice:
        either = f"{{% if {test} %}}{around[0]}{place.text}{around[1]}{{% else %}}{place.text}{{% endif %}}"
        return Splice(place.span.path, place.span.start, place.span.end, either)

    for group in _groups(places):
        # Of several variables in a call, one alone may tell the table apart in this model and not in the next.
        if not any(_ONE_CALL.fullmatch(place.text) and len(_variables(place.text)) > 1 for place in group):
            for parameter in sorted(frozenset.intersection(*(place.parameters for place in group))):
                for string in dict.fromkeys(strings):
                    yield [wrapped(place, f"{parameter} == {string}") for place in group]
        for table in tables:
            yield [wrapped(place, test) for place in group if (test := _test_on_arguments(place.text, table))]


def _test_on_arguments(tag: str, table: Table) -> str:
    """`region == 'eu'` for `{{ source(region, 'orders') }}`; empty if the call cannot give this table.

    Several arguments are compared as one tuple, since each side of an `and` would be forced in the other callers.
    """
    call, wanted = _ONE_CALL.fullmatch(tag), STRING.findall(table.label)
    arguments = [each.strip() for each in _ARGUMENT.findall(call[2]) if each.strip()] if call else []
    if not call or not table.label.startswith(call[1]) or len(arguments) != len(wanted):
        return ""
    pairs = list(zip(arguments, wanted, strict=True))
    if any(STRING.fullmatch(given) and given[1:-1] != value[1:-1] for given, value in pairs):
        return ""
    computed = [(given, value) for given, value in pairs if not STRING.fullmatch(given)]
    left, right = (", ".join(pair[side] for pair in computed) for side in (0, 1))
    if len(computed) > 1:
        return f"({left}) == ({right})"
    return f"({left}) == {right}" if _NEEDS_BRACKETS.search(STRING.sub("", left)) else f"{left} == {right}"


def _places(template: Span, maps: SourceMaps, names: str) -> Iterator[_Place]:
    """Those whose written pieces all fit the changed table's names."""
    text = maps.texts[template.path]
    declared = _PARAMETERS.match(text, template.start)
    parameters = frozenset(re.findall(r"\w+", declared[1] if declared else ""))
    for found in _TABLE_TAG.finditer(text, template.start, template.end):
        strings = STRING.findall(" ".join(_CODE.findall(found[1])))
        pieces = [*(each[1:-1] for each in strings[-1:]), *words_of(_CODE.sub(" ", found[1]))]
        if (variables := _variables(found[1])) and all(piece.lower() in names for piece in pieces):
            yield _Place(Span(template.path, *found.span(1)), found[1], parameters & variables)


def _variables(tags: str) -> set[str]:
    code = STRING.sub("", " ".join(_CODE.findall(tags)))
    return set(re.findall(r"(?<![\w.])\w+", code)) - {"source", "ref", "this"}


def _groups(places: Sequence[_Place]) -> list[list[_Place]]:
    """Each place alone, and then all together, for a template that reads the table more than once."""
    return [*([each] for each in places[:_PLACES]), *([list(places)] if len(places) > 1 else [])]
