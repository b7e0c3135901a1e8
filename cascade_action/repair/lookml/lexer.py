"""lkml's lexer, made to stop at a lone `;`, where it would run forever."""

from lkml import tokens
from lkml.lexer import Lexer


class StrictLexer(Lexer):
    """Raises `ValueError` or `IndexError` for a string or a piece of SQL that does not end."""

    opened = 0  # the offset at which the last of those began

    def peek_multiple(self, length: int) -> str:
        ahead = super().peek_multiple(length)
        if ahead.startswith(";") and not ahead.startswith(";;"):
            self.opened = self.index
            raise ValueError(ahead)
        return ahead

    def scan_expression_block(self) -> tokens.ExpressionBlockToken:
        self.opened = self.index
        self.index = self.text.index(";;", self.index)
        return tokens.ExpressionBlockToken(self.text[self.opened : self.index], self.line_number)

    def scan_quoted_literal(self) -> tokens.QuotedLiteralToken:
        self.opened = self.index
        return super().scan_quoted_literal()
