"""Expands SQLMesh's `@` macros as text, so that what is written in the model can still be edited.

A macro of the project is Python, and is never run. Its arguments are bound, but not edited: it may do anything with a
name. The engine then restores the old names in a subquery around the table.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence

from cascade_action.repair.frameworks.hidden_code import HiddenCode
from cascade_action.repair.frameworks.model import RenderState, output, text_in
from cascade_action.repair.placeholders.context import BEFORE_NAME, ends_operand
from cascade_action.repair.placeholders.rendering import Piece, Rendering
from cascade_action.repair.sqlmesh.project import MeshProject
from cascade_action.repair.sqlmesh.syntax import sql_tokens, unquoted
from cascade_action.repair.sqlmesh.variables import TIMES, MacroValue, constant
from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import Span

MacroScope = ChainMap[str, MacroValue]  # the parameters of lambdas, then what @DEF and a blueprint set

_VARIABLE = re.compile(r"@\{(\w+)\}|@(\w+)")
_CLAUSES = ("with", "join", "where", "group_by", "having", "order_by", "limit")
# Each with what stands before, between and after its arguments.
_OPERATORS = {
    "and": ("((", ") and (", "))"),
    "or": ("((", ") or (", "))"),
    "safe_div": ("((", ") / nullif(", ", 0))"),
    **{
        name: (f"{OPAQUE_CALL}('{name}', ", ", ", ")")
        for name in ("safe_add", "safe_sub", "generate_surrogate_key", "haversine_distance")
    },
}


class MacroExpander:
    """Expands the macros of one statement."""

    def __init__(
        self, source: Rendering, dialect: Dialect, project: MeshProject, state: RenderState, line: Callable[[Span], int]
    ) -> None:
        self.tokens = sql_tokens(source.sql, dialect)
        self._source, self._project, self._state, self._line = source, project, state, line

    def expanded(self, part: range, scope: MacroScope) -> list[Piece]:
        tokens, pieces = self.tokens, list[Piece]()
        (position, end), index = tokens.extent(part), part.start
        while index < part.stop:
            is_call = re.fullmatch(r"@\w+", tokens[index]) and tokens[index + 1] == "("
            stop = tokens.after(index + 1) if is_call else index + 1
            value = self._macro(range(index, stop), scope)
            if value is not None:
                pieces += self._source.between(position, tokens.spans[index][0])
                if not value.pieces and stop < part.stop and tokens[stop] == ",":  # the item leaves its list
                    stop += 1
                elif not value.pieces:
                    pieces = _without_last_comma(pieces)
                self._state.step(len(value.pieces) + 1)
                pieces += value.pieces
                position = tokens.spans[stop - 1][1]
            index = stop
        return pieces + (list(self._source.between(position, end)) if position < end else [])

    def value(self, part: range, scope: MacroScope) -> MacroValue:
        tokens, arrow = self.tokens, self.tokens.find(part, "->")
        if arrow == tokens.after(part.start) and not tokens[arrow + 1].startswith("'"):
            names = re.findall(r"\w+", tokens.written(range(part.start, arrow)).lower())
            body = range(arrow + 1, part.stop)
            return MacroValue([], call=lambda given: self.value(body, scope.new_child(_bound(names, given))))
        items = None
        if tokens.is_group(part, "[", "("):
            items = [self._argument(item, scope) for item in tokens.split(tokens.inside(part.start))]
        elif len(part) == 1 or (tokens[part.start].startswith("@") and tokens.is_group(part[1:], "(")):
            return self._macro(part, scope) or MacroValue(self.expanded(part, scope))
        return MacroValue(self.expanded(part, scope), items)

    def _argument(self, part: range, scope: MacroScope) -> MacroValue:
        """A value that is used elsewhere. As text it could bring an alias along, which in SQLMesh it cannot."""
        is_named = self.tokens.find(part, "->") is None and self.tokens.find(part, "as") is not None
        if is_named:
            raise CannotTell("a macro's value has an alias", self._line(self._span(part)))
        return self.value(part, scope)

    def _macro(self, part: range, scope: MacroScope) -> MacroValue | None:
        """None for a token that is only SQL."""
        token = self.tokens[part.start]
        if "@" not in token or token.startswith(("'", "@@", "$$")):
            return next((each[token.lower()] for each in scope.maps[:-1] if token.lower() in each), None)
        if len(part) > 1:
            return self._call(token[1:].lower(), part, scope)
        span, (before, after) = self._span(part), (self.tokens[part.start + step].lower() for step in (-1, 1))
        if re.fullmatch(r"@\w+", token) and "." not in (before, after):
            value = self._variable(token[1:], span, scope)
            is_name = before in BEFORE_NAME and text_in(value.pieces).startswith("'")
            return MacroValue([output(value.name, span)]) if is_name else value
        text = _VARIABLE.sub(lambda found: self._variable(found[1] or found[2], span, scope).name, token)
        return MacroValue([output(text.removeprefix("@"), span)])

    def _variable(self, name: str, span: Span, scope: MacroScope) -> MacroValue:
        name = name.lower()
        if name in scope:
            return scope[name]
        for known in (TIMES, self._project.variables):
            if name in known:
                return constant(known[name], span)
        return MacroValue([output(self._state.values.hole(name), span)])

    def _call(self, name: str, part: range, scope: MacroScope) -> MacroValue:
        arguments, span = self.tokens.split(self.tokens.inside(part.start + 1)), self._span(part)
        if name in scope and (function := scope[name].call):
            return function([self._argument(each, scope) for each in arguments])
        if name in self._project.macros:
            return self._unknown(name, part, arguments, scope)
        if name in _CLAUSES:  # with the clause, the query reads all that it does without
            return MacroValue([output(name.replace("_", " "), span)])
        if name in _OPERATORS:
            operands = (each for each in arguments if self.tokens.find(each, ":=") is None)
            return MacroValue(_joined((self._argument(each, scope) for each in operands), _OPERATORS[name], span))
        return self._control(name, arguments, span, scope) or self._unknown(name, part, arguments, scope)

    def _control(self, name: str, arguments: list[range], span: Span, scope: MacroScope) -> MacroValue | None:
        match name, arguments:
            case "def", [key, value]:
                scope.maps[-1][self.tokens.written(key).lower()] = self._argument(value, scope)
                return MacroValue([])
            case "if", [condition, *outcomes] if 1 <= len(outcomes) <= 2:
                taken = outcomes[:1] if self._holds(condition, scope) else outcomes[1:]
                return self.value(taken[0], scope) if taken else MacroValue([])
            case "var" | "blueprint_var", [key, *default]:
                key_name = unquoted(self.tokens.written(key)).lower()
                if default and key_name not in scope and key_name not in self._project.variables:
                    assumed = self._argument(default[0], scope)
                    self._state.values.defaults.add(assumed.name.lower())
                    return assumed
                return self._variable(key_name, span, scope)
            case "each", [*listed, last] if listed:
                given = [self._argument(each, scope) for each in listed]
                items, function = given[0].items if len(given) == 1 else given, self.value(last, scope).call
                if function and items is not None:
                    results = [function([item]) for item in items]
                    return MacroValue(_joined(results, ("", ", ", ""), span), results)
            case "def" | "if" | "each", _:
                raise CannotTell(f"@{name.upper()} has the wrong number of arguments", self._line(span))
        return None

    def _holds(self, condition: range, scope: MacroScope) -> bool:
        """Both outcomes are rendered, even where a variable's value is known, as another gateway may have another."""
        written = self.tokens.written(condition)
        if written.lower() in ("true", "false"):
            return written.lower() == "true"
        parameters = [text_in(value.pieces) for each in scope.maps[:-1] for value in each.values()]
        used = parameters if any(name in written.lower() for each in scope.maps[:-1] for name in each) else []
        if used:  # an edit to an item would turn the outcome
            text = " ".join((written, *used)).lower()
            self._state.hidden.append(HiddenCode("a condition of @IF", self._line(self._span(condition)), text))
        return self._state.choices.holds(" ".join((written, *used)))

    def _unknown(self, name: str, part: range, arguments: list[range], scope: MacroScope) -> MacroValue:
        span, before = self._span(part), self.tokens[part.start - 1].lower()
        label, line = f"@{self.tokens[part.start][1:]}", self._line(span)
        values = (range((self.tokens.find(each, ":=") or each.start - 1) + 1, each.stop) for each in arguments)
        given = [text_in(self.expanded(each, scope)) for each in values]
        used = self._project.with_code_used(name)
        is_value = before and before not in BEFORE_NAME and before != "all" and not ends_operand(before)
        code = HiddenCode(label, line, f"({', '.join(['', *given])})".lower(), is_bound=bool(is_value))
        self._state.hidden.append(code)
        if not is_value:
            hole = self._state.hole_for(HiddenCode(label, line, used), name in self._project.macros)
            return MacroValue([output(hole, span)])
        self._state.hidden.append(HiddenCode(label, line, used))
        return MacroValue([output(f"{OPAQUE_CALL}({', '.join([repr(name), *given])})", span)])

    def _span(self, part: range) -> Span:
        return self._source.origin(*self.tokens.extent(part))


def _bound(names: list[str], given: Sequence[MacroValue]) -> dict[str, MacroValue]:
    """One tuple fills several parameters."""
    values = given[0].items if len(names) > len(given) == 1 else None
    return dict(zip(names, values or given, strict=False))


def _joined(values: Iterable[MacroValue], around: tuple[str, str, str], span: Span) -> list[Piece]:
    opening, gap, closing = around
    pieces: list[Piece] = []
    for value in (value for value in values if value.pieces):
        pieces += [output(gap if pieces else opening, span), *value.pieces]
    return [each for each in (*pieces, output(closing, span)) if each[0]] if pieces else []


def _without_last_comma(pieces: list[Piece]) -> list[Piece]:
    while pieces and not pieces[-1][0].strip():
        pieces.pop()
    if pieces and (text := pieces[-1][0].rstrip()).endswith(","):
        _, kind, span = pieces.pop()
        pieces.append((text[:-1], kind, span._replace(end=span.start + len(text) - 1)))
    return pieces
