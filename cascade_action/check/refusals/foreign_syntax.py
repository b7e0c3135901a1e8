"""SQL that the parser and DuckDB take, and the warehouse does not."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import walk_in_scope
from sqlglot.tokenizer_core import TokenType

from cascade_action.check.refusals.model_types import ModelTypes
from cascade_action.check.refusals.refusal import Refusal, doubted, refused
from cascade_action.repair import dialect_for
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.sql.binding.statements import extra_commas
from cascade_action.sql.column_types.queries import Tables, typed_selects
from cascade_action.sql.column_types.values import NUMBER, TEXT
from cascade_action.sql.syntax.tokens import tokens_of

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)
_AFTER_A_TYPE = (TokenType.L_PAREN, TokenType.R_PAREN)
_PUT_IN_PARENTHESES = ("postgres", "redshift", "snowflake", "duckdb")  # where dbt does that to every model
_TYPES_NOT_IN_POSTGRES = ("string", "number", "int64", "float64", "tinyint", "datetime", "timestamp_ntz", "variant")
_FUNCTIONS_NOT_IN_POSTGRES = (
    *("ifnull", "nvl", "nvl2", "if", "iff", "iif", "zeroifnull", "div0", "safe_divide", "try_cast", "safe_cast"),
    *("dateadd", "datediff", "date_diff", "getdate", "year", "quarter", "month", "day", "last_day", "strftime"),
    *("count_if", "countif", "median", "listagg", "group_concat", "max_by", "min_by", "len", "contains", "instr"),
)


def of_model(resource: Resource, types: ModelTypes) -> Iterator[Refusal]:
    dialect = dialect_for(types.side.dialect)
    for variant in types.side.revision.definition(resource.id).variants.values() if dialect.is_known else ():
        if extra_commas(variant.sql, dialect):
            yield refused(resource, f"it has a comma that separates nothing, which {dialect.name} does not take")
        if variant.has_semicolon:
            reason = "its query ends in a semicolon, and dbt puts it into another statement"
            yield refused(resource, reason, is_certain=dialect.name in _PUT_IN_PARENTHESES)
        if dialect.name == "postgres" and variant.tree:
            yield from (refused(resource, f"postgres has no {each}") for each in _foreign_clauses(variant.tree))
            missing = (*_foreign_names(variant.sql), *_mistyped(variant.tree, types.inputs(variant)))
            yield from (doubted(resource, f"postgres has no built-in {each}") for each in missing)


def _foreign_clauses(tree: exp.Expr) -> Iterator[str]:
    for node in tree.walk():
        if isinstance(node, exp.Qualify):
            yield "QUALIFY"
        elif isinstance(node, exp.Group) and node.args.get("all") and not any(node.iter_expressions()):
            yield "GROUP BY ALL"
        elif isinstance(node, exp.Star) and any(node.args.values()):
            yield "EXCLUDE, EXCEPT or REPLACE after `*`"


def _foreign_names(sql: str) -> Iterator[str]:
    """By the tokens, since the parser gives `ifnull` the same node as `coalesce`."""
    tokens = tokens_of(sql, dialect_for("postgres"))
    kinds = [None, *(token.token_type for token in tokens), None]
    for before, token, after in zip(kinds, tokens, kinds[2:], strict=False):
        name = token.text.lower()
        is_cast = before is TokenType.DCOLON or (before is TokenType.ALIAS and after in _AFTER_A_TYPE)
        if is_cast and name in _TYPES_NOT_IN_POSTGRES:
            yield f"type {name}"
        elif after is TokenType.L_PAREN and before is not TokenType.DOT and name in _FUNCTIONS_NOT_IN_POSTGRES:
            yield f"{name}()"


def _mistyped(tree: exp.Expr, tables: Tables) -> Iterator[str]:
    """What other warehouses cast by themselves. A string constant has no type's name, and takes any."""
    for select, types in typed_selects(tree, "postgres", tables):
        for node in walk_in_scope(select):
            if isinstance(node, exp.Round) and node.args.get("decimals"):
                if types.of(node.this).name in ("FLOAT", "DOUBLE"):
                    yield f"round() of a float to some digits, as in {node.sql('postgres')}"
            elif isinstance(node, _COMPARISONS):
                operands = map(types.of, (node.left, node.right))
                if {each.family for each in operands if each.name} == {TEXT, NUMBER}:
                    yield f"comparison of text with a number, as in {node.sql('postgres')}"
