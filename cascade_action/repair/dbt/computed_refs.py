"""Follows values through the text of a template that cannot be rendered, to see what a `ref()` takes its name from.

Names have no scope here, and any argument of a macro counts for each of its parameters. So it errs towards yes.
"""

import re
from collections import defaultdict

from cascade_action.repair.dbt.template.blocks import blocks
from cascade_action.repair.dbt.template.segments import code_without_strings
from cascade_action.util.graphs import reached

_SETTINGS = {"var", "env_var", "target.name"}
_NAME = re.compile(r"target\.name\b|\w+")
_CALL_OR_NAME = re.compile(rf"(?P<name>{_NAME.pattern})(?P<call>\s*\()?|[()]")
_ASSIGNMENT = re.compile(
    r"\{%[-+]?\s*(?:set|with|for)\b([\w\s,.()]+?)(?:=|\bin\b)|\b(\w+)\.(?:append|extend|insert|update|setdefault)\b"
)

_Inputs = defaultdict[str, set[str]]  # for a variable or a macro, the names that its value is made from


def takes_ref_from_settings(template: str) -> bool:
    """Whether a var, the environment or the target reaches a `ref()`: `{% set m = env_var('M') %}{{ ref(m) }}`."""
    inputs = _inputs(template)
    return not _SETTINGS.isdisjoint(reached([_arguments_of("ref")], inputs.__getitem__))


def _inputs(template: str) -> _Inputs:
    inputs: _Inputs = defaultdict(set)
    for code in code_without_strings(template):
        _note_arguments(code, inputs)
        for assignment in _ASSIGNMENT.finditer(code):
            for name in _NAME.findall(assignment[1] or assignment[2]):
                inputs[name].update(_NAME.findall(code, assignment.end()))
    for block in (block for block in blocks(template) if block.keyword in ("macro", "set")):
        header, *body = map(_NAME.findall, code_without_strings(template[block.extent.start : block.extent.stop]))
        for name in _called_as(header[1]) if header[1:] else ():
            inputs[name].update(*body)
            for parameter in header[2:]:
                inputs[parameter].add(_arguments_of(name))  # the header reads as a call, so defaults count too
    return inputs


def _note_arguments(code: str, inputs: _Inputs) -> None:
    calls: list[str] = []  # the function before each open parenthesis, if there is one
    for token in _CALL_OR_NAME.finditer(code):
        for function in set(calls) if token["name"] else ():
            inputs[_arguments_of(function)].add(token["name"])
        if token[0].endswith("("):
            calls.append(token["name"] or "")
        elif token[0] == ")":
            del calls[-1:]


def _called_as(declared: str) -> set[str]:
    """`MacroDefinition.source` puts `macro_` before each name, and `adapter.dispatch` calls `default__x` for `x`."""
    name = declared.removeprefix("macro_")
    return {declared, name, name.partition("__")[2] or name}


def _arguments_of(function: str) -> str:
    """The key in `_Inputs` for all that is passed to it."""
    return f"{function}()"
