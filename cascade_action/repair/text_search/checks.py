"""Where a data contract or a quality check names a column of the changed table. Each kind has its own way."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from yaml import ScalarNode

from cascade_action.repair.data_checks import CheckKind
from cascade_action.repair.documents import Cursor, Document, pairs
from cascade_action.repair.text_search.names import table_mentions
from cascade_action.repair.text_search.terms import SearchTerms
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word

_PROSE = ("description", "businessName", "examples", "tags", "title", "notes", "meta")
_SODA_KEY = re.compile(r"(?:checks for|configurations for|filter) (\S+).*")


def finding(kind: CheckKind) -> str:
    return f"this is {kind} that names it. Cascade edits no contract or check: its owner has to accept the change"


def suite_names(path: str, text: str) -> set[str]:
    """What a checkpoint or a script may call a suite."""
    return {
        path.rpartition("/")[2].rpartition(".")[0],
        *re.findall(r'"(?:expectation_suite_)?name":\s*"([^"]+)"', text),
    }


def is_named_after(path: str, text: str, table: str) -> bool:
    """A suite does not say which table it is for, but is usually called `orders_suite` or the like."""
    names = " ".join((path, *suite_names(path, text))).lower()
    return re.search(rf"(?<![a-z0-9]){re.escape(table)}(?![a-z0-9])", names) is not None or has_word(text, table)


def check_lines(kind: CheckKind, path: str, text: str, wanted: SearchTerms) -> list[int]:
    """A suite is taken to be the table's. In a file that does not parse, any line with the name counts."""
    if kind is CheckKind.IN_PYTHON:
        return wanted.lines(path, text)
    word = wanted.column_name or wanted.table_name
    try:
        top = Document(text.replace("\t", " ") if path.lower().endswith(".json") else text).top
    except CannotTell:
        return [number for number, line in enumerate(text.lower().split("\n"), 1) if has_word(line, word)]
    lines = []
    for names, part in _parts(kind, top):
        is_own = kind is CheckKind.EXPECTATIONS or any(_is_table(name, wanted) for name in names)
        if is_own and not wanted.column_name:
            lines.append(min(_key_line(part), part.line))
        for line, value in _texts(part, wanted):
            if has_word(value, word) and (is_own or _names_table(value, wanted)):
                lines.append(line)
    return sorted(set(lines))


def _parts(kind: CheckKind, top: Cursor) -> Iterator[tuple[list[str], Cursor]]:
    """Each part that is about some tables, with their names."""
    if kind is CheckKind.ODCS:
        for each in (*top.child("schema").items(), *top.child("dataset").items()):
            yield [each.child("physicalName").text or each.child("name").text or each.child("table").text], each
    elif kind is CheckKind.CONTRACT:
        yield from (([str(each.keys[-1])], each) for each in top.child("models").values())
        yield [], top.child("quality")
    elif kind is CheckKind.SODA_CHECKS:
        for each in top.values():
            listed = (
                item.text.removeprefix("include ") for key in ("datasets", "tables") for item in each.child(key).items()
            )
            yield [*_SODA_KEY.findall(str(each.keys[-1])), *listed], each
    else:
        yield [top.child("dataset").text], top


def _is_table(written: str, wanted: SearchTerms) -> bool:
    """`orders`, `raw.orders`, `warehouse/wh/raw/orders` or `order%`, but not `legacy.orders`."""
    parts = re.split(r"[./]", re.sub(r"\$\{[^}]*\}|%", "*", re.sub(r"[\"`\[\]]", "", written.lower())))
    actual = [*wanted.table.table.lower().split(".")[-2:-1], wanted.table_name]
    return all(map(fnmatchcase, reversed(actual), reversed(parts)))


def _names_table(value: str, wanted: SearchTerms) -> bool:
    """In a query, or as what a reference points at."""
    is_target = re.search(rf"(?:exist in |\A|/){re.escape(wanted.table_name)}(?:[./]| \()", value)
    return bool(is_target or table_mentions(f"{value}\n", wanted.table.table)) and value != wanted.table_name


def _texts(part: Cursor, wanted: SearchTerms) -> Iterator[tuple[int, str]]:
    """Its keys and values in lower case. A property with a `physicalName` is that column, whatever its `name`."""
    for each in part.walk(lambda value: value.keys[-1] not in _PROSE):
        is_logical = each.keys[-1:] == ("name",) and each.parent is not None and each.parent.child("physicalName")
        if isinstance(each.node, ScalarNode) and not is_logical:
            before = each.text.lower().partition(wanted.column_name or wanted.table_name)[0]
            yield each.line + (1 + before.count("\n") if each.node.style == "|" else 0), each.text.lower()
        yield from ((key.start_mark.line + 1, str(key.value).lower()) for key, _ in pairs(each.node) if _is_free(each))


def _is_free(mapping: Cursor) -> bool:
    """Whether its keys are the user's words, as in `fields` and in a check of Soda's, and not the format's own."""
    return mapping.keys[-1:] == ("fields",) or any("(" in str(key.value) for key, _ in pairs(mapping.node))


def _key_line(value: Cursor) -> int:
    keys = pairs(value.parent.node) if value.parent is not None else []
    return next((key.start_mark.line + 1 for key, node in keys if node is value.node), value.line)
