"""Pairs the tags that open and close a template's blocks, also in a template that Jinja cannot parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cascade_action.repair.dbt.template.segments import Segment, code_tags

_OPENING = re.compile(r"\{%[-+]?\s*(if|for|macro|set(?=[\w\s.]*[-+|%]))\b")  # `set` has no end tag if it has `=`
_FURTHER = re.compile(r"\{%[-+]?\s*(?:elif|else|(end)(?:if|for|macro|set))\b")


class TagBlock(NamedTuple):
    keyword: str  # if, for, macro or set
    tags: list[Segment]  # the opening one, each `elif` and `else`, and the closing one

    @property
    def extent(self) -> range:
        return range(self.tags[0].start, self.tags[-1].end)


def blocks(source: str) -> Iterator[TagBlock]:
    """Each block that is closed, such as `{% for … %}…{% endfor %}`, after those within it."""
    open_blocks: list[TagBlock] = []
    for tag in code_tags(source):
        if opening := _OPENING.match(source, tag.start):
            open_blocks.append(TagBlock(opening[1], [tag]))
        elif open_blocks and (further := _FURTHER.match(source, tag.start)):
            open_blocks[-1].tags.append(tag)
            if further[1]:
                yield open_blocks.pop()
