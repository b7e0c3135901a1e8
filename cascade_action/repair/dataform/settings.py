"""One Dataform project's `workflow_settings.yaml` or `dataform.json`, and the JavaScript that all its files can use."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

from cascade_action.repair.dataform.blocks import JsBlock
from cascade_action.repair.dataform.javascript import JsReader
from cascade_action.repair.dataform.syntax import js_tokens
from cascade_action.repair.dataform.values import JsScope, JsValue, Lazy, NotText
from cascade_action.repair.documents import load_text
from cascade_action.repair.placeholders.rendering import Values
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

SETTINGS_FILES = ("workflow_settings.yaml", "dataform.json")
_OLDER_KEYS = {
    "defaultProject": "defaultDatabase",
    "defaultDataset": "defaultSchema",
    "defaultAssertionDataset": "assertionSchema",
    "projectSuffix": "databaseSuffix",
    "datasetSuffix": "schemaSuffix",
    "namePrefix": "tablePrefix",
}
_TO_FILL_IN = re.compile(r"\[\w+\]|<[\w -]+>|\$\{?\w+\}?")  # as samples and deployment scripts have it


class WorkflowSettings:
    def __init__(self, files: Mapping[str, bytes], root: str) -> None:
        self._files, self._root = files, root
        self.block = cache(self._parsed)

    def __getitem__(self, key: str) -> str:
        """By its name in `dataform.json`; empty if it is not set."""
        return _given(self._values.get(key))

    @cached_property
    def variables(self) -> dict[str, str]:
        given = self._values.get("vars")
        return {str(name): _given(value) for name, value in given.items()} if isinstance(given, dict) else {}

    @cached_property
    def includes(self) -> dict[str, str]:
        """The paths, by the name under which every file has each."""
        pattern = re.compile(rf"{re.escape(self._root)}includes/([^/]+)\.js")
        return {found[1]: path for path in self._files if (found := pattern.fullmatch(path))}

    @cached_property
    def texts(self) -> dict[str, str]:
        """The code that each var and each name in `includes/` depends on, as in `JsBlock`.

        A file's own name stands for its statements that declare nothing.
        """
        texts = {name.lower(): f'"{value}"' for name, value in self.variables.items()}
        for name, path in self.includes.items():
            block, whole = self.block(path), lossy_text(self._files[path])
            own = {name.lower(): "\n".join(map(block.tokens.written, block.others)) if block else whole}
            for key, text in (*own.items(), *(block.texts.items() if block else ())):
                texts[key] = f"{texts.get(key, '')}\n{text}"
        return texts

    def scope(self, path: str, reader: JsReader, values: Values) -> JsScope:
        """The names that every file can use. A release may override a var, so its value here is only a default."""

        def variable(name: str) -> JsValue:
            return reader.text(values.text(name, self.variables.get(name) or None))

        def exports(included: str) -> JsValue:
            if (block := self.block(included)) is None:
                raise NotText
            inner = reader.declaring(block, JsScope(included, names, self.texts))
            return {key: partial(reader.value, block.tokens, part, inner) for key, part in block.exports.items()}

        config: dict[str, Lazy] = {key: partial(reader.text, self[key]) for key in _OLDER_KEYS.values() if self[key]}
        config["vars"] = lambda: {name: partial(variable, name) for name in (*self.variables, *values.production.vars)}
        names: dict[str, Lazy] = {name: cache(partial(exports, each)) for name, each in self.includes.items()}
        names["dataform"] = lambda: {"projectConfig": lambda: config}
        return JsScope(path, names, self.texts)

    def _parsed(self, path: str) -> JsBlock | None:
        """None if it does not parse. All its text then counts as code that is not run."""
        with suppress(CannotTell):
            tokens = js_tokens(text_of(self._files[path]))
            return JsBlock(tokens, tokens.whole)
        return None

    @cached_property
    def _values(self) -> dict[str, Any]:
        """Empty if the file does not parse, which leaves the default project and dataset unknown."""
        newer, older = (lossy_text(self._files.get(self._root + name, b"")) for name in SETTINGS_FILES)
        with suppress(CannotTell, ValueError, RecursionError):
            data = load_text(newer) if newer else json.loads(older)
            return {_OLDER_KEYS.get(key) or key: value for key, value in data.items()} if isinstance(data, dict) else {}
        return {}


def _given(value: object) -> str:
    return "" if value is None or _TO_FILL_IN.fullmatch(str(value)) else str(value)
