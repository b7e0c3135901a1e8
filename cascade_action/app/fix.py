"""`cascade fix`: the analysis of a folder, with no pipeline, forge or server."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory

from cascade_action.analysis import RepoSnapshot, Resolver, analyse
from cascade_action.app.folder import FolderFiles
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.model.change import Change, DatasetChange, Kind, Strategy, TableChange
from cascade_action.model.patch import Coverage, Leftover, Patch
from cascade_action.model.schema import Column, Schema
from cascade_action.model.urns import DBT
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.table import PlanTable
from cascade_action.repair import dialect_of
from cascade_action.sql.dialects import DEFAULT_DIALECT, dialect_for
from cascade_action.sql.expressions import checked_expression, columns_named
from cascade_action.sql.moves.spelling import checked_move
from cascade_action.util.text import lossy_text


@dataclass(frozen=True)
class FixRequest:
    folder: Path
    table: str
    changes: Sequence[Change]
    catalog: Path | None = None
    dialect: str | None = None
    strategy: Strategy = Strategy.BRIDGE
    database: str | None = None
    schema: str | None = None


def fix_folder(request: FixRequest) -> tuple[Patch, Coverage]:
    with TemporaryDirectory(prefix="cascade-fix-") as scratch:
        (empty := Path(scratch, "catalog.json")).write_text("[]")
        with closing(EmbeddedCatalog(request.catalog or empty, Path(scratch))) as catalog:
            return _fix(request, catalog)


def _fix(request: FixRequest, catalog: Catalog) -> tuple[Patch, Coverage]:
    resolver = Resolver(catalog, None, request.dialect)
    found = resolver.likeliest(request.table)
    platform, columns = (found.platform, found.schema or ()) if found else ("", ())
    dialect = request.dialect or (DEFAULT_DIALECT if platform in ("", DBT) else dialect_of(platform))
    asked = [checked_move(each, request.table, dialect_for(dialect or platform)) for each in request.changes]
    changes = valid_changes(asked, PlanTable("", request.table, platform, columns), is_made=True)
    changes = tuple(_checked(each, changes, columns, dialect or platform) for each in changes)
    change = TableChange(request.table, changes, platform=platform)

    repo = RepoConfig(name="folder", url=".", dialect=dialect, database=request.database, schema=request.schema)
    config = Config(strategy=request.strategy)
    snapshot = RepoSnapshot(repo, "", FolderFiles(request.folder), config, resolver.tables)
    analysis = analyse([DatasetChange(found.urn if found else "", change, (change,))], [snapshot], catalog, config)
    if analysis.failures:
        raise analysis.failures[repo.name]
    return _within_folder(analysis.repos[repo.name].patch), snapshot.coverage


def _checked(change: Change, changes: Sequence[Change], columns: Schema, dialect: str) -> Change:
    """The change with its expression checked against the columns that the changes leave, as far as they are known."""
    if not change.expression:
        return change
    names = [column.name for column in columns] or columns_named(change.expression, dialect)
    gone = {each.column.lower() for each in changes if each.kind in (Kind.RENAME, Kind.DROP)}
    present = [name for name in names if name.lower() not in gone]
    present += [each.to for each in changes if each.kind is Kind.RENAME and each.to]
    return replace(change, expression=checked_expression(change.expression, tuple(map(Column, present)), dialect))


def _within_folder(patch: Patch) -> Patch:
    """The patch with a leftover for each edit outside the folder, which shows the first line to change."""
    outside = {edit.path: edit for edit in patch.edits if edit.path.startswith("../")}
    leftovers = []
    for path, edit in outside.items():
        before, after = (lossy_text(data).split("\n") for data in (edit.before, edit.after))
        line = len(commonprefix([before, after]))  # noqa: RUF071 - these are not paths
        shown = "".join(after[line : line + 1]).strip()
        change = f"`{shown[:200]}`" if len(after) >= len(before) else "fewer lines"
        reason = f"it needs an edit ({change}), but lies outside the folder; run `fix` on a folder that holds it too"
        leftovers.append(Leftover(path, line + 1, reason, edit.causes))
    return replace(
        patch,
        edits=tuple(edit for edit in patch.edits if edit.path not in outside),
        leftovers=(*leftovers, *patch.leftovers),
        proofs=tuple(proof for proof in patch.proofs if proof.path not in outside),
    )
