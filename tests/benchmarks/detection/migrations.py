"""Finds a folder's migrations, as Flyway, Prisma, Drizzle, Diesel, sqlx, golang-migrate and their like write them."""

import re
from typing import NamedTuple

from tests.benchmarks.trials.terms import word

_VERSION = re.compile(r"V?(\d+(?:[._]\d+)*)")
_TIMESTAMP_DIGITS = 14  # Diesel may add a counter after them
_DOWN_SECTION = re.compile(r"^--\s*(?:\+migrate |\+goose |migrate:)down\b", re.IGNORECASE | re.MULTILINE)
_SET_VALUES = re.compile(r"\bset\b[^=]*=(.*?)(?:\bwhere\b|;|$)", re.IGNORECASE | re.DOTALL)
_QUOTED_OR_END = re.compile(
    r"""--[^\n]*|/\*.*?\*/|\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|;""", re.DOTALL
)


class Migration(NamedTuple):
    path: str
    statements: list[str]

    def copies(self, column):
        """Whether an UPDATE may carry the column's values into another."""
        updates = (each for each in self.statements if word("update").search(each))
        return any(word(column).search(values) for each in updates for values in _SET_VALUES.findall(each))


def migrations_in(folder):
    """Each file whose name or folder starts with a version, in order, without what undoes it."""
    found = []
    for file in folder.rglob("*.sql"):
        path = file.relative_to(folder).as_posix()
        version = _VERSION.match(path.replace("-", ""))
        if version and file.name.split(".")[-2] != "down":
            found.append(([int(part[:_TIMESTAMP_DIGITS]) for part in re.split("[._]", version[1])], path))
    for _, path in sorted(found):
        text = (folder / path).read_text(encoding="utf-8-sig")
        yield Migration(path, list(_statements(_DOWN_SECTION.split(text)[0])))


def _statements(text):
    text = _QUOTED_OR_END.sub(lambda token: " " if token[0].startswith(("--", "/*")) else token[0], text)
    ends = [token.end() for token in _QUOTED_OR_END.finditer(text) if token[0] == ";"]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if statement := text[start:end].strip().rstrip(";").strip():
            yield statement
