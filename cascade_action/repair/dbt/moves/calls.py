"""Makes each `source()` call follow a table that goes to another source."""

import re
from collections.abc import Iterator

from cascade_action.repair.dbt.project.inventory import Inventory, SourceTable
from cascade_action.repair.dbt.project.layout import SETTINGS_FILES, Package
from cascade_action.sql import limits
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.editing.splices import Splice, applied
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.text import lowered, text_of

_QUOTE = r"""(?:\\?["']){1,2}"""  # within a string of YAML or Jinja, it is doubled or escaped
_ARGUMENT = rf"""\s*(?:(\w+)\s*=\s*)?{_QUOTE}([^"'\\]*){_QUOTE}\s*"""
_CALL = re.compile(rf"\bsource\s*\({_ARGUMENT},{_ARGUMENT},?\s*\)")
_ANY_CALL = re.compile(r"\bsource\s*\(")


def following_calls(inventory: Inventory, table: SourceTable, source: str) -> Iterator[Splice]:
    """In models, macros, tests, snapshots, YAML and vars. Raises `CannotTell` for one that may not be edited."""
    for path, package in _files(inventory).items():
        if table.name.lower() not in lowered(inventory.files[path]):
            continue
        for call in _CALL.finditer(text_of(inventory.files[path], limits.YAML_BYTES)):
            first, second = (4, 2) if call[1] == "table_name" else (2, 4)
            is_named = (call[first], call[second]) == (table.source, table.name)
            if is_named and inventory.source(table.source, table.name, package) == table.table:
                if not package.is_editable or path in inventory.layout.used_elsewhere:
                    raise CannotTell(f"{path}, which is not this project's alone to edit, reads it")
                yield Splice(path, *call.span(first), source)


def check_all_follow(
    inventory: Inventory, binder: ProjectBinder, table: SourceTable, readers: list[Model], edits: list[Splice]
) -> None:
    """dbt refuses a whole project for one call of a source that is gone. Raises `CannotTell` if there may be one."""
    patched = applied({each.path: text_of(inventory.files[each.path], limits.YAML_BYTES) for each in edits}, edits)
    for model in readers:
        try:
            branches = model.unchecked_branches(binder.warehouse_on(BEFORE), patched)
            gaps = (each for branch in branches for gap in branch.unrendered for each in gap.tables)
            is_left = table.table in (*gaps, *(each for branch in branches for each in branch.tables.values()))
        except CannotTell:
            code = "\n".join([lowered(inventory.files[model.path]), *model.rules.included_code({})]).lower()
            is_left = table.source.lower() in code and bool(_ANY_CALL.search(_CALL.sub("", code)))
        if is_left:
            raise CannotTell(f"{model.path} computes the arguments of its `source()`, and could not follow")


def _files(inventory: Inventory) -> dict[str, Package]:
    layout = inventory.layout
    settings = {each.folder + name: each for each in layout.packages for name in SETTINGS_FILES}
    files = {file.real_path: file.package for file in (*layout.code, *layout.properties)}
    return files | {path: package for path, package in settings.items() if path in inventory.files}
