"""A cube as the dataset that DataHub's `cube` source gives it. That has the cube's name, and its members as fields."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from cascade_action.model.impact import Grade
from cascade_action.repair.cube.cubes import Cube, CubeIndex
from cascade_action.repair.cube.model import CubeFile
from cascade_action.repair.cube.queries import member_given_by
from cascade_action.repair.frameworks.unbound_sql import STAR
from cascade_action.repair.semantic_model import BrokenPart, DatasetIdentity, SemanticModel
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.util.graphs import reached
from cascade_action.util.lazy import cached_property

_LIST = re.compile(r"^cubes\s*:.*\n(?:[ #-].*\n?|\r?\n)*", re.MULTILINE)
_FIRST_ITEM = re.compile(r"^( *)(- +)", re.MULTILINE)
_REFERENCE = re.compile(r"\{\s*(?:\w+\.)?(\w+)\s*\}")
_ALL_OF_A_TABLE = re.compile(r"\s*select\s+\*\s+from\s+\S+\s*", re.IGNORECASE)


def only_cube_in(text: str) -> str:
    """The name of a file's only cube, if that has a source of its own; else empty. It parses no YAML."""
    listed = "".join(_LIST.findall(text))
    first = _FIRST_ITEM.search(listed)
    if not first or "{%" in text or len(re.findall(f"^{first[1]}- ", listed, re.MULTILINE)) > 1:
        return ""
    key = rf"^(?:{first[0]}| {{{len(first[0])}}})"
    name = re.search(rf"""{key}name: *["']?(\w+)["']?\s""", listed, re.MULTILINE)
    return name[1] if name and re.search(rf"{key}sql(?:_table|Table)?:", listed, re.MULTILINE) else ""


class CubeDataset(CubeFile, SemanticModel):
    """A file with one cube."""

    platform = kind = "cube"

    def __init__(self, files: Mapping[str, bytes], path: str, target: Target, index: CubeIndex, name: str) -> None:
        super().__init__(files, path, target, index)
        self.name = name

    @staticmethod
    def identity_of(dataset: str, title: str, properties: Mapping[str, str]) -> DatasetIdentity:
        name = dataset.rpartition(".")[2]  # without the platform instance
        return DatasetIdentity(properties.get("type", "cube"), name, properties.get("file_name", ""))

    def is_ingested(self) -> bool:
        """DataHub leaves out a cube that is not public."""
        return not self._cube or self._cube.entry.child("public").text.lower() != "false"

    def field_names(self) -> frozenset[str] | None:
        if not self._cube or self._cube.parent:
            return None
        members = (each for kind in ("dimensions", "measures") for each in self._cube.entry.child(kind).items())
        return frozenset(each.child("name").text.lower() for each in members)

    def broken_with(self, outputs: Collection[str]) -> BrokenPart:
        """Its own query is in each query of the cube. A key, a join or a segment is in some of them."""
        given, fields, cube = set(map(member_given_by, outputs)), self.field_names(), self._cube
        if fields is None or cube is None or cube.source is None:
            return BrokenPart(frozenset(given - {""}), Grade.POSSIBLE)
        uses = [(cube.member_of(each)[1].lower(), _REFERENCE.findall(each.text.lower())) for each in cube.member_sql]
        broken = set(reached(given, lambda name: (user for user, used in uses if name in used)))
        is_query = cube.source.keys[-1] == "sql" and not _ALL_OF_A_TABLE.fullmatch(cube.source.text)
        if is_query and not STAR.search(cube.source.text):
            return BrokenPart(fields & broken, Grade.CONFIRMED)
        is_shared = is_query or not fields >= broken or self._is_used_outside(cube, broken)
        return BrokenPart(fields & broken, Grade.POSSIBLE if is_shared else None)

    def _is_used_outside(self, cube: Cube, members: Collection[str]) -> bool:
        """As its key, or in the SQL of another cube."""
        dimensions = cube.entry.child("dimensions").items()
        keys = (each for each in dimensions if each.child("primary_key").text.lower() == "true")
        others = " ".join(each.all_sql for each in self.index.naming(cube.name) if each is not cube).lower()
        used = {*(each.child("name").text.lower() for each in keys), *_REFERENCE.findall(others)}
        return not used.isdisjoint(members)

    @cached_property
    def _cube(self) -> Cube | None:
        """None if the file does not parse, which rendering it reports."""
        with suppress(CannotTell):
            return next(iter(self.index.in_file(self.path)), None)
        return None
