"""Follows calls into the repository's own functions and classes.

A call that brings no known string adds nothing to the one pass that each function gets with unknown arguments.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from cascade_action.repair.python.code.flow import Fate, Flow, Invocation
from cascade_action.repair.python.code.module import parameters_of
from cascade_action.repair.python.code.values import (
    NONE,
    ClassValue,
    DictValue,
    EntryPoint,
    Frame,
    FunctionValue,
    InstanceValue,
    ListValue,
    Opaque,
    Value,
    any_of,
    strings_in,
)
from cascade_action.sql import limits
from cascade_action.util.graphs import reached

_SHORT_LINES, _SHORT_DEPTH = 30, 5
_SETUP = ("__init__", "__post_init__")
_RENDERED = ("sql", "hql", "params")  # by Airflow, also for an operator of the repository's own
_HARMLESS = frozenset(
    ("staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache", "task", "task_group", "dag")
)
_PLAIN_BASES = frozenset(("object", "ABC", "str", "Enum", "StrEnum", "NamedTuple", "BaseModel", "BaseSettings"))


def called(callee: FunctionValue | ClassValue, call: Invocation, reference: ast.AST, flow: Flow) -> Value:
    defaults = callee.defaults.values() if isinstance(callee, FunctionValue) else ()
    given = ListValue((*call.arguments, *call.named.entries.values(), *defaults))
    has_strings = next(strings_in(given), None) is not None
    is_at_top = not flow.calls and callee.frame.path == flow.path  # where globals may still change
    has_room = len(flow.calls) < limits.PYTHON_CALL_DEPTH and flow.budget.steps < limits.PYTHON_STEPS // 2
    is_wanted = callee.frame.path == flow.path or _may_make_sql(callee, has_strings, flow)
    is_followed = (has_strings or is_at_top) and is_wanted and has_room and callee.node not in flow.calls
    (flow.followed if is_followed else flow.missed).add(reference)
    if is_followed:
        result = _result(callee, call, flow) if isinstance(callee, FunctionValue) else _instance(callee, call, flow)
    else:
        flow.sink(given, Fate.PASSED)
        result = for_any_caller(callee, flow) if is_wanted else Opaque(callee.node.name)
    if isinstance(callee, FunctionValue):
        alters = flow.modules.module(callee.frame.path).altered[callee.node] & parameters_of(callee.node)
        for each in given.items if alters else ():
            if isinstance(each, ListValue | DictValue):
                each.is_open = True
    return result


def _may_make_sql(callee: FunctionValue | ClassValue, has_strings: bool, flow: Flow) -> bool:
    """Whether code of another module is worth following.

    To leave it is always safe, and keeps a pass from taking in a whole application.
    """
    node, module = callee.node, flow.modules.module(callee.frame.path)
    is_short = (node.end_lineno or 0) - node.lineno <= _SHORT_LINES
    if isinstance(callee, ClassValue):
        return is_short or module.has_sql or "Operator" in node.name
    return (is_short and len(flow.calls) < _SHORT_DEPTH) or (has_strings and module.has_sql)


def for_any_caller(callee: FunctionValue | ClassValue, flow: Flow) -> Value:
    """The result with unknown arguments."""
    if isinstance(callee, ClassValue):
        if callee.any_instance is None:
            with flow.under((*callee.entries, EntryPoint(callee.frame.path, callee.node.name, is_class=True))):
                _instance(callee, None, flow)
        return callee.any_instance or Opaque(callee.node.name)
    if callee.result is None:
        callee.result = Opaque(callee.node.name)  # for a call of itself
        is_registered = not callee.decorators <= _HARMLESS
        entry = EntryPoint(callee.frame.path, callee.node.name, callee.frame.is_class, is_registered=is_registered)
        calls, flow.calls = flow.calls, []
        with flow.under((*callee.entries, entry)):
            callee.result = _result(callee, None, flow)
            flow.sink(callee.result, Fate.EXPOSED)
        flow.calls = calls
    return callee.result


def close(frame: Frame, flow: Flow) -> None:
    """Follows what a module or a call has defined, and notes the values that it ends with."""
    for each in frame.defined:
        for_any_caller(each, flow)
    for name, value in frame.names.items():
        flow.sink(value, Fate.LOCAL if frame.outer else Fate.GLOBAL, name=name)


def member_of(owner: InstanceValue | ClassValue, name: str, flow: Flow) -> Value | None:
    own = owner.of if isinstance(owner, InstanceValue) else owner
    attributes = owner.attributes if isinstance(owner, InstanceValue) else {}
    found = attributes.get(name) or next((c.frame.names[name] for c in _lineage(own) if name in c.frame.names), None)
    if isinstance(found, FunctionValue):
        if name not in attributes and found.frame.is_class:
            found = attributes[name] = _bound(found, owner)
        return for_any_caller(found, flow) if found.decorators & {"property", "cached_property"} else found
    is_unstable = any(f".{name}" in flow.modules.module(each.frame.path).unstable for each in _lineage(own))
    is_unstable |= any(flow.modules.is_set_outside(each.node.name, name) for each in _lineage(own))
    return any_of((found, Opaque(name))) if found and is_unstable else found


def has_unknown_base(own: ClassValue) -> bool:
    """Whether a class has a base that is not at hand, such as an ORM's, which may use any attribute."""
    bases = (base for each in _lineage(own) for base in each.bases if not isinstance(base, ClassValue))
    return any(getattr(base, "name", "").rpartition(".")[2] not in _PLAIN_BASES for base in bases)


def inherited(frame: Frame, name: str) -> Value | None:
    """`super().name` in this call of a method."""
    receiver = next(iter(frame.names.values()), None)
    if not isinstance(receiver, InstanceValue):
        return None
    classes = _lineage(receiver.of)
    later = classes[next((i + 1 for i, each in enumerate(classes) if each.frame is frame.outer), len(classes)) :]
    found = next((each.frame.names[name] for each in later if name in each.frame.names), None)
    return _bound(found, receiver) if isinstance(found, FunctionValue) else found


def _bound(method: FunctionValue, owner: InstanceValue | ClassValue) -> FunctionValue:
    takes_owner = isinstance(owner, InstanceValue) or "classmethod" in method.decorators
    if "staticmethod" in method.decorators or not takes_owner:
        return method
    return replace(method, receiver=owner, entries=owner.entries, result=None)


def _lineage(own: ClassValue) -> list[ClassValue]:
    return reached([own], lambda each: (base for base in each.bases if isinstance(base, ClassValue)))


def _result(function: FunctionValue, call: Invocation | None, flow: Flow) -> Value:
    frame = Frame(function.frame.path, function.frame, _parameters(function, call))
    dag, flow.dag = flow.dag, function.dag or flow.dag
    flow.calls.append(function.node)
    can_end = flow.execute(function.node.body, frame)
    close(frame, flow)
    flow.calls.pop()
    flow.dag = dag if function.dag else flow.dag
    result = any_of([*frame.returned, *[NONE] * can_end])
    return Opaque(function.node.name) if result == NONE else renamed(result, function.node.name)


def _parameters(function: FunctionValue, call: Invocation | None) -> dict[str, Value]:
    declared, named = function.node.args, call.named if call else DictValue(is_open=True)
    positional = [each.arg for each in (*declared.posonlyargs, *declared.args)]
    arguments = [*filter(None, [function.receiver]), *(call.arguments if call else ())]
    may_be_given = named.is_open or call is None or call.has_more
    found = dict(zip(positional, arguments, strict=False))
    for name in (*positional[len(found) :], *(each.arg for each in declared.kwonlyargs)):
        default = function.defaults.get(name)
        otherwise = Opaque(name) if default is None else any_of((default, Opaque(name))) if may_be_given else default
        found[name] = named.entries.get(name, otherwise)
    if declared.kwarg:
        rest = {name: value for name, value in named.entries.items() if name not in found}
        found[declared.kwarg.arg] = DictValue(rest, is_open=named.is_open)
    if declared.vararg:
        found[declared.vararg.arg] = ListValue(tuple(arguments[len(positional) :]), call is None or call.has_more)
    return {name: renamed(value, name) for name, value in found.items()}


def renamed(value: Value, name: str) -> Value:
    """An unknown value takes the name of its variable, which may show whether it is a column or a value."""
    return replace(value, name=name) if isinstance(value, Opaque) and not value.importer else value


def _instance(own: ClassValue, call: Invocation | None, flow: Flow) -> InstanceValue:
    instance = InstanceValue(own, flow.entries)
    own.any_instance = own.any_instance if call else instance
    flow.calls.append(own.node)
    setup, afterwards = (member_of(instance, name, flow) for name in _SETUP)
    if isinstance(setup, FunctionValue):
        _result(setup, call, flow)
    elif call:  # a dataclass, or the like
        bodies = (each.node.body for each in reversed(_lineage(own)))
        fields = [ast.unparse(each.target) for body in bodies for each in body if isinstance(each, ast.AnnAssign)]
        instance.attributes |= zip(fields, call.arguments, strict=False)
        instance.attributes |= {str(name): value for name, value in call.named.entries.items()}
    if isinstance(afterwards, FunctionValue):
        _result(afterwards, None, flow)
    if has_unknown_base(own):
        flow.sink(instance, Fate.EXPOSED)
        for name, value in call.named.entries.items() if call else ():
            if not setup or name in _RENDERED:
                flow.sink(value, Fate.PASSED, call, str(name))
    if call or any(each.frame.path == flow.path for each in _lineage(own)):
        for name in _methods_to_follow(instance, flow):
            if isinstance(method := member_of(instance, name, flow), FunctionValue):
                for_any_caller(method, flow)
    flow.calls.pop()
    return instance


def _methods_to_follow(instance: InstanceValue, flow: Flow) -> Iterator[str]:
    """All of this module, and those of others that read an attribute with a string in it."""
    members = {name: value for each in reversed(_lineage(instance.of)) for name, value in each.frame.names.items()}
    holding = {name for name, value in (members | instance.attributes).items() if next(strings_in(value), None)}
    for name, method in members.items():
        if isinstance(method, FunctionValue) and name not in _SETUP:
            read = flow.modules.module(method.frame.path).attributes_read(method.node)
            if method.frame.path == flow.path or not holding.isdisjoint(read):
                yield name
