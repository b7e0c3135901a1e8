"""The engine's edits, as Cube and YAML need them written."""

from collections.abc import Iterator

from cascade_action.repair.cube.cubes import ONE_NAME
from cascade_action.repair.cube.model import CubeFile
from cascade_action.repair.cube.scalars import edited, extent_of, in_yaml
from cascade_action.repair.documents import Cursor
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.editing.renames import Bridges, Renaming, Style
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.source_map import SourceMaps
from cascade_action.util.groups import grouped


class CubeProposals(Proposals):
    def __init__(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, model: CubeFile) -> None:
        super().__init__(binder, baseline, maps)
        cubes = model.index.in_file(model.path)
        members = (value for query in model.queries({}) for _, value, _ in query.expressions())
        self._members = list({id(value.node): value for value in members}.values())
        self._statements = [value for cube in cubes for value in (cube.source, *cube.queries) if value]
        self._has_joins = bool(model.index.words.having(["joins"]))

    def variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        """Cube pastes one member into another without parentheses, so a derived column is made in the source."""
        qualified = self._by_value(
            [each for draft in self.drafts for each in Renaming(draft, bridges, Style.QUALIFIED).splices()]
        )
        for splices in super().variations(bridges):
            by_value = self._by_value(splices)
            for value in (each for each in self._members if each in by_value):
                if self.baseline.derived:
                    del by_value[value]
                elif self._has_joins and not ONE_NAME.fullmatch(edited(value, self._text(value), by_value[value])):
                    by_value[value] = qualified.get(value, [])  # a joined cube may have a column of the new name
            yield self._written(by_value)

    def around_tables(self) -> Iterator[list[Splice]]:
        return (self._written(self._by_value(splices)) for splices in super().around_tables())

    def _by_value(self, splices: list[Splice]) -> dict[Cursor, list[Splice]]:
        extents = [(value, extent_of(value)) for value in (*self._members, *self._statements)]
        return grouped(
            (value, splice)
            for splice in dict.fromkeys(splices)
            for value, extent in extents
            if value.document.path == splice.path and extent.start <= splice.start <= extent.stop
        )

    def _written(self, by_value: dict[Cursor, list[Splice]]) -> list[Splice]:
        found = []
        for value, splices in by_value.items():
            own = [self._with_cube(each) for each in splices] if value in self._members else splices
            found += in_yaml(value, self._text(value), own)
        return found

    def _with_cube(self, splice: Splice) -> Splice:
        """`{CUBE}.` for the alias that the cube has in its statement."""
        is_alias = splice.start == splice.end and splice.text.endswith(".") and not splice.text[0].isalnum()
        return splice._replace(text="{CUBE}.") if is_alias else splice

    def _text(self, value: Cursor) -> str:
        return self.maps.texts[value.document.path]
