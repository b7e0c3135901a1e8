"""The risk rules: built-in points, overridden key by key from a user's YAML file."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, ValidationError, model_validator

from cascade_action.config.settings import Section, Strings
from cascade_action.errors import CascadeError
from cascade_action.model.urns import short_name
from cascade_action.util.mistakes import first_problem, repeated_keys, suggest_key, yaml_errors
from cascade_action.util.text import MEGABYTE, read_text

_DEFAULTS = Path(__file__).with_suffix(".yaml")
# Any other plain value is text, such as the label `no`.
_YAML_1_2_TAGS = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "[-+]?0(b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)",
    "float": r"[-+]?[0-9][0-9_]*(\.[0-9_]*)?([eE][-+]?[0-9]+)?",  # whole numbers too, so that 010 is not octal
    "merge": "<<",
}


class _Yaml12Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Rules files are YAML 1.2, and PyYAML's default is 1.1. Only its C parser takes a glob such as `[tier?]`."""

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own class attribute)
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"({pattern})$")) for tag, pattern in _YAML_1_2_TAGS.items()]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        for key in repeated_keys(node):
            raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


class Labelled(Section):
    points: int
    labels: Strings

    def first_of(self, urns: tuple[str, ...]) -> str | None:
        """The name of the first tag or term that fits."""
        for urn in urns:
            spellings = (urn.lower(), short_name(urn).lower())
            if any(fnmatchcase(spelling, glob.lower()) for glob in self.labels for spelling in spellings):
                return short_name(urn)
        return None


class Usage(Section):
    points: int
    queries: int = Field(ge=1)


class Breadth(Section):
    per_asset: int = Field(ge=0)
    most: int = Field(ge=0)


class Thresholds(Section):
    review_from: int = Field(ge=1)
    block_from: int

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.block_from < self.review_from:
            raise ValueError("`block_from` is below `review_from`")
        return self


class Rules(Section):
    """rules.yaml explains each key."""

    change: dict[str, int]
    evidence: dict[str, int]
    possible: int
    asset: dict[str, int]
    tier: Labelled
    sensitive: Labelled
    usage: Usage
    assertions: int
    no_owner: int
    per_hop: int
    breadth: Breadth
    decision: Thresholds


def load_rules(path: Path | None) -> Rules:
    """The built-in rules with the user's overrides. That file is read on each call, so an edit counts at once."""
    return _rules(path, read_text(path, MEGABYTE) if path else "")


@lru_cache(maxsize=1)
def _rules(path: Path | None, text: str) -> Rules:
    overrides = _parse(path, text) if path else None
    try:
        return Rules.model_validate(_override(_parse(_DEFAULTS, read_text(_DEFAULTS, MEGABYTE)), overrides, ()))
    except ValidationError as error:
        raise CascadeError(f"{path}: {first_problem(error)}") from None
    except CascadeError as error:
        raise CascadeError(f"{path}: {error}") from None


def _parse(path: Path, text: str) -> Any:
    with yaml_errors(path, text):
        return yaml.load(text, _Yaml12Loader)


def _override(default: Any, given: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(default, dict):
        return given
    if given is None:  # a file or a section whose lines are all commented out
        return default
    if not isinstance(given, dict):
        raise CascadeError(f"{'.'.join(keys) or 'the file'} must hold keys, such as `{next(iter(default))}:`")
    for key in given:
        if key not in default:
            raise CascadeError(f"`{'.'.join((*keys, str(key)))}` is not a rule; {suggest_key(key, default)}")
    return {
        key: _override(value, given[key], (*keys, key)) if key in given else value for key, value in default.items()
    }
