"""`moves:`, the tables and schemas that are declared to move."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator

from cascade_action.model.move import completed_name
from cascade_action.model.urns import ends_with

_EVERY_TABLE = ".*"


def _checked(moves: dict[str, str]) -> dict[str, str]:
    for old, new in moves.items():
        names = [name.removesuffix(_EVERY_TABLE) for name in (old, new)]
        is_dotted = all(part.strip() and "*" not in part for name in names for part in name.split("."))
        if not is_dotted or old.endswith(_EVERY_TABLE) != new.endswith(_EVERY_TABLE) or old.lower() == new.lower():
            raise ValueError(f"`{old}: {new}` is like neither `raw.orders: raw.purchases` nor `raw.*: landing.*`")
    return moves


Moves = Annotated[dict[str, str], AfterValidator(_checked)]


def new_name(moves: Mapping[str, str], name: str) -> str | None:
    """Where a table is declared to go. An entry for the table comes before one for its schema."""
    table = name.rpartition(".")[2]
    for old in sorted(moves, key=lambda old: (old.endswith(_EVERY_TABLE), -len(old))):
        if ends_with(name, old.replace("*", table)):
            return completed_name(moves[old].replace("*", table), name)
    return None
