"""Reads a pipeline file for the `cascade` command as `datahub actions` would, and explains what is wrong with it."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from cascade_action.config.secrets import remember_secrets
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json
from cascade_action.util.mistakes import ODD_SPACES, repeated_keys, suggest_key, yaml_errors
from cascade_action.util.text import MEGABYTE, read_text

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

SIZE_LIMIT = MEGABYTE
VALUE_LIMIT = 100_000
SUFFIXES = (".yaml", ".yml")  # what `datahub actions` reads as YAML
ACTION_TYPES = ("cascade", "cascade_action.action:CascadeAction")
_PIPELINE_KEYS = ("name", "enabled", "source", "filter", "filters", "transform", "action", "datahub", "options")
_BAD_VARIABLE = "a variable here is malformed or has no value; write ${NAME} or ${NAME:-default}"
_CURLY_QUOTES = ("\u2018", "\u201c", "\u201e")


@dataclass(frozen=True)
class PipelineFile:
    path: Path
    config: Config
    written: Json  # the whole file, before its variables are expanded

    def block(self, key: str) -> Any:
        """A top-level block, expanded on demand so that `cascade status` does not need Kafka's variables."""
        return _expanded(self.written.get(key), self.path, key)


def load(path: Path) -> PipelineFile:
    written = _parse(path)
    for key in written.keys() - set(_PIPELINE_KEYS):
        hint = "move it under action.config" if key in Config.model_fields else suggest_key(key, _PIPELINE_KEYS)
        raise CascadeError(f"{path}: {key}: unknown key; {hint}")
    action = _expanded(written.get("action"), path, "action")
    if not isinstance(action, dict) or action.get("type") not in ACTION_TYPES:
        raise CascadeError(f"{path}: action.type: this pipeline does not run Cascade; set it to exactly `cascade`")
    for key in action.keys() - {"type", "config"}:
        raise CascadeError(f"{path}: action.{key}: unknown key; move it under action.config")
    return PipelineFile(path, parse_config(action.get("config") or {}, f"{path}: "), written)


def require_variables(path: Path) -> None:
    """Raises with every variable that the daemon would miss, where `load` needs only those of the action."""
    _expanded(_parse(path), path, "")


def parse_config(block: object, origin: str = "") -> Config:
    try:
        config = Config.model_validate(block)
    except ValidationError as error:
        problems = (f"{origin}action.config{_dotted(each['loc'])}: {_advice(each)}" for each in error.errors())
        raise CascadeError("\n".join(problems)) from None
    remember_secrets(config)
    return config


def _parse(path: Path) -> Json:
    if not path.exists():
        raise CascadeError(f"{path} does not exist; name the pipeline file with -c, or write one with `cascade init`")
    text = read_text(path, SIZE_LIMIT)
    with yaml_errors(path, text):
        # YAML 1.1, as `datahub actions` reads it: the two must agree on what `on` and `010` mean.
        for node in _nodes(yaml.compose(text, yaml.SafeLoader), path):
            for place, problem in _misreadings(node):
                raise CascadeError(f"{path}:{place.start_mark.line + 1}: {problem}")
        written = yaml.safe_load(text)
    if not isinstance(written, dict):
        raise CascadeError(f"{path}: a pipeline needs `name`, `source` and `action`; `cascade init` writes one")
    return written


def _nodes(root: yaml.Node | None, path: Path) -> list[yaml.Node]:
    """Every key and value, with aliases written out. A few aliases can stand for more than memory holds."""
    nodes = [root] if root else []
    for node in nodes:
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            nodes += chain.from_iterable(node.value)
        if len(nodes) > VALUE_LIMIT:
            raise CascadeError(f"{path} has more than the limit of {VALUE_LIMIT:,} keys and values")
    return nodes


def _misreadings(node: yaml.Node) -> Iterator[tuple[yaml.Node, str]]:
    """What PyYAML accepts, and reads otherwise than a person does."""
    if isinstance(node, yaml.MappingNode):
        yield from ((key, f"`{key.value}` is given twice; keep one") for key in repeated_keys(node))
    elif isinstance(node, yaml.ScalarNode) and node.style is None:
        if node.value.startswith(_CURLY_QUOTES):
            yield node, "this line has curly quotes; use straight ones"
        if any(space in node.value for space in ODD_SPACES):
            yield node, "this line has a no-break or zero-width space; retype it, or put the value in quotes"


def _expanded(value: Any, path: Path, key: str) -> Any:
    """`value` with its variables filled in by DataHub, one text at a time so that an error can name its key."""
    problems: list[str] = []

    def visit(value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return {name: visit(item, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
        if isinstance(value, list):
            return [visit(item, f"{key}[{index}]") for index, item in enumerate(value)]
        if not (isinstance(value, str) and "$" in value):
            return value
        from datahub.configuration.config_loader import EnvResolver  # slow to import, and most values do without

        try:
            return EnvResolver(os.environ, register_secrets=False).resolve({key: value})[key]
        except (LookupError, SyntaxError) as error:  # whose text may quote a secret
            unset = re.search(r"(\w+): unbound variable", str(error))
            problems.append(f"{path}: {key}: {f'set {unset[1]} in the environment' if unset else _BAD_VARIABLE}")

    expanded = visit(value, key)
    if problems:
        raise CascadeError("\n".join(problems))
    return expanded


def _dotted(location: tuple[int | str, ...]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)


def _advice(problem: "ErrorDetails") -> str:
    location, given = problem["loc"], problem["input"]
    match problem["type"]:
        case "extra_forbidden" | "invalid_key":
            return f"unknown key; {suggest_key(location[-1], _keys_at(location[:-1]))}"
        case "missing":
            return "this key is required"
        case _ if given is None:
            return "it has no value; give one, or remove the key"
        case "tuple_type":
            return "give a list, with `-` before each item"
        case "model_type":
            return f"give a block with these keys: {', '.join(_keys_at(location))}"
        case "string_type" if not isinstance(given, dict | list):
            return "YAML does not read this as text; put it in quotes"
    return problem["msg"].removeprefix("Value error, ")


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    section: type[BaseModel] = Config
    for name in (part for part in location if isinstance(part, str)):
        annotation = section.model_fields[name].annotation
        kinds = (annotation, *get_args(annotation))
        section = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel))
    return [field.alias or name for name, field in section.model_fields.items()]
