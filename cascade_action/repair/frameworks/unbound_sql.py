"""What can be told of SQL that is not bound, as in JavaScript. It is enough for a leftover, and never for an edit."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff

STAR = re.compile(r"(?:\bselect\s+(?:distinct\s+)?|,\s*|[\w}`]\.)\*(?=\s*,|\s+(?:from|except|replace|exclude)\b)", re.I)
_NAME = r"""(?:\$?\{[^{}]*\}|[\w$."`\[\]\\-])+"""
_READ = re.compile(rf"\b(?:from|join)\s+({_NAME})", re.IGNORECASE)
_TAG = re.compile(r"\{\{.*?\}\}|[$@]?\{[^{}%]*\}")
_NO_SQL = re.compile(r"\{%.*?%\}|'[^']*'|--[^\n]*", re.DOTALL)


def is_changed_table(written: str, diff: SchemaDiff, binder: ProjectBinder) -> bool:
    """Whether a name may be that of the table. The parts up to a placeholder count as left out."""
    name = Name.of(re.sub(r"""["'`\[\]\\\s]""", "", written.rpartition("}")[2]).lstrip("."))
    return name.table == diff.name.table and binder.is_changed_by(diff, Table(binder.project.target.completed(name)))


def reads_table(sql: str, diff: SchemaDiff, binder: ProjectBinder) -> bool:
    return any(is_changed_table(each, diff, binder) for each in _READ.findall(sql))


def has_column(table: str, column: str, binder: ProjectBinder) -> bool | None:
    """Whether a table has the column. None unless `table` is a plain name, and its columns are known."""
    is_name = re.fullmatch(r"""[\w."`-]+""", table.strip())
    shape = binder.shape_named(re.sub(r"""["`\s]""", "", table)) if is_name else None
    return any(each.name.lower() == column for each in shape.columns) if shape and shape.columns else None


def bare_name(word: str) -> str:
    """A pattern for a word that no table qualifies, and that is no function and no `{member}`."""
    return rf"""(?<![\w.{{])(?<!\.["`\[]){re.escape(word)}(?![\w(.}}])"""


def has_bare_column(expression: str, column: str, dialect: Dialect) -> bool:
    """Whether an expression has the column unqualified, outside its subqueries.

    If it does not parse, any such word counts.
    """
    if not re.search(bare_name(column), _TAG.sub("", _NO_SQL.sub(" ", expression)).lower()):
        return False
    try:
        tree = sqlglot.parse_one(_TAG.sub("tag__value", expression), read=dialect.grammar)
    except (SqlglotError, RecursionError):
        return True
    bare = (each for each in tree.find_all(exp.Column) if not (each.table or each.find_ancestor(exp.Select)))
    return any(each.name.lower() == column for each in bare)


def ambiguity(name: str, joined: str, diff: SchemaDiff) -> str:
    return f"{name} is not qualified, and {joined} gets a column of that name from {diff.table}; qualify it"
