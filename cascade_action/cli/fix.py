"""`cascade fix`: the repair engine on a folder, with no pipeline, forge or server."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cascade_action.cli import NEEDS_PERSON
from cascade_action.cli.change_flags import change_flags, changes_from
from cascade_action.cli.options import json_option, print_diff, print_json
from cascade_action.errors import CascadeError
from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.model.patch import FileEdit, Outcome, Patch
from cascade_action.model.schema import Schema
from cascade_action.model.urns import dataset_key

_SUFFIXES = (".sql", ".yml", ".yaml", ".py", ".csv")
_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")
_DIALECTS = ("bigquery", "databricks", "duckdb", "postgres", "postgresql", "redshift", "snowflake", "trino")
_MAX_BYTES = 64 * 1024 * 1024  # above the engine's own limits, so that it still sees that a file is too large


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--table", required=True, metavar="DB.SCHEMA.TABLE", help="The table that changed.")
@change_flags
@click.option(
    "--dialect",
    type=click.Choice(_DIALECTS, case_sensitive=False),
    help="Default: the table's platform in the catalog, or else duckdb.",
)
@click.option(
    "--strategy",
    type=click.Choice([each.value for each in Strategy], case_sensitive=False),
    default="bridge",
    show_default=True,
    help="Whether models keep their column names or take the new ones.",
)
@click.option(
    "--catalog",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A DataHub metadata file with the tables' columns, from before or after the change.",
)
@click.option("--database", help="The database of tables that are named without one.")
@click.option("--schema", help="The schema of tables that are named without one.")
@click.option("--write", is_flag=True, help="Change the files, instead of printing a diff.")
@json_option
def fix(folder: Path, table: str, catalog: Path | None, write: bool, as_json: bool, **flags: Any) -> None:
    """Repair a dbt project or a folder of SQL after a table's change.

    Exits with 3 if something is left for a person.

    \b
    Examples:
      cascade fix . --table wh.raw.orders --rename user_id=customer_id
      cascade fix dbt --table wh.raw.orders --drop coupon --catalog catalog.json --write
    """
    from cascade_action.repair import Codebase, Settings, repair, unified_diff

    if not all(part.strip() for part in table.split(".")):
        raise click.BadParameter("give a name such as wh.raw.orders", param_hint="--table")
    tables = _Catalog(catalog, flags["dialect"])
    platform, columns = tables.one(table)
    changes = changes_from(flags["renames"], flags["drops"], flags["retypes"], columns)
    _refuse_unknown_columns(table, changes, columns)
    project = Codebase(
        _files(folder), Settings(flags["dialect"], flags["database"], flags["schema"]), tables.ending_with
    )
    patch = repair(project, [TableChange(table, changes, platform=platform)], Strategy(flags["strategy"]))
    if write:
        _write(folder, patch.edits)
    if as_json:
        print_json(_as_json(patch) | {"diff": unified_diff(patch.edits), "written": write})
    else:
        print_diff("" if write else unified_diff(patch.edits))
        click.echo("\n".join(_summary(patch, table, write)), err=True)
    if patch.leftovers:
        raise click.exceptions.Exit(NEEDS_PERSON)


class _Catalog:
    """A metadata file's tables. Of two with one name, the warehouse's in production wins over a dbt node's."""

    def __init__(self, path: Path | None, dialect: str | None) -> None:
        from cascade_action.repair import dialect_of

        self._tables: dict[str, dict[str, tuple[str, Schema]]] = {}
        if path is None:
            return
        from cascade_action.catalog.metadata_file import read_schemas

        keyed = [(key, columns) for urn, columns in read_schemas(path).items() if (key := dataset_key(urn))]
        wanted = dialect_of(dialect or "")
        keyed.sort(
            key=lambda pair: (pair[0].platform != "dbt", dialect_of(pair[0].platform) == wanted, pair[0].env == "PROD")
        )
        for key, columns in keyed:
            name = key.name.lower()
            self._tables.setdefault(name.rpartition(".")[2], {})[name] = key.platform, columns

    def ending_with(self, name: str) -> Mapping[str, Schema]:
        return {full: columns for full, (_, columns) in self._fitting(name).items()}

    def one(self, name: str) -> tuple[str, Schema | None]:
        """The table's platform and columns, if the catalog has it."""
        fitting = self._fitting(name)
        if len(fitting) > 1 and name.lower() not in fitting:
            raise CascadeError(f"{name} may be any of {', '.join(sorted(fitting))}; give --table in full")
        return fitting.get(name.lower()) or next(iter(fitting.values()), ("", None))

    def _fitting(self, name: str) -> dict[str, tuple[str, Schema]]:
        alike = self._tables.get(name.lower().rpartition(".")[2], {})
        return {full: found for full, found in alike.items() if f".{full}".endswith(f".{name.lower()}")}


def _refuse_unknown_columns(table: str, changes: tuple[Change, ...], columns: Schema | None) -> None:
    """A mistyped name would otherwise look like a change that needs no repair."""
    names = {column.name.lower() for column in columns or ()}
    for change in changes:
        sides = {name.lower().partition(".")[0] for name in (change.column, change.to or "")}
        if names and change.kind is Kind.RENAME and not sides & names:
            raise CascadeError(f"the catalog's {table} has neither {change.column} nor {change.to}")


def _files(folder: Path) -> dict[str, bytes]:
    files = {}
    for path in _walk(folder):
        try:
            with path.open("rb") as file:
                files[path.relative_to(folder).as_posix()] = file.read(_MAX_BYTES)
        except OSError as error:
            raise CascadeError(f"cannot read {path}: {error.strerror}") from None
    return files


def _walk(folder: Path) -> Iterator[Path]:
    """Symbolic links are not followed: what they lead to is either outside the folder or found by itself."""

    def refuse(error: OSError) -> None:
        raise CascadeError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        built = ("target", "logs") if "dbt_project.yml" in names else ()
        folders[:] = [name for name in folders if not name.startswith(".") and name not in (*_NOT_SOURCE, *built)]
        paths = (Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _write(folder: Path, edits: tuple[FileEdit, ...]) -> None:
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


def _as_json(patch: Patch) -> dict[str, object]:
    return {
        "changed": [edit.path for edit in patch.edits],
        "manual": [{"path": each.path, "line": each.line, "reason": each.reason} for each in patch.leftovers],
        "proofs": [
            {"path": proof.path, "bound": True, "branches": proof.branches, "executed": asdict(proof.executed)}
            for proof in patch.proofs
        ],
        "readers": [reading.path for reading in patch.readers],
        "outputs": [
            {
                "table": output.table,
                "changes": [{"kind": c.kind, "column": c.column, "to": c.to} for c in output.changes],
            }
            for output in patch.outputs
        ],
    }


def _summary(patch: Patch, table: str, is_written: bool) -> Iterator[str]:
    for proof in patch.proofs:
        run = "executed" if proof.executed.outcome is Outcome.PASSED else "not executed"
        branches = "" if proof.branches == 1 else f" in {proof.branches} branches"
        yield f"{proof.path}: bound{branches}; {run}" + (f": {proof.executed.detail}" if proof.executed.detail else "")
    for leftover in patch.leftovers:
        yield f"{leftover.path}:{leftover.line}: needs a person: {leftover.reason}"
    count = f"{len(patch.edits)} file{'s' * (len(patch.edits) != 1)}"
    if patch.edits:
        yield f"Changed {count}." if is_written else f"Would change {count}. Add --write to do so."
    elif not patch.leftovers:
        yield "Nothing needs to change." if patch.readers else f"No model here reads {table}."
