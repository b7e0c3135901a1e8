"""Seeds and samples: CSV files, typed as dbt would type them. The sandbox opens no file, so it is given the values."""

import csv
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from tempfile import NamedTemporaryFile

from cascade_action.errors import CascadeError
from cascade_action.sql.execution.fields import Sort, declared_sort
from cascade_action.sql.execution.sandbox import Sandbox, literal, quoted
from cascade_action.util.text import MEGABYTE, decode, read_text

LARGEST = 50 * MEGABYTE
_LONGEST_HEADER = 100_000

# dbt's rule: the first type that every value is written as. DuckDB's own guesses differ from it: they take
# `yes` and `f` for booleans, 01/02/2024 for the first of February, and `012` for text.
_TYPES = {
    "BIGINT": r"[-+]?\d+",
    "DOUBLE": r"[-+]?[\d.]+(e[-+]?\d+)?",
    "BOOLEAN": r"true|false",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d.*",
}


@dataclass(frozen=True)
class CsvTable:
    file: str
    columns: Mapping[str, list[str | None]]
    types: Mapping[str, str]  # those that are declared, in the warehouse's words


def read_sample(path: Path, types: Mapping[str, str]) -> CsvTable:
    """Spreadsheets save CSV with semicolons or tabs too, so DuckDB finds the delimiter."""
    import duckdb

    text = read_text(path, LARGEST)
    with NamedTemporaryFile() as header, duckdb.connect() as database:
        # The header alone: given one row that is too long, DuckDB would take each line for a single column.
        Path(header.name).write_text("".join(text.lstrip()[:_LONGEST_HEADER].splitlines()[:1]), "utf-8")
        [(delimiter,)] = database.execute(
            f"select Delimiter from sniff_csv({literal(header.name)}, quote = '')"
        ).fetchall()
    return read_csv(text.encode(), str(path), delimiter, types)


def read_csv(data: bytes, name: str, delimiter: str, types: Mapping[str, object]) -> CsvTable:
    if len(data) > LARGEST:
        raise CascadeError(f"{name} is larger than the limit of {LARGEST // MEGABYTE} MB")
    reader = csv.reader(io.StringIO(decode(data, name), newline=""), delimiter=delimiter[0], strict=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            while row and not row[-1].strip():  # spreadsheets pad rows, and leave some with nothing in them
                row.pop()
            if rows and len(row) > len(rows[0]):
                raise csv.Error("this row has more fields than the header")
            rows += [row] if row else []
    except csv.Error as error:
        raise CascadeError(f"{name}:{reader.line_num}: {error}") from None
    header = [column.strip().lower() for column in rows[0]] if rows else []
    if not header or "" in header or len(set(header)) < len(header):
        raise CascadeError(f"{name}:1: the first row has to give each column a name of its own")
    values = [[_value(cell) for cell in column[1:]] for column in zip_longest(*rows, fillvalue="")]
    return CsvTable(name, dict(zip(header, values, strict=True)), {str(key).lower(): str(types[key]) for key in types})


def load_csv(box: Sandbox, name: str, table: CsvTable, dialect: str) -> None:
    texts = (
        f"unnest({literal(json.dumps(values))}::json::varchar[]) as {quoted(column)}"
        for column, values in table.columns.items()
    )
    box.run(f"create temp table {quoted(name)} as select {', '.join(texts)}")
    for column in table.columns:
        sort = declared_sort(table.types.get(column, ""), dialect)
        kind = "BIGINT" if sort is Sort.INTEGER else sort or _fitting_type(box, name, column)
        text = quoted(column) if kind == Sort.TEXT else f"trim({quoted(column)})"
        misfit = f"{text} notnull and try_cast({text} as {kind}) isnull"
        if row := box.run(f"select min(rowid) + 1 from {quoted(name)} where {misfit}").values[0][0]:
            raise CascadeError(  # without the value, which may be private
                f"{table.file}: {column} in data row {row} is not of type {table.types[column]}; "
                "write numbers as 1234.5, dates as 2024-01-31, and nothing for a null"
            )
        box.run(f"alter table {quoted(name)} alter {quoted(column)} type {kind} using {text}::{kind}")


def _fitting_type(box: Sandbox, table: str, column: str) -> str:
    text = f"trim({quoted(column)})"
    tests = (
        f"bool_and(regexp_full_match({text}, '{pattern}', 'i') and try_cast({text} as {kind}) notnull)"
        for kind, pattern in _TYPES.items()
    )
    [fits] = box.run(f"select {', '.join(tests)} from {quoted(table)} where {text} notnull").values
    return next((kind for kind, fit in zip(_TYPES, fits, strict=True) if fit), "VARCHAR")


def _value(cell: str) -> str | None:
    return None if cell.strip().lower() in ("", "null") else cell
