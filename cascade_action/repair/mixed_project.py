"""One folder's files, shared out among the formats."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from cascade_action.repair.data_checks import is_data_check
from cascade_action.repair.format import Explanation, FindsModels, Format, Hits
from cascade_action.repair.registry import FORMATS
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property


class _Models(dict[str, Model]):
    """Lists the models that are known without parsing, and finds any other by its key."""

    def __init__(self, listed: Iterable[tuple[str, Model]], models_in: Callable[[str], Sequence[Model]]) -> None:
        super().__init__(listed)
        self._models_in = models_in

    def __missing__(self, key: str) -> Model:
        return {model.key: model for model in self._models_in(key.rpartition("#")[0])}[key]


class MixedProject:
    """All formats as one `Project`, so that a change passes from the models of one to those of another."""

    def __init__(self, files: Mapping[str, bytes], target: Target) -> None:
        self.target = target
        self.formats: list[Format] = []
        self.format_of: dict[str, Format] = {}  # by path
        offered = [path for path in files if not is_data_check(path, files)]
        for kind in FORMATS:
            unclaimed = (
                path for path in offered if path.lower().endswith(kind.suffixes) and path not in self.format_of
            )
            if kind.is_needed(files, paths := sorted(unclaimed)):
                found = kind.load()(files, paths, target)
                self.formats.append(found)
                self.format_of |= dict.fromkeys(found.claims, found)
        listed = sorted(item for each in self.formats for item in each.models.items())
        self.models: dict[str, Model] = _Models(listed, self.models_in)

    def models_in(self, path: str) -> Sequence[Model]:
        """All those of one file, which may have to be parsed."""
        owner = self.format_of.get(path)
        return owner.models_in(path) if isinstance(owner, FindsModels) else self._listed.get(path, ())

    def tables_called(self, name: str) -> list[Table]:
        return [table for each in self.formats for table in each.tables_called(name)]

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        found = {model.key: model for each in self.formats for model in each.candidates(diff)}
        return [found[key] for key in sorted(found) if not diff.built or key != diff.built.model]

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        """What the file's format shows about the hits. Code that is nested too deeply leaves them all unexplained."""
        try:
            return self.format_of[hits.path].explain(binder, hits)
        except RecursionError:
            return Explanation()

    @cached_property
    def _listed(self) -> dict[str, list[Model]]:
        return grouped((model.path, model) for model in self.models.values())
