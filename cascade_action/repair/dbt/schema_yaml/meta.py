"""`meta`, in which other tools keep SQL and names of columns, such as Lightdash's `sql: ${TABLE}.user_id`.

Only those tools know what it means, so it is never edited.
"""

import re
from collections.abc import Iterator, Mapping

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.documents import Cursor
from cascade_action.sql.text import has_word

_NO_COLUMNS = ("description", "label", "group_label", "type", "owner")


def meta_naming(inventory: Inventory, node: DbtNode, column: str, is_dropped: bool) -> Iterator[Cursor]:
    """The strings that name a model's column: in its own entry, and in any other `meta` that names the model too."""
    for _, document in inventory.properties.documents(["meta:"], [node.name], [column]):
        for entry in (entry for section in document.top.values() for entry in section.items()):
            is_own = entry.keys[0] == node.section and entry.child("name").text == node.name
            for meta in (each.child("meta") for each in entry.walk(lambda value: value.keys[-1] != "meta")):
                goes_too = is_dropped and is_own and _is_of_column(meta, column)
                values = [] if goes_too else list(meta.walk(lambda value: value.keys[-1] not in _NO_COLUMNS))
                if is_own or any(has_word(value.text.lower(), node.name.lower()) for value in values):
                    yield from (value for value in values if _names(value, column, node.name if not is_own else ""))


def is_in_meta(meta: object, column: str) -> bool:
    """Whether a `meta` that is already loaded, as from `config()`, names the column."""
    if isinstance(meta, Mapping):
        return any(_is_key(key, column) or is_in_meta(meta[key], column) for key in meta if key not in _NO_COLUMNS)
    if isinstance(meta, list | tuple):
        return any(is_in_meta(item, column) for item in meta)
    return isinstance(meta, str) and _is_code_with(meta, column)


def _is_of_column(meta: Cursor, column: str) -> bool:
    owner = meta.parent
    while owner is not None and owner.keys[-2:-1] != ("columns",):
        owner = owner.parent
    return owner is not None and owner.child("name").text.lower() == column


def _names(value: Cursor, column: str, model: str) -> bool:
    """In another table's entry, a dotted name has to start with the model's: `${orders.user_id}`."""
    text = re.sub(rf"\b(?!{re.escape(model)}\.)\w+\}}?\.\w+", "", value.text) if model else value.text
    return _is_code_with(text, column) or (not model and _is_key(value.keys[-1], column))


def _is_key(key: object, column: str) -> bool:
    """As in `masks: {user_id: hash}`. A key of one word, such as `format`, is more likely the tool's own."""
    return "_" in column and str(key).lower() == column


def _is_code_with(text: str, column: str) -> bool:
    """Three bare words in a row, with no sign of SQL around them, are prose."""
    is_prose = re.search(r"\w+ \w+ \w+", text) and not re.search(r"[${(=<>_]|\b(?:null|then)\b", text, re.IGNORECASE)
    return has_word(text.lower(), column) and not is_prose
