"""Spells out pipe syntax and `TABLE t` arguments as plain SELECTs, token by token, before they are parsed.

sqlglot's own reading of pipes merges steps that do not commute and loses table aliases, so no proof can rest on it.
The tokens that are added have no position, which keeps every editor away from them.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sqlglot import exp, tokenize
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from cascade_action.sql.names import UNKNOWN

PIPE_INPUT = f"{UNKNOWN}pipe"  # the alias of the steps so far

_BEFORE_ARGUMENT = (TokenType.COMMA, TokenType.FARROW)
_STARTS_QUERY = (TokenType.SELECT, TokenType.FROM)
_CLAUSES = {"where", "order by", "limit", "tablesample", "pivot", "unpivot"}
_JOINS = {"join", "inner", "left", "right", "full", "cross", "natural", "semi", "anti"}
_GROUPINGS = (TokenType.ROLLUP, TokenType.CUBE, TokenType.GROUPING_SETS)


class _Parentheses(NamedTuple):
    """A pair of parentheses or brackets with all that is between them, as one item."""

    token_type: TokenType
    text: str
    tokens: list[Token]


_Item = Token | _Parentheses
_Items = Sequence[_Item]


def spelled_out(tokens: list[Token]) -> list[Token]:
    """The tokens with plain SELECTs for each shorthand. Raises `ParseError` at a pipe operator that is not known."""
    if not any(token.token_type in (TokenType.PIPE_GT, TokenType.TABLE) for token in tokens):
        return tokens
    levels: list[list[_Item]] = [[]]
    for token in tokens:
        if token.token_type in (TokenType.L_PAREN, TokenType.L_BRACKET):
            levels.append([token])
        elif token.token_type in (TokenType.R_PAREN, TokenType.R_BRACKET) and len(levels) > 1:
            opening, *inner = levels.pop()
            rewritten = _flat([opening, *_without_pipes(_without_table_arguments(inner)), token])
            levels[-1].append(_Parentheses(opening.token_type, opening.text, rewritten))
        else:
            levels[-1].append(token)
    return _flat(_without_pipes(levels[0])) if len(levels) == 1 else tokens


def is_shorthand(select: exp.Expr | None) -> bool:
    """Whether it is a `select *` that nobody wrote, as in `TABLE orders` or `FROM orders`."""
    first = select.expressions[0] if isinstance(select, exp.Select) and select.expressions else None
    return isinstance(first, exp.Star) and not first.meta.get("start")


def _without_table_arguments(items: _Items) -> _Items:
    """`f(table t)` and `f(table(t))` are given `select * from t`."""
    if any(item.token_type in (*_STARTS_QUERY, TokenType.JOIN) for item in items):
        return items  # they are no arguments: in `from o, table(o.items)` that is a column
    result: list[_Item] = []
    position = 0
    while position < len(items):
        item, position = items[position], position + 1
        is_table = item.token_type is TokenType.TABLE and (not result or result[-1].token_type in _BEFORE_ARGUMENT)
        end = _find(items, TokenType.COMMA, position) if is_table else position
        name = _flat(items[position:end])
        if _is_name(name):
            result += _sql("(select * from {})", name)
        elif name and name[0].token_type is TokenType.L_PAREN and _is_name(name[1:-1]):
            result += [item, *_sql("(select * from {})", name[1:-1])]
        else:
            result.append(item)
            continue
        position = end
    return result


def _is_name(tokens: list[Token]) -> bool:
    other = (TokenType.L_PAREN, TokenType.STRING, TokenType.PARAMETER, *_STARTS_QUERY)
    return bool(tokens) and not any(token.token_type in other for token in tokens)


def _without_pipes(items: _Items) -> _Items:
    first, *steps = _split(items, TokenType.PIPE_GT)
    if not steps:
        return items
    start = next((index for index, item in enumerate(first) if item.token_type in _STARTS_QUERY), None)
    if start is None:  # it starts with a query in parentheses
        start = max(len(first) - 1, 0)
    query = first[start:]
    if query and query[0].token_type is TokenType.FROM:
        query = _sql("select * {}", query)
    for step in steps:
        query = _step(query, step)
    return [*first[:start], *query]


def _step(query: _Items, step: _Items) -> list[Token]:
    """The SELECT that one pipe operator makes of the query before it."""
    word, body = step[0].text.lower() if step else "", step[1:]
    source = _sql(f"from ({{}}) as {PIPE_INPUT}", query)
    if word == "distinct" and not body:
        return _sql("select distinct * {}", source)
    if word in _CLAUSES | _JOINS:
        return _sql("select * {} {}", source, step)
    match word if body else "":
        case "select" | "extend":
            window = _find(body, TokenType.WINDOW)
            opening = "select *, " if word == "extend" else "select "
            return _sql(opening + "{} {} {}", body[:window], source, body[window:])
        case "set":
            pairs = [_sql("{} as {}", each[2:], each[:1]) for each in _split(body, TokenType.COMMA)]
            return _sql("select * replace ({}) {}", _joined(pairs, _sql(",")), source)
        case "drop":
            return _sql("select * except ({}) {}", body, source)
        case "rename":
            return _sql("select * rename ({}) {}", body, source)
        case "as":
            return _sql("select * from ({}) as {}", query, body)
        case "aggregate" if not any(item.token_type in _GROUPINGS for item in body):
            group = _find(body, TokenType.GROUP_BY)
            outputs = _joined([part for part in (body[group + 1 :], body[:group]) if part], _sql(","))
            return _sql("select {} {}" + " group by all" * (group < len(body)), outputs, source)
        case "union" | "intersect" | "except":
            operator = _find(step, TokenType.L_PAREN)
            operands = _joined(_split(step[operator:], TokenType.COMMA), step[:operator])
            return _sql("select * {} {} {}", source, step[:operator], operands)
    stop = _flat(step or query)[:1]
    raise ParseError.new(word, line=stop[0].line if stop else 0, col=stop[0].col if stop else 0, highlight=f"|> {word}")


def _sql(template: str, *parts: _Items) -> list[Token]:
    """The template's tokens, with a part for each `{}`."""
    pieces = zip(template.split("{}"), (*parts, ()), strict=True)
    return [token for words, part in pieces for token in (*_added(words), *_flat(part))]


def _added(words: str) -> Iterator[Token]:
    return (Token(kind, text, 0, 0, 0, 0) for kind, text in _kinds(words))


@cache
def _kinds(words: str) -> list[tuple[TokenType, str]]:
    return [(token.token_type, token.text) for token in tokenize(words)]


def _flat(items: _Items) -> list[Token]:
    return [token for item in items for token in (item.tokens if isinstance(item, _Parentheses) else [item])]


def _find(items: _Items, kind: TokenType, start: int = 0) -> int:
    """The index of the first item of this kind; the length if there is none."""
    return next((index for index in range(start, len(items)) if items[index].token_type is kind), len(items))


def _split(items: _Items, kind: TokenType) -> list[_Items]:
    cuts = [index for index, item in enumerate(items) if item.token_type is kind]
    return [items[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(items)], strict=True)]


def _joined(parts: Sequence[_Items], separator: _Items) -> list[_Item]:
    return [item for part in parts for item in (*separator, *part)][len(separator) :]
