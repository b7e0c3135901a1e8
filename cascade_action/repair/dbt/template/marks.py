"""Invisible brackets that can be put around a piece of a template, to see where it lands in the SQL."""

import re

MARK_OUTPUT = "dbt__mark"
MARKS = re.compile("\ue000(\\d+)\ue001|\ue002")


def marked(number: int, value: object) -> str:
    """The marks go inside any whitespace, so that `trim` and `{%-` work as before."""
    text = str(value)
    core = text.strip()
    return text.replace(core, f"\ue000{number}\ue001{core}\ue002", 1) if core else text


def unmarked(text: str) -> str:
    return MARKS.sub("", text)
