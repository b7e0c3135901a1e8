"""The project on one side of the change: the tables that it builds, from SQL or from seeds."""

from functools import cache

from cascade_action.check.csv_tables import CsvTable, read_csv
from cascade_action.errors import CascadeError
from cascade_action.repair import Codebase, Definitions, Output, Outputs
from cascade_action.util.lazy import cached_property


class Revision(Definitions):
    def __init__(self, project: Codebase, later: "Revision | None" = None) -> None:
        """A node that `later` replaces with another for the same table, as a seed with a model, takes that one's id."""
        super().__init__(project)
        self.project = project
        self.outputs = cache(self._outputs)
        if later:
            new = {node.table.name: key for key, node in later.nodes.items() if key not in self.nodes}
            gone = {node.table.name: key for key, node in self.nodes.items() if key not in later.nodes}
            successors = {key: new[table] for table, key in gone.items() if table in new}
            self.nodes = {successors.get(key, key): node for key, node in self.nodes.items()}

    @cached_property
    def templates(self) -> set[str]:
        """The paths of the files that belong to a framework such as dbt, and so are no migrations."""
        return self.project.used_paths - {model.path for model in self.project.models.values() if not model.unique_id}

    def is_seed(self, key: str) -> bool:
        return key in self.nodes and self.nodes[key].rules.is_csv

    def seed(self, key: str) -> CsvTable:
        node = self.nodes[key]
        settings = node.rules.build_settings({})
        delimiter, types = str(settings.get("delimiter") or ","), settings.get("column_types")
        return read_csv(self.project.files[node.path], node.path, delimiter, types if isinstance(types, dict) else {})

    def column_names(self, key: str) -> list[str]:
        return [output.name for output in self.outputs(key).columns]

    def _outputs(self, key: str) -> Outputs:
        if not self.is_seed(key):
            return self.project.outputs(self.nodes[key].key)
        try:
            return Outputs(tuple(Output(name, repr(values)) for name, values in self.seed(key).columns.items()))
        except CascadeError as error:
            return Outputs(doubt=str(error))
