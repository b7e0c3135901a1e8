"""What a node's code says to dbt: the tables that it refs, and its `config()`."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from cascade_action.repair.dbt.project.overrides import TableCall
from cascade_action.repair.dbt.template.context import Surroundings
from cascade_action.repair.dbt.template.rendering import Renderer
from cascade_action.repair.dbt.template.segments import code_tags
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN, Table

_OPENING = re.compile(r"\b(?:ref|source)\s*\(")
_CALL = re.compile(
    r"""\b(ref|source)\s*\(\s*(?:["']([\w .$-]+)["']\s*,\s*)?["']([\w .$-]+)["']\s*"""
    r"""(?:,\s*v(?:ersion)?\s*=\s*(?:["']([\w.]+)["']|([\d.]+))\s*)?,?\s*\)"""
)


@dataclass(frozen=True)
class Evaluated:
    calls: tuple[TableCall, ...] = ()
    config: Mapping[str, Any] = field(default_factory=dict)
    text: str | None = None  # None if it could not be evaluated to its end


def calls_in(code: str) -> list[TableCall]:
    """Those with plain arguments, such as `ref('orders', v=2)`."""
    return [TableCall(kind, owner, name, text or number) for kind, owner, name, text, number in _CALL.findall(code)]


def written_calls(template: str) -> list[TableCall] | None:
    """All that its tags may make; None if the arguments of some have to be computed."""
    code = "\n".join(template[tag.start : tag.end] for tag in code_tags(template))
    calls = calls_in(code)
    return calls if len(calls) == len(_OPENING.findall(code)) else None


def evaluate(renderer: Renderer, template: str, flipped: frozenset[str] = frozenset()) -> Evaluated:
    recorder = _CallRecorder(renderer.surroundings)
    try:
        branch = replace(renderer, surroundings=cast(Surroundings, recorder)).branch(template, flipped)
    except CannotTell:
        return Evaluated(recorder.known_calls)
    return Evaluated(recorder.known_calls, branch.config, branch.sql)


def read_python(code: str) -> Evaluated:
    """dbt does not run a Python model to parse it either, and so takes only literal arguments."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError):
        return Evaluated()
    calls, config = [], {}
    for method, call in _calls_on_dbt(tree):
        calls += calls_in(ast.unparse(call)) if method in ("ref", "source") else []
        for option in call.keywords if method == "config" else ():
            with suppress(ValueError):
                config[str(option.arg)] = ast.literal_eval(option.value)
    return Evaluated(tuple(calls), config, code)


def _calls_on_dbt(tree: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="dbt"), attr=method)):
                yield method, node


class _CallRecorder:
    """Surroundings that note each `ref` and `source`."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self._calls: dict[TableCall, None] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._surroundings, name)

    @property
    def known_calls(self) -> tuple[TableCall, ...]:
        return tuple(call for call in self._calls if UNKNOWN not in "".join(call))

    def ref(self, name: str, package: str | None, version: object) -> Table:
        self._calls[TableCall("ref", package or "", name, "" if version is None else str(version))] = None
        return self._surroundings.ref(name, package, version)

    def source(self, source: str, table: str) -> Table:
        self._calls[TableCall("source", source, table)] = None
        return self._surroundings.source(source, table)
