"""The code and settings that dbt acts on by itself, so that no model's SQL shows an edit to them."""

import re
from collections.abc import Iterator

from cascade_action.repair.dbt.manifest.manifest import Manifest
from cascade_action.repair.dbt.rules import HISTORY_SETTINGS, code_used_by
from cascade_action.sql.text import text_if_readable

_PROJECT_SETTINGS = ("on-run-start", "on-run-end", "quoting", "dispatch")
_SNAPSHOT_SETTINGS = (*HISTORY_SETTINGS, "enabled", "alias", "schema", "database", "target_schema", "target_database")
_MATERIALIZATION = re.compile(r"\{%[-+]?\s*materialization\s+(\w+[^%]*?)\s*[-+]?%\}.*?endmaterialization", re.DOTALL)
_CALLED_BY_DBT = re.compile(
    r"ref|source|is_incremental|should_full_refresh|get_incremental_\w+_sql|snapshot_\w+_strategy|snapshot_merge_sql"
    r"|(get_)?create_(table|view)_as(_sql)?|get_(\w+_)?merge_sql|get_insert_into_sql|load_csv_rows|create_csv_table"
    r"|(create|drop)_schema|(drop|rename|truncate)_relation|alter_column_type"
)


def project_code(manifest: Manifest) -> dict[str, object]:
    """By what a person would call it. Each value is equal for the same code, with the macros and vars that it uses."""
    inventory, found = manifest.inventory, dict[str, object]()
    for package in (each for each in inventory.layout.packages if not each.is_foreign):
        for key in filter(package.settings.get, _PROJECT_SETTINGS):
            text = str(package.settings[key])
            found[f"`{key}` in {package.folder}dbt_project.yml"] = text, code_used_by(text, inventory, package, {})
    for label, path, text in _run_by_dbt(manifest):
        found[label] = text, code_used_by(text, inventory, inventory.layout.package_of(path), {})
    return found


def yaml_snapshots(manifest: Manifest) -> dict[str, object]:
    """The query and settings of each snapshot that has no file of SQL, by its name."""
    found = (each for each in manifest.resources if each.is_in_yaml)
    return {each.name: (each.text, [each.setting(key) for key in _SNAPSHOT_SETTINGS]) for each in found}


def _run_by_dbt(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """The label, path and text of each materialization, and of each macro that replaces one of dbt or of a package."""
    for path in sorted(manifest.macro_paths):
        for block in _MATERIALIZATION.finditer(text_if_readable(manifest.inventory.files[path])):
            yield f"the materialization {block[1]}", path, block[0]
    macros = manifest.inventory.macros.all
    names = {macro.name for macro in macros}
    for macro in macros:
        adapter, _, name = macro.name.rpartition("__")
        is_override = adapter in ("default", manifest.inventory.target.dialect.name) and name not in names
        if is_override or _CALLED_BY_DBT.fullmatch(macro.name):
            yield f"the macro {macro.name}", macro.file.path, macro.definition.source
