"""Puts generated rows into the sandbox, in a table's shape before or after a change."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from cascade_action.sql.execution.fields import GeneratedField, Sort
from cascade_action.sql.execution.sandbox import Sandbox, literal, quoted
from cascade_action.sql.execution.values import ROWS, Filling


def load(box: Sandbox, name: str, table: GeneratedField, fillings: Mapping[GeneratedField, Filling]) -> None:
    """A column is one JSON string, which DuckDB reads several times faster than a list of VALUES."""
    columns = []
    for column, field in table.members.items():
        kind, values = _stored(field, fillings)
        columns.append(f"unnest({literal(json.dumps(values))}::json::{kind}[]) as {quoted(column)}")
    box.run(f"create or replace temp table {quoted(name)} as select {', '.join(columns)}")


def derive(
    box: Sandbox, name: str, expressions: Mapping[str, str], renamed: Mapping[str, str], added: Collection[str]
) -> None:
    """Fills a table's old columns from their expressions, and takes away the new ones that those read."""
    present = ", ".join(f"{quoted(old)} as {quoted(new)}" for old, new in renamed.items() if "." not in old)
    row = f" from (select {present})" if present else ""
    values = ", ".join(f"(select {sql}{row}) as {quoted(old)}" for old, sql in expressions.items())
    without = f"exclude ({', '.join(map(quoted, added))})" if added else ""
    filled = f"replace ({values})" if values else ""
    box.run(f"create or replace temp table {quoted(name)} as select * {without} {filled} from {quoted(name)}")


def split_by_age(box: Sandbox, name: str, successors: Mapping[str, str]) -> None:
    """As a loader leaves them: by turns a row has its value in the old column, in the new, or beside a stale one."""
    kept, new = [], []
    for old, successor in ((quoted(old), quoted(successor)) for old, successor in successors.items()):
        stale = f"case when {old} is not null then lag({old}) over (order by rowid) end"
        kept.append(f"case rowid % 3 when 0 then {old} when 2 then {stale} end as {old}")
        new.append(f"case when rowid % 3 > 0 then {quoted(name)}.{old} end as {successor}")
    columns = f"* replace ({', '.join(kept)}), {', '.join(new)}"
    box.run(f"create or replace temp table {quoted(name)} as select {columns} from {quoted(name)} order by rowid")


def reshaped(
    table: GeneratedField, renamed: Mapping[str, str], dropped: Collection[str], prefix: str = ""
) -> GeneratedField:
    """The same fields under their new names. A nested field stays in its struct."""
    members = {}
    for name, member in table.members.items():
        path = prefix + name
        if path not in dropped:
            new = renamed.get(path, name)
            kept = reshaped(member, renamed, dropped, f"{path}.") if member.members else member
            members[new.rpartition(".")[2] if prefix else new] = kept
    return replace(table, members=members)


def _stored(field: GeneratedField, fillings: Mapping[GeneratedField, Filling]) -> tuple[str, list[Any]]:
    """A field's DuckDB type, and its values as JSON has them."""
    if field.members:
        parts = {name: _stored(member, fillings) for name, member in field.members.items()}
        values: list[Any] = [{name: part[1][row] for name, part in parts.items()} for row in range(ROWS)]
        is_document = field.declared or Sort.JSON in field.used_as
        struct = ", ".join(f"{quoted(name)} {part[0]}" for name, part in parts.items())
        kind = Sort.JSON.value if is_document else f"struct({struct})"
    else:
        filling = fillings.get(field, Filling(Sort.TEXT, [None] * ROWS))  # a struct that has lost every member
        kind, values = filling.sort.value, [_plain(value, filling.sort) for value in filling.values]
    if field.repeated:
        return f"{kind}[]", [values[row : row + 1 + row % 2] for row in range(ROWS)]
    return kind, values


def _plain(value: Any, sort: Sort) -> Any:
    if isinstance(value, datetime):
        return str(value.date() if sort is Sort.DATE else value)
    return value
