"""Patterns for paths, matched without backtracking: anyone who can commit may write one."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ANY_FOLDERS = "**"

_WILDCARDS = re.compile(r"[*?\[]")
_REPEATS = re.compile(r"(\d{1,9}),?\}")
_LARGEST_REGEX = 5_000  # characters, once its repeats are written out


class BadLine(Exception):
    """Why a line of CODEOWNERS is skipped."""


class Paths:
    """The paths that patterns are tried on, each from the repository's root."""

    def __init__(self, paths: Collection[str]) -> None:
        self.parts = {path: path.split("/") for path in paths}
        self._by_part = grouped((part, path) for path, parts in self.parts.items() for part in set(parts))

    def with_parts(self, parts: Iterable[str]) -> Collection[str]:
        """Every path that has all these names of folders or files, and maybe others."""
        return min((self._by_part.get(part, ()) for part in parts), key=len, default=self.parts)

    def found_by(self, regex: str) -> set[str]:
        """Python's `re` can take years, so this asks DuckDB. It has RE2, whose syntax is Go's."""
        import duckdb

        try:
            rows = self._database.execute("select position from paths where regexp_matches(path, ?)", [regex])
        except duckdb.InvalidInputException as error:
            raise BadLine(str(error).removeprefix("Invalid Input Error: ")) from None
        return {self._listed[position - 1] for (position,) in rows.fetchall()}

    @cached_property
    def _listed(self) -> list[str]:
        return list(self.parts)

    @cached_property
    def _database(self) -> "DuckDBPyConnection":
        import duckdb

        database = duckdb.connect(config={"threads": 1, "enable_external_access": False})
        paths = "\0".join(self._listed).encode(errors="replace").decode()
        listing = "select string_split(?, chr(0)) as list"
        columns = "unnest(list) as path, generate_subscripts(list, 1) as position"
        return database.execute(f"create table paths as select {columns} from ({listing})", [paths])


@dataclass(frozen=True)
class Glob:
    parts: tuple[str, ...]  # each as `fnmatch` takes it, or ANY_FOLDERS for any number of parts

    def matching(self, paths: Paths) -> Iterable[str]:
        candidates = paths.with_parts(part for part in self.parts if not _WILDCARDS.search(part))
        return (path for path in candidates if self._fits(paths.parts[path]))

    def _fits(self, names: Sequence[str]) -> bool:
        taken: Sequence[int] = [0]  # how many of the names the parts so far can stand for, in rising order
        for part in self.parts:
            if part == ANY_FOLDERS:
                taken = range(taken[0], len(names) + 1)
            elif not (taken := [n + 1 for n in taken if n < len(names) and fnmatchcase(names[n], part)]):
                return False
        return taken[-1] == len(names)


@dataclass(frozen=True)
class Regex:
    text: str
    is_negated: bool = False

    def matching(self, paths: Paths) -> Iterable[str]:
        if len(self.text) * math.prod(int(count) or 1 for count in _REPEATS.findall(self.text)) > _LARGEST_REGEX:
            raise BadLine("its pattern repeats too much")
        found = paths.found_by(self.text)
        return paths.parts.keys() - found if self.is_negated else found
