"""Whether a frame may go back into the table that it was read from, where a column's old name no longer fits."""

import re
from collections.abc import Iterator

from cascade_action.repair.python.code.flow import Fate, Invocation
from cascade_action.repair.python.code.pieces import expanded, text_in
from cascade_action.repair.python.code.values import strings_in
from cascade_action.repair.python.frames.reads import reads_in
from cascade_action.repair.python.frames.site import ReadSite
from cascade_action.repair.python.frames.usage import Usage
from cascade_action.sql.names import Name

WRITERS = ("saveAsTable", "insertInto", "writeTo", "toTable", "mergeInto", "forName", "to_sql", "write_database")
_TAKE_NO_ROWS = ("tableExists", "listColumns", "getTable", "refreshTable", "cacheTable", "uncacheTable", "has_table")
_WRITTEN_BY_SQL = re.compile(r"\b(?:into|overwrite|replace\s+table)\s+(?:table\s+)?([\w.`]+)", re.IGNORECASE)
_WITH_SCHEMA = re.compile(r"[\w`:-]+(?:\.[\w`-]+)+")


def is_written_back(site: ReadSite, usage: Usage) -> bool:
    """Whether the frame may be written to its own table.

    If the whole frame leaves, any call that gets the table's name with its schema may write it, but for a read.
    """
    is_passed_on, own = bool(usage.whole or usage.has_rows_lost), site.diff.name
    for sink in site.program.flow(site.module.path).sinks if is_passed_on or usage.named else ():
        if sink.call and sink.fate is Fate.PASSED:
            texts = (text_in(each) for string in strings_in(sink.value) for each in expanded(string.parts))
            names = (Name.of(name) for text in texts for name in _targets(site, sink.call, text, is_passed_on))
            if any(each.agrees_with(own) and each.table == own.table for each in names):
                return True
    return False


def _targets(site: ReadSite, call: Invocation, text: str, is_passed_on: bool) -> Iterator[str]:
    """The tables that a call may write, by one string that it gets."""
    yield from _WRITTEN_BY_SQL.findall(text)
    may_take_rows = is_passed_on and call.last_name not in _TAKE_NO_ROWS
    if call.last_name in WRITERS:
        yield text
    elif may_take_rows and _WITH_SCHEMA.fullmatch(text) and not _is_read(site, call):
        yield text.replace(":", ".")  # BigQuery's `project:dataset.table`


def _is_read(site: ReadSite, call: Invocation) -> bool:
    return call.span in reads_in(site.program.module(call.span.path))
