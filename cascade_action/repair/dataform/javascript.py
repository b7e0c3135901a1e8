"""Works out the JavaScript that only puts text together: strings, templates, lists, objects and plain functions.

Nothing is run. A condition is not evaluated, as each outcome is a branch. Anything else raises `NotText`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from cascade_action.repair.dataform.blocks import JsBlock, entries_of
from cascade_action.repair.dataform.values import (
    JsScope,
    JsText,
    JsValue,
    Lazy,
    NotText,
    as_text,
    called,
    described,
    not_text,
    same,
)
from cascade_action.repair.frameworks.hidden_code import HiddenCode, with_definitions
from cascade_action.repair.frameworks.model import RenderState, output, text_in
from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.repair.placeholders.rendering import Piece
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.sql.text import line_at, words_of

_ESCAPE = re.compile(r"\\(u\w{4}|x\w\w|\r\n|.)|[^\\]+", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\n": "", "\r\n": ""}
_CASES: dict[str, Callable[[str], str]] = {"toUpperCase": str.upper, "toLowerCase": str.lower, "trim": str.strip}
_INCREMENTAL = re.compile(r"(!?)\s*(?:ctx\.)?incremental\(\s*\)")
FIRST_BUILD = "first build"


class JsReader:
    """Works out values for one branch of one file. Only text in that file is given as text that can be edited."""

    def __init__(self, path: str, state: RenderState) -> None:
        self._path, self._state = path, state
        self._site = Span(path, 0, 0)  # the innermost placeholder of that file
        self._line = 1

    def declaring(self, block: JsBlock, outer: JsScope) -> JsScope:
        """The scope within a block.

        A name that the block sets in a way that is not followed still hides an outer one.
        """

        def value_of(name: str) -> JsValue:
            return self.value(block.tokens, block.values.get(name, range(0)), scope)

        scope = outer.with_names({name: cache(partial(value_of, name)) for name in block.declarations}, block.texts)
        return scope

    def placeholder(self, tokens: BracketedTokens, index: int, scope: JsScope, quote: str = "") -> list[Piece]:
        """What `${…}` gives; a hole if that is not known."""
        part, outer = tokens.inside(index), (self._site, self._line)
        if scope.path == self._path:
            self._site = Span(self._path, *tokens.extent(range(index, tokens.after(index))), quote)
            self._line = line_at(tokens.text, self._site.start)
        try:
            pieces = as_text(self.value(tokens, part, scope)).pieces
        except NotText:
            code = self._hidden(tokens, part, scope)
            is_at_hand = "require" not in code.text and not words_of(tokens.written(part)).isdisjoint(scope.texts)
            pieces = [output(self._state.hole_for(code, is_at_hand), self._site)]
        site, (self._site, self._line) = self._site, outer
        if all(kind is PieceKind.OUTPUT for _, kind, _ in pieces):
            return [output(text_in(pieces), site)]
        return pieces

    def text(self, value: str) -> JsText:
        return JsText([output(value, self._site)])

    def value(self, tokens: BracketedTokens, part: range, scope: JsScope) -> JsValue:
        self._state.step()
        if not part:
            raise NotText
        after_first = tokens.after(part.start)
        if tokens[after_first] == "=>" and after_first < part.stop:
            return self._function(tokens, range(part.start, after_first), range(after_first + 1, part.stop), scope)
        if tokens[part.start] == "function" and (bracket := tokens.find(part, "(")):
            body = range(tokens.after(bracket), part.stop)
            return self._function(tokens, range(bracket, body.start), body, scope)
        if (question := tokens.find(part, "?")) and (colon := _colon(tokens, range(question, part.stop))):
            holds = self._holds(tokens, range(part.start, question), scope)
            return self.value(tokens, range(question + 1, colon) if holds else range(colon + 1, part.stop), scope)
        if len(terms := tokens.split(part, "+")) > 1:
            texts = [as_text(self.value(tokens, term, scope)) for term in terms]
            if str(texts[0]).isdigit():
                raise NotText  # it may be a sum
            return self._joined(texts, JsText([]))
        return self._chain(tokens, part, scope)

    def _chain(self, tokens: BracketedTokens, part: range, scope: JsScope) -> JsValue:
        """A value, with the members that are taken from it and the calls that are made."""
        if when := re.fullmatch(r"(?:ctx\.)?when", tokens.written(range(part.start, tokens.find(part, "(") or 0))):
            bracket = part.start + (3 if "." in when[0] else 1)
            condition, *outcomes = tokens.split(tokens.inside(bracket)) or [range(0)]
            if tokens.after(bracket) == part.stop and outcomes:
                taken = outcomes[:1] if self._holds(tokens, condition, scope) else outcomes[1:2]
                return self.value(tokens, taken[0], scope) if taken else JsText([])
        value, index = self._primary(tokens, part.start, scope), tokens.after(part.start)
        while index < part.stop:
            if tokens[index] == ".":
                value, index = self._member(value, tokens[index + 1]), index + 2
                continue
            given = [self.value(tokens, each, scope) for each in tokens.split(tokens.inside(index))]
            if tokens[index] == "(" and callable(value):
                value = value(given)
            elif tokens[index] == "[" and len(given) == 1:
                value = self._member(value, str(as_text(given[0])))
            else:
                raise NotText
            index = tokens.after(index)
        return value

    def _primary(self, tokens: BracketedTokens, index: int, scope: JsScope) -> JsValue:
        token, inside = tokens[index], tokens.inside(index)
        if token[0] in "\"'":
            start, end = tokens.spans[index]
            return JsText(list(self._literal(tokens.text, range(start + 1, end - 1), token[0], scope)))
        if token == "`(":
            pieces: list[Piece] = []
            for each in tokens.outermost(inside):
                is_code, stretch = tokens[each] == "${", range(*tokens.spans[each])
                pieces += (
                    self.placeholder(tokens, each, scope, "`")
                    if is_code
                    else self._literal(tokens.text, stretch, "`", scope)
                )
            self._state.step(len(pieces))
            return JsText(pieces)
        if token == "(":
            return self.value(tokens, inside, scope)
        if token == "[":
            return [self.value(tokens, each, scope) for each in tokens.split(inside)]
        if token == "{" and "..." not in (entries := entries_of(tokens, index)):
            return {key: partial(self.value, tokens, each, scope) for key, each in entries.items()}
        return self.text(token) if token.isdigit() else scope.names.get(token, not_text)()

    def _member(self, owner: JsValue, name: str) -> JsValue:
        if isinstance(owner, Mapping):
            return owner.get(name, not_text)()
        if isinstance(owner, list) and name.isdigit() and int(name) < len(owner):
            return owner[int(name)]
        if isinstance(owner, list) and name == "join":
            return lambda given: self._joined(list(map(as_text, owner)), as_text(given[0]) if given else self.text(","))
        if isinstance(owner, list) and name == "map":
            return lambda given: [called(given, [item, self.text(str(at))]) for at, item in enumerate(owner)]
        if isinstance(owner, JsText) and name in _CASES:
            return lambda _: JsText([output(_CASES[name](str(owner)), owner.pieces[0][2])] if owner.pieces else [])
        raise NotText

    def _function(self, tokens: BracketedTokens, parameters: range, body: range, scope: JsScope) -> JsValue:
        items = tokens.split(tokens.inside(parameters.start)) if len(parameters) > 1 else [parameters]
        block = JsBlock(tokens, tokens.inside(body.start)) if tokens.is_group(body, "{") else None
        if any(tokens[each.start] in ("{", "[", "...") for each in items) or (block and block.others):
            raise NotText

        def call(given: Sequence[JsValue]) -> JsValue:
            names: dict[str, Lazy] = {
                tokens[each.start]: partial(self.value, tokens, each[2:], scope) for each in items
            }
            passed: dict[str, Lazy] = {name: partial(same, value) for name, value in zip(names, given, strict=False)}
            texts = {name.lower(): described(value) for name, value in zip(names, given, strict=False)}
            inner = scope.with_names(names | passed, texts)
            if block:
                return self.value(tokens, block.returned or range(0), self.declaring(block, inner))
            return self.value(tokens, body, inner)

        return call

    def _holds(self, tokens: BracketedTokens, condition: range, scope: JsScope) -> bool:
        if asked := _INCREMENTAL.fullmatch(tokens.written(condition)):
            return self._state.choices.holds(FIRST_BUILD) == bool(asked[1])
        code = self._hidden(tokens, condition, scope)  # an edit to a name that it looks at could turn its outcome
        self._state.hidden.append(code)
        return self._state.choices.holds(code.text)

    def _hidden(self, tokens: BracketedTokens, part: range, scope: JsScope) -> HiddenCode:
        code = tokens.written(part)
        return HiddenCode(f"${{{' '.join(code.split())[:80]}}}", self._line, with_definitions(code, scope.texts))

    def _literal(self, text: str, stretch: range, quote: str, scope: JsScope) -> Iterator[Piece]:
        for found in _ESCAPE.finditer(text, stretch.start, stretch.stop):
            span = Span(self._path, *found.span(), quote) if scope.path == self._path else self._site
            if found[1]:
                is_code = re.fullmatch(r"[ux][0-9a-fA-F]+", found[1])
                yield output(chr(int(found[1][1:], 16)) if is_code else _ESCAPED.get(found[1], found[1]), span)
            else:
                yield found[0], PieceKind.TEXT if scope.path == self._path else PieceKind.OUTPUT, span

    def _joined(self, texts: list[JsText], gap: JsText) -> JsText:
        pieces = [piece for at, each in enumerate(texts) for piece in (*(gap.pieces if at else ()), *each.pieces)]
        self._state.step(len(pieces))
        return JsText(pieces)


def _colon(tokens: BracketedTokens, part: range) -> int | None:
    """The one that belongs to the `?` with which this part starts."""
    depth = 0
    for index in tokens.outermost(part):
        depth += (tokens[index] == "?") - (tokens[index] == ":")
        if not depth:
            return index
    return None
