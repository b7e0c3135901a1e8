"""Splits a file of SQLMesh into its MODEL or AUDIT headers and its statements. It evaluates nothing."""

import re
from dataclasses import dataclass
from functools import lru_cache

from sqlglot import Dialect as Grammar

from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.sql.dialects import Dialect

# A comment can end in only one place, so that a file without a header is refused in linear time.
HEADER = re.compile(r"\A(?:\s|--[^\n]*+|(?>/\*.*?\*/))*+(model|audit)\s*\(", re.IGNORECASE | re.DOTALL)
JINJA_BLOCK = re.compile(r"jinja_(query|statement)_begin\s*;(.*?)(?:\bjinja_end\b|\Z)", re.IGNORECASE | re.DOTALL)
_STARTS_QUERY = re.compile(r"(?:@?with|select|from|values)\b|\(", re.IGNORECASE)


def sql_tokens(text: str, dialect: Dialect) -> BracketedTokens:
    """The tokens of some SQL. A block of Jinja is one, and so is a word with macros in it, such as `total_@{x}`."""
    found = (each for each in _lexer(dialect.grammar).finditer(text) if each["token"])
    return BracketedTokens(text, ((*each.span(), each[0]) for each in found))


@lru_cache
def _lexer(grammar: str) -> re.Pattern[str]:
    escape = r"\\." if "\\" in Grammar.get_or_raise(grammar).tokenizer_class.STRING_ESCAPES else r"\\"
    quoted = "|".join(rf"@?{quote}(?:[^{quote}\\]|{escape}|{quote}{quote})*+{quote}" for quote in "'\"`")
    token = rf"{JINJA_BLOCK.pattern}|{quoted}|\$\$.*?\$\$|(?:@\{{\w+\}}|[\w@])++|:=|->|\S"
    return re.compile(rf"--[^\n]*|/\*.*?(?:\*/|\Z)|(?P<token>{token})", re.IGNORECASE | re.DOTALL)


def unquoted(token: str) -> str:
    return token[1:-1] if token[:1] in ("'", '"', "`") else token


@dataclass(frozen=True)
class Header:
    """`MODEL (name marts.buyers, kind FULL)` or `AUDIT (…)`, with the statements up to the next header."""

    tokens: BracketedTokens
    part: range
    statements: list[range]

    @property
    def is_audit(self) -> bool:
        return self.tokens[self.part.start].lower() == "audit"

    @property
    def properties(self) -> dict[str, range]:
        return properties_in(self.tokens, self.part.start + 1)

    def written(self, key: str) -> str:
        return self.tokens.written(self.properties.get(key, range(0)))

    def items(self, key: str) -> list[range]:
        """The items of a property that is a list in brackets, or its one value."""
        value = self.properties.get(key, range(0))
        is_list = self.tokens.is_group(value, "(", "[")
        return self.tokens.split(self.tokens.inside(value.start) if is_list else value)

    def arguments(self, bracket: int) -> dict[str, str]:
        """The text of each `key := value` of a list."""
        return {key: self.tokens.written(value) for key, value in properties_in(self.tokens, bracket).items()}

    @property
    def kind(self) -> str:
        """The model's kind in upper case, such as `FULL`; empty if it is left to the project's default."""
        value = self.properties.get("kind")
        return unquoted(self.tokens[value.start]).upper() if value else ""

    @property
    def query(self) -> range | None:
        """The statement that is its query, if any. A model that is only a macro has that as its last statement."""
        for statement in self.statements:
            first = self.tokens[statement.start]
            block = JINJA_BLOCK.match(first)
            if block[1].lower() == "query" if block else _STARTS_QUERY.match(first):
                return statement
        macros = [each for each in self.statements if self.tokens[each.start].startswith("@")]
        return macros[-1] if macros else None


def properties_in(tokens: BracketedTokens, bracket: int) -> dict[str, range]:
    """The value of each `key value` or `key := value` of a list, by the key in lower case."""
    items = tokens.split(tokens.inside(bracket))
    return {unquoted(tokens[each.start]).lower(): each[1 + (tokens[each.start + 1] in (":=", "=")) :] for each in items}


def headers_in(text: str, dialect: Dialect) -> list[Header]:
    tokens, headers = sql_tokens(text, dialect), list[Header]()
    for statement in tokens.split(tokens.whole, ";"):
        if tokens[statement.start].lower() in ("model", "audit") and tokens[statement.start + 1] == "(":
            end = tokens.after(statement.start + 1)
            headers.append(Header(tokens, range(statement.start, end), []))
            statement = range(end, statement.stop)
        if headers and statement and not re.fullmatch(r"(?i)on_virtual_update_(begin|end)", tokens.written(statement)):
            headers[-1].statements.append(statement)
    return headers
