"""One branch of a model as the editor sees it: its SQL, where that came from, and how to spell the new names."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.binding.scope import Match, Using
from cascade_action.sql.binding.values import Field
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, in_case_of, keywords_like, put
from cascade_action.sql.source_map import SourceMap, Span
from cascade_action.sql.syntax.tokens import tokens_of
from cascade_action.util.lazy import cached_property

_STAR_MODIFIERS = ("exclude", "except", "replace", "rename")


@dataclass(frozen=True)
class Modifier:
    """Such as `exclude (a, b)` after a star."""

    word: str
    previous_end: int
    end: int
    has_parentheses: bool


@dataclass(frozen=True)
class Draft:
    baseline: Baseline
    branch: BoundBranch
    source: SourceMap
    dialect: Dialect

    @property
    def sql(self) -> str:
        return self.branch.rendered.sql

    @property
    def text(self) -> str:
        return self.source.texts[self.source.path]

    def keyword(self, words: str) -> str:
        return keywords_like(self.text, words)

    def extent(self, node: exp.Expr) -> tuple[int, int] | None:
        """From the first name, number or star in a node to the last."""
        metas = [part.meta for part in node.walk() if part.meta.get("start")]
        return (min(meta["start"] for meta in metas), max(meta["end"] for meta in metas) + 1) if metas else None

    def span(self, node: exp.Expr) -> Span | None:
        extent = self.extent(node)
        return self.source.span(*extent) if extent else None

    def written(self, name: exp.Identifier) -> str:
        return self.dialect.quoted(name.name, self.quote_of(name)) if name.quoted else name.name

    def quote_of(self, name: exp.Identifier) -> str:
        """The quote that opens a name; empty if it has none."""
        if not name.quoted:
            return ""
        first = self.sql[name.meta.get("start", 0)]
        return first if first in self.dialect.quotes else self.dialect.quote

    def alias(self, name: exp.Identifier) -> str:
        """What follows an expression to keep this name: ` as user_id`."""
        return f" {self.keyword('as')} {self.written(name)}"

    def table_alias(self, name: str) -> str:
        """What follows a subquery to give it this name."""
        return f" {self.keyword('as')} {name}" if self.dialect.table_alias_takes_as else f" {name}"

    def inner_span(self, name: exp.Identifier) -> Span | None:
        """Where a name is written, without its quotes, which may come from `adapter.quote`."""
        extent = self.extent(name)
        return self.source.span(extent[0] + name.quoted, extent[1] - name.quoted) if extent else None

    def new_spelling(self, field: Field, like: str, quote: str = "") -> str:
        """A renamed column's name, in the letter case of `like`. With `quote`, it goes between existing quotes."""
        assert field.origin
        diff = self.baseline.diffs[field.origin.table]
        new = diff.successors[field.origin.column]
        stored = diff.stored(new, self.dialect)
        styled = in_case_of(like, new) if self.dialect.takes_any_case else new
        if self.dialect.quotes_keep_case and (quote or self.dialect.needs_quotes(stored)):
            styled = new if quote and field.any_case and like.islower() else stored
        if quote:
            return self.dialect.quoted(styled, quote)[1:-1]
        return self.dialect.quoted(styled) if self.dialect.needs_quotes(stored) else styled

    def in_file_case(self, spelling: str) -> str:
        """A name from the catalog, as this file would write it."""
        is_fixed = spelling[:1] == self.dialect.quote or not self.dialect.takes_any_case
        if is_fixed or not (spelling.islower() or spelling.isupper()):
            return spelling
        if self._writes_upper_case:
            return spelling.upper()
        return spelling.lower() if self.dialect.folds_to_upper else spelling

    def own_spelling(self, field: Field) -> str:
        """A column's present name as this file would write it, in quotes only if it needs them."""
        is_plain = not self.dialect.needs_quotes(field.name)
        return self.in_file_case(self.dialect.unquoted(field.spelling) if is_plain else field.spelling)

    def own_star(self, node: exp.Expr) -> tuple[int, int, list[Modifier]] | None:
        """As `star_extent`, up to the end of the modifiers. None in shared code, whose star serves other models too."""
        extent = self.star_extent(node)
        span = self.source.span(extent[1] - 1, extent[1]) if extent else None
        if extent is None or span is None or span.path != self.source.path:
            return None
        start, end, modifiers = extent
        return start, modifiers[-1].end if modifiers else end, modifiers

    def erased(self, start: int, end: int) -> list[Splice]:
        """Removes the SQL from the end of one token to the end of a later one."""
        span = self.source.span(start - 1, end)
        return put(span and span._replace(start=span.start + 1), "")

    def as_on(self, using: Using, key: Callable[[Match, exp.Identifier], str]) -> list[Splice]:
        """Puts `on a.id = b.id` in place of `using (id)`. `key` writes one side of an equality."""
        extent = self.extent(using.pairs[0][0])
        if extent is None:
            return []
        first = self.token_at(extent[0])
        start, end = self.tokens[first - 2].start, self.tokens[self.closing(first - 1)].end + 1
        terms = [f"{key(left, name)} = {key(right, name)}" for name, left, right in using.pairs]
        return put(self.source.span(start, end), f"{self.keyword('on')} " + self.keyword(" and ").join(terms))

    def star_extent(self, node: exp.Expr) -> tuple[int, int, list[Modifier]] | None:
        """Where `t.*` starts, where its star ends, and the modifiers after that."""
        star = star_of(node)
        if star is None or not star.meta.get("start"):
            return None
        qualifiers = [part.meta["start"] for part in node.iter_expressions() if isinstance(part, exp.Identifier)]
        index, modifiers = self.token_at(star.meta["start"]), []
        while index + 2 < len(self.tokens) and self.tokens[index + 1].text.lower() in _STAR_MODIFIERS:
            last = self.closing(index + 2)
            word, previous_end = self.tokens[index + 1].text.lower(), self.tokens[index].end + 1
            modifiers.append(Modifier(word, previous_end, self.tokens[last].end + 1, last > index + 2))
            index = last
        return min([star.meta["start"], *qualifiers]), star.meta["end"] + 1, modifiers

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.sql, self.dialect)

    def token_at(self, offset: int) -> int:
        return bisect_left(self.tokens, offset, key=lambda token: token.start)

    def end_of_item(self, offset: int) -> int:
        """Where the item of a select list that reaches this offset ends."""
        index = self.token_at(offset)
        while index < len(self.tokens) and self.tokens[index].token_type not in (TokenType.COMMA, TokenType.FROM):
            index = self.closing(index) + 1
        return self.tokens[index - 1].end + 1

    def closing(self, index: int) -> int:
        """The parenthesis that closes the one at this index; any other token closes itself."""
        depth = 0
        for position in range(index, len(self.tokens)):
            kind = self.tokens[position].token_type
            depth += (kind is TokenType.L_PAREN) - (kind is TokenType.R_PAREN)
            if depth <= 0:
                return position
        return index

    @cached_property
    def _writes_upper_case(self) -> bool:
        names = [reference.name.name for reference in self.branch.notes.references if not reference.name.quoted]
        return sum(map(str.isupper, names)) * 2 > len(names)
