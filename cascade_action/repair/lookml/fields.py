"""Which fields are built on which, and so what else fails with one of them."""

import re
from collections.abc import Collection, Iterator

from cascade_action.model.impact import Grade
from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.resolution import FIELDS, Resolved
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.semantic_model import BrokenPart

_TIMEFRAMES = (  # of a dimension group that lists none
    *("raw", "time", "time_of_day", "minute", "hour", "hour_of_day", "date", "week", "month", "quarter", "year"),
    *("day_of_week", "day_of_week_index", "day_of_month", "day_of_year", "week_of_year"),
    *("month_name", "month_num", "quarter_of_year"),
)
_INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
_NAMING_FIELDS = (
    *("filters", "field", "list_field", "order_by_field", "required_fields", "based_on", "based_on_time"),
    *("start_location_field", "end_location_field"),
)
# `${orders.id}` and `${created::date}` in SQL; `orders.id._value` and `row['orders.id']` in Liquid.
_REFERENCE = re.compile(r"""\$\{\s*(?:\w+\.)?(\w+)|(\w+)\._(?:\w+_)?(?:value|link|sql)\b|\brow\[\W*(?:\w+\.)?(\w+)""")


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
    """In a join or a filter of an explore, or in another of its views, where the view may have another name."""
    fields = "|".join(map(re.escape, names))
    explores = layout.family(layout.explores_with(view.home.named))
    aliases = "|".join({view.name.lower(), *(alias for each in explores for alias in _aliases_in(each.text, view))})
    in_explore = re.compile(
        rf'(?:\$\{{|\b(?:foreign_key|field)\s*:)[\s"]*(?:\w+\.)?(?:{fields})\b|[\[,][\s"]*(?:\w+\.)?(?:{fields})"?\s*:'
    )
    in_view = re.compile(rf"\b(?:{aliases})\.(?:{fields})\b")
    views = (each for each in layout.declarations if each.kind == "view" and each.named != view.home.named)
    return any(in_explore.search(each.text) for each in explores) or any(in_view.search(each.text) for each in views)


def _aliases_in(explore: str, view: Resolved) -> list[str]:
    """The names of an explore and its joins, if any of them may stand for the view."""
    is_renamed = re.search(rf'\bfrom\s*:\s*"?{view.name.lower()}\b', explore)
    return re.findall(r'\b(?:explore|join|view_name)\s*:[\s"+]*(\w+)', explore) if is_renamed else []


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
        yield from _referred_to_in(node.value.lower())
        if node.key in _NAMING_FIELDS:
            names = (node.value, *(each.key or each.value for each in node.children))
            yield from (name.lower().strip('"').rpartition(".")[2] for name in names)


def _referred_to_in(text: str) -> Iterator[str]:
    return map("".join, _REFERENCE.findall(text))
