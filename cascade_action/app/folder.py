"""The folder that `cascade fix` works on: reading its files, and writing edits to them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cascade_action.analysis.files import FileView, marked_from_above
from cascade_action.errors import CascadeError
from cascade_action.model.patch import FileEdit
from cascade_action.repair.registry import outside_places
from cascade_action.util.files import file_errors
from cascade_action.util.text import MEGABYTE

_NOT_SOURCE = (
    *(".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".nox", ".terraform"),
    *(".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
)
_OF_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_MAX_BYTES = 64 * MEGABYTE  # above the engine's own limits, so that it still sees that a file is too large


class FolderFiles(Mapping[str, bytes]):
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
