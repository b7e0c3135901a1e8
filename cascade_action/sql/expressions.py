"""Checks an expression that a person gave for a dropped column. It will run in their warehouse, as it is written."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect as Grammar
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from cascade_action.errors import CascadeError
from cascade_action.model.schema import Schema
from cascade_action.sql.dialects import Dialect, dialect_named
from cascade_action.sql.syntax.scalar_nodes import CONVERSIONS, SCALAR_NODES, TIME_NODES

MAX_LENGTH = 1000
DATE_PARTS = {part.lower() for pair in Grammar.DATE_PART_MAPPING.items() for part in pair}

# Templates know no SQL, so they also fill in what stands between quotes.
_TEMPLATE = re.compile(r"[{}]|\$[\w($]|<%|%\(|%s\b|&[A-Za-z_&]\w")
_COMMENT = re.compile(r"--|/\*|\*/|#(?!>)")
_QUOTED = (TokenType.STRING, TokenType.RAW_STRING, TokenType.NATIONAL_STRING, TokenType.IDENTIFIER)
_REFUSED_TOKENS = {
    TokenType.SEMICOLON: "a second statement",
    TokenType.SELECT: "a subquery",
    TokenType.PARAMETER: "a parameter",
    TokenType.SESSION_PARAMETER: "a parameter",
}
_REFUSED_NODES: dict[type[exp.Expr], str] = {  # only for the wording, as whatever is not known to be scalar is refused
    exp.Query: "a subquery",
    exp.Window: "a window function",
    exp.AggFunc: "an aggregate",
    exp.Star: "a star",
    exp.Placeholder: "a placeholder",
    exp.Alias: "an alias",
}
_CLOCK_WORD = re.compile(r"\b(?:now|today|tomorrow|yesterday)\b", re.IGNORECASE)
_TIME_TYPE = re.compile(r"date|time|^$", re.IGNORECASE)  # an unknown type may be one


def checked_expression(text: str, columns: Schema, dialect_name: str) -> str:
    """The expression as it is to be stored. Raises `CascadeError` unless it is a scalar one over these columns."""
    dialect = dialect_named(dialect_name)
    tree, types = scalar_tree(text.strip(), dialect), []
    for column in tree.find_all(exp.Column):
        if found := [each.type for each in columns if _is_called(each.name, column, dialect)]:
            types += found
        else:
            name = ".".join(part.name for part in column.parts)
            hint = "; write its columns without the table's name" if column.table else ""
            raise CascadeError(f"the expression reads {name}, which is not a column that the table has now{hint}")
    _check_clock(tree, types)
    return text.strip()


def columns_named(text: str, dialect_name: str) -> list[str]:
    """The names without a dot that the expression takes for columns, as the warehouse would store them."""
    dialect = dialect_named(dialect_name)
    names = (column.this for column in scalar_tree(text.strip(), dialect).find_all(exp.Column) if not column.table)
    return [dialect.fold(name.name, name.quoted) for name in names]


def scalar_tree(text: str, dialect: Dialect) -> exp.Expr:
    """Raises `CascadeError` if the text holds more than columns, literals, and scalar functions and operators."""
    _check_text(text)
    try:
        tokens = Grammar.get_or_raise(dialect.grammar).tokenize(text)
        _check_tokens(text, tokens)
        tree = _checked_tree(text, dialect)
        _check_unplaced(text, tokens, tree, dialect)
    except (SqlglotError, RecursionError, IndexError, AttributeError, TypeError, ValueError):
        # sqlglot's builders raise the last four at a call with other arguments than they expect.
        raise CascadeError(f"the expression does not parse as {dialect.name} SQL") from None
    return tree


def _check_text(text: str) -> None:
    if not text:
        raise CascadeError("the expression is empty")
    if len(text) > MAX_LENGTH:
        raise CascadeError(f"the expression is longer than {MAX_LENGTH} characters")
    if not text.isprintable():
        raise _refusal("a line break, a tab or an invisible character")
    if found := _TEMPLATE.search(text):
        raise _refusal(f"a template or a placeholder, not even in a string, and `{found[0]}` may start one")
    if re.search(r"""\\['"`]""", text):
        raise _refusal("a backslash before a quote, whose meaning depends on the warehouse's settings")


def _check_tokens(text: str, tokens: list[Token]) -> None:
    code = list(text)
    for token in tokens:
        if token.comments:
            raise _refusal("a comment")
        if token.token_type in _REFUSED_TOKENS:
            raise _refusal(_REFUSED_TOKENS[token.token_type])
        if token.token_type in _QUOTED:
            code[token.start : token.end + 1] = "'" * (token.end + 1 - token.start)
    if _COMMENT.search("".join(code)):
        raise _refusal("a comment")


def _checked_tree(text: str, dialect: Dialect) -> exp.Expr:
    grammar = Grammar.get_or_raise(dialect.grammar)
    (tree,) = grammar.parser().parse_into(exp.Condition, grammar.tokenize(text), text)
    if tree is None:
        raise CascadeError("the expression is empty")
    for node in tree.walk():
        is_own_type = isinstance(node, exp.DataType) and node.this is exp.DataType.Type.USERDEFINED
        is_in_table = isinstance(node, exp.In) and not node.expressions
        is_conversion = isinstance(node, exp.Anonymous) and node.name.lower() in CONVERSIONS
        if isinstance(node, exp.Tuple) and not _is_compared(node):
            raise _refusal("a row of several values, as a column holds one")
        if isinstance(node, exp.Var) and not re.fullmatch(r"[\w ]+", node.name):
            raise _refusal(f"a variable or a stage, such as `{node.name}`")
        if not (type(node).__name__ in SCALAR_NODES or is_conversion) or is_own_type or is_in_table:
            kind = next((words for refused, words in _REFUSED_NODES.items() if isinstance(node, refused)), "")
            shown = node.sql(dialect.grammar)[:60]
            raise _refusal(kind or f"`{shown}`, which is not among the scalar functions and operators that are allowed")
    return tree


def _is_compared(row: exp.Tuple) -> bool:
    return isinstance(row.parent, exp.In | exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ)


def _check_clock(tree: exp.Expr, column_types: list[str]) -> None:
    """Warehouses read `'now'` as the clock wherever they expect a time, so it is text only where none is in sight."""
    words = (each.name for each in tree.find_all(exp.Literal, exp.RawString, exp.National))
    if word := next(filter(_CLOCK_WORD.search, words), None):
        types = [*(column_types or [""]), *(each.sql() for each in tree.find_all(exp.DataType))]
        has_time = any(type(node).__name__ in TIME_NODES or isinstance(node, exp.Anonymous) for node in tree.walk())
        if has_time or any(map(_TIME_TYPE.search, types)):
            raise _refusal(f"`'{word}'`, which a warehouse may read as the present time")


def _check_unplaced(text: str, tokens: list[Token], tree: exp.Expr, dialect: Dialect) -> None:
    """The parser leaves some arguments out of its tree, but the warehouse would run them."""
    placed = {node.meta.get("start") for node in tree.walk()}
    words = {node.name.lower() for node in tree.find_all(exp.Var, exp.JSONPathKey)} | DATE_PARTS
    keywords = Grammar.get_or_raise(dialect.grammar).parser_class.TRIM_TYPES | {"AT", "ZONE", "PLACING", "TO", "ON"}
    for index, token in enumerate(tokens):
        if token.token_type not in (TokenType.VAR, TokenType.IDENTIFIER) or token.start in placed:
            continue
        if end := next(_call_ends(tokens, index), 0):
            _checked_tree(text[token.start : end], dialect)
        elif token.text.lower() not in words and token.text.upper() not in keywords:
            raise CascadeError(f"Cascade cannot tell what `{token.text}` means in the expression")


def _call_ends(tokens: list[Token], index: int) -> Iterator[int]:
    """Where the call that starts at this token ends, as its first item; nothing if the token starts no call."""
    depth = 0
    for token in tokens[index + 1 :]:
        if not depth and token.token_type is not TokenType.L_PAREN:
            return
        depth += (token.token_type is TokenType.L_PAREN) - (token.token_type is TokenType.R_PAREN)
        if not depth:
            yield token.end + 1


def _is_called(name: str, column: exp.Column, dialect: Dialect) -> bool:
    """Whether a column in the expression is the catalog's `name`, which may be dotted."""
    written = ".".join(dialect.fold(part.name, bool(part.args.get("quoted"))) for part in column.parts)
    return written in (dialect.stored(name), dialect.fold(name, quoted=True))


def _refusal(what: str) -> CascadeError:
    return CascadeError(f"the expression may not hold {what}")
