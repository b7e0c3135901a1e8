"""Words for what is wrong in a user's settings. They name the place and never quote a value, which may be secret."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

import yaml
from pydantic import ValidationError

from cascade_action.errors import CascadeError

ODD_SPACES = ("\u00a0", "\u200b", "\u202f")  # pasted from a page or a chat

_YAML_ADVICE = {
    "'\\t'": "indent with spaces, not tabs",
    "'`'": "remove the Markdown fence",
    "alias": "put a glob that starts with * in quotes",
    "double-quoted scalar": "close the quotes, and write a path with / or in single quotes",
    "flow mapping": "within {…}, put a value such as ${NAME} in quotes",
    "another document": "keep one pipeline in a file",
}


@contextmanager
def yaml_errors(path: Path, text: str) -> Iterator[None]:
    """Turns PyYAML's errors about `text` into ones with the file, the line and what to do."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CascadeError(f"{path}{line}: this is not valid YAML: {error.problem}{_advice(error, text)}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise CascadeError(f"{path}: this is not valid YAML: {str(error).splitlines()[0]}") from None


def repeated_keys(node: yaml.MappingNode) -> Iterator[yaml.ScalarNode]:
    """The keys that a mapping gives a second time. PyYAML would keep the last value in silence."""
    seen = set()
    for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
        if key.value in seen:
            yield key
        seen.add(key.value)


def first_problem(error: ValidationError) -> str:
    """The first invalid value, such as `usage.queries: Input should be a valid integer`."""
    problem = error.errors()[0]
    message = "unknown key; remove it" if problem["type"] == "extra_forbidden" else problem["msg"]
    return f"{'.'.join(map(str, problem['loc']))}: {message.removeprefix('Value error, ')}"


def suggest_key(key: object, known: Collection[str]) -> str:
    """Advice for an unknown key: the closest known one, or else all of them."""
    close = get_close_matches(str(key).lower(), known, n=1)
    return f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(known)}"


def _advice(error: yaml.MarkedYAMLError, text: str) -> str:
    if any(space in text for space in ODD_SPACES):
        return "; the file has no-break or zero-width spaces, which YAML does not take for spaces"
    return next((f"; {fix}" for sign, fix in _YAML_ADVICE.items() if sign in f"{error.context} {error.problem}"), "")
