"""Text as HTML. All of it is escaped, and a long name may break between its parts."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from cascade_action.report import quoting

_LONG_NAME = re.compile(r"(\S{21,})")
_BETWEEN_PARTS = re.compile(r"(?<=[./_,=@-])(?=\w{3})(?!sql\b|yml\b)")
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_WHOLE_PART = 20
_FLAG = re.compile(r"--?[a-z-]{1,16}")
_BACKTICKS = re.compile(r"`([^`\n]+)`")
_INCIDENT = re.compile(r"(?<=\bincident )([0-9a-f]{10,})\b")


def name(text: str) -> Markup:
    """`a.long_name`, with a place to break after each dot, slash or underscore. A short name stays whole."""
    pieces = _LONG_NAME.split(quoting.visible_lines(text))
    return Markup().join(_breakable(piece) if index % 2 else piece for index, piece in enumerate(pieces))


def code(text: str) -> Markup:
    """A name in `<code>`, escaped. So a sentence that `words` makes with this as its `quote` may be marked safe."""
    return Markup("<code>{}</code>").format(name(quoting.name(text)))


def command(text: str) -> Markup:
    """A shell command whose flags stay whole, since a browser would break a line within `--stack`."""
    flag = Markup('<span class="flag">{}</span>')
    return Markup(" ").join(flag.format(word) if _FLAG.fullmatch(word) else name(word) for word in text.split(" "))


def prose(text: str) -> Markup:
    """One of Cascade's sentences, in which backticks mark code and an incident's id leads to its page."""
    pieces = _BACKTICKS.split(text)
    return Markup().join(
        Markup("<code>{}</code>").format(command(piece)) if index % 2 else _with_links(piece)
        for index, piece in enumerate(pieces)
    )


def markdown(text: str) -> Markup:
    """Markdown without HTML or images, since whoever may edit a document in the catalog may have written it."""
    tokens = _MARKDOWN.parse(quoting.visible_lines(text.replace("\u200b", "")))
    _label_cells(tokens)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _breakable(long_name: str) -> Markup:
    parts = _BETWEEN_PARTS.split(long_name)
    parts = [each for part in parts for each in (_BETWEEN_WORDS.split(part) if part[_LONGEST_WHOLE_PART:] else [part])]
    return Markup("<wbr>").join(
        Markup('<span class="unbroken">{}</span>').format(part) if len(part) > _LONGEST_WHOLE_PART else escape(part)
        for part in parts
    )


def _with_links(text: str) -> Markup:
    link = Markup('<a href="/incidents/{0}"><code>{0}</code></a>')
    pieces = _INCIDENT.split(text)
    return Markup().join(link.format(piece) if index % 2 else name(piece) for index, piece in enumerate(pieces))


def _label_cells(tokens: Sequence[Token]) -> None:
    """Gives each cell its column's heading, which a narrow screen shows beside it."""
    headings: list[str] = []
    column = 0
    for index, token in enumerate(tokens):
        if token.type == "table_open":
            token.attrSet("class", "stacked")
            headings = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            headings.append(tokens[index + 1].content)
        elif token.type == "td_open":
            token.attrSet("data-label", headings[column])
            column += 1


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.add_render_rule("text", lambda _, tokens, index, *__: str(name(tokens[index].content)))
_MARKDOWN.add_render_rule("fence", lambda _, tokens, index, *__: f"<pre>{name(tokens[index].content)}</pre>")
_MARKDOWN.add_render_rule("code_inline", lambda _, tokens, index, *__: f"<code>{name(tokens[index].content)}</code>")
