"""From words or flags to a plan."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from cascade_action.analysis.preview import preview
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError
from cascade_action.impact import locate_dataset
from cascade_action.language_model import suggester
from cascade_action.model.change import Change, move_among
from cascade_action.model.plan import Plan
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.deprecation import deprecations
from cascade_action.plan.free_wording import read_freely
from cascade_action.plan.migration import migration
from cascade_action.plan.moves import refuse_taken_name
from cascade_action.plan.steps import steps
from cascade_action.plan.table import PlanTable, find_table
from cascade_action.plan.views import dependent_views
from cascade_action.plan.warehouses import WAREHOUSES, Warehouse, warehouse_of
from cascade_action.plan.wording import Intention, read_wording
from cascade_action.sql.dialects import dialect_named

_EVIDENCE = ("a person planned it with `cascade plan`",)
_ONLY_VIEWS = "no reader needs an edit, but views have to be dropped and made again"
_PHRASINGS = """say it as one of these, or use --table with --rename, --drop, --retype or --move-to:
  rename email to contact_email in customers
  drop fax and pager from customers
  change the type of total to numeric(12, 2) in orders
  rename table raw.orders to purchases
  move orders to schema landing"""


@dataclass(frozen=True)
class Request:
    """What a person typed: words, or else changes."""

    words: str = ""
    changes: tuple[Change, ...] = ()
    table: str = ""
    dialect: str | None = None


class _CheckedRequest(NamedTuple):
    """A request that fits the catalog."""

    table: PlanTable
    changes: tuple[Change, ...]
    warehouse: Warehouse | None


def make_plan(request: Request, config: Config, catalog: Catalog) -> Plan:
    intention = read_wording(request.words) if request.words else Intention("", request.changes)
    table, changes, warehouse = (
        _check(intention, request, config, catalog) if intention else _ask_the_model(request, config, catalog)
    )
    previewed, analysis = preview(config, catalog, table.urn, changes, suggester(config))
    # The catalog may not know that the table is a model.
    if file := locate_dataset(catalog, table.urn, list(analysis.repos.values())):
        table = table.built_from(f"{file.path} in {file.repository.config.name}")
    views = dependent_views(catalog, table, changes, warehouse)
    scripts = migration(table, changes, warehouse, views)
    if views and previewed.risk and not (previewed.impact and previewed.impact.assets):
        previewed = replace(previewed, risk=replace(previewed.risk, reason=_ONLY_VIEWS))
    return Plan(
        preview=previewed,
        migration=scripts,
        deprecations=deprecations(table, changes),
        steps=tuple(steps(previewed, scripts, views)),
        by_language_model=intention is None,
    )


def _check(intention: Intention, request: Request, config: Config, catalog: Catalog) -> _CheckedRequest:
    table = find_table(catalog, config, request.table or intention.table)
    if not config.watches(table.urn):
        raise CascadeError(f"`envs` or `ignore` keeps Cascade from watching {table.urn}")
    # --table settles a name that is ambiguous in the words, but may not overrule it.
    if request.table and intention.table and not table.is_called(intention.table):
        raise CascadeError(f"the words name {intention.table}, but --table names {table.name}")
    warehouse = WAREHOUSES[dialect_named(request.dialect).name] if request.dialect else warehouse_of(table.platform)
    changes = valid_changes(intention.changes, table, warehouse)
    if move := move_among(changes):
        refuse_taken_name(move, table, catalog)
    return _CheckedRequest(table, tuple(replace(change, evidence=_EVIDENCE) for change in changes), warehouse)


def _ask_the_model(request: Request, config: Config, catalog: Catalog) -> _CheckedRequest:
    if config.language_model is None:
        raise CascadeError(f"Cascade does not understand that; {_PHRASINGS}")
    try:
        return _check(read_freely(request.words, request.table, config, catalog), request, config, catalog)
    except CascadeError as error:
        raise CascadeError(f"asking the language model did not help: {error}\nYou can {_PHRASINGS}") from error
