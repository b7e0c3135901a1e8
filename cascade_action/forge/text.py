"""Text as a forge stores it: cut to fit, and with the hidden markers by which Cascade knows its own."""

from urllib.parse import quote

from cascade_action.model.pull_request import Wording

_MARKER_START = "<!-- cascade:"
# Records what Cascade last asked for, so that a person who marks a draft as ready is not overruled.
_DRAFT_MARKER = f"{_MARKER_START}draft -->"


def as_stored(text: str | None) -> str:
    """Text without the differences that a forge itself makes, which are no reason to write."""
    return (text or "").replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()


def fitted(text: str, length: int) -> str:
    text = as_stored(text)
    return text if len(text) <= length else f"{text[: length - 1]}…"


def fitted_line(text: str, length: int) -> str:
    return fitted(" ".join(text.split()), length)


def marker(*names: object) -> str:
    """An HTML comment, which no forge shows: `marker("reply", 7)` is `<!-- cascade:reply:7 -->`."""
    return f"{_MARKER_START}{':'.join(quote(str(name)) for name in names)} -->"


def starts_with_marker(body: str) -> bool:
    return body.startswith(_MARKER_START)


def with_draft_marker(body: str, draft: bool) -> str:
    return f"{body}\n\n{_DRAFT_MARKER}".strip() if draft else body


def should_be_draft(wording: Wording, body: str | None, is_draft: bool) -> bool:
    """Whether a pull request that now has `body` is to be a draft. It changes only when Cascade's own wish does."""
    return is_draft if wording.draft == (_DRAFT_MARKER in as_stored(body)) else wording.draft
