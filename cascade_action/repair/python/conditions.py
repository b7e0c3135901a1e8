"""The conditions of a template that a caller's values settle.

A run may be triggered with other values, so an arm is left out only if no SQL of its own then goes unproved.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jinja2 import nodes

from cascade_action.repair.placeholders.jinja import expression_of, name_in
from cascade_action.repair.placeholders.rendering import Caller
from cascade_action.repair.python.code.values import NONE, Constant, DictValue, ListValue, StringValue, Value

CONDITION = re.compile(r"\{%[-+]?\s*(?:el)?if\b(.{0,2000}?)[-+]?%\}", re.DOTALL)
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:set|for)\s+([\w\s,]+?)\s*(?:=|\bin\b)")
_ONLY_PLACEHOLDERS = re.compile(
    r"(?:[\s(),]|\b(?:where|and|or|having|order|group|by|limit)\b|\{\{[^{}'\"]*\}\})*+\{%[-+]?\s*endif\b", re.IGNORECASE
)
_ABSENT = Constant(NotImplemented)


class _Unknown(Exception):
    """The condition needs a value that is not known, or an operation that is not followed."""


def outcomes_in(template: str, given: DictValue) -> dict[str, bool]:
    """The outcomes that one caller's values settle, by condition. A key that a closed dict lacks is undefined."""
    own = set(re.findall(r"\w+", " ".join(_ASSIGNED.findall(template))))
    known = DictValue({name: value for name, value in given.entries.items() if name not in own}, is_open=True)
    return dict(_outcomes(template, known))


def settled(template: str, callers: Sequence[Caller]) -> list[Caller]:
    """The callers with only those outcomes whose opposite another caller takes, or whose arm has only placeholders."""
    taken = {each for caller in callers for each in caller.outcomes.items()}
    conditions = list(CONDITION.finditer(template))
    with_sql = {_key(each) for each in conditions if not _ONLY_PLACEHOLDERS.match(template, each.end())}

    def kept(caller: Caller) -> dict[str, bool]:
        outcomes = caller.outcomes.items()
        return {key: holds for key, holds in outcomes if key not in with_sql or (key, not holds) in taken}

    return [replace(each, outcomes=kept(each)) for each in callers]


def _outcomes(template: str, given: DictValue) -> Iterator[tuple[str, bool]]:
    for key in map(_key, CONDITION.finditer(template)):
        try:
            yield key, bool(_value(expression_of(key), given))
        except (_Unknown, TypeError):
            continue  # so both its outcomes are proved


def _key(condition: re.Match[str]) -> str:
    return " ".join(condition[1].split())


def _value(node: nodes.Node | None, given: DictValue) -> object:
    match node:
        case nodes.Const():
            return node.value
        case nodes.List() | nodes.Tuple():
            return [_value(each, given) for each in node.items]
        case nodes.Not():
            return not _value(node.node, given)
        case nodes.And():
            return _value(node.left, given) and _value(node.right, given)
        case nodes.Or():
            return _value(node.left, given) or _value(node.right, given)
        case nodes.Test(name="defined" | "none"):
            found = _named(node.node, given)
            return found == NONE if node.name == "none" else found != _ABSENT
        case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne" as op, expr=other)]):
            return (_value(node.expr, given) == _value(other, given)) == (op == "eq")
        case nodes.Compare(ops=[nodes.Operand(op="in" | "notin" as op, expr=nodes.List() | nodes.Tuple() as other)]):
            return (_value(node.expr, given) in [_value(each, given) for each in other.items]) == (op == "in")
    return _plain(_named(node, given))


def _named(node: nodes.Node | None, given: DictValue) -> Value:
    name = name_in(node)
    if not name or (isinstance(node, nodes.Call) and (len(node.args) > 1 or "." not in name)):
        raise _Unknown
    found: Value = given
    for part in name.split("."):
        if not isinstance(found, DictValue) or (found.is_open and part not in found.entries):
            raise _Unknown
        found = found.entries.get(part, NONE if isinstance(node, nodes.Call) else _ABSENT)
    if not isinstance(found, Constant | StringValue | ListValue | DictValue):
        raise _Unknown
    return found


def _plain(value: Value) -> object:
    if isinstance(value, Constant):
        return None if value == _ABSENT else value.value
    if isinstance(value, StringValue) and value.known is not None:
        if not any(getattr(part, "is_default", False) for part in value.parts):
            return value.known
    elif isinstance(value, ListValue) and value.is_fixed:
        return [*map(_plain, value.items)]
    raise _Unknown
