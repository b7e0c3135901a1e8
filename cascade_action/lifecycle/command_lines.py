"""Finds the lines of a comment that are commands, as against those that only show or quote one."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ACCEPTING = r"[ \t]+accept(?:-gaps)?(?!\S)"
ACCEPT = re.compile(rf"/cascade{_ACCEPTING}", re.IGNORECASE)
# The daemon's commands. Those for `cascade check` may stand on its pull requests too.
_COMMAND = re.compile(rf"/cascade(?!\S|{_ACCEPTING}|[ \t]+stack(?!\S))", re.IGNORECASE)
_QUOTING_TAG = re.compile(r"<(/?)(?:blockquote|code|details|pre|q)\b", re.IGNORECASE)
_GITLAB_QUOTE = re.compile(r"^>>>+[ \t]*\n.*?(?:^>>>+[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)


def command_lines(body: str, command: re.Pattern[str] = _COMMAND) -> list[str]:
    """Each line that starts with a command, in a paragraph outside any quote, list, code or HTML comment."""
    if not command.search(body):
        return []
    depth, found = 0, list[str]()
    tokens = _markdown().parse(_own_text(body))
    for opening, token in zip((None, *tokens), tokens, strict=False):
        if token.type == "html_block":
            depth = _depth_after(token, depth)
        elif token.type == "inline":
            depth, own = _in_paragraph(token, depth, command)
            found += own if token.level == 1 and opening and opening.type == "paragraph_open" else ()
    return found


def is_addressed(body: str) -> bool:
    """Whether it has a command, or a line that was meant for one but runs on from a quote, a list or an image."""
    if not _COMMAND.search(body):
        return False
    text = _own_text(body)
    lines = text.split("\n")
    running_on = (
        token.map
        for token in _markdown().parse(text)
        if token.map and ((token.type == "inline" and token.level > 1) or token.content.startswith("<img"))
    )
    return bool(command_lines(body)) or any(
        _COMMAND.match(line) for start, end in running_on for line in lines[start:end]
    )


def _own_text(body: str) -> str:
    return _GITLAB_QUOTE.sub("", body.replace("\r\n", "\n"))


def _in_paragraph(paragraph: "Token", depth: int, command: re.Pattern[str]) -> tuple[int, list[str]]:
    """The commands as they were typed, since Markdown would take the `_` and `*` out of a name."""
    typed = [line for line in map(str.strip, paragraph.content.split("\n")) if command.match(line)]
    shown, is_line_start = 0, True
    for part in paragraph.children or ():
        if part.type == "html_inline":
            depth = _depth_after(part, depth)
        shown += bool(part.type == "text" and is_line_start and not depth and command.match(part.content))
        is_line_start = part.type in ("softbreak", "hardbreak")
    # Where code or a tag spans lines, it is not known which of them are meant.
    return depth, typed if shown == len(typed) else []


def _depth_after(html: "Token", depth: int) -> int:
    return max(0, depth + sum(-1 if closes else 1 for closes in _QUOTING_TAG.findall(html.content)))


@cache
def _markdown() -> "MarkdownIt":
    """Imported on first use, as most runs read no comment."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
