"""How the expression for an old column is written at one place: its qualifiers and its parentheses."""

from collections.abc import Sequence

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from cascade_action.sql.binding.derivations import Derivation
from cascade_action.sql.binding.values import Field
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.syntax.tokens import tokens_of
from cascade_action.sql.table_relations import side_of

# Only what all warehouses agree on. They differ on `||` beside arithmetic, and on comparisons among themselves.
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like, exp.ILike, exp.In, exp.Between, exp.Is)
_LEVELS = ((exp.Or,), (exp.And,), _COMPARISONS, (exp.Add, exp.Sub, exp.DPipe), (exp.Mul, exp.Div, exp.Mod), (exp.Cast,))
_ENCLOSING = (
    *(exp.Select, exp.Alias, exp.Where, exp.Having, exp.Qualify, exp.Join, exp.Group, exp.Ordered, exp.Window),
    *(exp.Distinct, exp.Case, exp.If),
)
_BEFORE_ARGUMENT = (TokenType.L_PAREN, TokenType.COMMA)
_AFTER_ARGUMENT = (TokenType.R_PAREN, TokenType.COMMA, TokenType.ALIAS)


def derivation_for(draft: Draft, field: Field) -> Derivation:
    assert field.origin
    return draft.baseline.diffs[field.origin.table].derivations(draft.dialect)[field.origin.column]


def expression(draft: Draft, field: Field, qualifier: str = "", written: str = "") -> str:
    """As the person spelled it, with `qualifier` before each column. `written` is the old name as the file has it."""
    derivation = derivation_for(draft, field)
    if derivation.overlap:
        old = written or draft.in_file_case(field.spelling)
        quote = old[0] if old[0] in draft.dialect.quotes else ""
        new = draft.new_spelling(field, draft.dialect.unquoted(old), quote)
        new = old[0] + new + old[-1] if quote else new
        return f"{draft.keyword('coalesce')}({qualifier}{new}, {qualifier}{old})"
    text = draft.baseline.diffs[derivation.origin.table].expressions[derivation.origin.column]
    starts = {column.parts[0].meta.get("start", 0) for column in derivation.tree.find_all(exp.Column)}
    for start in sorted(starts, reverse=True):
        text = text[:start] + qualifier + text[start:]
    return text


def rebuilt(draft: Draft, field: Field, qualifier: str = "") -> str:
    """`expression as old`."""
    return f"{expression(draft, field, qualifier)} {draft.keyword('as')} {draft.in_file_case(field.spelling)}"


def added_columns(draft: Draft, old: Field, listed: Sequence[Field]) -> list[Field]:
    """What a `*` over the table of `old` has gained, and a list in its place is not to lose."""
    assert old.origin
    after = side_of(draft.baseline.diffs[old.origin.table], draft.dialect, None, is_lenient=False)
    names = {field.name for field in listed}
    return [field for field in after.fields if field.is_added and field.name not in names]


def as_operand(draft: Draft, text: str, tree: exp.Expr, parent: exp.Expr, is_first: bool) -> str:
    """The text of `tree`, in parentheses unless it binds more tightly than the operator around it."""
    kinds = [token.token_type for token in tokens_of(text, draft.dialect)]
    is_call = kinds[1:2] == [TokenType.L_PAREN] and _closes_at_end(kinds[1:]) and not isinstance(tree, exp.Unary)
    if is_call or isinstance(tree, exp.Column | exp.Literal | exp.Boolean | exp.Null | exp.Paren | exp.Case):
        return text
    inner, outer = _level(tree), _level(parent)
    if inner is None or outer is None or text.startswith("-"):
        return f"({text})"
    if isinstance(tree, exp.DPipe) or isinstance(parent, exp.DPipe):
        is_tighter = isinstance(tree, exp.DPipe) and (outer < inner or (is_first and isinstance(parent, exp.DPipe)))
    else:
        is_tighter = inner > outer or (inner == outer and is_first and not isinstance(tree, _COMPARISONS))
    return text if is_tighter else f"({text})"


def is_enclosed(draft: Draft, node: exp.Expr, extent: tuple[int, int]) -> bool:
    """Whether no operator stands beside the node."""
    if isinstance(node.parent, _ENCLOSING):
        return True
    before, after = draft.token_at(extent[0]) - 1, draft.token_at(extent[1])
    kinds = [token.token_type for token in (draft.tokens[before], *draft.tokens[after : after + 1])]
    return kinds[0] in _BEFORE_ARGUMENT and kinds[-1] in _AFTER_ARGUMENT


def _level(node: exp.Expr) -> int | None:
    return next((level for level, kinds in enumerate(_LEVELS) if isinstance(node, kinds)), None)


def _closes_at_end(kinds: list[TokenType]) -> bool:
    depth = 0
    for position, kind in enumerate(kinds, 1):
        depth += (kind is TokenType.L_PAREN) - (kind is TokenType.R_PAREN)
        if not depth:
            return position == len(kinds)
    return False
