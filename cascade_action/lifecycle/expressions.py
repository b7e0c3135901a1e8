"""The expressions with which people say how a dropped column is rebuilt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind
from cascade_action.model.record import GivenExpression
from cascade_action.model.schema import Schema


def checked_text(expression: str, columns: Schema, platform: str) -> str:
    """Raises `CascadeError` with the reason, unless it may stand in for a column of this table."""
    from cascade_action.sql.expressions import checked_expression  # sqlglot is slow to import

    return checked_expression(expression, columns, platform)


def with_expressions(
    changes: Sequence[Change], given: Mapping[str, GivenExpression], columns: Schema, platform: str
) -> tuple[Change, ...]:
    def derived(drop: Change) -> Change:
        text, author = given[drop.column].text, given[drop.column].author
        try:
            return replace(
                drop, expression=checked_text(text, columns, platform), evidence=(f"{author} gave the expression",)
            )
        except CascadeError as error:  # the table has changed again, and a plain drop would delete what it rebuilt
            evidence = f"the expression that {author} gave no longer fits: {error}"
            added = (each.column for each in changes if each.kind is Kind.ADD)
            return replace(drop, certain=False, to=next(added, columns[-1].name), evidence=(evidence,))

    return tuple(derived(each) if each.kind is Kind.DROP and each.column in given else each for each in changes)
