"""Explains the text search's hits in a dbt project's models and macros."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.readers import table_in
from cascade_action.repair.dbt.schema_yaml.explanations import explain_yaml
from cascade_action.repair.dbt.template.segments import CONDITION_TAG, Segment, SegmentKind, code_tags
from cascade_action.repair.explanations import HitsInModel, template_variables
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.branches import Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.text import WORD, Overlay, words_of

_Render = Callable[[Overlay], list[Branch]]

_TABLE_CALL = re.compile(r"\b(?:ref|source)\s*\([^()]*\)")
_CTE = re.compile(r"(\w+)\s+as\s*\(", re.IGNORECASE)
_BRACKET = re.compile(r"[()]")
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:set|for|do)\s+(\w+)")


def aliases(inventory: Inventory, name: str) -> set[str]:
    """What `source()` and `ref()` call a table, and the macros and vars that have any of those names."""
    names = {name, *(each.name for each in inventory.sources_called(name))}
    names.update(node.name for node in inventory.builders_of(name))
    return {*map(str.lower, names), *set(inventory.search.leading_to(names)) - longest_words(names)}


def explain(inventory: Inventory, binder: ProjectBinder, hits: Hits) -> Explanation:
    package = inventory.layout.package_of(hits.path)
    others = frozenset(_other_tables(inventory, binder, package, hits))
    hits = replace(hits, tables=hits.tables - others, columns=hits.columns - others)
    if hits.path.lower().endswith((".yml", ".yaml")):
        found = explain_yaml(inventory, binder, package, hits)
    elif model := binder.project.models.get(hits.path):
        found = _in_model(binder, model, hits)
    else:
        found = Explanation(frozenset(_in_macros(inventory, binder, hits)))
    return replace(found, explained=found.explained | others)


def _other_tables(inventory: Inventory, binder: ProjectBinder, package: Package, hits: Hits) -> Iterator[int]:
    """The hits within a `ref(…)` or `source(…)` of another table, which needs no rendering to tell."""
    for call in _TABLE_CALL.finditer(hits.text):
        within = [offset for offset in hits.offsets if call.start() <= offset < call.end()]
        table = table_in(inventory, package, call[0]) if within else None
        if table and not binder.is_changed_by(hits.diff, table):
            yield from within


def _in_model(binder: ProjectBinder, model: Model, hits: Hits) -> Explanation:
    try:
        if found := _without_sign_of_table(binder, model, hits):
            return found
        bound = HitsInModel(binder, model, hits)
    except CannotTell:
        return Explanation()
    render = partial(model.branches, binder.warehouse_on(BEFORE))
    return bound.explanation(_data_among(hits.offsets - bound.rendered, hits, render))


def _without_sign_of_table(binder: ProjectBinder, model: Model, hits: Hits) -> Explanation | None:
    if (left := _left_by_rendering(binder, model, hits, set(hits.offsets))) is None:
        return None
    left -= _data_among(left, hits, partial(model.unchecked_branches, binder.warehouse_on(BEFORE)))
    explained = hits.offsets - left.difference(template_variables(hits))
    return Explanation(explained & hits.tables if left & hits.tables else explained)  # as in `HitsInModel`


def _left_by_rendering(binder: ProjectBinder, model: Model, hits: Hits, left: set[int]) -> set[int] | None:
    """Those that no branch comes to. The others need no parsing, as the SQL has no sign of the table; else None."""
    warehouse = binder.warehouse_on(BEFORE)
    branches = model.unchecked_branches(warehouse, {})
    if any(map(binder.has_sign_of_change, branches)):
        return None
    words = {found[0].lower() for offset in hits.offsets if (found := WORD.match(hits.text, offset))}
    maps = model.source_maps(warehouse, words)
    for branch in branches:
        spans = {region.span for region in maps.regions(branch)} if left else ()
        left = {offset for offset in left if not any(span.holds(hits.path, offset) for span in spans)}
    return left


def _data_among(unrendered: Collection[int], hits: Hits, render: _Render) -> set[int]:
    tags, data = code_tags(hits.text), set[int]()
    for tag in tags:
        within = {offset for offset in unrendered if tag.start <= offset < tag.end}
        if within and _is_run(render, hits.path, hits.text, tag, tags):
            data |= within
    return data


def _is_run(render: _Render, path: str, text: str, tag: Segment, tags: list[Segment]) -> bool:
    """Whether some branch comes to a tag, and to each that prints the variable which it sets.

    A string in it that is in no branch's SQL is then only data.
    """
    assigned = _ASSIGNED.match(text, tag.start)
    printing = (each for each in tags if each.kind is SegmentKind.OUTPUT and assigned)
    users = [each for each in printing if assigned and assigned[1].lower() in words_of(text[each.start : each.end])]
    marks = {each.start: f"/* cascade {each.start} */" for each in (tag, *users)}
    for offset in sorted(marks, reverse=True):
        text = text[:offset] + marks[offset] + text[offset:]
    with suppress(CannotTell):
        branches = render({path: text})
        return all(any(mark in branch.sql for branch in branches) for mark in marks.values())
    return False


def _in_macros(inventory: Inventory, binder: ProjectBinder, hits: Hits) -> Iterator[int]:
    """A macro that names no table is bound in the models that pass it one. Any other must be rendered by some model."""
    for macro in (each for each in inventory.macros.all if each.file.path == hits.path):
        own = {offset for offset in hits.offsets if macro.definition.start <= offset < macro.definition.end}
        wanted = own & hits.columns if hits.change.column else own
        header = hits.text.find("(", macro.definition.start)  # its own name stands for a table that it mentions
        if not own & hits.tables:
            yield from wanted
        elif _is_own_cte(hits.text, sorted(each for each in own & hits.tables if each > header), macro.definition.end):
            yield from own
        else:
            yield from _rendered_by_callers(inventory, binder, macro, hits, wanted)


def _is_own_cte(text: str, mentions: list[int], end: int) -> bool:
    """Whether the first of these names a CTE, and the others are that bare name, after the CTE and in its statement."""
    definition = _CTE.match(text, mentions[0]) if mentions else None
    if not (definition and text[: mentions[0]].rstrip().lower().endswith(("with", ","))):
        return False
    if ";" in text[mentions[0] : mentions[-1]]:
        return False
    brackets = list(_BRACKET.finditer(text, definition.end() - 1, end))
    depths = accumulate(1 if each[0] == "(" else -1 for each in brackets)
    closed = next((each.end() for each, depth in zip(brackets, depths, strict=True) if not depth), end)
    words = (WORD.match(text, offset) for offset in mentions[1:] if offset > closed and text[offset - 1].isspace())
    return sum(bool(word and word[0].lower() == definition[1].lower()) for word in words) == len(mentions) - 1


def _rendered_by_callers(
    inventory: Inventory, binder: ProjectBinder, macro: Macro, hits: Hits, wanted: set[int]
) -> set[int]:
    """A name that a test only compares with writes no SQL, so it needs no caller."""
    tags = code_tags(hits.text)
    tests = [tag for tag in tags if CONDITION_TAG.match(hits.text, tag.start)]
    left = {offset for offset in wanted if not any(tag.start <= offset < tag.end for tag in tests)}
    callers = [binder.project.models[path] for path in sorted(inventory.search.using(macro.called_as))]
    for caller in _readers_early(binder, callers):
        if not left:
            break
        with suppress(CannotTell):
            in_code = {offset for offset in left if any(tag.start <= offset < tag.end for tag in tags)}
            if (unrendered := _left_by_rendering(binder, caller, hits, left - in_code)) is not None:
                left = unrendered
            else:
                bound = HitsInModel(binder, caller, hits)
                left -= (bound.rendered | in_code) - bound.unbound
    return wanted - left


def _readers_early(binder: ProjectBinder, callers: list[Model]) -> Iterator[Model]:
    """The first caller mostly renders all of a macro. If not, the rest is likely to be for the changed table."""
    yield from callers[:1]
    others = []
    for caller in callers[1:]:
        with suppress(CannotTell):
            if binder.may_reach_change(caller):
                yield caller
            else:
                others.append(caller)
    yield from others
