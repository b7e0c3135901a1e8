"""Which files each Looker model includes, and in which order."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from cascade_action.repair.lookml.outline import FileOutline
from cascade_action.util.lazy import cached_property

_MODEL = ".model.lkml"
_MANIFEST = "manifest.lkml"
_IMPORTED = re.compile(r"(?:.*/)?imported_projects/([^/]+)/")
_GLOB = {"**/": "(?:[^/]+/)*", "*": "[^/]*"}


@dataclass(frozen=True, eq=False)
class IncludedFiles:
    """The files that Looker resolves together."""

    name: str
    order: Mapping[str, int]  # by path
    lacks_imports: bool  # they include files of a project that is not at hand
    loose: frozenset[str] | None = None  # set if they stand in for a model: those of them that no model includes


class Includes:
    def __init__(self, outlines: Mapping[str, FileOutline]) -> None:
        self._outlines = outlines
        self._matching = cache(self._match)

    @cached_property
    def by_model(self) -> list[IncludedFiles]:
        """Looker gives no order to the files of one wildcard, so a model whose refinements hang on it comes twice.

        Files that no model includes come last. Another project may import them.
        """
        models = [path for path in self._outlines if path.lower().endswith(_MODEL)]
        found = []
        for path in models:
            forward, backward = (self._order([path], step) for step in (1, -1))
            found.append(self._included(path, forward))
            if self._refining(forward) != self._refining(backward):
                found.append(self._included(f"{path}, reversed", backward))
        included = {path for each in found for path in each.order}
        loose = [path for path in self._outlines if path not in included]
        return [*found, self._included("no model", self._order(loose, 1), frozenset(loose))]

    def root_of(self, path: str) -> str | None:
        """The folder of a file's project, empty or with a closing slash; None if no manifest marks it."""
        imported = _IMPORTED.match(path)
        marked = (folder for folder in _folders(path)[::-1] if folder + _MANIFEST in self._outlines)
        return imported[0] if imported else next(marked, None)

    def _included(self, name: str, order: dict[str, int], loose: frozenset[str] | None = None) -> IncludedFiles:
        places = (self._places(path, pattern) for path in order for pattern in self._outlines[path].includes)
        return IncludedFiles(name, order, not all(places), loose)

    def _order(self, paths: Iterable[str], step: int) -> dict[str, int]:
        """Each file comes once, after those that it includes."""
        order: dict[str, int] = {}
        seen, stack = set(), [("", iter(paths))]
        while stack:
            path = next((each for each in stack[-1][1] if each not in seen), None)
            if path is None:
                order[stack.pop()[0]] = len(order)
            else:
                seen.add(path)
                stack.append((path, self._included_by(path, step)))
        del order[""]
        return order

    def _refining(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if any(each.is_refinement for each in self._outlines[path].declarations)]

    def _included_by(self, path: str, step: int) -> Iterator[str]:
        for pattern in self._outlines[path].includes:
            matches = (self._matching(*place) for place in self._places(path, pattern.strip()))
            yield from next(filter(None, matches), [])[::step]

    def _places(self, path: str, pattern: str) -> list[tuple[str, str]]:
        """Each folder from which the pattern may start, with the rest of it."""
        if pattern.startswith("//"):
            project, _, rest = pattern[2:].partition("/")
            return [(self._projects[project], rest)] if project in self._projects else []
        if not pattern.startswith("/"):
            return [(_folders(path)[-1], pattern)]
        root = self.root_of(path)
        return [(folder, pattern[1:]) for folder in (_folders(path) if root is None else [root])]

    def _match(self, folder: str, pattern: str) -> list[str]:
        whole = posixpath.normpath(folder + pattern)
        if "*" not in pattern:
            spellings = (whole, f"{whole}.lkml", f"{whole}.view.lkml")
            return [path for path in spellings if path in self._outlines][:1]
        parts = re.split(r"(\*\*/|\*)", re.sub(r"\*+(?=\*[^/]|\*$)|(?:\*\*/)+(?=\*\*/)", "", whole))
        glob = re.compile("".join(_GLOB.get(part) or re.escape(part) for part in parts) + r"(?:\.lkml)?")
        return [path for path in self._outlines if glob.fullmatch(path) and not _IMPORTED.match(path[len(folder) :])]

    @cached_property
    def _projects(self) -> dict[str, str]:
        """The folders of those that are at hand, by name."""
        named = {each.project_name: _folders(path)[-1] for path, each in self._outlines.items() if each.project_name}
        return named | {found[1]: found[0] for path in self._outlines if (found := _IMPORTED.match(path))}


def _folders(path: str) -> list[str]:
    """``, `a/` and `a/b/` for `a/b/c.lkml`."""
    return ["", *(path[: found.end()] for found in re.finditer("/", path))]
