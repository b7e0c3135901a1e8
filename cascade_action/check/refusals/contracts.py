"""The types in an enforced contract, and what a contracted version has promised its readers."""

from collections.abc import Iterator
from datetime import UTC, datetime

from cascade_action.check.refusals.model_types import ModelTypes
from cascade_action.check.refusals.named_columns import is_contracted
from cascade_action.check.refusals.refusal import Refusal, doubted, refused
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.layout import as_list, as_mapping
from cascade_action.sql.column_types.comparison import fits_contract, is_spelled_rightly
from cascade_action.sql.column_types.values import declared
from cascade_action.util import clock

_ENFORCED_EVERYWHERE = ("not_null",)
_ENFORCED = {"postgres": ("check", "unique", "primary_key", "foreign_key"), "databricks": ("check",)}
_WITH_CONSTRAINTS = ("table", "incremental")


def of_types(was: Resource | None, model: Resource, before: ModelTypes, after: ModelTypes) -> Iterator[Refusal]:
    dialect = after.side.revision.dialect
    for name in model.columns if is_contracted(model) else ():
        spelling, actual = model.declared_type(name), after.column(model, name)
        if not spelling or name not in after.side.columns(model):
            continue
        earlier = was.declared_type(name) if was and is_contracted(was) and name in was.columns else ""
        evidence = [actual]
        if was and before.column(was, name).origin == actual.origin:
            if earlier == spelling:
                continue
            evidence += [before.in_catalog(was, name), declared(earlier, dialect)]
        verdicts = ((each, fits_contract(each, declared(spelling, dialect), dialect)) for each in evidence)
        found, fits = next((each for each in verdicts if each[1] is not None), (actual, None))
        if fits is False:
            yield refused(model, f"{name} is {found.spelled(dialect)}, and its enforced contract says {spelling}")
        elif fits is None:
            yield doubted(model, f"its contract says that {name} is {spelling}, which only a cast to that would show")
        elif spelling != earlier and not is_spelled_rightly(spelling, dialect):
            yield doubted(model, f"its contract says that {name} is {spelling}, which may be no type in {dialect}")


def of_version(was: Resource, now: Resource | None, dialect: str) -> Iterator[Refusal]:
    """dbt refuses these when it compares with the earlier state, as for `state:modified`."""
    if was.version and was.has_contract:
        changes = _breaking_changes(was, now, dialect) if now else [] if _is_retired(was) else ["it is removed"]
        for change in changes:
            yield refused(now or was, f"{change}, which breaks the contract of this version; add a new version")


def _breaking_changes(was: Resource, now: Resource, dialect: str) -> Iterator[str]:
    if not now.has_contract:
        yield "its contract is no longer enforced"
    for name in was.columns:
        if name not in now.columns:
            yield f"{name} is removed"
        elif _without_size(old := was.declared_type(name)) != _without_size(new := now.declared_type(name)):
            yield f"{name} goes from {old} to {new}"
    if was.materialized not in _WITH_CONSTRAINTS:
        return
    if was.constraints and now.materialized not in _WITH_CONSTRAINTS:
        yield f"as a {now.materialized} it loses its constraints"
    owners = [("the model", was.properties, now.properties)]
    owners += [(name, was.columns[name], now.columns[name]) for name in was.columns if name in now.columns]
    for owner, before, after in owners:
        for constraint in as_list(before.get("constraints")):
            kind = as_mapping(constraint).get("type")
            is_enforced = kind in (*_ENFORCED_EVERYWHERE, *_ENFORCED.get(dialect, ()))
            if is_enforced and constraint not in as_list(after.get("constraints")):
                yield f"{owner} loses its {kind} constraint"


def _without_size(spelling: str) -> str:
    return spelling.partition("(")[0].strip().lower()


def _is_retired(model: Resource) -> bool:
    """Whether its `deprecation_date` has passed."""
    today = datetime.fromtimestamp(clock.now() / 1000, UTC).date().isoformat()
    return str(model.properties.get("deprecation_date") or "9999")[:10] <= today
