"""`cascade fix`: the analysis of a folder, with no pipeline, forge or server."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory

from cascade_action.analysis import RepoSnapshot, Resolver, analyse
from cascade_action.analysis.files import FileView, marked_from_above
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config, RepoConfig
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, DatasetChange, Kind, Strategy, TableChange
from cascade_action.model.patch import Coverage, FileEdit, Leftover, Patch
from cascade_action.model.schema import Column, Schema
from cascade_action.model.urns import DBT
from cascade_action.plan.changes import valid_changes
from cascade_action.plan.table import PlanTable
from cascade_action.repair import dialect_of
from cascade_action.repair.registry import outside_places
from cascade_action.sql.dialects import DEFAULT_DIALECT, dialect_for
from cascade_action.sql.expressions import checked_expression, columns_named
from cascade_action.sql.moves.spelling import checked_move
from cascade_action.util.files import file_errors
from cascade_action.util.text import MEGABYTE, lossy_text

_NOT_SOURCE = (
    *(".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".nox", ".terraform"),
    *(".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
)
_OF_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_MAX_BYTES = 64 * MEGABYTE  # above the engine's own limits, so that it still sees that a file is too large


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


def write_edits(folder: Path, edits: Sequence[FileEdit]) -> None:
    """All files are written beside their originals first, so that a full disk leaves none half changed."""
    staged = {folder / edit.path: (folder / edit.path).with_name(f".{Path(edit.path).name}.cascade") for edit in edits}
    try:
        for edit, (path, beside) in zip(edits, staged.items(), strict=True):
            beside.unlink(missing_ok=True)
            beside.write_bytes(edit.after)
            beside.chmod(path.stat().st_mode)
        for path, beside in staged.items():
            beside.replace(path)
    except OSError as error:
        for beside in filter(Path.exists, staged.values()):
            beside.unlink()
        raise CascadeError(f"cannot write in {Path(error.filename or folder).parent}: {error.strerror}") from None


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
    snapshot = RepoSnapshot(repo, "", _Folder(request.folder), config, resolver.tables)
    analysis = analyse([DatasetChange(found.urn if found else "", change, (change,))], [snapshot], catalog, config)
    if analysis.failures:
        raise analysis.failures[repo.name]
    return _within_folder(analysis.repos[repo.name].patch), snapshot.coverage


def _checked(change: Change, changes: Sequence[Change], columns: Schema, dialect: str) -> Change:
    """An expression may read the catalog's columns, as the changes leave them. Without any, it may read any other."""
    if not change.expression:
        return change
    names = [column.name for column in columns] or columns_named(change.expression, dialect)
    gone = {each.column.lower() for each in changes if each.kind in (Kind.RENAME, Kind.DROP)}
    present = [name for name in names if name.lower() not in gone]
    present += [each.to for each in changes if each.kind is Kind.RENAME and each.to]
    return replace(change, expression=checked_expression(change.expression, tuple(map(Column, present)), dialect))


def _within_folder(patch: Patch) -> Patch:
    """With a leftover in place of each edit to a file outside the folder, which shows the first line to change."""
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


class _Folder(Mapping[str, bytes]):
    """A folder's files and those that its projects name outside it, read when they are asked for."""

    def __init__(self, root: Path) -> None:
        self._paths = {path.relative_to(root).as_posix(): path for path in _walk(root)}
        self._add_named_places(root.resolve())
        self._spell_migrations_from_parent(root.resolve().name)

    def _add_named_places(self, root: Path) -> None:
        checkout = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), Path(root.anchor))
        seen: set[str] = set()
        while places := outside_places(self) - seen:
            seen |= places
            for place in sorted(places):
                start = Path(os.path.normpath(root / place))
                if start.exists() and start.resolve() == start and start.is_relative_to(checkout):
                    found = _walk(start) if start.is_dir() else [start]
                    self._paths |= {(place / path.relative_to(start)).as_posix(): path for path in found}

    def _spell_migrations_from_parent(self, name: str) -> None:
        """The folder's own name may be a part of their marks, as in `migrations/0001_orders.sql`."""
        above = {own: f"../{name}/{own}" for own in self._paths if not own.startswith("../")}
        hidden = marked_from_above(FileView(self, {path: own for own, path in above.items()}), above)
        self._paths = {above[own] if above.get(own) in hidden else own: path for own, path in self._paths.items()}

    def __getitem__(self, name: str) -> bytes:
        with file_errors("read", self._paths[name]), self._paths[name].open("rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, _MAX_BYTES))

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def _walk(folder: Path) -> Iterator[Path]:
    """Symbolic links are not followed: what they lead to is either outside the folder or found by itself."""

    def refuse(error: OSError) -> None:
        raise CascadeError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        if parent != str(folder) and not _OF_ENVIRONMENT.isdisjoint((*folders, *names)):
            folders.clear()
            continue
        built = ("target", "logs") if "dbt_project.yml" in names else ()
        folders[:] = [name for name in folders if name not in (*_NOT_SOURCE, *built)]
        yield from (path for name in names if (path := Path(parent, name)).is_file() and not path.is_symlink())
