"""The settings that name a table's columns, wherever the table gets them: its entry, its source or dbt_project.yml.

One that other tables get too is never edited. A source's table is given a value of its own, and the rest is reported.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.nodes import KEYS_OF_HISTORY, KEYS_WITH_COLUMNS, DbtNode, config_calls
from cascade_action.repair.dbt.project.source_tables import SourceTable
from cascade_action.repair.dbt.schema_yaml.entries import fragments
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.documents import Cursor
from cascade_action.sql.text import has_word

_FILTER = ("freshness", "filter")
_LOADED_AT = (("loaded_at_field",), ("loaded_at_query",))  # setting either one ends the inheritance of both
_OF_SOURCES = (*_LOADED_AT, _FILTER, ("event_time",))
_OF_BUILT_TABLES = (*_LOADED_AT, _FILTER, *((key,) for key in (*KEYS_WITH_COLUMNS, *KEYS_OF_HISTORY)))
_SHARED = "but other tables get this setting too; give this one its own"


def quotes_columns(table: Cursor, source: Cursor) -> bool:
    return (table.child("quoting", "column") or source.child("quoting", "column")).is_true


def of_source(inventory: Inventory, source: SourceTable, table: Cursor) -> Iterator[Mention]:
    whole, place = source.entry.at, _place_of(source)
    levels = list(_project_levels(inventory, source.entry.file.package, "sources", place))
    for keys in _OF_SOURCES:
        is_quoted = keys == ("event_time",) and quotes_columns(table, whole)
        notation = Notation.QUOTED if is_quoted else Notation.SQL
        if _settles(table, keys):
            for value in (table.child(*keys), table.child("config", *keys)):
                yield Mention(value, notation, implied=value if _is_merged_in(value) else None)
        elif _settles(whole, keys):
            is_alone = len(whole.child("tables").items()) == 1
            for value in filter(None, (whole.child("config", *keys), whole.child(*keys))):
                yield Mention(value, notation) if is_alone else _override(table, keys, value, notation)
        elif found := _in_project(levels, keys):
            value, depth = found
            others = (each for tables in inventory.sources.values() for each in tables if each is not source)
            is_shared = any(_place_of(other)[:depth] == place[:depth] for other in others)
            if keys == _FILTER and _has_freshness(table, whole):
                continue  # dbt takes all of `freshness` from the entries then
            if is_shared and keys != _FILTER and not source.entry.file.package.is_installed:
                yield _override(table, keys, value, notation)
            else:
                yield Mention(value, notation, refusal=_SHARED * is_shared)


def in_config(entry: Cursor) -> Iterator[Mention]:
    """The places in the `config` of a model or one of its versions, a seed or a snapshot."""
    for keys in _OF_BUILT_TABLES:
        yield from fragments(entry.child("config", *keys))
    yield Mention(entry.child("config", "column_types"), Notation.KEYS)


def of_built_table(inventory: Inventory, node: DbtNode) -> Iterator[Mention]:
    """What it gets from dbt_project.yml, as neither its entries nor its `config()` set it."""
    levels = list(_project_levels(inventory, node.package, node.section, node.place))
    for keys in (*_OF_BUILT_TABLES, ("column_types",)):
        found = _in_project(levels, keys)
        if not found or _sets_itself(inventory, node, keys[0]):
            continue
        if keys[0] in KEYS_OF_HISTORY and not node.may_keep_rows({}):
            continue
        value, depth = found
        others = (each for each in inventory.nodes.values() if each is not node and each.kind is node.kind)
        refusal = _SHARED * any(other.place[:depth] == node.place[:depth] for other in others)
        mentions = [Mention(value, Notation.KEYS)] if keys == ("column_types",) else fragments(value)
        yield from (replace(mention, refusal=refusal) for mention in mentions)


def _sets_itself(inventory: Inventory, node: DbtNode, key: str) -> bool:
    entries = (entry.at for entry in inventory.properties.entries(node.section, [node.name], [key]))
    is_declared = any(entry.child("name").text == node.name and entry.child("config", key) for entry in entries)
    text = inventory.search.text(node.path)
    return is_declared or any(has_word(text[call.start : call.end], key) for call in config_calls(text))


def _settles(entry: Cursor, keys: tuple[str, ...]) -> bool:
    """Whether an entry ends the search for a setting, as it also does with a null."""
    owners = (entry, entry.child("config"))
    if keys == _FILTER and any(each and not each.values() for each in (o.child("freshness") for o in owners)):
        return True
    return any(owner.child(*each) for owner in owners for each in (_LOADED_AT if keys in _LOADED_AT else [keys]))


def _has_freshness(*entries: Cursor) -> bool:
    return any(entry.child("freshness") or entry.child("config", "freshness") for entry in entries)


def _is_merged_in(value: Cursor) -> bool:
    """Whether `<<` brings it into a mapping that can take an entry of its own."""
    document, mapping = value.document, value.parent.node if value.parent else None
    if not (value.node and mapping) or document.is_shared(mapping):
        return False
    return all(written is not value.node for _, written in mapping.value)


def _override(table: Cursor, keys: tuple[str, ...], inherited: Cursor, notation: Notation) -> Mention:
    """Under `config`, unless the source has it outside: older releases of dbt know it only there."""
    is_outside = inherited.keys[-len(keys) - 1] != "config" and inherited.document is table.document
    if keys == _FILTER and _has_freshness(table):
        is_outside = not table.child("config", "freshness")
    return Mention(table.child(*keys) if is_outside else table.child("config", *keys), notation, implied=inherited)


def _place_of(source: SourceTable) -> tuple[str, ...]:
    """The keys that lead to it in dbt_project.yml."""
    file = source.entry.file
    return file.package.name, *file.within.split("/")[:-1], source.source, source.name


def _project_levels(inventory: Inventory, package: Package, section: str, place: Sequence[str]) -> Iterator[Cursor]:
    """The mappings in dbt_project.yml whose settings a table gets, the one that wins first."""
    for project in dict.fromkeys((package.root, package) if package.is_installed else (package,)):
        top = inventory.properties.project_file(project).child(section)
        yield from filter(None, (top.child(*place[:depth]) for depth in range(len(place), -1, -1)))


def _in_project(levels: Sequence[Cursor], keys: tuple[str, ...]) -> tuple[Cursor, int] | None:
    """A setting's value, and how many of the keys that lead to the table also lead to it."""
    for level in levels:
        if value := level.child(f"+{keys[0]}") or level.child(keys[0]):
            return value.child(*keys[1:]), len(level.keys) - 1
    return None
