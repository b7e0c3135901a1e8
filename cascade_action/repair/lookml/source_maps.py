"""Where the SQL of a view or an explore is written, which may be in several files, or nowhere."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from cascade_action.repair.lookml.snippets import IMPLIED
from cascade_action.repair.lookml.statements import OpenName
from cascade_action.repair.placeholders.variants import as_written
from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Region, SourceMap, SourceMaps, Span
from cascade_action.sql.text import line_at, text_of

_TABLE = re.compile(r"\$\{\s*TABLE\s*\}")
_TABLE_OF_VIEW = re.compile(r"\$\{[^}]*SQL_TABLE_NAME\s*\}")


@dataclass(frozen=True)
class MappedBranch:
    branch: Branch
    regions: list[Region]
    open_names: tuple[OpenName, ...]


class LookmlSourceMaps(SourceMaps):
    def __init__(
        self, files: Mapping[str, bytes], path: str, branches: Sequence[MappedBranch], with_implied: bool = False
    ) -> None:
        """Only an editor that finds a place for edits to implied SQL may ask for it."""
        super().__init__(path, "")
        self.texts = _Texts(files)
        self.map_type = _EditorMap if with_implied else _TableMap
        self._files, self._with_implied = files, with_implied
        self._branches = {each.branch.flipped: each for each in branches}

    def for_editor(self, path: str) -> "LookmlSourceMaps":
        """The same maps with implied SQL, and with `path` as the file in which the larger edits may be made."""
        return LookmlSourceMaps(self._files, path, list(self._branches.values()), with_implied=True)

    def regions(self, branch: Branch) -> list[Region]:
        regions = self._branches[branch.flipped].regions
        return [each for each in regions if self._with_implied or not each.span.path.startswith(IMPLIED)]

    def is_own(self, start: int, end: int) -> bool:
        regions = (region for each in self._branches.values() for region in each.regions)
        spans = (region.span for region in regions if region.kind is PieceKind.TEXT)
        return any(span.path == self.path and span.start <= start <= end <= span.end for span in spans)

    def unreached(self, branches: Sequence[BoundBranch], names: Collection[str]) -> Iterator[CannotTell]:
        for span, patterns in dict.fromkeys(each for branch in self._branches.values() for each in branch.open_names):
            for name in [name for name in sorted(names) if any(fnmatchcase(name, each) for each in patterns)][:1]:
                text = self.texts[span.path]
                line = line_at(text, span.start)
                tag = as_written(text, span) + ("" if span.path == self.path else f" in {span.path}:{line}")
                advice = "a parameter that lists its `allowed_value`s can be followed"
                yield CannotTell(f"{tag} may stand for {name}; {advice}", line if span.path == self.path else 1)


class _Texts(dict[str, str]):
    """Each is read when it is asked for, since an edit may reach any view that inherits."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__()
        self._files = files

    def __missing__(self, path: str) -> str:
        text = self[path] = path.removeprefix(IMPLIED) if path.startswith(IMPLIED) else text_of(self._files[path])
        return text


class _TableMap(SourceMap):
    """What follows `${view.SQL_TABLE_NAME}`, such as an alias, goes after that tag and not into the other view."""

    def after(self, offset: int) -> Span | None:
        tag = self._tag_at(offset, last=True)
        return tag.span._replace(start=tag.span.end) if tag else super().after(offset)

    def _tag_at(self, offset: int, last: bool = False) -> Region | None:
        tags = [each for each in self._outputs if each.start == offset and self._is_tag(each, _TABLE_OF_VIEW)]
        return tags[-last] if tags else None

    def _is_tag(self, region: Region, pattern: re.Pattern[str]) -> bool:
        return pattern.fullmatch(self.texts[region.span.path], region.span.start, region.span.end) is not None


class _EditorMap(_TableMap):
    """What comes before that tag stays out of the other view too. `${TABLE}.amount` counts as written out."""

    def before(self, offset: int) -> Span | None:
        tag = self._tag_at(offset)
        return tag.span._replace(end=tag.span.start) if tag else super().before(offset)

    def span(self, start: int, end: int) -> Span | None:
        within = (each for each in self._outputs if start <= each.start < each.end <= end)
        tag = next((each for each in within if self._is_tag(each, _TABLE)), None)
        if tag is None:
            return super().span(start, end)
        first = super().span(start, tag.start) if start < tag.start else tag.span
        rest = self.span(tag.end, end) if tag.end < end else tag.span
        return first._replace(end=rest.end) if first and rest and first.path == rest.path else None
