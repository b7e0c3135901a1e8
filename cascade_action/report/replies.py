"""Cascade's one reply to a comment with commands."""

from collections.abc import Sequence

from cascade_action.report import words
from cascade_action.report.quoting import code, prose


def reply_accepted(author: str, said: Sequence[str]) -> str:
    """`said` completes a sentence about the author: "answered that a became b"."""
    return f"Noted: {code(author)} {words.series(said, most=10, quote=prose)}."


def reply_refused(author: str, reason: str) -> str:
    return (
        f"Nothing was done for {code(author)}: {prose(reason.rstrip('.'))}. An edit is not read; write a new comment."
    )
