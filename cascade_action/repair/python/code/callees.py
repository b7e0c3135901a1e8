"""Finds what a call or an attribute leads to: the repository's own code, a well-known function, or unknown code."""

import ast
from dataclasses import replace

from cascade_action.repair.python.code import functions, library
from cascade_action.repair.python.code.budget import spend
from cascade_action.repair.python.code.flow import Fate, Flow, Invocation, dotted
from cascade_action.repair.python.code.module import MUTATORS
from cascade_action.repair.python.code.values import (
    NONE,
    ClassValue,
    DictValue,
    Frame,
    FunctionValue,
    InstanceValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    any_of,
    options_of,
)


class Callees:
    """Follows the calls in one frame, once their arguments are worked out."""

    def __init__(self, frame: Frame, flow: Flow) -> None:
        self._frame, self._flow = frame, flow
        self._module = flow.modules.module(frame.path)

    def method(self, owner: Value, call: Invocation, function: ast.Attribute) -> tuple[Value, Value]:
        """The result of a method's call, and its owner afterwards."""
        if isinstance(owner, StringValue) and (result := library.string_method(owner, call, self._member, self._flow)):
            return result, owner
        if isinstance(owner, ListValue | DictValue):
            if outcome := library.container_method(owner, call, self._flow):
                return outcome
            owner.is_open |= call.name in MUTATORS
        if isinstance(owner, FunctionValue) and call.name == "override":  # of a task in Airflow
            return owner, owner
        method = functions.inherited(self._frame, call.name) if owner == Opaque("super") else None
        callees = options_of(method or self.attribute(owner, call.name))
        return any_of(self.apply(each, call, function) for each in callees), owner

    def apply(self, callee: Value, call: Invocation, reference: ast.expr) -> Value:
        spend()
        if isinstance(callee, FunctionValue | ClassValue):
            return functions.called(callee, replace(call, name=callee.node.name), reference, self._flow)
        call = replace(call, name=callee.name if isinstance(callee, Opaque) else "function")
        if result := library.known_function(call, self._flow):
            return result
        task = call.get(None, "python_callable")
        if isinstance(task, FunctionValue) and isinstance(named := call.get(None, "op_kwargs"), DictValue):
            self._as_task(task, replace(call, arguments=(), named=named), reference)
            call = replace(call, named=call.named.updated(DictValue({"op_kwargs": NONE})))
        return library.unknown_function(call, self._flow)

    def _as_task(self, task: FunctionValue, call: Invocation, operator: ast.expr) -> None:
        """Airflow's PythonOperator calls it with `op_kwargs`, and with its own context."""
        spend(len(self._module.nodes) // 4)
        calls = (node for node in self._module.nodes if isinstance(node, ast.Call) and node.func is operator)
        written = [each.value for node in calls for each in node.keywords if each.arg == "python_callable"]
        self._flow.sink(functions.called(task, call, (*written, operator)[0], self._flow), Fate.EXPOSED)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, InstanceValue | ClassValue):
            return self._flow.resolved(functions.member_of(owner, name, self._flow) or Opaque(name))
        if isinstance(owner, Opaque):
            return self._flow.resolved(Opaque(dotted(owner.name, name), owner.importer))
        if isinstance(owner, StringValue) and name == "value":  # a member of an Enum
            return owner
        self._flow.sink(owner, Fate.PASSED)
        return Opaque(name)

    def _member(self, owner: Value, name: str) -> Value:
        return owner.entries.get(name, Opaque(name)) if isinstance(owner, DictValue) else self.attribute(owner, name)
