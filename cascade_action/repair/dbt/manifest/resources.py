"""A node with the settings and columns that its code, its YAML and dbt_project.yml give it together."""

from collections.abc import Mapping
from typing import Any

from yaml import Node

from cascade_action.repair.dbt.manifest.code import Evaluated, evaluate, read_python, written_calls
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import FileKind, as_list, as_mapping
from cascade_action.repair.dbt.project.nodes import DbtNode, config_calls
from cascade_action.repair.dbt.project.overrides import TableCall
from cascade_action.repair.dbt.project.properties import YamlEntry
from cascade_action.repair.dbt.project.search import pieces_of
from cascade_action.repair.documents import child, data_of, scalar
from cascade_action.sql.branches import WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE
from cascade_action.sql.text import text_if_readable, words_of
from cascade_action.util.lazy import cached_property

_NO_WAREHOUSE = WarehouseFacts(lambda _: ((), True))  # as when dbt parses
_REBUILT = ("view", "table", "ephemeral")  # for these, `is_incremental()` is never true
_ALSO_BESIDE_CONFIG = ("access", "group", "contract")


class Resource:
    """A model, seed, snapshot, singular test or analysis."""

    def __init__(self, inventory: Inventory, node: DbtNode, text: str | None = None) -> None:
        """`text` is the code of one that has no file to itself."""
        self._inventory = inventory
        self._text = text
        self.node = node
        self.kind, self.package, self.name, self.path = node.kind, node.package, node.name, node.file.real_path
        self.version = node.version.number if node.version else ""
        self.id = f"{self.kind}.{self.package.name}.{self.name}" + (f".v{self.version}" if self.version else "")

    @property
    def label(self) -> str:
        return f"{self.name} v{self.version}" if self.version else self.name

    @property
    def is_in_yaml(self) -> bool:
        """Whether it is a snapshot that has no file of SQL."""
        return self.path.endswith((".yml", ".yaml"))

    @cached_property
    def text(self) -> str:
        if self._text is not None or self.kind is FileKind.SEED:
            return self._text or ""
        return text_if_readable(self._inventory.files[self.path])

    @cached_property
    def evaluated(self) -> Evaluated:
        """Its first build."""
        return read_python(self.text) if self.path.endswith(".py") else self._evaluate(self.text)

    @cached_property
    def incremental_calls(self) -> tuple[TableCall, ...]:
        """Those of a later build."""
        is_asked = any("is_incremental" in text for text in self._code) and self.materialized not in _REBUILT
        return self._evaluate(self.text, frozenset(["is_incremental"])).calls if is_asked else ()

    @cached_property
    def possible_calls(self) -> tuple[TableCall, ...]:
        """In any branch. It is rendered only if it computes their arguments."""
        written = [written_calls(text) for text in self._code]
        calls = [call for each in written for call in each or ()]
        if None in written or self.path.endswith(".py"):
            calls += [*self.evaluated.calls, *self.incremental_calls]
        return tuple(dict.fromkeys(calls))

    def may_spell(self, name: str) -> bool:
        """Whether it has each piece of a name that it might put together, as in `ref('stg_' ~ kind ~ 's')`."""
        return all(piece.rstrip("s") in self._words for piece in pieces_of(name))

    def setting(self, key: str) -> Any:
        """The value that wins, with its Jinja rendered."""
        return next(map(self._rendered, self._settings(key)), None)

    @cached_property
    def is_enabled(self) -> bool | None:
        """None if only the environment can tell."""
        value = str(self.setting("enabled")).lower()
        return None if UNKNOWN in value else value != "false"

    @property
    def materialized(self) -> str:
        return str(self.setting("materialized") or "view") if self.kind is FileKind.MODEL else str(self.kind)

    @property
    def access(self) -> str:
        return str(self.setting("access") or "protected") if self.kind is FileKind.MODEL else "protected"

    @property
    def group(self) -> str:
        return str(self.setting("group") or "")

    @cached_property
    def has_contract(self) -> bool:
        enforced = (each["enforced"] for each in map(as_mapping, self._settings("contract")) if "enforced" in each)
        return self.kind is FileKind.MODEL and str(self._rendered(next(enforced, False))).lower() == "true"

    @cached_property
    def entries(self) -> list[YamlEntry]:
        """Those that describe it. dbt takes no more than one."""
        found = self._inventory.properties.entries(self.node.section, [self.name]) if self.node.section else ()
        return [each for each in found if each.file.package is self.package and scalar(each.node, "name") == self.name]

    @cached_property
    def properties(self) -> dict[str, Any]:
        """Its YAML entry. A version's own keys replace the model's, and its columns follow those that it includes."""
        entry = as_mapping(_data(self.entries[0].node)) if self.entries else {}
        versions = map(as_mapping, as_list(entry.get("versions")))
        own = next((each for each in versions if str(each.get("v")) == self.version), {})
        listed = [as_mapping(each) for each in as_list(own.get("columns"))]
        choice = next((each for each in listed if "include" in each), {})
        included, excluded = choice.get("include", "*"), as_list(choice.get("exclude"))
        inherited = [
            column
            for column in map(as_mapping, as_list(entry.get("columns")))
            if (included in ("*", "all") or column.get("name") in as_list(included))
            if column.get("name") not in excluded
        ]
        return entry | own | {"columns": [each for each in (*inherited, *listed) if "name" in each]}

    @cached_property
    def columns(self) -> dict[str, dict[str, Any]]:
        """By name, in lower case."""
        return {str(column["name"]).strip('"`').lower(): column for column in self.properties["columns"]}

    def declared_type(self, column: str) -> str:
        return str(self._rendered(self.columns[column].get("data_type")) or "")

    @property
    def constraints(self) -> list[dict[str, Any]]:
        """The model's and its columns'."""
        owners = (self.properties, *self.columns.values())
        return [as_mapping(each) for owner in owners for each in as_list(owner.get("constraints"))]

    def yaml_settings(self, key: str) -> list[Any]:
        """Its values in the node's YAML and in dbt_project.yml, unrendered. The one that wins comes first."""
        nodes = [child(entry, "config", key) for entry in self.node.entries]
        nodes += [child(entry, key) for entry in self.node.entries if key in _ALSO_BESIDE_CONFIG]
        values = [*map(_data, filter(None, nodes)), *reversed(list(self.node.project_settings(key)))]
        return [value for value in values if value is not None]

    def _settings(self, key: str) -> list[Any]:
        own = self._config.get(key) if any(key in text for text in self._code) else None
        return [own] * (own is not None) + self.yaml_settings(key)

    @cached_property
    def _config(self) -> Mapping[str, Any]:
        """The SQL is slow to render, so it is left out unless it may bear on `config()`."""
        tags = config_calls(self.text)
        is_apart = bool(tags) and "{%" not in self.text[: tags[-1].start]
        is_computed = not is_apart or any("config(" in text for text in self._code[1:])
        if is_computed and any("config" in text for text in self._code) and self.evaluated.text is not None:
            return self.evaluated.config
        return self._evaluate("".join(self.text[tag.start : tag.end] for tag in tags)).config

    @cached_property
    def _code(self) -> list[str]:
        """Its own, then that of the macros and vars that it may use."""
        macros = [macro.definition.source for macro in self._inventory.macros.reached_from(self.text)]
        texts = [self.text, *macros]
        variables = self._inventory.variables(self.package).items() if any("var" in text for text in texts) else ()
        return texts + [v for name, v in variables if isinstance(v, str) and any(name in text for text in texts)]

    @cached_property
    def _words(self) -> str:
        """Those in its code and in all vars, in lower case."""
        return " ".join(words_of(" ".join((*self._code, str(self._inventory.variables(self.package))))))

    def _rendered(self, value: Any) -> Any:
        if not isinstance(value, str) or "{" not in value:
            return value
        text = self._evaluate(value).text
        return UNKNOWN_VALUE if text is None else text.strip()

    def _evaluate(self, template: str, flipped: frozenset[str] = frozenset()) -> Evaluated:
        return evaluate(self._inventory.renderer(self.node, _NO_WAREHOUSE, {}), template, flipped)


def _data(node: Node) -> Any:
    """None where dbt could not load the file either, which is reported for the file."""
    try:
        return data_of(node)
    except CannotTell:
        return None
