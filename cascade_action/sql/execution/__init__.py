"""Runs SQL in a DuckDB sandbox, on rows that are made for it. No warehouse is ever reached."""

from cascade_action.sql.execution.changing_table import Input, changed_input
from cascade_action.sql.execution.equivalence import same_rows
