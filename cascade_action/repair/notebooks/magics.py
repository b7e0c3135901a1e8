"""Cuts a cell into stretches of one language each, by its magics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cascade_action.repair.notebooks.cells import Language, NotebookCell

_LANGUAGES = {
    Language.SQL: r"\w*sql|bigquery|athena|duckdb|spark\b.*\s-c\s+sql",
    Language.PYTHON: r"python3?|pyspark|time|timeit|capture|prun|local|spark",
    Language.PROSE: r"md|markdown|html|latex|svg|pip|conda|run|load_ext|matplotlib|config",
}
_CELL_MAGIC = re.compile(r"\s*(?P<signs>%%?)(?P<name>\w+)[^\r\n]*")
_WRAPPERS = re.compile(r"(?:\s*%%(?:time|timeit|capture|prun)\b[^\n]*\n(?=\s*%%))+")
_LINE_MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?:%time[ \t]+(?=(?:[\w., ]+=[ \t]*)?%\w))?"
    r"(?P<target>[\w., ]+=[ \t]*)?(?:%(?P<name>\w+)|[!?]|[\w.]+\?\??(?=[ \t]*\r?$))"
    r"(?:\\\r?\n|[^\r\n])*",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*) | ('''|\"\"\")(?:\\.|(?!\2)[^\\])*+\2 | (['"])(?:\\.|(?!\3)[^\\\n])*+\3 | \\\r?\n
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<line>\n)""",
    re.VERBOSE | re.DOTALL,
)
_STATEMENT = re.compile(
    r"(?<![^\s(])\(*(?:select|with|from|insert|update|delete|merge|create|drop|alter|truncate|use|set|describe)(?!\S)",
    re.IGNORECASE,
)
_RESULT_NAME = re.compile(r"\s*\w+\s*=?\s*<<")
_KEEPS_RESULT = re.compile(r"<<|\s(?:-S|--save|-o|--output|--destination\w*)\b|\s+[A-Za-z_]\w*\s*(?:\s-|$)")


class Passage(NamedTuple):
    """A stretch of a cell that is in one language. Its offsets are in the cell's source."""

    language: Language
    start: int
    end: int
    magic: str = ""  # with its arguments
    lead: str | None = None  # for a magic among lines of Python, its indent and any `result =`

    @property
    def keeps_result(self) -> bool:
        """Whether its magic hands the rows to Python."""
        return "=" in (self.lead or "") or bool(_KEEPS_RESULT.search(self.magic))


def passages_of(cell: NotebookCell) -> Iterator[Passage]:
    text = cell.source.sql
    found = _CELL_MAGIC.match(text, _end_of_wrappers(text)) if cell.language is not Language.PROSE else None
    language = _language_of(found[0]) if found else cell.language
    if not (found and (found["signs"] == "%%" or (cell.is_one_magic and _is_a_language(found["name"])))):
        yield from _python(text, 0) if cell.language is Language.PYTHON else [Passage(cell.language, 0, len(text))]
    elif language is Language.SQL:
        yield _sql(text, found, len(text))
    elif language is Language.PYTHON:
        yield from _python(text, found.end("name") if found["signs"] == "%" else found.end())
    else:
        yield Passage(language, 0, len(text), text.strip() if found["name"] == "run" else found[0].strip())


def comments_in(text: str, passage: Passage) -> Iterator[tuple[int, int]]:
    """The start and end of each comment.

    One with MAGIC does not count: it is code if the file is no longer as Databricks wrote it.
    """
    found = (each for each in _TOKEN.finditer(text, passage.start, passage.end) if each["comment"])
    return (each.span() for each in found if not each[0].startswith("# MAGIC"))


def _end_of_wrappers(text: str) -> int:
    """Of the magics such as `%%time` that stand before another."""
    found = _WRAPPERS.match(text)
    return found.end() if found else 0


def _is_a_language(name: str) -> bool:
    return name in ("sql", "python", "scala", "r", "sh", "fs", "md", "run", "pip", "skip")


def _language_of(magic: str) -> Language:
    words = magic.strip().lstrip("%")
    return next((each for each, names in _LANGUAGES.items() if re.match(rf"(?:{names})\b", words)), Language.OTHER)


def _sql(text: str, magic: re.Match[str], end: int) -> Passage:
    """The SQL may begin on the magic's own line, after any options, connection and `result <<`."""
    statement = _STATEMENT.search(text, magic.end("name"), magic.end())
    result = _RESULT_NAME.match(text, magic.end(), end)
    start = statement.start() if statement else result.end() if result else magic.end()
    return Passage(Language.SQL, start, end, text[magic.start("name") - 1 : start].strip())


def _python(text: str, start: int) -> Iterator[Passage]:
    """As in IPython, a magic stands only where a statement may begin."""
    position, depth, is_new_line = start, 0, True
    while position < len(text):
        if is_new_line and (magic := _LINE_MAGIC.match(text, position)):
            yield Passage(Language.PYTHON, start, position)
            passage = _line_magic(text, magic)
            yield passage
            start = position = passage.end
        token = _TOKEN.search(text, position)
        if token is None:
            break
        depth = max(0, depth + bool(token["open"]) - bool(token["close"]))
        position, is_new_line = token.end(), bool(token["line"]) and not depth
    yield Passage(Language.PYTHON, start, len(text))


def _line_magic(text: str, magic: re.Match[str]) -> Passage:
    lead = magic["indent"] + (magic["target"] or "")
    language = _language_of(magic["name"] or "")
    if language is Language.SQL and (passage := _sql(text, magic, magic.end())).start < passage.end:
        return passage._replace(lead=lead)
    if magic["name"] == "time":  # the rest of its line is Python
        end = len(text) - len(text[magic.end("name") :].lstrip(" \t"))
        return Passage(Language.PYTHON, end, end, lead=lead)
    language = language if language is Language.PROSE else Language.OTHER
    return Passage(language, magic.start(), magic.end(), magic[0].strip(), lead)
