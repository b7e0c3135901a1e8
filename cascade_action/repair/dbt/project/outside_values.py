"""Tells from its text whether a template may make a table's name out of a value that is not written in it."""

import re
from collections.abc import Callable

from cascade_action.repair.dbt.template.segments import CONDITION_TAG, SegmentKind, segments

# All that a template can learn beyond its own text and that of its macros, but for lists of tables.
_VALUE = re.compile(
    r"""\bvar\s*\(\s*["'](?P<var>\w+)["']"""
    r"""|\b(?:model\.)?config\.(?:get|require|meta_get|meta_require)\s*\(\s*["'](?P<setting>\w+)["']"""
    r"|var\s*\(|\b(?:target|this|model|config|modules)\s*[.[]"
    r"|run_query|load_result|get_column_values|get_query_results|get_single_value"
    r"|invocation_id|project_name|run_started_at"
)
_ALTERS = re.compile(r"\.\s*(?:append|extend|insert|update|setdefault)\b")
_OTHER_CALL = re.compile(r"(?<!var)\(")
_NEXT_PART = re.compile(r"\.\w")
_BEFORE_OPERAND = re.compile(r"(?:[=<>+']|\b(?:interval|limit))\Z")
_BEFORE_QUOTED_TABLE = re.compile(r"(?:from|join|(?:identifier|stream|table\w*)\s*\()\s*'\Z")


def may_name_table(text: str, is_written: Callable[[str, str], bool]) -> bool:
    """`text` is in lower case. `is_written("var", name)` says that a search finds each value of that var or setting.

    A value cannot become a table's own name if it is only tested, or is only printed as an operand or a qualifier:
    `> {{ var('since') }}`, `{{ var('raw') }}.orders`.
    """
    before = ""
    for kind, start, end in segments(text):
        part = text[start:end]
        if kind in (SegmentKind.OUTPUT, SegmentKind.STATEMENT) and not _stays_out_of_names(
            part, before, text[end : end + 2]
        ):
            for value in _VALUE.finditer(part):
                if not (value.lastgroup and is_written(value.lastgroup, value[value.lastgroup])):
                    return True
        before = part.rstrip().rpartition("\n")[2] if kind is SegmentKind.TEXT else ""
    return False


def _stays_out_of_names(tag: str, sql_before: str, sql_after: str) -> bool:
    if CONDITION_TAG.match(tag):
        return not _ALTERS.search(tag)
    if not tag.startswith("{{") or _OTHER_CALL.search(tag):
        return False
    if _NEXT_PART.match(sql_after):
        return True
    sql_before = "" if "--" in sql_before else sql_before[-80:]  # a comment may end in anything
    return bool(_BEFORE_OPERAND.search(sql_before)) and not _BEFORE_QUOTED_TABLE.search(sql_before)
