"""Keeps names as text. Whatever comes from a catalog, a repository or a forge passes through here on its way out.

A column may be called anything: it must not break a table, mention a person, close an issue or become HTML.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote

NAME_LIMIT = 200
PROSE_LIMIT = 600

_BREAK = "\u200b"  # a zero-width space: invisible to people, but it stops a forge from matching
_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # part of ordinary spelling in Persian and in Indic scripts
_REFERENCE = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww(?=\.)|\[(?=[\w ]*(?:skip|ci))", re.IGNORECASE)
# Gitea's `!1` and `@-x`; GitLab's merge requests, epics, snippets, milestones, labels, `GL-1` and `[epic:1]`.
_OTHER_REFERENCE = re.compile(r'[!&$](?=\d)|[%~](?=[\w"])|@(?=[-.])|\bGL-(?=\d)|\[(?=[a-z_]+:\S)|\*(?=iteration:)')
_ISSUE = r"(?:[#!]|G[HL]-|/(?:issues|pulls|work_items)/|(?-i:[A-Z][A-Z0-9_]+-))\d"  # the last is Jira's
_CLOSING = re.compile(
    rf"\b(?:clos|fix|resolv|implement|reopen)(?=\w{{0,3}}:?\s+(?:issues?\s+)?\S*{_ISSUE})", re.IGNORECASE
)
_QUICK_ACTION = re.compile(r"^(?=/\w+(?:\s|$))", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+#=/])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# The passports and pull requests of a pass repeat most of their names and phrases.
_remembered = lru_cache(maxsize=4096)


def visible(text: str) -> str:
    """Spells out control and direction characters, which could drive a terminal or disguise a name."""
    return text if text.isprintable() else "".join(map(_spell, text))


def visible_lines(text: str) -> str:
    """As `visible`, for text that keeps its lines and tabs."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(visible, line.split("\t"))) for line in lines)


def plain(text: str, limit: int = PROSE_LIMIT) -> str:
    """One visible line of bounded length."""
    return clip(visible(text[: limit + 1]), limit)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def name(text: str) -> str:
    """A name in plain text."""
    return plain(text, NAME_LIMIT)


def inert(text: str) -> str:
    """For titles and commit messages, where a forge acts on mentions, references and `[skip ci]`."""
    return _broken(text, _REFERENCE, _OTHER_REFERENCE, _CLOSING)


@_remembered
def prose(text: str) -> str:
    """A sentence in Markdown, also within a table."""
    escaped = _MARKUP.sub(r"\\\g<0>", inert(plain(text).strip())).translate(_ENTITIES)
    return _BLOCK_START.sub(r"\1\\\2", escaped)


@_remembered
def code(text: str) -> str:
    """A name in Markdown."""
    # A squash merge can copy the description into a commit message, where backticks protect nothing.
    text = _broken(name(text), _CLOSING) or " "
    ticks = _ticks(text, 1)
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def cell(markdown: str) -> str:
    """A table is split at its pipes before code spans are read, so those in code need escaping too."""
    if "|" not in markdown:
        return markdown
    return re.sub(r"(\\*)\|", lambda found: found[1] + ("|" if len(found[1]) % 2 else "\\|"), markdown)


def block(text: str, language: str = "") -> str:
    """GitLab finds closing keywords in code too, and its search for quick actions can miss where a block ends."""
    return _fenced(_QUICK_ACTION.sub(" ", _broken(visible_lines(text), _CLOSING)), language)


def command_block(commands: Sequence[str], language: str = "") -> str:
    """Lines made by `shlex.join`. They are copied, so a closing keyword is broken by quotes that change no word."""
    return _fenced("\n".join(_CLOSING.sub(r"\g<0>''", command) for command in commands), language)


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("https://", "http://"))


def address(url: str) -> str:
    return quote(url, safe=":/?#@!$&*+,;=%", errors="replace")


def link(markdown: str, url: str | None) -> str:
    """Only a web address becomes a link."""
    return f"[{markdown}]({address(url)})" if url and is_web_address(url) else markdown


@_remembered
def mermaid(text: str) -> str:
    """The inside of a quoted Mermaid label."""
    return re.sub(r"[^\w .,-]", lambda found: f"#{ord(found[0])};", plain(text, 60))


def slack(text: str) -> str:
    """Slack reads only these three characters as control, and links bare mentions and addresses."""
    return _broken(plain(text), _REFERENCE).translate(_ENTITIES)


def slack_link(label: str, url: str) -> str:
    return f"<{address(url).translate(_ENTITIES)}|{slack(label)}>"


def slug(text: str, limit: int) -> str:
    """A part of a branch name. It is empty if the text has no Latin letter or digit."""
    latin = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", latin.lower())[:limit].strip("-")


def _broken(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(rf"\g<0>{_BREAK}", text)
    return text


def _fenced(text: str, language: str) -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"


def _spell(character: str) -> str:
    if character in _JOINERS or unicodedata.category(character) not in _INVISIBLE:
        return character
    return character.encode("unicode_escape").decode()


def _ticks(text: str, least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)
