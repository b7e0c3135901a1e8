"""Views and routines that a migration stored in the warehouse. They still run, and only a new migration fixes them."""

import re
from collections.abc import Iterator

from cascade_action.model.change import Kind
from cascade_action.model.patch import Leftover
from cascade_action.repair.migrations import Migrations
from cascade_action.repair.migrations.definitions import StoredDefinition, standing_definitions
from cascade_action.repair.scripts.script import SqlScript
from cascade_action.sql.analysis.baseline import baseline_of, source_maps_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.uses import reading_of
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Target
from cascade_action.sql.names import Name
from cascade_action.sql.proof import AllowedChanges, Disproved, prove
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word, words_of
from cascade_action.util.lazy import cached_property

_FOLLOW_RENAMES = ("postgres", "redshift")  # they store a view by its columns' numbers
_FOLLOWED = (Kind.RENAME, Kind.MOVE_TABLE)
_LATE_BINDING = re.compile(r"\bwith\s+no\s+schema\s+binding\b", re.IGNORECASE)
_STORED_PARSED = re.compile(r"\bbegin\s+atomic\b", re.IGNORECASE)
_EXECUTES = re.compile(r"""\bexecute\s+(?:function|procedure)\s+([\w."]+)""", re.IGNORECASE)


class StoredReaders:
    def __init__(self, migrations: Migrations, target: Target) -> None:
        self._migrations = migrations
        self._target = target

    def repairs(self, binder: ProjectBinder, diffs: list[SchemaDiff]) -> list[Repair]:
        found = []
        for diff in diffs:
            for each, column, verb in (*self._queries(binder, diff), *self._triggers(diff)):
                what = f"{column} of {diff.table}" if column else diff.table
                reason = (
                    f"the {each.kind} {each.name.dotted}, last defined here, {verb} {what}; "
                    "define it anew in a new migration, as this one has been applied"
                )
                found.append(
                    Repair(diff.causes, (diff,), leftovers=(Leftover(each.path, each.line, reason, diff.causes),))
                )
        return found

    @cached_property
    def _definitions(self) -> dict[StoredDefinition, frozenset[str]]:
        return {each: words_of(each.statement) for each in standing_definitions(self._migrations)}

    def _queries(self, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[tuple[StoredDefinition, str, str]]:
        name = diff.name
        for each, words in self._definitions.items():
            gone = self._unfollowed_changes(each, diff)
            if gone and words >= words_of(name.table) and not (each.kind == "view" and each.name.agrees_with(name)):
                yield from ((each, *found) for found in self._read(binder, each, diff, gone)[:1])

    def _read(
        self, binder: ProjectBinder, stored: StoredDefinition, diff: SchemaDiff, gone: list[str]
    ) -> list[tuple[str, str]]:
        """The columns that it reads, each with the verb that says how certain that is."""
        text = stored.body.lower()
        named = [(column, "may read") for column in gone if _still_names(text, column, diff)]
        key = f"{stored.path}:{stored.line}:{hash(stored.body)}"
        script = SqlScript({key: stored.body.encode(errors="replace")}, key, self._target)
        try:
            baseline = baseline_of(binder, script)
            reading = reading_of(binder, baseline, source_maps_of(binder, baseline))
        except CannotTell:
            return named
        if diff.key not in baseline.diffs:
            return []
        if diff.is_table_dropped:
            return [("", "reads")]
        uses = (use for use in reading.uses if use.table == diff.table and use.column.lower() in gone)
        columns = [use.column for use in uses if stored.kind == "view" or not use.through_star]
        try:
            prove(binder, baseline, {}, AllowedChanges(renames=stored.kind != "view"))
            columns = [column for column in columns if column.lower() in diff.retypes]  # the rest it has followed
        except Disproved:
            pass
        verb = "may read" if baseline.unsure else "reads"
        return [(column, verb) for column in columns] or (named if reading.doubt else [])

    def _triggers(self, diff: SchemaDiff) -> Iterator[tuple[StoredDefinition, str, str]]:
        """A trigger's function reads the row as `new` or `old`, and never names the table."""
        table = diff.name.table
        for trigger in (each for each in self._definitions if each.kind == "trigger" and each.variety == table):
            called = [Name.of(name).table for name in _EXECUTES.findall(trigger.statement)]
            bodies = [each for each in self._definitions if each.name.table in called] if called else [trigger]
            for each in bodies:
                used = re.findall(r"""\b(?:new|old)\.["`]?(\w+)""", each.body.lower())
                yield from ((each, column, "reads") for column in sorted(diff.old_names & {*used})[:1])

    def _unfollowed_changes(self, stored: StoredDefinition, diff: SchemaDiff) -> list[str]:
        """The changed columns, in lower case, that the warehouse does not follow in it.

        `""` stands for the whole table.
        """
        is_parsed = (
            not _LATE_BINDING.search(stored.body) if stored.kind == "view" else _STORED_PARSED.search(stored.body)
        )
        follows = is_parsed and self._target.dialect.name in _FOLLOW_RENAMES
        changes = (change for change in diff.changes if change.breaking and change.certain)
        return [c.column.lower() for c in changes if not (follows and c.kind in _FOLLOWED and not c.overlap)]


def _still_names(text: str, column: str, diff: SchemaDiff) -> bool:
    if column in diff.successors and diff.is_followed_in(text, column):
        return False
    return not column or has_word(text, diff.leaf(column))
