"""Reads a pipeline file for the `cascade` command as `datahub actions` would, and explains what is wrong with it."""

import difflib
import os
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from expandvars import ExpandvarsException, UnboundVariable, expand
from pydantic import BaseModel, ValidationError

from cascade_action.config import Config
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json
from cascade_action.text import MEGABYTE, read_text

ACTION_TYPES = ("cascade", "cascade_action.action:CascadeAction")
_PIPELINE_KEYS = ("name", "enabled", "source", "filter", "filters", "transform", "action", "datahub", "options")


@dataclass(frozen=True)
class PipelineFile:
    path: Path
    config: Config
    written: Json  # the whole file, before its variables are expanded

    def block(self, key: str) -> Any:
        """Expanded on demand, so that `cascade status` does not need the variables that only Kafka uses."""
        return _expanded(self.written.get(key), f"{self.path}: {key}")


def load(path: Path) -> PipelineFile:
    if not path.exists():
        raise CascadeError(f"{path} does not exist; name the pipeline file with -c, or write one with `cascade init`")
    written = _parse(path)
    for key in written.keys() - set(_PIPELINE_KEYS):
        hint = "; move it under action.config" if key in Config.model_fields else _suggestion(key, _PIPELINE_KEYS)
        raise CascadeError(f"{path}: {key}: unknown key{hint}")
    action = _expanded(written.get("action"), f"{path}: action")
    if not isinstance(action, dict) or action.get("type") not in ACTION_TYPES:
        raise CascadeError(f"{path}: action.type: this pipeline does not run Cascade; set it to `cascade`")
    for key in action.keys() - {"type", "config"}:
        raise CascadeError(f"{path}: action.{key}: unknown key; move it under action.config")
    return PipelineFile(path, parse_config(action.get("config") or {}, f"{path}: "), written)


def parse_config(block: object, origin: str = "") -> Config:
    try:
        return Config.model_validate(block)
    except ValidationError as error:
        raise CascadeError("\n".join(origin + problem for problem in _problems(error))) from None


def _parse(path: Path) -> Json:
    try:
        # PyYAML, because that is what `datahub actions` uses, and the two must agree on what `on` and `010` mean.
        written = yaml.safe_load(read_text(path, limit=MEGABYTE))
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CascadeError(f"{path}{line}: this is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise CascadeError(f"{path}: this is not valid YAML: {error}") from None
    if not isinstance(written, dict):
        raise CascadeError(f"{path}: a pipeline needs `name`, `source` and `action`; `cascade init` writes one")
    return written


def _expanded(value: Any, where: str) -> Any:
    if isinstance(value, Mapping):
        return {key: _expanded(item, f"{where}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, f"{where}[{index}]") for index, item in enumerate(value)]
    if not isinstance(value, str) or not ("${" in value or value.startswith("$")):
        return value
    try:
        return expand(value, nounset=True, environ=os.environ)
    except ExpandvarsException as error:
        if "${" not in value:
            return value  # DataHub leaves an unset $VARIABLE as it is
        mend = "; set it in the environment" if isinstance(error, UnboundVariable) else ""
        raise CascadeError(f"{where}: {error.args[0]}{mend}") from None


def _problems(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        location = problem["loc"]
        key = "action.config" + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
        if problem["type"] == "extra_forbidden":
            yield f"{key}: unknown key{_suggestion(str(location[-1]), _keys_at(location[:-1]))}"
        elif problem["type"] == "missing":
            yield f"{key}: this key is required"
        elif problem["type"] == "tuple_type":
            yield f"{key}: give a list, with `-` before each item"
        elif problem["type"] == "model_type":
            yield f"{key}: give a block with these keys: {', '.join(_keys_at(location))}"
        else:
            yield f"{key}: {problem['msg'].removeprefix('Value error, ')}"


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    section: type[BaseModel] = Config
    for name in (part for part in location if isinstance(part, str)):
        annotation = section.model_fields[name].annotation
        kinds = (annotation, *typing.get_args(annotation))
        section = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel))
    return [field.alias or name for name, field in section.model_fields.items()]


def _suggestion(key: object, known: typing.Sequence[str]) -> str:
    close = difflib.get_close_matches(str(key).lower(), known, n=1)
    return f"; did you mean `{close[0]}`?" if close else f"; the keys here are {', '.join(known)}"
