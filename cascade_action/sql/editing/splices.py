"""Edits by offset, and the ways of writing that make them look like the rest of the file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple

from cascade_action.sql import limits
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import text_of
from cascade_action.util.groups import grouped

_LINE_WIDTH = 120
SQL_COMMENT = r"--[^\n]*|/\*.*?\*/"
_SPACE_BEFORE_FROM = re.compile(r"[ \t]+(?=from\b)", re.IGNORECASE)
_REST_OF_LINE = re.compile(r"[ \t]*(?:--[^\r\n]*|#[^\r\n]*)?(?:\r?\n|\Z)")


class Splice(NamedTuple):
    path: str
    start: int
    end: int
    text: str


def put(span: Span | None, text: str) -> list[Splice]:
    """The splice that writes text at a span, escaped for that place; nothing if there is no span."""
    if span is None:
        return []
    if span.quote:
        text = text.replace("\\", "\\\\").replace(span.quote, "\\" + span.quote)
    for pattern, replacement in span.escapes:
        text = re.sub(pattern, replacement, text)
    return [Splice(span.path, span.start, span.end, text)]


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """The text with the splices made. Of two that overlap, the first and widest wins."""
    parts, position = [], 0
    for splice in sorted(dict.fromkeys(splices), key=lambda each: (each.start, each.end > each.start, -each.end)):
        if splice.start < position:
            position = max(position, splice.end) if not splice.text else position
        else:
            parts += [text[position : splice.start], splice.text]
            position = splice.end
    return "".join(parts) + text[position:]


def spliced_part(text: str, start: int, end: int, splices: Iterable[Splice]) -> str:
    """`text[start:end]` with the splices made, whose offsets count from the start of the whole text."""
    return spliced(text[start:end], (each._replace(start=each.start - start, end=each.end - start) for each in splices))


def applied(texts: Mapping[str, str], splices: Iterable[Splice]) -> dict[str, str]:
    """The new text of each file that the splices change, by path."""
    by_path = grouped((splice.path, splice) for splice in splices)
    edited = {path: spliced(texts[path], own) for path, own in sorted(by_path.items())}
    return {path: text for path, text in edited.items() if text != texts[path]}


def applied_to_files(files: Mapping[str, bytes], splices: Sequence[Splice]) -> dict[str, str]:
    """As `applied`, for files that are not decoded yet."""
    return applied({path: text_of(files[path], limits.YAML_BYTES) for path in {s.path for s in splices}}, splices)


def difference(path: str, text: str, edited: str) -> Splice:
    """One splice from the first character that differs to the last, so that the file's other models can be edited."""
    start = len(commonprefix([text, edited]))  # noqa: RUF071 - these are not paths
    kept = len(commonprefix([text[start:][::-1], edited[start:][::-1]]))  # noqa: RUF071
    return Splice(path, start, len(text) - kept, edited[start : len(edited) - kept])


def noted(path: str, text: str, line_comment: str, diff: SchemaDiff) -> list[Splice]:
    """The diff's note on a last line of its own, or in place of an earlier note on the same table."""
    comment = f"{line_comment} {diff.note}"
    if earlier := re.search(rf"^{re.escape(f'{line_comment} {diff.note_start}')}[^\r\n]*", text, re.MULTILINE):
        return [Splice(path, *earlier.span(), comment)]
    newline = newline_of(text)
    return [Splice(path, len(text), len(text), ("" if text.endswith("\n") else newline) + comment + newline)]


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def keywords_like(text: str, words: str) -> str:
    return words.upper() if text.count("SELECT") > text.count("select") else words


def in_case_of(written: str, name: str) -> str:
    return name.upper() if written.isupper() else name.lower() if written.islower() and name.isupper() else name


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def fits_on_line(addition: str, text: str, offset: int) -> bool:
    return offset - line_start(text, offset) + len(addition) <= _LINE_WIDTH


def line_break(text: str, offset: int) -> str:
    """A new line that is indented like the one at this offset."""
    lead = text[line_start(text, offset) : offset]
    return newline_of(text) + lead[: len(lead) - len(lead.lstrip())]


def listed_at(span: Span, items: list[str], text: str) -> list[Splice]:
    """A select list in place of `*`: on the same line if it fits, or else one item to a line."""
    same_level = line_break(text, span.start)
    if _is_first(text, span.start):
        return put(span, f",{same_level}".join(items))
    if fits_on_line(", ".join(items), text, span.start):
        return put(span, ", ".join(items))
    before_from = _SPACE_BEFORE_FROM.match(text, span.end)
    start, end = len(text[: span.start].rstrip(" \t")), before_from.end() if before_from else span.end
    lines = ",".join(f"{same_level}    {item}" for item in items) + (same_level if before_from else "")
    return put(span._replace(start=start, end=end), lines)


def removals(path: str, text: str, items: Iterable[tuple[int, int]], comment: str = SQL_COMMENT) -> list[Splice]:
    """Takes items out of comma-separated lists, each with one comma, and with its line if nothing else is on it."""
    taken: set[int] = set()
    comments_or_strings = re.compile(rf"{comment}|'[^'\n]*'", re.DOTALL)
    comma_after = re.compile(rf"(?:\s|{comment})*+,", re.DOTALL)
    code = comments_or_strings.sub(lambda found: found[0] if found[0][0] == "'" else " " * len(found[0]), text)
    splices, ordered = [], sorted(set(items))
    for start, end in ordered:
        after = comma_after.match(text, end)
        following, preceding = after.end() - 1 if after else None, _comma_before(code, start, ordered, taken)
        leads_line = preceding is not None and preceding >= line_start(text, start) and _is_first(text, preceding)
        comma = preceding if leads_line or following is None else following
        if comma is not None:
            taken.add(comma)
            if comma > start and not text[end:comma].strip(" \t"):
                end = comma + 1
            elif comma < start and not text[comma + 1 : start].strip(" \t"):
                start = comma
            else:
                splices.append(_without_comma(path, text, comma, start - line_start(text, start)))
        splices.append(Splice(path, *_widened(text, start, end), ""))
    return splices


def _without_comma(path: str, text: str, comma: int, column: int) -> Splice:
    """An item after a leading comma moves to the column of the item that it replaces."""
    if not _is_first(text, comma):
        return Splice(path, comma, comma + 1, "")
    item = len(text) - len(text[comma + 1 :].lstrip(" "))
    return Splice(path, comma, item, " " * (column - (comma - line_start(text, comma))))


def _comma_before(code: str, start: int, items: list[tuple[int, int]], taken: set[int]) -> int | None:
    """The nearest one that no neighbour has taken with it."""
    starts_by_end = {end: begin for begin, end in items}
    position = len(code[:start].rstrip())
    while position - 1 in taken or position in starts_by_end:
        position = len(code[: starts_by_end.get(position, position - 1)].rstrip())
    return position - 1 if code[position - 1 : position] == "," else None


def _is_first(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip()


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    rest = _REST_OF_LINE.match(text, end)
    if rest and _is_first(text, start):
        return line_start(text, start), rest.end()
    if rest:
        return len(text[:start].rstrip(" \t")), end
    if text[end - 1] == "," or text[start - 1 : start].isspace():
        return start, len(text) - len(text[end:].lstrip(" \t"))
    return start, end
