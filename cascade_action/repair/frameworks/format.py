"""The answers that a format gives unless its framework says more."""

from collections.abc import Collection, Iterable

from cascade_action.model.patch import Leftover
from cascade_action.model.schema import Schema
from cascade_action.repair.format import Claim
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Table
from cascade_action.sql.source_map import SourceMaps


class FrameworkFormat:
    claims: dict[str, Claim]
    models: dict[str, Model]

    def tables_called(self, name: str) -> list[Table]:
        return []

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        return Proposals(binder, baseline, maps)

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        return []

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        return []

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        if path not in self.models:
            raise CannotTell("Cascade cannot prove another layout of this file")
        return [self.models[path]]

    def with_constraints(self, table: Table, columns: Schema) -> Schema:
        return columns

    def aliases(self, name: str) -> set[str]:
        return set()


def left_to_a_person(leftovers: Iterable[Leftover]) -> list[Repair]:
    return [Repair(each.causes, leftovers=(each,)) for each in dict.fromkeys(leftovers)]


def enclosing(path: str, folders: Collection[str]) -> str | None:
    """The innermost of these folders that holds the path. Each ends with a slash, but the root, which is empty."""
    ends = [index + 1 for index, character in enumerate(path) if character == "/"]
    return next((path[:end] for end in (*reversed(ends), 0) if path[:end] in folders), None)
