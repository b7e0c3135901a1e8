"""What surrounds a place in SQL that cannot be parsed yet, as it still has placeholders."""

import re
from bisect import bisect_right
from functools import lru_cache

from sqlglot import Dialect as Grammar

from cascade_action.sql.dialects import Dialect
from cascade_action.util.lazy import cached_property

BEFORE_READ_TABLE = frozenset(("from", "join", "using", "update", "only", "stream", "clone", "copy"))
BEFORE_TABLE = BEFORE_READ_TABLE | {"into", "table", "view", "overwrite", "merge", "truncate"}
BEFORE_NAME = BEFORE_TABLE | {"exists", "use", "schema", "database", "catalog", "to", "as", "function", "procedure"}
BEFORE_ITEM = frozenset(("select", "distinct", "by", "where", "and", "or", "not", "on", "having", "qualify", "when"))
BEFORE_VALUE = frozenset(
    (
        *("in", "like", "ilike", "rlike", "regexp", "between", "is", "limit", "offset", "top", "first", "next", "of"),
        *("interval", "then", "else", "case", "values", "zone", "default", "location", "escape", "date", "timestamp"),
    )
)
_KEYWORDS = BEFORE_NAME | BEFORE_ITEM | BEFORE_VALUE | {"set", "all"}
_IN_NAME = (
    r"""[\w.$]|"[^"\n]*"|`[^`\n]*`"""
    r"|(?<![\w\])])\[\w+\]"  # SQL Server's quotes, but no subscript
    r"|(?<=\w)-(?=[\w-]{1,60}\.\w+\.)"  # as in the name of a project on BigQuery
)
_TOKEN = re.compile(rf"(?:{_IN_NAME})+|'[^']*'|\S")


class SqlContext:
    def __init__(self, sql: str, dialect: Dialect) -> None:
        self.sql = sql
        self.code = code_only(sql, dialect)

    def is_code(self, offset: int) -> bool:
        return self.code[offset] == self.sql[offset]

    def is_comment(self, offset: int) -> bool:
        return self.code[offset] == " " != self.sql[offset]

    def index(self, offset: int) -> int:
        """The index of the token at this offset. A dotted name is one token."""
        return bisect_right(self.spans, offset, key=lambda span: span[0]) - 1

    def token(self, index: int) -> str:
        """The token at this index, in lower case; `;` beyond either end."""
        return self.code[slice(*self.spans[index])].lower() if 0 <= index < len(self.spans) else ";"

    def before(self, offset: int) -> str:
        return self.token(self.index(offset) - 1)

    def opener(self, index: int) -> int:
        """The index of the keyword or bracket that opens the list or clause in which a token stands."""
        return self._openers[index]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [found.span() for found in _TOKEN.finditer(self.code)]

    @cached_property
    def _openers(self) -> list[int]:
        found, stack = [], [-1]
        for index, token in enumerate(map(self.token, range(len(self.spans)))):
            found.append(stack[-1])
            if token in "([":
                stack.append(index)
            elif token in ")]" and len(stack) > 1:
                stack.pop()
            elif token in ("select", "from", "by", "set", "where", "values", "limit", "between", "and", ";"):
                stack[-1] = index
        return found


def ends_operand(token: str) -> bool:
    return token not in _KEYWORDS and (token[-1].isalnum() or token[-1] in "_)]'\"`")


def code_only(sql: str, dialect: Dialect) -> str:
    """The SQL with spaces for each comment and NULs within each string, so that offsets stay."""

    def masked(found: re.Match[str]) -> str:
        size = len(found[0])
        return found[0] if found["name"] else "'" + "\0" * (size - 2) + "'" if found["string"] else " " * size

    return _not_code(dialect.grammar).sub(masked, sql)


@lru_cache
def _not_code(grammar: str) -> re.Pattern[str]:
    tokenizer = Grammar.get_or_raise(grammar).tokenizer_class
    escaped = r"|\\." if "\\" in tokenizer.STRING_ESCAPES else r"|\\"
    strings = "|".join(rf"{q}(?:[^{q}\\]{escaped})*+{q}" for q in "'\"" if q in tokenizer.QUOTES)
    comments = r"--[^\n]*|/\*.*?(?:\*/|\Z)" + r"|#[^\n]*" * ("#" in tokenizer.COMMENTS)
    return re.compile(rf"""(?P<string>{strings})|(?P<name>"[^"\n]*"|`[^`\n]*`)|{comments}""", re.DOTALL)
