"""dbt's next run on a table that it keeps: that of an incremental model, a snapshot or a seed."""

from collections.abc import Iterator
from dataclasses import dataclass

from cascade_action.check.refusals.model_types import ModelTypes
from cascade_action.check.refusals.named_columns import named_by
from cascade_action.check.refusals.refusal import FULL_REFRESH, Refusal, doubted, refused
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.sql.column_types.comparison import can_be_stored, is_longer, is_same_column
from cascade_action.sql.column_types.values import TEXT
from cascade_action.util.lazy import cached_property

_MODES = ("fail", "append_new_columns", "sync_all_columns")  # dbt takes any other value for `ignore`
_TRUNCATE_SEEDS = ("postgres", "redshift", "snowflake", "duckdb")  # other adapters make the table anew
_INSERT_BY_NAME = ("databricks", "spark")  # whether they mind a missing column depends on their settings
_VIEWS_HOLD_COLUMNS = ("postgres", "redshift")


def keeps_rows(resource: Resource) -> bool:
    is_kept = resource.materialized in ("incremental", "snapshot", "seed")
    return is_kept and str(resource.setting("full_refresh")).lower() != "true"


def mode_of(model: Resource) -> str:
    """Its `on_schema_change`."""
    mode = model.setting("on_schema_change")
    return str(mode) if mode in _MODES and model.materialized == "incremental" else "ignore"


@dataclass
class KeptTable:
    was: Resource
    now: Resource
    before: ModelTypes
    after: ModelTypes

    def refusals(self, are_types_in_doubt: bool) -> Iterator[Refusal]:
        was, now = self.was, self.now
        if not keeps_rows(now) or was.materialized not in (now.materialized, "table"):
            return
        if was.node.table.name != now.node.table.name:
            return
        if now.materialized == "seed" and self.after.side.dialect not in _TRUNCATE_SEEDS:
            return
        if now.materialized != "snapshot":  # which adds new columns and leaves old ones empty
            yield from self._of_names()
        if are_types_in_doubt:
            yield from self._of_types()
        if self.after.side.dialect in _VIEWS_HOLD_COLUMNS:
            yield from self._of_views(are_types_in_doubt)

    def _of_names(self) -> Iterator[Refusal]:
        now, mode = self.now, mode_of(self.now)
        if now.materialized == "seed":
            yield from (refused(now, f"its table has no column {name} to load; {FULL_REFRESH}") for name in self._added)
        elif mode == "fail":
            for change, names in (("gains", self._added), ("loses", self._removed)):
                yield from (
                    refused(now, f"it {change} {name} under on_schema_change='fail'; {FULL_REFRESH}") for name in names
                )
        elif mode == "ignore":
            is_certain = self.after.side.dialect not in _INSERT_BY_NAME
            for name in self._removed:
                reason = f"it loses {name}, which dbt still inserts under on_schema_change='ignore'; {FULL_REFRESH}"
                yield refused(now, reason, is_certain=is_certain)
            yield from self._of_ignored_columns()
        if mode in ("fail", "ignore") and mode_of(self.was) == "append_new_columns" and self._old and self._new:
            for name in sorted(self._in_catalog - {*self._old, *self._new}):
                yield refused(now, f"its table still has {name}, which on_schema_change='{mode}' minds; {FULL_REFRESH}")

    def _of_ignored_columns(self) -> Iterator[Refusal]:
        """The table does not get a new column, so nothing can read it there."""
        side, now = self.after.side, self.now
        lacking = "on_schema_change='ignore' does not add {} to its table, and {} it; " + FULL_REFRESH
        for column, user in named_by(side, now):
            if column in self._added and user.startswith(("its test", "its unique_key")):
                yield refused(now, lacking.format(column, f"{user} names"))
        for reader in side.manifest.readers([now.name]) if self._added else ():
            if reader.is_enabled and now in side.parents(reader):
                for use in side.uses(reader, now, self._added):
                    if not use.through_star:
                        yield refused(now, lacking.format(use.column, f"{reader.label} reads"))
                    elif self._is_named_below(reader, use.column):
                        yield doubted(now, lacking.format(use.column, f"what lies below {reader.label} may need"))

    def _is_named_below(self, reader: Resource, column: str) -> bool:
        manifest, found = self.after.side.manifest, [reader]
        for resource in found:
            found += [each for each in manifest.readers([resource.name]) if each not in found]
        return any(column in each.columns or column in each.text.lower() for each in found)

    def _of_types(self) -> Iterator[Refusal]:
        now, mode, dialect = self.now, mode_of(self.now), self.after.side.revision.dialect
        for name in (each for each in self._new if each in self._old):
            old, new = self.before.stored(self.was, name), self.after.column(now, name)
            if self.before.column(self.was, name).origin == new.origin:
                continue
            change = f"{name} goes from {old.spelled(dialect)} to {new.spelled(dialect)}"
            if mode == "fail":
                if (is_same := is_same_column(old, new, dialect)) is None:
                    yield doubted(now, f"{name} may have another type, under on_schema_change='fail'; cast it")
                elif not is_same:
                    yield refused(now, f"{change} under on_schema_change='fail'; {FULL_REFRESH}")
            elif old.family and new.family:
                # To change a column's type, dbt copies the old values into a column of the new one.
                fits = can_be_stored(*((old, new) if mode == "sync_all_columns" else (new, old)), dialect)
                if fits and old.family != new.family and mode != "sync_all_columns" and name in self._compared:
                    yield refused(now, f"{change}, and dbt compares it with the rows in its table; {FULL_REFRESH}")
                elif not fits:
                    yield refused(
                        now, f"{change}, which its table cannot take; {FULL_REFRESH}", is_certain=fits is False
                    )

    def _of_views(self, are_types_in_doubt: bool) -> Iterator[Refusal]:
        """A view keeps a column from being dropped. To retype one, dbt drops the view too, and then misses it."""
        side, is_synced = self.before.side, mode_of(self.now) == "sync_all_columns"
        columns = [name for name in self._new if are_types_in_doubt and name in self._old and self._is_altered(name)]
        columns += self._removed if is_synced else []
        for view in side.manifest.readers([self.was.name]) if columns else ():
            is_view = (
                view.is_enabled and view.materialized in ("view", "ephemeral") and view.setting("bind") is not False
            )
            if is_view and self.was in side.parents(view):
                # A view of other models too may have gone with one of those by then.
                is_certain = view.materialized == "view" and side.parents(view) == [self.was]
                for use in side.uses(view, self.was, columns):
                    reason = f"it has to alter {use.column} in its table, on which {view.label} depends; {FULL_REFRESH}"
                    yield refused(self.now, reason, is_certain=is_certain and side.dialect == "postgres")

    def _is_altered(self, name: str) -> bool:
        """Whether dbt changes the type of the column in the table."""
        old, new = self.before.stored(self.was, name), self.after.column(self.now, name)
        if self.now.materialized == "seed" or self.now.has_contract:
            return False
        if self.before.column(self.was, name).origin == new.origin:
            return False
        if old.family == new.family == TEXT:
            return is_longer(new, old)
        return mode_of(self.now) == "sync_all_columns" and is_same_column(old, new, self.after.side.dialect) is False

    @cached_property
    def _compared(self) -> set[str]:
        """The columns by which dbt matches new rows with old ones."""
        if self.now.materialized == "snapshot" and self.now.setting("check_cols") == "all":
            return set(self._new)
        users = ("its unique_key", "its check_cols", "its updated_at")
        return {column for column, user in named_by(self.after.side, self.now) if user in users}

    @cached_property
    def _old(self) -> list[str]:
        return self.before.side.columns(self.was)

    @cached_property
    def _new(self) -> list[str]:
        return self.after.side.columns(self.now)

    @cached_property
    def _in_catalog(self) -> set[str]:
        return set(self.before.catalog_types(self.was))

    @cached_property
    def _added(self) -> list[str]:
        """Less those that the table has all the same, as when the change undoes one that dbt refused."""
        is_known = self._is_comparable
        return [name for name in self._new if is_known and name not in self._old and name not in self._in_catalog]

    @cached_property
    def _removed(self) -> list[str]:
        stored = self._in_catalog or self._old
        return [name for name in self._old if self._is_comparable and name not in self._new and name in stored]

    @property
    def _is_comparable(self) -> bool:
        """If not, the comparison of the model's columns has reported a gap."""
        return self.before.side.outputs(self.was).doubt == self.after.side.outputs(self.now).doubt
