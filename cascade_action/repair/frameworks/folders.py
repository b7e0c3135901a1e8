"""Tells which of several projects in one repository a file belongs to."""

from collections.abc import Collection


def enclosing(path: str, folders: Collection[str]) -> str | None:
    """The innermost of these folders that holds the path. Each ends with a slash, but the root, which is empty."""
    ends = [index + 1 for index, character in enumerate(path) if character == "/"]
    return next((path[:end] for end in (*reversed(ends), 0) if path[:end] in folders), None)
