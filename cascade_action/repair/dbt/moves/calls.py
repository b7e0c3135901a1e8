"""Makes each `source()` call follow a table that goes to another source."""

import re
from collections import defaultdict
from typing import NamedTuple

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import SETTINGS_FILES, Package
from cascade_action.repair.dbt.project.source_tables import SourceTable
from cascade_action.sql import limits
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.editing.splices import Splice, applied_to_files
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.moves.binder import Move
from cascade_action.sql.text import has_word, lowered, text_of
from cascade_action.util.lazy import cached_property

_QUOTE = r"""(?:\\?["']){1,2}"""  # within a string of YAML or Jinja, it is doubled or escaped
_ARGUMENT = rf"""\s*(?:(\w+)\s*=\s*)?{_QUOTE}([^"'\\]*){_QUOTE}\s*"""
_CALL = re.compile(rf"\bsource\s*\({_ARGUMENT},{_ARGUMENT},?\s*\)")
_ANY_CALL = re.compile(r"\bsource\s*\(")


class _Call(NamedTuple):
    package: Package
    source: Splice  # its first argument, as it is


class SourceCalls:
    """The calls of `source()` with plain arguments, in models, macros, tests, snapshots, YAML and vars."""

    def __init__(self, inventory: Inventory, binder: ProjectBinder) -> None:
        self._inventory, self._binder = inventory, binder

    def following(self, table: SourceTable, source: str) -> list[Splice]:
        """The edits that make a table's calls name another source. Raises `CannotTell` if one may not be edited."""
        inventory, edits = self._inventory, []
        for package, argument in self._calls.get((table.source, table.name), ()):
            if inventory.source(table.source, table.name, package) == table.table:
                if not package.is_editable or argument.path in inventory.layout.used_elsewhere:
                    raise CannotTell(f"{argument.path}, which is not this project's alone to edit, reads it")
                edits.append(argument._replace(text=source))
        return edits

    def check_all_follow(self, table: SourceTable, move: Move, edits: list[Splice]) -> None:
        """Raises `CannotTell` if a call may be left behind, for which dbt would refuse the whole project."""
        files, warehouse = self._inventory.files, self._binder.warehouse_on(BEFORE)
        patched = applied_to_files(files, edits)
        for model in (each for each in self._binder.project.candidates(move.old) if each.unique_id):
            try:
                branches = model.unchecked_branches(warehouse, patched)
                gaps = (each for branch in branches for gap in branch.unrendered for each in gap.tables)
                is_left = table.table in (*gaps, *(each for branch in branches for each in branch.tables.values()))
            except CannotTell:
                code = "\n".join([lowered(files[model.path]), *model.rules.included_code({})]).lower()
                is_left = table.source.lower() in code and bool(_ANY_CALL.search(_CALL.sub("", code)))
            if is_left:
                raise CannotTell(f"{model.path} computes the arguments of its `source()`, and could not follow")
        self._check_beyond_models(table)

    def _check_beyond_models(self, table: SourceTable) -> None:
        """A hook's macro is rendered for no model, and a selector would stop matching in silence."""
        inventory, source, name = self._inventory, table.source.lower(), table.name.lower()
        folders = [each.folder for each in inventory.layout.packages]
        settings = [folder + file for folder in folders for file in SETTINGS_FILES]
        given = "".join(lowered(inventory.files.get(path, b"")) for path in settings)
        models = {model.path for model in self._binder.project.models.values()}
        for path in (*settings, *(file.real_path for file in inventory.layout.code if file.real_path not in models)):
            code = lowered(inventory.files.get(path, b""))
            if _ANY_CALL.search(_CALL.sub("", code)) and all(has_word(code + given, each) for each in (source, name)):
                raise CannotTell(f"{path} computes the arguments of a `source()`, and may not follow")
        selector = re.compile(
            rf"(?:source:|value:\s*['\"]?\+?){re.escape(source)}(?:\.(?:{re.escape(name)}|\*))?(?![\w.])"
        )
        for path in (f"{folder}selectors.yml" for folder in folders):
            if selector.search(lowered(inventory.files.get(path, b""))):
                raise CannotTell(f"{path} selects it by its source, and would stop doing so")

    @cached_property
    def _calls(self) -> dict[tuple[str, str], list[_Call]]:
        """By their arguments."""
        layout, found = self._inventory.layout, defaultdict(list)
        packages = {each.folder + name: each for each in layout.packages for name in SETTINGS_FILES}
        packages |= {file.real_path: file.package for file in (*layout.code, *layout.properties)}
        for path, package in packages.items():
            data = self._inventory.files.get(path, b"")
            for call in _CALL.finditer(text_of(data, limits.YAML_BYTES) if _ANY_CALL.search(lowered(data)) else ""):
                first, second = (4, 2) if call[1] == "table_name" else (2, 4)
                found[call[first], call[second]].append(_Call(package, Splice(path, *call.span(first), call[first])))
        return found
