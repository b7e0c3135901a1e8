"""LookML files behind the `Format` protocol."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import ClassVar

from cascade_action.model.patch import Leftover
from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.lookml.elsewhere import leftovers_elsewhere
from cascade_action.repair.lookml.explanations import explained
from cascade_action.repair.lookml.heirs import Heirs
from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.moves import named_table
from cascade_action.repair.lookml.neighbours import JoinedViews
from cascade_action.repair.lookml.outline import Named
from cascade_action.repair.lookml.proof import objection_to_file
from cascade_action.repair.lookml.proposals import LookmlProposals
from cascade_action.repair.lookml.substitution import DERIVED
from cascade_action.repair.lookml.triggers import stale_triggers
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps


class LookmlFormat(BaseFormat):
    name: ClassVar[str] = "LookML"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        own = [path for path in paths if not path.startswith("../")]
        self._layout, self._target = LookmlLayout(files, [path for path in own if not _is_dashboard(path)]), target
        homes = filter(self._layout.is_home, reversed(self._layout.declarations))  # of two in a file, the first stays
        # Each user of an edited parent asks about every patched file.
        objection = lru_cache(maxsize=4096)(partial(objection_to_file, self._layout))
        self._models = {
            each.key: LookmlModel(self._layout, each, target, objection) for each in homes if each.kind != "constant"
        }
        self._heirs: Heirs | None = None
        self.models: dict[str, Model] = dict(self._models)
        self.claims = dict.fromkeys(own, Claim.SEARCHED)

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        return list(self._candidates(diff))

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> LookmlProposals:
        if not (self._heirs and self._heirs.is_for(binder)):
            self._heirs = Heirs(binder, self._layout)
        return LookmlProposals(binder, baseline, maps, self._heirs)

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        found: list[Leftover] = []
        candidates = [(diff, self._candidates(diff)) for diff in binder.diffs.values()]
        for model in dict.fromkeys(model for _, models in candidates for model in models):
            with suppress(CannotTell):  # the engine reports that
                found += leftovers_elsewhere(binder, model)
        for diff, models in (each for each in candidates if each[0].is_breaking and each[1]):
            joined = JoinedViews(self._layout, binder, diff)
            for model in models:
                with suppress(CannotTell):  # likewise
                    found += joined.leftovers(model)
                    found += stale_triggers(model, diff, binder.dialect) if diff.is_table_dropped else ()
        return left_to_a_person(found)

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        views = self._called({("view", move.old.name.table) for move in binder.moves})
        heirs = (self._called(self._layout.descendants([view.home.named]) - {view.home.named}) for view in views)
        repairs = (named_table(binder, view, own, held) for view, own in zip(views, heirs, strict=True))
        return list(filter(None, repairs))

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        return list(self._called(self._layout.dependants(self._declared_in(path))))

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        if _is_dashboard(hits.path):
            return Explanation(hits.offsets)
        words = {hits.diff.name.table, hits.diff.leaf(hits.change.column.lower())}
        names = self._layout.having(longest_words(words)).intersection(self._declared_in(hits.path))
        return explained(binder, self._called(self._layout.descendants(names)), hits)

    def _candidates(self, diff: SchemaDiff) -> list[LookmlModel]:
        """A view whose table is filled in counts only if something has the name of the table or of a column."""
        layout, table = self._layout, diff.name.table
        if diff.built and table.endswith(DERIVED):
            return self._called(layout.readers([("view", table.removesuffix(DERIVED))]))
        found = layout.having(longest_words([table]))
        is_given = table in f"{self._target.production.vars} {self._target.production.env}".lower()
        if found or is_given or layout.having(longest_words(diff.words)):
            found |= layout.with_unwritten_table
        return self._called(layout.readers(found))

    def _declared_in(self, path: str) -> list[Named]:
        return [each.named for each in self._layout.declarations if each.path == path]

    def _called(self, names: Iterable[Named]) -> list[LookmlModel]:
        return [self._models[key] for key in self._layout.keys(names)]


def _is_dashboard(path: str) -> bool:
    """A dashboard has no SQL. It names explores and fields, which keep their names."""
    return path.lower().endswith((".dashboard.lookml", ".dashboard.lkml"))
