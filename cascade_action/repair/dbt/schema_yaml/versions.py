"""The places in the entry of a model, seed or snapshot. A model's versions share its entry, and may have a contract."""

from collections.abc import Iterator
from dataclasses import replace

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.properties import YamlEntry
from cascade_action.repair.dbt.schema_yaml import entries, settings
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.documents import Cursor
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff

_SHARED = "but other versions of the model share this entry"
_CONTRACT = "and a versioned contract may not change: the model needs a new version"


def tables_of(inventory: Inventory, entry: YamlEntry) -> Iterator[tuple[Table, Cursor]]:
    """Each table that an entry describes, with its item of `versions`, which is empty for a model that has none."""
    name, versions = entry.at.child("name").text, entry.at.child("versions")
    for version in versions.items() or [versions]:
        yield inventory.ref(name, entry.file.package, None, version.child("v").text), version


def mentions(
    inventory: Inventory, binder: ProjectBinder, entry: YamlEntry, table: Table, diff: SchemaDiff
) -> Iterator[Mention]:
    """The places in an entry that apply to one of its tables."""
    model, tables = entry.at, dict(tables_of(inventory, entry))
    own = tables[table]
    differing = [
        v for other, v in tables.items() if not ((d := binder.diff_of(other)) and d.diff.changes == diff.changes)
    ]
    is_fixed = bool(own) and _has_contract(inventory, binder, table)
    for owner in (own, model):
        for mention in (*entries.in_entry(owner, model.child("quote_columns").is_true), *settings.in_config(owner)):
            column = _column_around(mention.at, owner)
            if owner is model and own and not _inherits(own, column):
                continue
            is_entry = mention.notation in (Notation.COLUMN, Notation.QUOTED_COLUMN, Notation.COLUMN_LIST)
            if is_fixed and is_entry and not _only_resizes(diff, column):
                yield replace(mention, refusal=_CONTRACT)
            elif owner is model and any(_inherits(version, column) for version in differing):
                yield replace(mention, refusal=_SHARED)
            else:
                yield mention
    renamed = {
        column.child("name").text
        for column in model.child("columns").items()
        if _inherits(own, column) and not any(_inherits(version, column) for version in differing)
        if column.child("name").text.lower() in diff.renames and not is_fixed
    }
    selected = (
        name for version in tables.values() for key in ("include", "exclude") for name in _selection(version, key)
    )
    yield from (Mention(name, Notation.NAME) for name in selected if name.text in renamed)


def _has_contract(inventory: Inventory, binder: ProjectBinder, table: Table) -> bool:
    if table.model not in inventory.nodes:
        return False
    try:
        config = binder.bind(binder.project.models[table.model], BEFORE)[0].rendered.config
    except CannotTell:
        config = {}  # it is reported as a model, and YAML may still say so
    return inventory.nodes[table.model].has_versioned_contract(config)


def _column_around(place: Cursor, owner: Cursor) -> Cursor | None:
    """The entry in `columns` that a place belongs to."""
    depth = len(owner.keys)
    while place.parent is not None and len(place.keys) > depth + 2:
        place = place.parent
    return place if place.keys[depth:-1] == ("columns",) else None


def _inherits(version: Cursor, column: Cursor | None) -> bool:
    """Whether a version takes this column from the model's entry; with no column, whether it takes the rest."""
    if column is None:
        return True
    name = column.child("name").text
    included, excluded = ([each.text for each in _selection(version, key)] for key in ("include", "exclude"))
    return name not in excluded and (not included or name in included)


def _selection(version: Cursor, key: str) -> list[Cursor]:
    return [name for column in version.child("columns").items() for name in column.child(key).items()]


def _only_resizes(diff: SchemaDiff, column: Cursor | None) -> bool:
    """To dbt, `varchar(9)` in place of `varchar(5)` keeps a contract."""
    change = diff.retypes.get(column.child("name").text.lower()) if column else None
    types = (change.to or "", column.child("data_type").text) if change and column else ()
    return len({each.partition("(")[0].strip().lower() for each in types}) == 1
