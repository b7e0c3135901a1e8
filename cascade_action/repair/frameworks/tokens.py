"""Tokens with matched brackets. A range of their indexes is an expression, so a language needs only a lexer."""

from collections.abc import Iterable, Iterator

_OPENING, _CLOSING = ("(", "[", "{", "${", "`("), (")", "]", "}", "`)")


class BracketedTokens:
    def __init__(self, text: str, tokens: Iterable[tuple[int, int, str]]) -> None:
        """Each token is its start, its end, and its text or another name for it."""
        found = list(tokens)
        self.text = text
        self.spans = [(start, end) for start, end, _ in found]
        self._names = [name for _, _, name in found]
        self._closing: dict[int, int] = {}
        unclosed = []
        for index in range(len(self.spans)):
            if self[index] in _OPENING:
                unclosed.append(index)
            elif self[index] in _CLOSING and unclosed:
                self._closing[unclosed.pop()] = index

    def __getitem__(self, index: int) -> str:
        """Empty beyond either end."""
        return self._names[index] if 0 <= index < len(self.spans) else ""

    @property
    def whole(self) -> range:
        return range(len(self.spans))

    def extent(self, part: range) -> tuple[int, int]:
        """The start and the end of these tokens in the text."""
        return (self.spans[part[0]][0], self.spans[part[-1]][1]) if part else (0, 0)

    def written(self, part: range) -> str:
        return self.text[slice(*self.extent(part))]

    def after(self, index: int) -> int:
        """The index that follows a token, or the whole group that it opens."""
        return self._closing.get(index, index) + 1

    def inside(self, index: int) -> range:
        """The tokens within the brackets that open at this index; none if that is no opening bracket."""
        return range(index + 1, self.after(index) - 1)

    def is_group(self, part: range, *openers: str) -> bool:
        return len(part) > 1 and self[part.start] in openers and self.after(part.start) == part.stop

    def outermost(self, part: range) -> Iterator[int]:
        """The indexes outside all brackets. A group counts as its opening bracket."""
        index = part.start
        while index < part.stop:
            yield index
            index = self.after(index)

    def find(self, part: range, token: str) -> int | None:
        """The index of the first such token outside all brackets, in any letter case; or None."""
        return next((index for index in self.outermost(part) if self[index].lower() == token), None)

    def split(self, part: range, separator: str = ",") -> list[range]:
        """The parts between the outermost separators, but for empty ones: `a` and `f(b, c)` for `a, f(b, c),`."""
        cuts = [index for index in self.outermost(part) if self[index] == separator]
        parts = map(range, (part.start, *(cut + 1 for cut in cuts)), (*cuts, part.stop))
        return [each for each in parts if each]
