"""A file of cubes as the engine sees it: one statement for each cube that has a table or a query."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from cascade_action.repair.cube.cubes import SQL_KEYS, Cube, CubeIndex, cubes_in
from cascade_action.repair.cube.queries import CubeQuery
from cascade_action.repair.documents import data_of
from cascade_action.repair.frameworks.model import FrameworkModel, RenderState, Statements
from cascade_action.sql.branches import WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import Table
from cascade_action.sql.rules import ModelRules
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.sql.text import Overlay, has_word, lowered, text_of


class CubeFile(FrameworkModel):
    def __init__(self, files: Mapping[str, bytes], path: str, target: Target, index: CubeIndex) -> None:
        super().__init__(files, path, target)
        self.index = index
        self.rules = _CubeRules(self)

    def queries(self, overlay: Overlay) -> Iterator[CubeQuery]:
        patched = (cubes_in(path, text) for path, text in overlay.items() if path in self.index.words.texts)
        edited = {(cube.path, cube.entry.keys): cube for cubes in patched for cube in cubes}
        cubes = (cube for cube in self.index.in_file(self.path) if cube.source)
        return (CubeQuery(cube, self.index, edited, self.target.dialect) for cube in cubes)

    def render(self, overlay: Overlay, state: RenderState) -> Statements:
        queries = list(self.queries(overlay))
        side = [each for query in queries for each in query.side_statements(state)]
        return Statements(side, [query.statement(state) for query in queries])

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        maps = super().source_maps(warehouse, words)
        maps.texts |= {cube.path: cube.text for query in self.queries({}) for cube, _, _ in query.expressions()}
        others = maps.texts.keys() - {self.path}
        maps.shared = {Span(path, 0, len(maps.texts[path])): partial(list, [path]) for path in others}
        return maps

    @property
    def unique_id(self) -> str:
        return f"file.cube.{self.path}"

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        return has_word(lowered(self.files[self.path]), diff.name.table)


class _CubeRules(ModelRules):
    line_comment = "#"

    def __init__(self, model: CubeFile) -> None:
        self._model = model

    def after_merge(self) -> str:
        has_rollups = has_word(lowered(self._model.files[self._model.path]), "pre_aggregations")
        return "Cube builds a pre-aggregation anew when its SQL changes." if has_rollups else ""

    def objection_to_text(self, patched: Overlay) -> str:
        for path, text in patched.items():
            original = text_of(self._model.files[path])
            try:
                if _without_sql(self._model.index.in_file(path)) != _without_sql(cubes_in(path, text)):
                    return "its YAML would change in more than SQL"
            except CannotTell as problem:
                return problem.reason
            if text.replace('\\"', "").count("\\") > original.replace('\\"', "").count("\\"):
                return "Cube would take a backslash in a name for an escape"
        return ""


def _without_sql(cubes: list[Cube]) -> object:
    def stripped(data: object) -> object:
        if isinstance(data, dict):
            return {key: type(value) if key in SQL_KEYS else stripped(value) for key, value in data.items()}
        return list(map(stripped, data)) if isinstance(data, list) else data

    return stripped(data_of(cubes[0].entry.document.root)) if cubes else None
