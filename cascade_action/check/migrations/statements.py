"""Splits a migration's SQL into statements, and an ALTER into its actions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot.tokenizer_core import Token

from cascade_action.check.migrations.ddl_forms import standard_actions
from cascade_action.repair.migrations import way_up
from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.syntax.tokens import statements_of, tokens_of

_VERBS = frozenset(
    {"add", "drop", "rename", "alter", "modify", "change", "set", "unset", "reset", "owner", "enable", "disable"}
    | {"validate", "comment", "algorithm", "lock", "engine", "replica", "force", "no", "attach", "detach", "cluster"}
)
_BEFORE_A_NAME = (".", "(", "table", "view", "only", "exists", "on", "cluster")
_BARE_COLUMN = re.compile(r"^(rename(?= \S+ to )|drop(?= (if exists )?\S+( cascade| restrict)?$))", re.IGNORECASE)
_NEW_TABLE_NAME = re.compile(r"rename (to |as )?\S+( \. \S+)*", re.IGNORECASE)
_CHANGESET = re.compile(r"^(?=--[ \t]*changeset\b)", re.IGNORECASE | re.MULTILINE)
_PLACEHOLDER = re.compile(r"""(?<![\w"'`\[$}])(?:\w*+\$\{[\w:.-]+\})++\w*+(?!["'`\]])""")


@dataclass(frozen=True)
class DdlStatement:
    pieces: tuple[str, ...]  # its tokens, as they are written
    line: int = field(compare=False)
    action: str = ""  # of an ALTER that has only this one

    @property
    def words(self) -> str:
        """The statement without comments or layout."""
        return " ".join(self.pieces)


def statements_in(text: str, dialect: str) -> list[DdlStatement]:
    """The statements of the way up, unparsed, so that one that sqlglot does not know hides no other.

    A word with a placeholder of Flyway or Liquibase, as in `${schema}.orders`, becomes a quoted name.
    """
    known = dialect_for(dialect)
    text = _PLACEHOLDER.sub(lambda found: known.quoted(found[0]), _CHANGESET.sub(";", way_up(text)))
    return [DdlStatement(_pieces(text, run, dialect), run[0].line) for run in statements_of(text, known)]


def one_action_each(statement: DdlStatement, dialect: str) -> Iterator[DdlStatement]:
    """An ALTER as one statement for each action, with COLUMN spelled out: sqlglot misreads some shorter forms."""
    pieces = statement.pieces
    after_name = (n for n in range(3, len(pieces)) if pieces[n - 1].lower() not in _BEFORE_A_NAME)
    start = next((n for n in after_name if pieces[n].lower() in _VERBS), None)
    if pieces[0].lower() != "alter" or start is None:
        yield statement
        return
    actions: list[list[str]] = [[]]
    depth = angles = 0  # within parentheses, `<` may be a comparison
    for piece in pieces[start:]:
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        angles = angles if depth else max(0, angles + (piece == "<") - (piece == ">"))
        if piece == "," and not (depth or angles):
            actions.append([])
        else:
            actions[-1].append(piece)
    verb = ""
    # The other actions name the table as it was.
    for action in sorted(filter(None, actions), key=lambda each: bool(_NEW_TABLE_NAME.fullmatch(" ".join(each)))):
        verb = action.pop(0) if action[0].lower() in _VERBS and action[1:] else verb  # as in `drop column a, b`
        for text in standard_actions(" ".join([verb, *action]), dialect):
            spelled = _BARE_COLUMN.sub(r"\1 column", text)
            yield DdlStatement((*pieces[:start], spelled), statement.line, spelled)


def _pieces(text: str, run: list[Token], dialect: str) -> tuple[str, ...]:
    """sqlglot makes one token of all that follows a word such as RENAME, so that is read again."""
    if len(run) == 2 and run[0].text.lower() in ("rename", "exchange", "do"):
        rest = text[run[0].end + 1 : run[1].end + 1]
        return run[0].text, *(rest[token.start : token.end + 1] for token in tokens_of(rest, dialect_for(dialect)))
    return tuple(text[token.start : token.end + 1] for token in run)
