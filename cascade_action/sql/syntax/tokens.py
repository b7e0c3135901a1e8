"""A script's tokens, and where its statements end. Offsets stay those of the text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from sqlglot import Dialect as Grammar
from sqlglot.tokenizer_core import Token, TokenType

from cascade_action.sql.dialects import Dialect
from cascade_action.sql.syntax.batches import statements_in

_PSQL_COMMAND = re.compile(r"^\\(?:set|unset|pset|echo|timing)\b[^\r\n]*", re.MULTILINE)
_EXECUTED_COMMENT = re.compile(r"(/\*M?!\d*)(.*?)(\*/|\Z)", re.DOTALL)  # MySQL runs what is in `/*!50001 … */`
_DELIMITER = re.compile(r"^[ \t]*delimiter[ \t]+([^\w\s,]+)[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)
_ROUTINE = re.compile(
    r"(create|alter)( or (alter|replace))?( \w*editionable| definer .*?)? (proc|procedure|function|trigger|package)\b",
    re.IGNORECASE,
)
_BEFORE_SELECT_ITEM = (TokenType.SELECT, TokenType.DISTINCT, TokenType.COMMA, TokenType.NUMBER, TokenType.R_PAREN)


def tokens_of(sql: str, dialect: Dialect) -> list[Token]:
    """The tokens, with a semicolon for each line that ends a batch (`GO`). Raises `SqlglotError` at an open quote."""
    sql = _PSQL_COMMAND.sub(lambda line: " " * len(line[0]), sql)
    if batch_end := _batch_end(sql, dialect):
        sql = batch_end.sub(lambda found: ";".rjust(len(found[0])), sql)
    if dialect.grammar == "mysql":
        sql = _EXECUTED_COMMENT.sub(
            lambda found: found[2].rjust(found.end(2) - found.start()).ljust(len(found[0])), sql
        )
    if not dialect.is_known:
        sql = sql.replace("`", '"')
    tokens = Grammar.get_or_raise(dialect.grammar).tokenize(sql)
    return _with_tsql_names(tokens) if dialect.grammar == "tsql" else tokens


def statements_of(sql: str, dialect: Dialect) -> Iterator[list[Token]]:
    """The tokens of each statement. Where there are batches, a stored routine is one statement that fills its own."""
    batch_end = _batch_end(sql, dialect)
    ends = {found.end() - 1 for found in batch_end.finditer(sql)} if batch_end else set()
    for batch in _split(tokens_of(sql, dialect), lambda token: token.start in ends):
        if batch_end and _ROUTINE.match(" ".join(token.text for token in batch[:12])):
            yield batch
            continue
        for run in _split(batch, lambda token: token.token_type is TokenType.SEMICOLON):
            yield from [run] if dialect.needs_semicolons else statements_in(run)


def _batch_end(sql: str, dialect: Dialect) -> re.Pattern[str] | None:
    """The pattern that ends a batch, if there is one. A MySQL script chooses its own, as with `delimiter $$`."""
    if dialect.batch_separator:
        pattern = rf"^[ \t]*{dialect.batch_separator}(?=[ \t]*(?:--.*)?\r?$)"
    elif dialect.grammar == "mysql" and (chosen := sorted(set(_DELIMITER.findall(sql)) - {";"})):
        pattern = rf"^[ \t]*delimiter[ \t]+[^\w\s,]+|(?:{'|'.join(map(re.escape, chosen))})(?=[ \t]*\r?$)"
    else:
        return None
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


def _split(tokens: list[Token], is_separator: Callable[[Token], bool]) -> Iterator[list[Token]]:
    return (list(run) for separates, run in groupby(tokens, is_separator) if not separates)


def _with_tsql_names(tokens: list[Token]) -> list[Token]:
    """sqlglot would take `#orders` for `orders`, and the alias in `'total' = a + b` for a string."""
    joined: list[Token] = []
    for token in tokens:
        if token.token_type is TokenType.EQ and _ends_in_alias(joined):
            joined[-1].token_type = TokenType.IDENTIFIER
        if joined and _is_prefix(joined[-1]) and joined[-1].end + 1 == token.start:
            hashes = joined.pop()
            token.token_type, token.text, token.start = TokenType.VAR, hashes.text + token.text, hashes.start
        joined.append(token)
    return joined


def _is_prefix(token: Token) -> bool:
    return token.text in ("#", "##") and token.token_type in (TokenType.HASH, TokenType.VAR)


def _ends_in_alias(tokens: list[Token]) -> bool:
    return (
        len(tokens) > 1 and tokens[-1].token_type is TokenType.STRING and tokens[-2].token_type in _BEFORE_SELECT_ITEM
    )
