"""The engine's edits, unless one lists a column that SQLMesh does not know the table to have."""

from collections.abc import Iterable, Iterator

from cascade_action.repair.sqlmesh.cast_names import written_out
from cascade_action.repair.sqlmesh.model import MeshModel
from cascade_action.repair.sqlmesh.yaml_files import MeshYaml
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.editing.renames import Bridges
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import words_of


class MeshProposals(Proposals):
    """SQLMesh expands a `*` by the external model. To list it out by the catalog could add columns to the model."""

    def __init__(
        self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, model: MeshModel, described: MeshYaml
    ) -> None:
        super().__init__(binder, baseline, maps)
        self._other_dialect = next(filter(None, map(model.other_dialect, model.headers)), "")
        self._unlisted: set[str] = set()
        for diff in baseline.diffs.values():
            if listed := described.external_columns(diff.name):
                self._unlisted |= {column.name.lower() for column in diff.before.columns} - listed - diff.words
        self._unlisted -= words_of(maps.texts[maps.path])

    def variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        for splices in self._checked(super().variations(bridges)):
            yield splices + [alias for draft in self.drafts for alias in written_out(draft, splices)]

    def around_tables(self) -> Iterator[list[Splice]]:
        return self._checked(super().around_tables())

    def _checked(self, proposals: Iterable[list[Splice]]) -> Iterator[list[Splice]]:
        if self._other_dialect and self.baseline.derived:  # `a / b` rounds in one dialect, and not in another
            raise CannotTell(f"it is written for {self._other_dialect}, where the expression may mean something else")
        for splices in proposals:
            if added := self._unlisted & words_of(" ".join(splice.text for splice in splices)):
                raise CannotTell(
                    f"its external model lacks {min(added)}, so a `*` cannot be listed out;"
                    " run `sqlmesh create_external_models`"
                )
            yield splices
