"""A LookML file as a tree with offsets, from the tokens of lkml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import line_at

DEPTH = 50  # of blocks, of parents, and of references to constants and tables
_NOWHERE = Span("", 0, 0)


@dataclass(frozen=True, eq=False)
class LookmlNode:
    """`key: value`, `key: [items]` or `key: name {…}`. An item of a list may have no key."""

    key: str
    span: Span  # all of it
    value: str = ""  # or a block's name; as written, without quotes or `;;`
    value_span: Span = _NOWHERE
    children: tuple["LookmlNode", ...] = ()
    is_block: bool = False
    replaced: "LookmlNode | None" = None  # the inherited parameter whose place it takes

    @property
    def is_sql(self) -> bool:
        return self.key.startswith("sql")

    def all(self, *keys: str) -> list["LookmlNode"]:
        return [child for child in self.children if child.key in keys]

    def get(self, key: str) -> "LookmlNode | None":
        return next(reversed(self.all(key)), None)

    def text(self, key: str) -> str:
        """The value of a parameter; empty if it is not set."""
        return found.value if (found := self.get(key)) else ""

    def walk(self) -> Iterator["LookmlNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Token(NamedTuple):
    kind: str  # a sign, "word", "string", "code" or "end"
    start: int
    end: int


@lru_cache(maxsize=64)  # a patched file is read once for each model that has a part in it
def parse(path: str, text: str, stretch: range | None = None) -> LookmlNode:
    """The file, or a stretch of it, as a block. Raises `CannotTell`."""
    parser = _Parser(path, text, range(len(text)) if stretch is None else stretch)
    return LookmlNode("", Span(path, 0, len(text)), children=parser.items("end", 0), is_block=True)


class _Parser:
    """lkml's own gives no offsets, and refuses a parameter that is set twice, which Looker allows."""

    def __init__(self, path: str, text: str, stretch: range) -> None:
        self._path, self._text = path, text
        self._tokens = _tokens(text, stretch)[::-1]
        self._end = 0  # of the last token that was taken

    def items(self, closing: str, depth: int) -> tuple[LookmlNode, ...]:
        if depth > DEPTH:
            raise _unreadable(self._text, self._end, "it is nested too deeply")
        found = []
        while not self._take(closing):
            if closing != "]" or not self._take(","):
                found.append(self._item(depth, may_lack_key=closing == "]"))
        return tuple(found)

    def _item(self, depth: int, may_lack_key: bool) -> LookmlNode:
        first = self._expect("word", "string")
        if may_lack_key and self._tokens[-1].kind != ":":
            return self._node("", first, first)
        self._expect(":")
        key, value = self._text[first.start : first.end], self._take("word", "string", "code")
        if value and value.kind == "code":
            self._expect(";;")
        elif opening := self._take("{") or (None if value else self._expect("[")):
            children = self.items("}" if opening.kind == "{" else "]", depth + 1)
            return self._node(key, first, value, children, is_block=opening.kind == "{")
        return self._node(key, first, value)

    def _node(
        self,
        key: str,
        first: _Token,
        value: _Token | None,
        children: tuple[LookmlNode, ...] = (),
        is_block: bool = False,
    ) -> LookmlNode:
        kind, start, end = value or _Token("", first.end, first.end)
        if kind == "string":
            start, end = start + 1, end - 1
        elif written := self._text[start:end].strip():
            start = self._text.index(written, start)
            end = start + len(written)
        else:
            end = start
        within = Span(self._path, start, end, '"' * (kind == "string"))
        return LookmlNode(
            key, Span(self._path, first.start, self._end), self._text[start:end], within, children, is_block
        )

    def _take(self, *kinds: str) -> _Token | None:
        if self._tokens[-1].kind not in kinds:
            return None
        self._end = self._tokens[-1].end
        return self._tokens.pop()

    def _expect(self, *kinds: str) -> _Token:
        if token := self._take(*kinds):
            return token
        kind, start, end = self._tokens[-1]
        why = "a block is never closed" if kind == "end" else f"parsing stops at {self._text[start:end][:40]!r}"
        raise _unreadable(self._text, start, why)


def _tokens(text: str, stretch: range) -> list[_Token]:
    from lkml import tokens

    from cascade_action.repair.lookml.lexer import StrictLexer

    # It takes CR for a letter, and NUL for the end.
    lexer = StrictLexer(re.sub(r"[\r\0]", " ", text[stretch.start : stretch.stop]))
    try:
        stream = lexer.scan()[1:-1]
    except (IndexError, ValueError):
        opened = min(stretch.start + lexer.opened, stretch.stop)
        raise _unreadable(text, opened, "a closing quote or `;;` is missing") from None
    kinds: dict[type, str] = {
        tokens.LiteralToken: "word",
        tokens.QuotedLiteralToken: "string",
        tokens.ExpressionBlockToken: "code",
    }
    found, position = [], stretch.start
    for token in stream:
        kind = kinds.get(type(token), token.id)
        size = len(token.value if isinstance(token, tokens.ContentToken) else token.id) + 2 * (kind == "string")
        if not isinstance(token, tokens.TriviaToken):
            found.append(_Token(kind, position, position + size))
        position += size
    return [*found, _Token("end", stretch.stop, stretch.stop)]


def _unreadable(text: str, offset: int, why: str) -> CannotTell:
    return CannotTell(f"it is not valid LookML: {why}", line_at(text, offset))
