"""What dbt does with a model beyond running its SQL: history, config, hooks and packages."""

import re
from collections.abc import Collection, Mapping, Sequence

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import FileKind, Package
from cascade_action.repair.dbt.project.macros import definitions
from cascade_action.repair.dbt.project.nodes import KEYS_OF_HISTORY, KEYS_WITH_COLUMNS, REBUILT, DbtNode
from cascade_action.repair.dbt.readers import table_in
from cascade_action.repair.dbt.schema_yaml.meta import is_in_meta, meta_naming
from cascade_action.repair.dbt.template.segments import code_without_strings
from cascade_action.repair.documents import Cursor, child, scalar
from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.rules import ModelRules, RowHistory
from cascade_action.sql.text import Overlay, words_of
from cascade_action.util.text import lossy_text

_HOOKS = ("post-hook", "post_hook", "pre-hook", "pre_hook")
_NO_COLUMNS = ("alias", "schema", "database", "materialized", "tags", "meta", "labels", "docs", "group", "grants")
# They decide which of its rows an incremental model or a snapshot keeps, replaces or adds.
HISTORY_SETTINGS = (
    *KEYS_OF_HISTORY,
    *("unique_key", "incremental_strategy", "partition_by", "partitions", "full_refresh"),
    *("event_time", "begin", "batch_size", "lookback"),
    *("strategy", "hard_deletes", "invalidate_hard_deletes", "dbt_valid_to_current", "snapshot_meta_column_names"),
)


class DbtRules(ModelRules):
    template_language = "Jinja"

    def __init__(self, inventory: Inventory, node: DbtNode) -> None:
        self._inventory = inventory
        self._node = node
        self._meta: dict[tuple[str, bool], Cursor | None] = {}  # it is asked for in each branch of each proof
        self.is_csv = node.kind is FileKind.SEED
        self.counts_rows_only = node.kind is FileKind.TEST
        self.adds_columns = node.kind is FileKind.SNAPSHOT
        self.read_only = f"belongs to the installed package {node.package.name}" if node.package.is_installed else ""

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        """By default dbt fails when an incremental model lacks a column that its table has."""
        if self._node.kind is FileKind.SNAPSHOT:
            return RowHistory.KEPT
        if self._is_incremental([branch.rendered for branch in branches]):
            mode = branches[0].rendered.config.get("on_schema_change") or self._node.setting("on_schema_change")
            return RowHistory.KEPT_WITH_GAPS if mode == "append_new_columns" else RowHistory.KEPT
        return RowHistory.DOWNSTREAM if self._feeds_yaml_snapshot() else RowHistory.NONE

    def pinned_columns(self) -> Mapping[str, str]:
        """A setting in dbt_project.yml may serve many models, and an edit to a hook in YAML cannot be proved."""
        keys = (*KEYS_WITH_COLUMNS, *(KEYS_OF_HISTORY if self._node.may_keep_rows({}) else ()))
        hooks = (
            hook for key in _HOOKS for hook in (*self._node.project_settings(key), self._node.declared_setting(key))
        )
        text = " ".join(str(value) for value in (*map(self._node.project_setting, keys), *hooks) if value)
        return dict.fromkeys(words_of(text), "a setting in dbt_project.yml, or a hook in YAML,")

    def objection_to_text(self, patched: Overlay) -> str:
        """A call such as `adapter.drop_relation` leaves no SQL."""
        for path, text in patched.items():
            if new := _calls(text) - _calls(self._inventory.text(path)):
                return f"its Jinja would also call {min(new)}"
        return ""

    def objection_to_config(
        self, before: Branch, after: Branch, renamed: Mapping[str, str], dropped: Collection[str]
    ) -> str:
        """Keys such as `cluster_by` name the model's own columns, so they follow exactly when those do."""
        renamed = {name.lower(): new.lower() for name, new in renamed.items()}
        gone = {name.lower() for name in dropped}
        if objection := self._objection_to_outputs(before.config, sorted(renamed), sorted(gone)):
            return objection
        for key in {**before.config, **after.config}:
            was, now = (re.findall(r"\w+|\S", repr(branch.config.get(key))) for branch in (before, after))
            is_hook = key.endswith("hook")  # bound as a statement, in which `this` has its old columns
            named = {word.lower() for word in was} if key not in _NO_COLUMNS else set()
            if stuck := named & (gone | renamed.keys() if is_hook else gone):
                return f"its {key} names {min(stuck)}"
            if named & renamed.keys():
                was, now = [renamed.get(word.lower(), word.lower()) for word in was], [word.lower() for word in now]
            if was != now and not is_hook:
                return f"its {key} would not name the same columns"
        return ""

    def picks_column(self, name: str, overlay: Overlay) -> bool:
        """Any string counts, in a var too, but the `alias` in Fivetran's list of columns."""
        pattern = re.compile(rf"""(["']alias["']\s*:\s*)?["']{re.escape(name)}["']""", re.IGNORECASE)
        texts = [self._own_text(overlay), *self.included_code(overlay)]
        return any(not found[1] for text in texts for found in pattern.finditer(text))

    def included_code(self, overlay: Overlay) -> list[str]:
        return code_used_by(self._own_text(overlay), self._inventory, self._node.package, overlay)

    def build_settings(self, config: Mapping[str, object]) -> dict[str, object]:
        node = self._node
        keys = ("delimiter", "column_types") if self.is_csv else HISTORY_SETTINGS if node.may_keep_rows(config) else ()
        settings = {key: config.get(key, node.setting(key)) for key in ("enabled", *keys)}
        hooks = [hook for key in _HOOKS for hook in (*node.project_settings(key), node.declared_setting(key)) if hook]
        hooks += filter(None, [node.declared_setting("sql_header") or node.project_setting("sql_header")])
        return settings | {
            "enabled": True if settings["enabled"] is None else settings["enabled"],
            "materialized": sorted(node.materializations(config) - {"view", "table"}),
            "hooks": hooks and hooks + code_used_by(str(hooks), self._inventory, node.package, {}),
        }

    def _objection_to_outputs(self, config: Mapping[str, object], renamed: list[str], dropped: list[str]) -> str:
        """Why the model has to keep these columns as they are, whatever else is edited."""
        node = self._node
        if not (renamed or dropped) or not node.builds_a_table:
            return ""
        if node.has_versioned_contract(config):
            return "its contract is versioned, so the model needs a new version"
        if renamed and node.is_public(config):
            return "it is public, so other projects may read it"
        if renamed and node.table.is_redirected:
            return "the project's own ref macro may send its readers to another table"
        if (unusual := node.materializations(config) - REBUILT) and renamed:
            return f"a build as {min(unusual)} may keep the old name"
        if node.may_keep_rows(config) and not all(map(_keeps_history, unusual)):
            return f"a build as {min(unusual)} may keep rows that have it"
        for column in (name.rpartition(".")[2] for name in (*renamed, *dropped)):
            if is_in_meta([config.get("meta"), *node.project_settings("meta")], column):
                return f"its meta names {column}"
            if (key := (column, column in dropped)) not in self._meta:
                self._meta[key] = next(meta_naming(self._inventory, node, *key), None)
            if place := self._meta[key]:
                return f"the meta in {place.document.path}:{place.line} names {column}"
        return ""

    def _own_text(self, overlay: Overlay) -> str:
        return overlay.get(self._node.path) or lossy_text(self._inventory.files[self._node.path])

    def _is_incremental(self, branches: list[Branch]) -> bool:
        kinds = {kind for branch in branches for kind in self._node.materializations(branch.config)}
        asks = any("is_incremental" in branch.conditions for branch in branches)
        return asks or any(map(_keeps_history, kinds))

    def _feeds_yaml_snapshot(self) -> bool:
        entries = self._inventory.properties.entries("snapshots", [self._node.name])
        relations = ((entry, scalar(entry.node, "relation")) for entry in entries if child(entry.node, "relation"))
        return any(table_in(self._inventory, entry.file.package, text) == self._node.table for entry, text in relations)


def code_used_by(template: str, inventory: Inventory, package: Package, overlay: Overlay) -> list[str]:
    """The text of the macros that a template may call, then the values of the vars that it or they name."""
    edited = {path: definitions(text) for path, text in overlay.items()}
    macros = inventory.macros.reached_from(template)
    texts = [edited.get(macro.file.path, {}).get(macro.name, macro.definition).source for macro in macros]
    words = words_of("\n".join((template, *texts)))
    return texts + [repr(value) for name, value in inventory.variables(package).items() if str(name).lower() in words]


def _keeps_history(materialization: str) -> bool:
    return "incremental" in materialization or materialization == "snapshot"


def _calls(template: str) -> set[str]:
    return {name for tag in code_without_strings(template) for name in re.findall(r"(\w+)\(", tag)}
