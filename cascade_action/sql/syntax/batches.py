"""Finds where T-SQL's statements start, since they need no semicolon between them."""

from collections.abc import Iterator

from sqlglot.tokenizer_core import Token, TokenType

_VERBS = {"select", "insert", "update", "delete", "merge"}
_STARTS = _VERBS | {
    *("alter", "begin", "close", "commit", "create", "deallocate", "declare", "drop", "else", "end", "exec", "execute"),
    *("if", "open", "print", "raiserror", "return", "rollback", "set", "truncate", "use", "while"),
}
# After one of these, a statement goes on whatever the next word is.
_OPEN_ENDS = {"@", ".", "all", "as", "except", "for", "intersect", "on", "or", "union"}
# A statement that has the first word goes on with one of the others, once.
_AWAITS = {"insert": {"select", "values", "exec", "execute"}, "update": {"set"}}
_NESTING = {"(": 1, ")": -1, "case": 1}


def statements_in(tokens: list[Token]) -> Iterator[list[Token]]:
    """The statements in a run of tokens that holds no semicolon: `select 1 select 2` has two."""
    words = [_word(token) for token in tokens]
    start, depth, awaited = 0, 0, set[str]()
    for index, word in enumerate(words):
        if index and words[index - 1] in ("@", "."):
            continue
        if depth or word in _NESTING:
            depth += _NESTING.get(word, 0) - (word == "end")
        elif _starts_ctes(words[index : index + 4]):
            if index and words[index - 1] != "as" and not awaited:
                yield tokens[start:index]
                start = index
            awaited = _VERBS
        elif word in awaited or not index or _starts_statement(words, start, index):
            if index and word not in awaited:
                yield tokens[start:index]
                start = index
            awaited = _AWAITS.get(word, set())
            if word == "merge":  # the one statement that must end with a semicolon
                break
    yield tokens[start:]


def _starts_ctes(words: list[str]) -> bool:
    """`with x as (` and `with x (a, b) as`, unlike `with (nolock)` and `with ties`."""
    return (
        words[0] == "with" and words[1:2] not in (["("], ["ties"]) and (words[2:3] == ["("] or words[2:] == ["as", "("])
    )


def _starts_statement(words: list[str], start: int, index: int) -> bool:
    word, head, following = words[index], words[start], words[index + 1 : index + 3]
    if word not in _STARTS or (words[index - 1] in _OPEN_ENDS and head != "set"):
        return False
    if head == "alter" and word in ("alter", "drop", "set"):  # as in `alter table t drop column c`
        return following[:1] in (["table"], ["view"])
    if word == "if":  # as in `drop table if exists t`
        return following[:1] != ["exists"] or following[1:] == ["("]
    return not (word == "merge" and following[:1] == ["join"])


def _word(token: Token) -> str:
    is_quoted = token.token_type in (TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.IDENTIFIER)
    return "" if is_quoted else token.text.lower()
