"""The tables that a change's migrations alter, and the catalog as it will be after them."""

from collections.abc import Sequence
from dataclasses import replace

from cascade_action.analysis import Resolver
from cascade_action.check.candidate import Candidate
from cascade_action.check.differences import Difference
from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.check.revision import Revision
from cascade_action.detect import apply_changes
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Schema
from cascade_action.repair import KnownTable, TableLookup
from cascade_action.sql.execution.query import matching_name
from cascade_action.util.text import decode


def read_migrations(
    candidate: Candidate, base: Revision, head: Revision, resolver: Resolver
) -> tuple[list[Difference], list[str]]:
    """The tables that the change's migrations alter, and the gaps."""
    compared = {
        base.nodes[key].relation for key in base.nodes.keys() & head.nodes.keys() if not base.nodes[key].unique_id
    }

    def columns_of(table: str) -> Schema | None:
        found = [each for each in resolver.tables(table) if each.columns and each.is_table]
        return found[0].columns if len({each.full_name for each in found}) == 1 else None

    migration, unreadable = DdlReader(head.dialect, columns_of, compared), []
    for path in sorted(candidate.changed):
        if path.lower().endswith(".sql") and candidate.within(path) not in base.templates | head.templates:
            try:
                migration.read(
                    path, *(decode(files.get(path, b""), path) for files in (candidate.before, candidate.after))
                )
            except CascadeError as error:
                unreadable.append(str(error))
    altered = [Difference(t.table, path, changes=t.changes, before=t.before) for path, t in migration.changes]
    return altered, [*unreadable, *migration.gaps]


def after_migrations(tables: TableLookup, altered: Sequence[Difference]) -> TableLookup:
    changes = {each.table: each.changes for each in altered}

    def after(table: KnownTable) -> KnownTable:
        own = changes.get(matching_name(table.full_name, changes) or "", ())
        return replace(table, columns=table.columns and apply_changes(table.columns, own))

    def moved(table: KnownTable, to: str) -> KnownTable:
        kept = table.full_name.split(".")[: -len(to.split("."))]
        return replace(after(table), full_name=".".join([*kept, to.lower()]), urns=frozenset(), ids=frozenset())

    arrived = [moved(table, each.moved_to) for each in altered if each.moved_to for table in tables(each.table)]

    def lookup(name: str) -> list[KnownTable]:
        return [
            *map(after, tables(name)),
            *(table for table in arrived if matching_name(name.lower(), [table.full_name])),
        ]

    return lookup
