"""From words or flags to a plan."""

from dataclasses import dataclass, replace

from cascade_action.catalog.protocol import Catalog
from cascade_action.config import Config
from cascade_action.errors import CascadeError
from cascade_action.language_model import suggester
from cascade_action.model.change import Change
from cascade_action.model.plan import Plan
from cascade_action.plan.deprecation import deprecations
from cascade_action.plan.fitting import fitted
from cascade_action.plan.free_wording import read_freely
from cascade_action.plan.migration import migration
from cascade_action.plan.steps import steps
from cascade_action.plan.table import Table, find_table
from cascade_action.plan.warehouses import WAREHOUSES, Warehouse, warehouse_of
from cascade_action.plan.wording import Intention, read_wording
from cascade_action.reconcile.preview import preview

_PHRASINGS = """say it as one of these, or use --table with --rename, --drop or --retype:
  rename email to contact_email in customers
  drop fax and pager from customers
  change the type of total to numeric(12, 2) in orders"""


@dataclass(frozen=True)
class Request:
    """What a person typed: words, or else changes."""

    words: str = ""
    changes: tuple[Change, ...] = ()
    table: str = ""
    dialect: str | None = None


@dataclass(frozen=True)
class Understanding:
    """A request that fits the catalog."""

    table: Table
    changes: tuple[Change, ...]
    warehouse: Warehouse | None
    by_language_model: bool = False


def understand(request: Request, config: Config, catalog: Catalog) -> Understanding:
    intention = read_wording(request.words) if request.words else Intention("", request.changes)
    if intention:
        return _fit(intention, request, config, catalog)
    if config.language_model is None:
        raise CascadeError(f"Cascade does not understand that; {_PHRASINGS}")
    try:
        intention = read_freely(request.words, request.table, config, catalog)
        return replace(_fit(intention, request, config, catalog), by_language_model=True)
    except CascadeError as error:
        raise CascadeError(f"asking the language model did not help: {error}\nYou can {_PHRASINGS}") from error


def make_plan(understood: Understanding, config: Config, catalog: Catalog) -> Plan:
    table, changes = understood.table, understood.changes
    previewed = preview(config, catalog, table.urn, changes, suggester(config))
    scripts = migration(table, changes, understood.warehouse)
    deprecated = deprecations(table, changes)
    return Plan(previewed, scripts, deprecated, steps(previewed, scripts), understood.by_language_model)


def _fit(intention: Intention, request: Request, config: Config, catalog: Catalog) -> Understanding:
    table = find_table(catalog, config, request.table or intention.table)
    # --table settles a name that is ambiguous in the words, but may not overrule it.
    if request.table and intention.table and not table.is_called(intention.table):
        raise CascadeError(f"the words name {intention.table}, but --table names {table.name}")
    warehouse = WAREHOUSES[request.dialect] if request.dialect else warehouse_of(table.platform)
    return Understanding(table, fitted(intention.changes, table, warehouse), warehouse)
