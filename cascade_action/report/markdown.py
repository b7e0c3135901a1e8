"""Markdown lists and tables that show so many rows and say how many they left out."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from cascade_action.report import quoting

T = TypeVar("T")


def fitted(render: Callable[[int], str], rows: int, limit: int) -> str:
    """Renders with ever fewer rows to a list until the text is within `limit` bytes."""
    while len((text := render(rows)).encode()) > limit and rows:
        rows = rows * 2 // 3
    return text


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def section(title: str, *parts: str) -> str:
    """The parts under a heading; empty if they all are."""
    return paragraphs(f"### {title}", *parts) if any(parts) else ""


def folded(summary: str, text: str) -> str:
    return paragraphs(f"<details><summary>{summary}</summary>", text, "</details>") if text else ""


def bullets(items: Sequence[T], render: Callable[[T], str], rows: int) -> str:
    return paragraphs("\n".join(f"- {render(item)}" for item in items[:rows]), _left_out(items, rows))


def blocks(items: Sequence[T], render: Callable[[T], str], rows: int) -> str:
    return paragraphs(*map(render, items[:rows]), _left_out(items, rows))


def table(headings: Sequence[str], items: Sequence[T], render: Callable[[T], Iterable[str]], rows: int) -> str:
    if not items:
        return ""
    lines = [headings, ["---"] * len(headings), *(map(quoting.cell, render(item)) for item in items[:rows])]
    return paragraphs("\n".join(f"| {' | '.join(line)} |" for line in lines), _left_out(items, rows))


def _left_out(items: Sequence[object], rows: int) -> str:
    return f"_{len(items) - rows:,} more not shown, of {len(items):,} in all._" if len(items) > rows else ""
