"""The risk rules: built-in points, overridden key by key from a user's YAML file."""

from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from cascade_action.config.settings import Section, Strings
from cascade_action.errors import CascadeError
from cascade_action.model.urns import short_name
from cascade_action.util.text import MEGABYTE, read_text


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
    overrides = _parse(read_text(path, MEGABYTE), str(path)) if path else None
    try:
        return Rules.model_validate(_override(_built_in(), overrides, ()))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
    except CascadeError as error:
        problem = str(error)
    raise CascadeError(f"{path}: {problem}")


@cache
def _built_in() -> Any:
    return _parse(files(__package__).joinpath("rules.yaml").read_text("utf-8"), "rules.yaml")


def _parse(text: str, name: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{name}:{mark.line + 1}" if mark else name
        raise CascadeError(f"{where}: this is not valid YAML: {getattr(error, 'problem', error)}") from None


def _override(default: Any, given: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(default, dict):
        return given
    if given is None:  # a file or a section whose lines are all commented out
        return default
    if not isinstance(given, dict):
        raise CascadeError(f"{'.'.join(keys) or 'the file'} must hold keys, such as `{next(iter(default))}:`")
    for key in given:
        if key not in default:
            close = get_close_matches(str(key), default, n=1)
            advice = f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(default)}"
            raise CascadeError(f"`{'.'.join((*keys, str(key)))}` is not a rule; {advice}")
    return {
        key: _override(value, given[key], (*keys, key)) if key in given else value for key, value in default.items()
    }
