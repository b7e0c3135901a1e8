"""The formats that Cascade reads. Each is imported on first use, as all together take a tenth of a cold repair."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cascade_action.model.urns import platform_of
from cascade_action.repair.dbt.project import outside
from cascade_action.repair.format import SQL_SUFFIXES, Format
from cascade_action.repair.semantic_model import SemanticModel
from cascade_action.sql.text import lowered


class KnownFormat(NamedTuple):
    load: Callable[[], type[Format]]
    suffixes: tuple[str, ...]  # of the files that it may claim or report, in lower case
    signs: tuple[str, ...] = ()  # in lower case; a folder that is anything to it has a file with one, if any are given
    needs_own_files: bool = True

    def is_needed(self, files: Mapping[str, bytes], paths: Sequence[str]) -> bool:
        """Whether to make it for a folder that has these files left for it."""
        if self.signs:
            return any(sign in text for text in (lowered(files[path]) for path in paths) for sign in self.signs)
        return bool(paths) or not self.needs_own_files


def _dbt() -> type[Format]:
    from cascade_action.repair.dbt.format import DbtFormat

    return DbtFormat


def _sqlmesh() -> type[Format]:
    from cascade_action.repair.sqlmesh.format import SqlMeshFormat

    return SqlMeshFormat


def _dataform() -> type[Format]:
    from cascade_action.repair.dataform.format import DataformFormat

    return DataformFormat


def _cube() -> type[Format]:
    from cascade_action.repair.cube.format import CubeFormat

    return CubeFormat


def _notebooks() -> type[Format]:
    from cascade_action.repair.notebooks.format import NotebookFormat

    return NotebookFormat


def _scripts() -> type[Format]:
    from cascade_action.repair.scripts.format import ScriptFormat

    return ScriptFormat


def _python() -> type[Format]:
    from cascade_action.repair.python.format import PythonFormat

    return PythonFormat


def _lookml() -> type[Format]:
    from cascade_action.repair.lookml.format import LookmlFormat

    return LookmlFormat


# A file goes to the first that claims it.
FORMATS = (
    KnownFormat(_dbt, (*SQL_SUFFIXES, ".yml", ".yaml", ".py", ".csv")),
    KnownFormat(_sqlmesh, (".sql", ".yaml", ".yml", ".py"), signs=("model", "audit")),
    KnownFormat(_dataform, (".sqlx", ".js")),
    KnownFormat(_cube, (".yml", ".yaml", ".yml.jinja", ".yaml.jinja", ".js"), signs=("cube",)),
    KnownFormat(_notebooks, (".ipynb", ".py", ".sql", ".scala", ".r")),
    # It also reports the views that migrations in other languages define.
    KnownFormat(_scripts, (*SQL_SUFFIXES, ".hql"), needs_own_files=False),
    KnownFormat(_python, (".py",)),
    KnownFormat(_lookml, (".lkml", ".dashboard.lookml")),
)

SUFFIXES = tuple(dict.fromkeys(suffix for each in FORMATS for suffix in each.suffixes))

# Only dbt names files outside its own folder.
outside_places, settings_of_sharers = outside.outside_places, outside.settings_of_sharers


def semantic_type(urn: str) -> type[SemanticModel] | None:
    """That of the models which the datasets of this one's platform stand for; None if they are tables."""
    match platform_of(urn):
        case "cube":
            from cascade_action.repair.cube.datasets import CubeDataset

            return CubeDataset
        case "looker":
            from cascade_action.repair.lookml.model import LookmlModel

            return LookmlModel
    return None
