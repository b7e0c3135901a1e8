"""Splits a `.sqlx` file into its blocks and statements, and JavaScript into tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import line_at

_JS_TOKEN = re.compile(
    r"""(?:\s|//[^\n]*|/\*.*?\*/)*+("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w$]+|=>|\.\.\.|\?[.?]|[=!]==?|\S)""",
    re.DOTALL,
)
_REGEX = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/")
_BEFORE_REGEX = {*"(,=:[!&|?{;", "return", "=>"}
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+", re.DOTALL)
_IN_SQL = re.compile(
    r"(?P<separator>---[^\S\n]*$)|(?P<comment>--[^\n]*|/\*(?s:.*?)\*/)|(?P<code>\$\{)|(?P<end>\})"
    r"""|(?P<quote>\"\"\"|'''|["'])"""
    r"""|\b(?P<block>config|js|pre_operations|post_operations|incremental_where|input\s+"[^{\n]*")\s*\{""",
    re.MULTILINE,
)


SqlxStatement = list[range | BracketedTokens]  # stretches of SQL, and placeholders with their `${` and `}`


@dataclass
class SqlxFile:
    """A file's code and its statements, both by block. The file's own statements are under the empty name."""

    code: dict[str, list[BracketedTokens]] = field(default_factory=lambda: {"config": [], "js": []})  # with braces
    statements: dict[str, list[SqlxStatement]] = field(default_factory=lambda: {"": [[]]})

    @property
    def javascript(self) -> list[BracketedTokens]:
        """Its `js` blocks, then the placeholders in its SQL."""
        parts = (part for statements in self.statements.values() for each in statements for part in each)
        return [*self.code["js"], *(part for part in parts if isinstance(part, BracketedTokens))]


def js_tokens(text: str, start: int | None = None) -> BracketedTokens:
    """The tokens of the whole text, or of the group that opens at `start`.

    A template is a group too: it opens with the token "`(", and has placeholders and tokens "`text".
    """
    return BracketedTokens(text, _js_spans(text, start))


def _js_spans(text: str, start: int | None) -> Iterator[tuple[int, int, str]]:
    position, previous, open_ = start or 0, ";", list[str]()
    while True:
        if open_[-1:] == ["`("]:
            end = next(_TEMPLATE_TEXT.finditer(text, position)).end()
            yield position, end, "`text"
            token = "${" if text.startswith("${", end) else "`)"
            first, position = end, end + (2 if token == "${" else 1)
        elif found := _JS_TOKEN.match(text, position):
            found_regex = _REGEX.match(text, found.start(1)) if previous in _BEFORE_REGEX else None
            first, position = found_regex.span() if found_regex else found.span(1)
            position += text.startswith("${", first) and first == start
            token = text[first:position].replace("`", "`(") if position == first + 1 else text[first:position]
        else:
            break
        if position > len(text) or token in ("'", '"'):
            raise CannotTell("a string in its JavaScript is never closed", line_at(text, first))
        yield first, position, (previous := token)
        if token in ("{", "${", "`("):
            open_.append(token)
        elif token in ("}", "`)"):
            del open_[-1:]
        if start is not None and not open_:
            return
    if start is not None:
        raise CannotTell("a brace of its JavaScript is never closed", line_at(text, start))


def sqlx_of(text: str) -> SqlxFile:
    """The parts of a file.

    As in Dataform's own lexer, a placeholder counts in a string of SQL, and not in a comment.
    """
    found, block, quote, start, position = SqlxFile(), "", "", 0, 0
    while token := (_in_string(quote) if quote else _IN_SQL).search(text, position):
        position, kind = token.end(), token.lastgroup
        if kind == "quote":
            quote = "" if quote else token[0]
        if kind not in ("code", "separator", "end" if block else "block"):
            continue
        statements = found.statements[block]
        statements[-1].append(range(start, token.start()))
        if kind == "code" or token["block"] in ("config", "js"):
            code = js_tokens(text, token.start() if kind == "code" else position - 1)
            (statements[-1] if kind == "code" else found.code[token["block"]]).append(code)
            position = code.spans[-1][1]
        elif kind == "separator":
            statements.append([])
        elif block := token["block"] or "":
            found.statements.setdefault(block, []).append([])
        start = position
    if block:
        raise CannotTell(f"its {block.split()[0]} block is never closed", line_at(text, start))
    found.statements[""][-1].append(range(start, len(text)))
    return found


def _in_string(quote: str) -> re.Pattern[str]:
    """An apostrophe that is never closed ends with its line."""
    return re.compile(rf"\\[\\'\"]|(?P<code>\$\{{)|(?P<quote>{quote}{'' if len(quote) > 1 else '|$'})", re.MULTILINE)
