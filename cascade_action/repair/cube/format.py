"""Cube behind the `Format` protocol. A file of YAML is Cube's if it has `cubes` at its top, and SQL."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from cascade_action.repair.cube.cubes import CubeIndex, cubes_in
from cascade_action.repair.cube.datasets import CubeDataset, only_cube_in
from cascade_action.repair.cube.model import CubeFile
from cascade_action.repair.cube.neighbours import Neighbours
from cascade_action.repair.cube.proposals import CubeProposals
from cascade_action.repair.cube.scalars import extent_of
from cascade_action.repair.explanations import explain_models
from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.util.text import lossy_text

_HAS_CUBES = re.compile(r"^cubes\s*:", re.MULTILINE)
_HAS_SQL = re.compile(r"""\b(?:sql|sql_table|sqlTable|extends)["']?\s*:|\{[{%]""")
_TABLE_BY_JINJA = re.compile(r"""\b(?:sql_?table:|from|join)\s+[\w."'`]*\{\{(?![^\n]*\}\}[\w"`]*\.)""")


class CubeFormat(BaseFormat):
    name: ClassVar[str] = "Cube"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        in_yaml = (path for path in paths if not (path.startswith("../") or path.lower().endswith(".js")))
        own = [path for path in in_yaml if _is_cube(lossy_text(files[path]))]
        self._index = CubeIndex(files, own)
        self._models: dict[str, CubeFile] = {}
        for path in own:
            given, name = (files, path, target, self._index), only_cube_in(lossy_text(files[path]))
            self._models[path] = CubeDataset(*given, name) if name else CubeFile(*given)
        self.models = dict(self._models)
        self.claims = dict.fromkeys(own, Claim.SEARCHED)

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        words = self._index.words
        computed = {path for path, text in words.texts.items() if "{{" in text and _TABLE_BY_JINJA.search(text)}
        return [self.models[path] for path in words.having(longest_words([diff.name.table])) | computed]

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        return CubeProposals(binder, baseline, maps, self._models[baseline.model.path])

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        diffs = (diff for diff in binder.diffs.values() if diff.is_breaking)
        return left_to_a_person(each for diff in diffs for each in Neighbours(self._index, binder, diff).leftovers())

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        """Outside SQL, a word is the name of a cube or of a member, or is prose."""
        try:
            cubes = cubes_in(hits.path, hits.text)
            ancestors = (each.path for cube in self._index.in_file(hits.path) for each in self._index.lineage(cube))
            paths = dict.fromkeys((hits.path, *ancestors))
        except CannotTell:
            return Explanation()
        sql = [extent_of(value) for cube in cubes for value in (cube.source, *cube.member_sql, *cube.queries) if value]
        in_sql = {offset for offset in hits.offsets if any(offset in extent for extent in sql)}
        found = explain_models(binder, map(self.models.__getitem__, paths), hits)
        return replace(found, explained=found.explained | (hits.offsets - in_sql))


def _is_cube(text: str) -> bool:
    return "cubes" in text and bool(_HAS_CUBES.search(text) and _HAS_SQL.search(text))
