"""Which of the catalog's tables a name in a migration means. An application's table often has a loaded namesake."""

from collections.abc import Callable, Mapping
from functools import cache

from cascade_action.analysis import Resolver
from cascade_action.check.migrations.file_kinds import is_sql
from cascade_action.config.settings import RepoConfig, matches
from cascade_action.model.schema import Schema
from cascade_action.model.urns import DBT, platform_of
from cascade_action.repair import KnownTable, Reach
from cascade_action.repair.migrations import is_usual_place
from cascade_action.report.words import series
from cascade_action.sql.text import has_word
from cascade_action.util.text import lossy_text

_USUAL_SCHEMAS = ("public", "dbo")


class MigratedTables:
    def __init__(self, repo: RepoConfig, files: Mapping[str, bytes], resolver: Resolver) -> None:
        """`files` are the repository's before the change."""
        self._repo, self._files, self._resolver = repo, files, resolver
        self._fitting = cache(self._find)

    def table(self, name: str) -> KnownTable | None:
        """None unless exactly one fits."""
        return found[0] if len(found := self._fitting(name)) == 1 else None

    def namesakes(self, name: str) -> list[KnownTable]:
        """On any platform. A placeholder in the place of a schema, as in `${schema}.orders`, fits any."""
        known = name.rpartition("}")[2].partition(".")[2] if "${" in name else name
        return [table for table in self._resolver.tables(known) if table.is_table] if known else []

    def dataset(self, name: str) -> str | None:
        table = self.table(name)
        found = table and self._resolver.likeliest(min(table.urns, key=lambda urn: (platform_of(urn) == DBT, urn)))
        return found.urn if found else None

    def doubt(self, name: str) -> str:
        """Why a name that the catalog has does not lead to one table."""
        fitting = self._fitting(name)
        listed = series([f"{each.full_name} on {each.platform}" for each in fitting or self.namesakes(name)])
        if len(fitting) > 1:
            return f"{name} may be {listed}; set `dialect`, `database`, `schema` or `reads` for {self._repo.name}"
        return (
            f"the catalog does not have {name} of {self._repo.name}, but {listed} may be loaded from it"
            if listed and not fitting
            else ""
        )

    def columns(self, name: str) -> Schema | None:
        return (table.columns or None) if (table := self.table(name)) else None

    def identity(self, name: str) -> str:
        if table := self.table(name):
            return table.full_name
        schema, _, own = name.partition(".")
        return own if own and schema in self._default_schemas else name

    def may_exist(self, name: str) -> bool:
        """Whether the catalog or an earlier migration has the name."""
        earlier = (path for path in self._files if is_sql(path) or is_usual_place(path))
        word = name.rpartition(".")[2]
        is_open = "${" in word or bool(self.namesakes(name))
        return is_open or any(has_word(lossy_text(self._files[path]).lower(), word) for path in earlier)

    @property
    def _default_schemas(self) -> tuple[str, ...]:
        return (self._repo.default_schema.lower(),) if self._repo.default_schema else _USUAL_SCHEMAS

    def _find(self, name: str) -> list[KnownTable]:
        repo, parts = self._repo, name.count(".") + 1
        reach = Reach(repo.dialect, (lambda table: _is_among(table, repo.reads)) if repo.reads else None)
        found = [each for each in self.namesakes(name) if not (reach.excludes(each) or reach.is_elsewhere(each))]
        if repo.database and parts < 3:
            # Where names have two parts, as on MySQL, the first is the database.
            database = repo.database.lower()
            found = [
                each
                for each in found
                if (each.name.database or (parts == 1 and each.name.schema)) in (database, False, "")
            ]
        preferences: list[Callable[[KnownTable], bool]] = [
            lambda table: _is_among(table, repo.datasets),
            lambda table: bool(table.columns),
            lambda table: not table.is_built,
            lambda table: parts == 1 and bool(repo.default_schema) and table.name.schema in self._default_schemas,
            # The original before its loaded copy, whose readers are then judged too.
            lambda table: not any(other.urns.intersection(table.upstreams()) for other in found if other != table),
            lambda table: parts == 1 and bool(repo.dialect) and table.name.schema in self._default_schemas,
        ]
        for is_preferred in preferences:
            found = found if len(found) < 2 else list(filter(is_preferred, found)) or found
        return [each for place, each in enumerate(found) if not any(map(each.is_same_as, found[:place]))]


def _is_among(table: KnownTable, globs: tuple[str, ...]) -> bool:
    return any(matches(urn, globs) for urn in table.urns)
