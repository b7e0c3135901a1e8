"""Code that gives SQL and that Cascade does not run, such as a macro in Python. Only its words can be looked at."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from cascade_action.sql.text import has_quoted, has_table, has_word, words_of

_OUTPUT_NAME = re.compile(r"\bas\s+[\"`]?\w+")
_METHOD_CALL = re.compile(r"\.\w+\(")  # `.items()` is no table
_EVERY_COLUMN = re.compile(r"""\w\.\*|\bselect\s+\*|["'`]\*["'`]|\bexp\.star\b|\bcolumns_to_types\b""")


class HiddenCode(NamedTuple):
    label: str  # as it is called in the model
    line: int
    text: str  # in lower case, with the definitions that it uses
    is_bound: bool = False  # its columns are in the rendered SQL, so only its tables are hidden

    def names_table(self, table: str) -> bool:
        return has_table(_METHOD_CALL.sub("(", self.text), [table]) or has_quoted(self.text, [table])

    def columns_among(self, names: Collection[str]) -> list[str]:
        """The columns of these names that it may read."""
        reads = "" if self.is_bound else _OUTPUT_NAME.sub("", self.text)
        return sorted(name for name in names if has_word(reads, name) or _EVERY_COLUMN.search(reads))


def with_definitions(code: str, definitions: Mapping[str, str]) -> str:
    """The code and each definition that it uses, directly or not, in lower case. So are the keys."""
    texts, seen = [code], set[str]()
    for text in texts:
        used = sorted(word for word in words_of(text) - seen if word in definitions)
        seen.update(used)
        texts += map(definitions.__getitem__, used)
    return "\n".join(texts).lower()


def names_leading_to(word: str, definitions: Mapping[str, str]) -> set[str]:
    """The names of the definitions that have the word, or use one that has."""
    if not any(word in text.lower() for text in definitions.values()):
        return set()
    return {name for name in definitions if word in with_definitions(name, definitions)}
