"""Reports a trigger that looks up a moved or dropped table by a string, which no binding sees.

Such a trigger does not fail. Its value stops changing, so Looker keeps stale results and derived tables.
"""

import re
from collections.abc import Iterator

from cascade_action.model.change import Kind
from cascade_action.model.patch import Leftover
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.snippets import statements_in
from cascade_action.repair.placeholders.context import code_only
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at, text_of

# A string that is compared or passed, in SQL as `code_only` gives it. A label in a select list is neither.
_OPERANDS = re.compile(r"(?:[=(]|\bi?like\b)(?:\s*'\0*'\s*,?)+", re.IGNORECASE)
_STRING = re.compile(r"'(\0*)'")
_SCHEMA = re.compile(r"""(?:schema|dataset|nspname)\w*\)?\s*=\s*["'](\w+)["']|(\w+)`?\.__tables__""", re.IGNORECASE)


def stale_triggers(model: LookmlModel, diff: SchemaDiff, dialect: Dialect) -> Iterator[Leftover]:
    """A leftover for each string such as that in `where table_name = 'ORDERS'`. Raises `CannotTell`."""
    new = next((change.to or "" for change in diff.changes if change.kind is Kind.MOVE_TABLE), "")
    fate = f"becomes {new}" if new else "is dropped"
    reason = f"{diff.table} {fate}, and this trigger may look it up by its old name"
    statements = (node for variant in model.variants for node in statements_in(variant.owner))
    for trigger in (node for node in statements if node.key.startswith("sql_trigger")):
        for offset, name in _names_in_strings(trigger.value, dialect):
            if _may_be(name, diff.name) and not _may_be(name, Name.of(new)):
                path, start, *_ = trigger.value_span
                yield Leftover(path, line_at(text_of(model.files[path]), start + offset), reason, diff.causes)


def _names_in_strings(sql: str, dialect: Dialect) -> Iterator[tuple[int, Name]]:
    """Each compared or passed string as a table's name, with its offset. A test on a schema completes a bare name."""
    code = code_only(sql, dialect)
    schemas = ["".join(each) for each in _SCHEMA.findall(sql)] or [""]
    for operands in _OPERANDS.finditer(code):
        for string in _STRING.finditer(code, *operands.span()):
            text = sql[slice(*string.span(1))]
            yield from ((string.start(), Name.of("" if "." in text else schema, text)) for schema in schemas)


def _may_be(written: Name, table: Name) -> bool:
    return written.table == table.table and written.agrees_with(table)
