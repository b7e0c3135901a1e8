"""Which fields are built on which, and so what else fails with one of them."""

import re
from collections.abc import Collection, Iterator

from cascade_action.model.impact import Grade
from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.resolution import FIELDS, Resolved
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.semantic_model import BrokenPart

_TIMEFRAMES = ("raw", "time", "date", "week", "month", "quarter", "year")
_INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
_NAMING_FIELDS = ("filters", "field", "list_field", "order_by_field", "based_on", "based_on_time")


def names_in(view: Resolved) -> frozenset[str]:
    return frozenset(name for field in view.node.all(*FIELDS) for name in _names_of(field))


def broken_part(view: Resolved, outputs: Collection[str], layout: LookmlLayout) -> BrokenPart:
    """A derived table is in each query of its view. A key, or a field that a join uses, is in some of them."""
    fields = [(field, set(_names_of(field)), set(_references(field))) for field in view.node.all(*FIELDS)]
    broken = {name.lower() for name in outputs}
    while more := {name for _, names, used in fields if not broken.isdisjoint(names | used) for name in names} - broken:
        broken |= more
    broken &= names_in(view)
    if view.node.get("derived_table"):
        return BrokenPart(frozenset(broken), Grade.CONFIRMED)
    is_key = any(field.text("primary_key") == "yes" and names & broken for field, names, _ in fields)
    return BrokenPart(
        frozenset(broken), Grade.POSSIBLE if is_key or (broken and _is_used_outside(view, broken, layout)) else None
    )


def _is_used_outside(view: Resolved, names: Collection[str], layout: LookmlLayout) -> bool:
    """An explore may call the view by another name."""
    fields = "|".join(map(re.escape, names))
    in_explore = re.compile(rf"(?:\$\{{|\b(?:foreign_key|field)\s*:\s*)(?:\w+\.)?(?:{fields})\b")
    in_view = re.compile(rf"\$\{{{view.name.lower()}\.(?:{fields})\}}")
    explores = layout.explores_with(view.home.named)
    others = (each for each in layout.declarations if each.named != view.home.named)
    return any((in_explore if each.named in explores else in_view).search(each.text) for each in others)


def _names_of(field: LookmlNode) -> Iterator[str]:
    """A dimension group `created` gives `created_date` and more."""
    name = field.value.lower()
    yield name
    if field.key == "dimension_group":
        listed = [item.value for each in field.all("timeframes", "intervals") for item in each.children]
        if field.text("type") == "duration":
            yield from (f"{interval}s_{name}" for interval in listed or _INTERVALS)
        else:
            yield from (f"{name}_{timeframe}" for timeframe in listed or _TIMEFRAMES)


def _references(field: LookmlNode) -> Iterator[str]:
    for node in field.walk():
        if node.is_sql:
            yield from re.findall(r"\$\{(?:\w+\.)?(\w+)\}", node.value.lower())
        elif node.key in _NAMING_FIELDS:
            yield from (name.lower().rpartition(".")[2] for name in (node.value, *(each.key for each in node.children)))
