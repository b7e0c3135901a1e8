"""Works out what an expression may be. Whatever it does not follow is passed on, so no use of a string goes unseen."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cascade_action.repair.python.code import functions, library, strings
from cascade_action.repair.python.code.budget import spend
from cascade_action.repair.python.code.callees import Callees
from cascade_action.repair.python.code.flow import Fate, Flow, Invocation
from cascade_action.repair.python.code.module import StringNode, parameters_of
from cascade_action.repair.python.code.pieces import Fork, TextPiece
from cascade_action.repair.python.code.values import (
    NONE,
    Constant,
    DictValue,
    Frame,
    InstanceValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    any_of,
    key_of,
    merged,
    options_of,
)
from cascade_action.sql.source_map import Span

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Evaluator:
    def __init__(self, frame: Frame, flow: Flow) -> None:
        self.frame, self.flow = frame, flow
        self._module = flow.modules.module(frame.path)
        self._callees = Callees(frame, flow)

    def value(self, node: ast.expr) -> Value:  # noqa: C901 - one case for each kind of node
        spend()
        match node:
            case ast.Constant(value=str()) | ast.JoinedStr():
                return self._string(node)
            case ast.Constant():
                return Constant(node.value)
            case ast.Name():
                return self.flow.lookup(node.id, self.frame) or Opaque(node.id)
            case ast.Attribute():
                return any_of(self._callees.attribute(each, node.attr) for each in options_of(self.value(node.value)))
            case ast.Subscript():
                index = self.value(node.slice)
                return any_of(self._item(each, index, node) for each in options_of(self.value(node.value)))
            case ast.Call():
                return self._call(node)
            case ast.BinOp():
                return self._chain(node)
            case ast.List() | ast.Tuple() | ast.Set():
                return self._list(node.elts)
            case ast.Dict():
                return self._dict(node)
            case ast.IfExp():
                self.flow.sink(self.value(node.test), Fate.PART)
                return merged(object(), self.value(node.body), self.value(node.orelse))
            case ast.BoolOp():
                values = [self.value(each) for each in node.values]
                return values[0] if isinstance(node.op, ast.Or) and key_of(values[0]) else any_of(values)
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value))
                return value
            case ast.Await():
                return self.value(node.value)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                inner = Frame(self.frame.path, self.frame, {name: Opaque(name) for name in parameters_of(node)})
                self.flow.sink(Evaluator(inner, self.flow).value(node.body), Fate.EXPOSED)
                return Opaque("lambda")
        for child in (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)):
            self.flow.sink(self.value(child), Fate.KEY if isinstance(node, ast.Compare | ast.UnaryOp) else Fate.PASSED)
        return Opaque("value")

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name():
                self.frame.names[target.id] = functions.renamed(value, target.id)
            case ast.Tuple() | ast.List():
                for index, each in enumerate(target.elts):
                    self.assign(each, any_of(self._unpacked(one, index, target.elts) for one in options_of(value)))
            case ast.Starred():
                self.assign(target.value, ListValue((value,), is_open=True))
            case ast.Attribute() if isinstance(owner := self.value(target.value), InstanceValue):
                earlier = owner.attributes.get(target.attr)
                owner.attributes[target.attr] = merged(object(), value, earlier) if earlier else value
            case ast.Subscript():
                self._store(target, value)
            case _:
                self.flow.sink(value, Fate.PASSED)

    def operation(self, left: Value, operator: ast.operator, right: Value, span: Span) -> Value:
        has_string = any(isinstance(each, StringValue) for side in (left, right) for each in options_of(side))
        match left, operator, right:
            case ListValue(), ast.Add(), _:
                return library.extended(left, right)
            case DictValue(), ast.BitOr(), _:
                return left.updated(right)
            case ListValue(), ast.Mult(), _:
                return left
            case _, ast.Add() | ast.Div(), _ if has_string:
                slash = [strings.made("/", span)] * isinstance(operator, ast.Div)
                return strings.concatenated((strings.as_string(left, span), *slash, strings.as_string(right, span)))
            case StringValue(), ast.Mod(), _:
                return strings.interpolated(left, right)
        self.flow.sink(ListValue((left, right)), Fate.PASSED)
        return Opaque(getattr(left, "name", "value"))

    def _chain(self, node: ast.BinOp) -> Value:
        """In a loop, since a long sum is deeply nested."""
        links = [node]
        while isinstance(links[-1].left, ast.BinOp):
            links.append(links[-1].left)
        result = self._part(links[-1].left)
        for link in reversed(links):
            is_left_unknown = isinstance(result, Opaque)
            span = self._module.span(link.left if is_left_unknown else link.right)
            result = self.operation(result, link.op, self._part(link.right), span)
        return result

    def _part(self, node: ast.expr) -> Value:
        value = self.value(node)
        self.flow.sink(value, Fate.PART)
        return value

    def _string(self, node: StringNode) -> StringValue:
        if node not in self._module.literals:  # within a field, where an edit would need other quotes
            span = self._module.span(node)
            if isinstance(node, ast.Constant):
                return strings.made(str(node.value), span)
            inner = (each.value if isinstance(each, ast.FormattedValue) else each for each in node.values)
            return strings.concatenated(strings.as_string(self._part(each), span) for each in inner)
        fields = (each for each in getattr(node, "values", ()) if isinstance(each, ast.FormattedValue))
        parts = self._module.parts(node)
        return strings.concatenated(
            StringValue((part,)) if isinstance(part, TextPiece) else self._field(next(fields), part) for part in parts
        )

    def _field(self, field: ast.FormattedValue, tag: Span) -> StringValue:
        string = strings.in_field(self._part(field.value), tag, is_quoted=field.conversion == ord("r"))
        return strings.with_pieces(string, lambda piece: piece if piece.literal else piece._replace(span=tag))

    def _item(self, owner: Value, index: Value, node: ast.Subscript) -> Value:
        if isinstance(owner, ListValue | DictValue) and not isinstance(node.slice, ast.Slice):
            return library.item_of(owner, index, self.flow)
        name = getattr(owner, "name", "item")
        if name.endswith("environ"):
            return library.setting(index, None, self._module.span(node), self.flow)
        self.flow.sink(ListValue((owner, index)), Fate.PASSED)
        if isinstance(node.slice, ast.Slice) and node.slice.lower and library.is_query(owner):
            return strings.altered(owner, self._module.span(node))
        return Opaque(f"{name}.{key_of(index) or 'item'}")

    def _store(self, target: ast.Subscript, value: Value) -> None:
        owner, index = self.value(target.value), self.value(target.slice)
        if not isinstance(owner, DictValue):
            self.flow.sink(ListValue((owner, index)), Fate.PASSED)
            self.flow.sink(value, Fate.EXPOSED if isinstance(value, DictValue) else Fate.PASSED)
        if isinstance(owner, DictValue) or (isinstance(owner, Opaque) and isinstance(value, DictValue)):
            entry = self._entry(index, value)
            self._rebind(
                target.value,
                owner.stored(entry) if isinstance(owner, DictValue) else DictValue(is_open=True).updated(entry),
            )
        elif isinstance(owner, ListValue):
            owner.is_open = True

    def _rebind(self, place: ast.expr, value: Value) -> None:
        """Gives a container its new contents."""
        if isinstance(place, ast.Name | ast.Attribute | ast.Subscript):
            self.assign(place, value)

    def _unpacked(self, value: Value, index: int, targets: Sequence[ast.expr]) -> Value:
        if isinstance(value, ListValue) and value.is_fixed and len(value.parts) == len(targets):
            return value.items[index]
        self.flow.sink(value, Fate.PART if isinstance(value, ListValue) else Fate.PASSED)
        return any_of(library.items_of(value))

    def _list(self, nodes: Sequence[ast.expr]) -> ListValue:
        parts, is_open = list[Value | Fork[Value]](), False
        for node in nodes:
            value = self.value(node.value if isinstance(node, ast.Starred) else node)
            more = value if isinstance(node, ast.Starred) else ListValue((value,))
            parts += more.parts if isinstance(more, ListValue) else library.items_of(more)
            is_open |= not isinstance(more, ListValue) or more.is_open
        return ListValue(tuple(parts), is_open)

    def _dict(self, node: ast.Dict) -> DictValue:
        pairs = zip(node.keys, map(self.value, node.values), strict=True)
        return _union([self._entry(self.value(key), value) if key else value for key, value in pairs], self.flow)

    def _entry(self, key: Value, value: Value) -> DictValue:
        self.flow.sink(key, Fate.KEY)
        name = object() if key_of(key) is None else key_of(key)
        return DictValue({name: value}, {name: key}, is_open=key_of(key) is None)

    def _comprehension(self, node: _Comprehension) -> Value:
        """With every item, whatever its conditions say."""
        inner = Evaluator(
            Frame(self.frame.path, self.frame, dict(self.frame.names) if self.frame.is_class else {}), self.flow
        )
        turns = inner._turns(node.generators)
        if isinstance(node, ast.DictComp):
            return _union([inner._entry(inner.value(node.key), inner.value(node.value)) for _ in turns], self.flow)
        return ListValue(tuple(inner.value(node.elt) for _ in turns))

    def _turns(self, loops: Sequence[ast.comprehension]) -> Iterator[None]:
        if not loops:
            yield
            return
        for item in self.items(loops[0].iter):
            spend()
            self.assign(loops[0].target, item)
            for test in loops[0].ifs:
                self.value(test)
            yield from self._turns(loops[1:])

    def items(self, node: ast.expr) -> list[Value]:
        """The item for each turn of a loop. There is at least one, so that the loop's body is seen."""
        value = self.value(node)
        self.flow.sink(value, Fate.PART if isinstance(value, ListValue | DictValue) else Fate.PASSED)
        return library.items_of(value) or [Opaque("item")]

    def _call(self, node: ast.Call) -> Value:
        function = node.func
        owner = self.value(function.value) if isinstance(function, ast.Attribute) else None
        given = self._list(node.args)
        named = [DictValue({k.arg: self.value(k.value)}) if k.arg else self.value(k.value) for k in node.keywords]
        arguments = list(ListValue(given.parts).items)
        call = Invocation(
            "", self._module.span(node), arguments, _union(named, self.flow), given.is_open, self.flow.dag
        )
        if not isinstance(function, ast.Attribute) or owner is None:
            return any_of(self._callees.apply(each, call, function) for each in options_of(self.value(function)))
        owners = [each for each in options_of(owner) if each != NONE] or [Opaque("value")]
        results = [self._callees.method(each, replace(call, name=function.attr), function) for each in owners]
        if any(after is not each for each, (_, after) in zip(owners, results, strict=True)):
            self._rebind(function.value, any_of(after for _, after in results))
        return any_of(result for result, _ in results)


def _union(dicts: Sequence[Value], flow: Flow) -> DictValue:
    found = DictValue()
    for each in dicts:
        if isinstance(each, DictValue):
            spend(len(each.entries))
            found.entries |= each.entries
            found.keys |= each.keys
        else:
            flow.sink(each, Fate.PASSED)
        found.is_open |= not isinstance(each, DictValue) or each.is_open
    return found
