"""The tables that a change's migrations alter, and the catalog as it will be after them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cascade_action.analysis import Resolver
from cascade_action.analysis.files import from_root
from cascade_action.check.candidate import Candidate
from cascade_action.check.differences import Difference
from cascade_action.check.migrations.catalog_tables import MigratedTables
from cascade_action.check.migrations.ddl import DdlReader
from cascade_action.check.migrations.file_kinds import other_engine
from cascade_action.check.migrations.files import ChangedMigrations
from cascade_action.check.revision import Revision
from cascade_action.config.dialect_names import DIALECTS
from cascade_action.detect import apply_changes
from cascade_action.model.change import TableChange
from cascade_action.repair import KnownTable, TableLookup
from cascade_action.sql.execution.query import matching_name
from cascade_action.util.groups import grouped

# In a warehouse's repository, a folder such as `mysql` is more likely named after a source.
_OF_APPLICATIONS = ("postgres", "mysql", "mariadb", "sqlserver", "oracle")


@dataclass
class AlteredTable(Difference):
    """A table that a migration changes."""

    dataset: str | None = None  # None unless exactly one of the catalog's tables fits
    doubt: str = ""  # why several fit, or only those that it cannot be


def read_migrations(
    candidate: Candidate, base: Revision, head: Revision, resolver: Resolver
) -> tuple[list[Difference], list[str]]:
    """The tables that the change's migrations alter, each an `AlteredTable`, and the gaps.

    A `dialect` in `candidate.repo` rules out the tables of other platforms, so it must not be a guess.
    """
    scripts = (head.nodes[key] for key in base.nodes.keys() & head.nodes.keys() if not head.nodes[key].unique_id)
    models = {script.relation: from_root(candidate.repo, script.path) for script in scripts}
    # A format also claims the Python in which it finds no query, and that may be a migration.
    templates = {path for path in base.templates | head.templates if not path.endswith(".py")}
    altered: list[Difference] = []
    gaps: list[str] = []
    paths = (p for p in (*candidate.changed, *candidate.changed_otherwise) if candidate.within(p) not in templates)
    is_application = head.dialect in _OF_APPLICATIONS
    for engine, own in grouped((other_engine(p, head.dialect) if is_application else "", p) for p in paths).items():
        if engine and engine not in DIALECTS:
            continue  # an embedded database, whose tables nothing else reads
        settings = {"dialect": engine, "database": None, "default_schema": None, "reads": ()} if engine else {}
        repo = candidate.repo.model_copy(update=settings)
        tables = MigratedTables(repo, candidate.before, resolver)
        reader = DdlReader(engine or head.dialect, tables, models)
        gaps += ChangedMigrations(replace(candidate, repo=repo), tables, reader).read(own)
        altered += [_altered(path, change, tables) for path, change in reader.changes]
    return altered, gaps


def _altered(path: str, change: TableChange, tables: MigratedTables) -> Difference:
    """Under its whole name, if the one in the migration would also lead to the readers of other tables."""
    name, known = change.table, tables.table(change.table)
    is_clear = "." in name and "${" not in name and len(tables.namesakes(name)) == 1
    return AlteredTable(
        known.full_name if known and not is_clear else name,
        path,
        changes=change.changes,
        before=tables.columns(name) or change.before,
        dataset=tables.dataset(name),
        doubt=tables.doubt(name),
    )


def after_migrations(tables: TableLookup, altered: Sequence[Difference]) -> TableLookup:
    changes = {each.table: each.changes for each in altered}
    datasets = {each.table: each.dataset for each in altered if isinstance(each, AlteredTable) and each.dataset}

    def after(table: KnownTable) -> KnownTable:
        name = matching_name(table.full_name, changes) or ""
        own = changes.get(name, ()) if name not in datasets or datasets[name] in table.urns else ()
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
