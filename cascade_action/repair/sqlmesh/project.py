"""One SQLMesh project: what its config file says, and the text of its macros."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from cascade_action.repair.documents import load_text
from cascade_action.repair.frameworks.hidden_code import names_leading_to, with_definitions
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.production import Production
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

CONFIGS = ("config.yaml", "config.yml", "config.py")
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_FROM_JINJA = "cascade_jinja"
_DIALECT_IN_PYTHON = re.compile(r"""\bdialect["']?\s*[=:]\s*["'](\w+)""")
_DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*(?::[^=\n]+)?=|\{%-?\s*macro\s+(\w+)", re.MULTILINE)


class MeshProject:
    def __init__(self, files: Mapping[str, bytes], root: str, paths: Sequence[str], production: Production) -> None:
        self.root = root
        self._files, self._paths, self._production = files, paths, production

    def paths_under(self, folder: str) -> list[str]:
        return [path for path in self._paths if path.startswith(f"{self.root}{folder}/")]

    def default(self, key: str) -> str:
        """One of `model_defaults`, as text; or empty."""
        in_python = _DIALECT_IN_PYTHON.findall(self._text("config.py")) if key == "dialect" else []
        value = _mapping(self._config.get("model_defaults")).get(key)
        text = str(value) if value else in_python[0] if len(set(in_python)) == 1 else ""
        return "" if _FROM_JINJA in text else text

    @cached_property
    def variables(self) -> dict[str, Any]:
        """The variables, by name in lower case, but for those that the environment gives or gateways may differ on."""
        gateways = {str(name).lower(): _mapping(each) for name, each in _mapping(self._config.get("gateways")).items()}
        target = (self._production.target or "").lower()
        gateways = {target: gateways[target]} if target in gateways else gateways
        common = _variables(self._config)
        first, *others = [common | _variables(each) | {"gateway": name} for name, each in gateways.items()] or [common]
        agreed = {key: value for key, value in first.items() if all(each.get(key) == value for each in others)}
        given = {key.lower(): value for key, value in self._production.vars.items()}
        return {key: value for key, value in agreed.items() if _FROM_JINJA not in str(value)} | given

    @cached_property
    def macros(self) -> dict[str, str]:
        """The text of each macro, and of each function and constant beside them, by name in lower case."""
        found: dict[str, str] = defaultdict(str)
        for path in self.paths_under("macros"):
            text = lossy_text(self._files[path])
            pattern = _DEFINITION.finditer(text)
            starts = [each for each in pattern if path.endswith(".py") != bool(each[3])]
            for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
                found[(start[1] or start[2] or start[3]).lower()] += text[start.start() : end]
        return dict(found)

    def with_code_used(self, code: str) -> str:
        return with_definitions(code, self._definitions)

    def names_leading_to(self, word: str) -> set[str]:
        """The macros and variables that have the word, or use one that has."""
        return names_leading_to(word, self._definitions)

    @cached_property
    def _definitions(self) -> dict[str, str]:
        return {name: repr(value) for name, value in self.variables.items()} | self.macros

    @cached_property
    def _config(self) -> dict[str, Any]:
        """Empty if it is Python or does not parse. Each variable is then a hole."""
        with suppress(CannotTell):
            return _mapping(load_text(_JINJA.sub(_FROM_JINJA, self._text("config.yaml") or self._text("config.yml"))))
        return {}

    def _text(self, name: str) -> str:
        return lossy_text(self._files.get(self.root + name, b""))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _variables(section: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in _mapping(section.get("variables")).items()}
