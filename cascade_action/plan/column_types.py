"""Decides whether some text is a column type and nothing more, before it goes into DDL."""

import difflib
import re

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect as Grammar
from sqlglot.errors import SqlglotError

from cascade_action.sql.dialects import DIALECTS, Dialect

_ARGUMENTS = re.compile(r"\([\w ,:]+\)|<[\w ,:]+>")
_BARE = re.compile(
    r"[a-z]\w*(?P<user_defined>\.[a-z_]\w*)?( precision| varying)? ?( with(out)?( local)? time zone)?(\[\d*\])*",
    re.IGNORECASE | re.ASCII,
)


def is_type(text: str, dialect: Dialect | None = None) -> bool:
    """Whether it is a type in this dialect, or else in any. A user-defined one needs its schema, unlike a typo."""
    bare, members = text, []
    while arguments := _ARGUMENTS.findall(bare):
        members += [member for each in arguments if each[0] == "<" for member in each[1:-1].split(",")]
        bare = _ARGUMENTS.sub("", bare)
    found = _BARE.fullmatch(bare)
    if found is None or bare.lower() == "null":
        return False
    dialects = [dialect] if dialect else DIALECTS.values()

    def is_known(type_: str) -> bool:
        return any(_parses(type_, each.grammar) for each in dialects)

    # sqlglot silently leaves a word that it does not know out of `array<…>` or `struct<…>`.
    has_known_members = all(any(map(is_known, re.findall(r"\w+", member))) for member in members)
    return bool(found["user_defined"]) or (is_known(text) and has_known_members)


def nearest_types(text: str, dialect: Dialect | None = None) -> list[str]:
    """What a mistyped type may have meant: `varchar(10)` for `varchr(10)`."""
    grammar = Grammar.get_or_raise(dialect.grammar if dialect else None)
    keywords = grammar.tokenizer_class.KEYWORDS
    names = [word.lower() for word, token in keywords.items() if token in grammar.parser_class.TYPE_TOKENS]
    guesses = (
        text[: word.start()] + name + text[word.end() :]
        for word in re.finditer(r"[A-Za-z]\w*", text[:200])
        for name in difflib.get_close_matches(word[0].lower(), names, n=2, cutoff=0.8)
    )
    return [guess for guess in guesses if is_type(guess, dialect)][:3]


def type_name(text: str) -> str:
    """`numeric` for `NUMERIC(10, 2)`."""
    return text.partition("(")[0].strip().lower()


def type_sizes(text: str) -> list[int]:
    """10 and 2 for `NUMERIC(10, 2)`."""
    return [int(size) for size in re.findall(r"\d+", text.partition("(")[2])]


def _parses(text: str, dialect: str) -> bool:
    try:
        exp.DataType.build(text, dialect=dialect)
    except SqlglotError:
        return False
    return True
