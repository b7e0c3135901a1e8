"""The names under which a project's own `ref` or `source` macro may give a table that is called otherwise."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.search import pieces_of
from cascade_action.sql.names import Name, Table
from cascade_action.sql.text import words_of

_ENDS = 3  # letters at either end of a piece, as the macro may put a piece together: `name ~ 's'`


def redirected_to(inventory: Inventory, table: str, called: set[str]) -> set[str]:
    """The other names that may lead to a table: `sales`, if `ref('sales')` may read `sales_v2`.

    `called` are the table's names in the project.

    To run the macro for every model is slow. It is run for the names that are within one of those, and for the names
    from which its text could spell one.
    """
    found, wanted = set(), Name("", "", table)
    for function in ("ref", "source"):
        for package, macro in inventory.renaming_macros(function).items():
            words = words_of(macro)
            values = (str(value) for name, value in inventory.variables(package).items() if name.lower() in words)
            text = " ".join((macro, *values)).lower()
            missing = {name: [piece for piece in pieces_of(name) if piece not in text] for name in called}
            for read, name in _calls(inventory, package, function, partial(_may_give, missing)):
                if any(map(wanted.agrees_with, (*read.names, *read.possible_names))):
                    found.add(name)
    return found


def _may_give(missing: Mapping[str, list[str]], *arguments: str) -> bool:
    """`missing` has, for each of the table's names, the pieces that the macro lacks."""
    given = [each.lower() for each in arguments if each]
    text = " ".join(given)
    return any(each in name for each in given for name in missing) or any(
        all(piece[:_ENDS] in text or piece[-_ENDS:] in text for piece in pieces) for pieces in missing.values()
    )


def _calls(
    inventory: Inventory, package: Package, function: str, fits: Callable[..., bool]
) -> Iterator[tuple[Table, str]]:
    """The table and name of each call that is written out, or that a model answers to, if its names fit."""
    for call in inventory.written_calls:
        if call.function == function == "ref" and fits(call.owner, call.name):
            yield inventory.ref(call.name, package, call.owner or None), call.name
        elif call.function == function and fits(call.owner, call.name):
            yield inventory.source(call.owner, call.name, package), call.name
    for alias, models in inventory.builders.items() if function == "ref" else ():
        yield from ((model.table, model.name) for model in models if fits(alias, model.name))
