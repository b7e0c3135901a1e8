"""The engine's edits for a view or an explore, each put where LookML has a place for it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from cascade_action.repair.lookml.heirs import Heirs, passed_by_star
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.placement import FieldPlacement
from cascade_action.repair.lookml.snippets import IMPLIED, derived_query
from cascade_action.repair.lookml.source_maps import LookmlSourceMaps
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.editing.renames import Bridges
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import SourceMaps


class LookmlProposals(Proposals):
    def __init__(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, heirs: Heirs) -> None:
        assert isinstance(baseline.model, LookmlModel)
        assert isinstance(maps, LookmlSourceMaps)
        self._model = model = baseline.model
        query = next(filter(None, (derived_query(each.owner) for each in model.variants)), None)
        super().__init__(binder, baseline, maps.for_editor(query.span.path if query else model.path))
        self._placement = FieldPlacement(model.variants, heirs, self.maps.texts)

    def in_place(self) -> Iterator[list[Splice]]:
        return iter(()) if self.suits_readers_to_propagate() else self._bridged()

    def suits_readers_to_propagate(self) -> bool:
        """To give the fields the new name is a smaller edit than to list out a derived table's `*`."""
        return bool(passed_by_star(self.baseline))

    def variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        """A table that is joined to the view's may have a column of the new name too."""
        proposals: Iterable[list[Splice]] = super().variations(bridges)
        if self._model.layout.stands_beside_others(self._model.home.named):
            proposals = sorted(proposals, key=self._placement.leaves_unqualified)
        return self._placed(proposals)

    def around_tables(self) -> Iterator[list[Splice]]:
        """Looker takes a subquery as a `sql_table_name` but does not document it, so only a whole row gets one."""
        if self.suits_readers_to_propagate():
            yield from self._bridged()
        variants = self._model.variants
        own = {view.home.named for each in variants if each.takes_whole_row for view in each.owner.lineage()}
        names = [span for each in variants for span, owner in each.substituter.sources.items() if owner not in own]
        for splices in super().around_tables():
            yield from self._placed(
                [[s for s in splices if not (s.path.startswith(IMPLIED) or any(n.holds(*s[:2]) for n in names))]]
            )

    def _bridged(self) -> Iterator[list[Splice]]:
        """Unlike an edit to a macro, one to a parent comes first: it spares each child an override."""
        for bridges in (Bridges.LATE, Bridges.EARLY):
            yield from self.variations(bridges)

    def _placed(self, proposals: Iterable[list[Splice]]) -> Iterator[list[Splice]]:
        for splices in proposals:
            for may_edit_parents in (True, False):
                with suppress(CannotTell):  # from a view that inherits, without which no edit to it could be proved
                    placed = self._placement.placed(splices, may_edit_parents)
                    yield [each for each in placed if not each.path.startswith(IMPLIED)]
