"""dbt behind the `Format` protocol."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, cast

from cascade_action.model.schema import Schema
from cascade_action.repair.dbt.dependents import dependents
from cascade_action.repair.dbt.explanations import aliases, explain
from cascade_action.repair.dbt.functions import FunctionBody
from cascade_action.repair.dbt.moves.sources import source_repairs
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import FileKind
from cascade_action.repair.dbt.proposals import JinjaProposals
from cascade_action.repair.dbt.readers import candidates
from cascade_action.repair.dbt.reformatting import nodes_to_prove
from cascade_action.repair.dbt.schema_yaml.constraints import with_constraints
from cascade_action.repair.dbt.schema_yaml.sections import yaml_repairs
from cascade_action.repair.dbt.sharing import AnySpelling, ProjectModel, disputed_sources, without_disputed_edits
from cascade_action.repair.format import BaseFormat, Explanation, Hits
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps


class DbtFormat(BaseFormat):
    name: ClassVar[str] = "dbt"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self.inventory = inventory = Inventory(AnySpelling(cast(dict[str, bytes], files)), paths, target)
        self.claims = inventory.layout.claims
        self.models: dict[str, Model] = {}
        builders: dict[str, list[str]] = defaultdict(list)
        for key, node in inventory.nodes.items():
            builders[node.file.real_path].append(key)
            kind = FunctionBody if node.kind is FileKind.FUNCTION else ProjectModel
            self.models[key] = kind(inventory, node, builders[node.file.real_path])

    def tables_called(self, name: str) -> list[Table]:
        sources = [source.table for source in self.inventory.sources_called(name)]
        return sources + [node.table for node in self.inventory.builders_of(name)]

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        return [self.models[path] for path in candidates(self.inventory, diff)]

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        return JinjaProposals(binder, baseline, maps, cast(ProjectModel, baseline.model).node)

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        repairs = yaml_repairs(self.inventory, binder)
        disputed = dict(disputed_sources(self.inventory, binder)) if any(each.splices for each in repairs) else {}
        return [without_disputed_edits(self.inventory, disputed, each) for each in repairs]

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        return source_repairs(self.inventory, binder, held)

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        return [self.models[key] for key in nodes_to_prove(self.inventory, path, text, dialect)]

    def with_constraints(self, table: Table, columns: Schema) -> Schema:
        return with_constraints(self.inventory, table, columns)

    def dependents(self, path: str) -> set[str]:
        return dependents(self.inventory, path)

    def aliases(self, name: str) -> set[str]:
        return aliases(self.inventory, name)

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        return explain(self.inventory, binder, hits)
