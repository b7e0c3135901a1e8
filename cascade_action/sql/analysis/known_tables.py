"""What a catalog knows of a table, and which of its tables one repository's SQL can reach."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from cascade_action.model.schema import Schema
from cascade_action.sql.dialects import dialect_for, dialect_of
from cascade_action.sql.names import Name
from cascade_action.util.lazy import cached_property

# DataHub's platforms whose datasets are models or extracts of a tool, which no SQL names.
_NOT_TABLES = frozenset(
    {"cube", "domo", "grafana", "hex", "lightdash", "looker", "metabase", "microstrategy", "mode", "omni", "powerbi"}
    | {"preset", "qlik-sense", "quicksight", "redash", "sac", "sigma", "superset", "tableau", "thoughtspot"}
)
# Their names are `schema.table`, so a third part is a platform instance.
_TWO_LEVELS = frozenset({"athena", "clickhouse", "glue", "hive", "mariadb", "mysql", "teradata"})
# Engines and stores that show the same files through a metastore.
_LAKE = frozenset({"athena", "databricks", "delta-lake", "glue", "hive", "hudi", "iceberg", "presto", "spark", "trino"})
# A loader copies from these into a warehouse, often under the same name.
_NOT_SQL = frozenset({"abs", "cassandra", "dynamodb", "elasticsearch", "gcs", "kafka", "mongodb", "pulsar", "s3"})
_READ_ANY_PLATFORM = ("athena", "duckdb", "trino")


@dataclass(frozen=True)
class KnownTable:
    full_name: str  # as the catalog spells it, in lower case and with any platform instance
    columns: Schema = ()
    platform: str = ""
    instance: str = ""
    urns: frozenset[str] = frozenset()  # its own and its siblings'
    ids: frozenset[str] = frozenset()  # as in `Table`
    is_built: bool = False  # one of those ids is a model's, and not a source's
    is_semantic_model: bool = False
    is_sharded: bool | None = None  # None if the catalog does not say
    upstreams: Callable[[], Collection[str]] = field(default=frozenset, compare=False)  # URNs; read only on demand

    @cached_property
    def name(self) -> Name:
        """As SQL would write it."""
        name = Name.of(self.name_in_instance)
        return name._replace(database="") if self.platform in _TWO_LEVELS else name

    @property
    def name_in_instance(self) -> str:
        return self.full_name.removeprefix(f"{self.instance.lower()}.")

    @property
    def is_table(self) -> bool:
        return not self.is_semantic_model and self.platform not in _NOT_TABLES

    @property
    def has_known_platform(self) -> bool:
        """Whether Cascade knows its platform. If not, `dialect` may be only the nearest: `postgres` for Vertica."""
        return bool(dialect_of(self.platform)) or self.platform in _LAKE | _NOT_SQL

    @property
    def is_in_metastore(self) -> bool:
        """Whether it is a lake's table with no database, which any engine may show in a database of any name."""
        return self.platform in _LAKE and not self.name.database

    def is_same_as(self, other: "KnownTable") -> bool:
        """Whether both are one table, also as another engine shows it or in another environment."""
        if self.urns & other.urns:
            return True
        if self.platform == other.platform or not {self.platform, other.platform}.isdisjoint(("", "dbt")):
            # dbt's ingestion may lack the warehouse's platform instance, and then adds an empty dataset without it.
            is_description = any(each.ids and (each.platform == "dbt" or not each.columns) for each in (self, other))
            return self.name == other.name if is_description else self.full_name == other.full_name
        return {self.platform, other.platform} <= _LAKE and self.name.agrees_with(other.name)


TableLookup = Callable[[str], Sequence[KnownTable]]  # the tables whose names end with these dotted parts


@dataclass(frozen=True)
class Reach:
    """What the repository's settings say about the tables that its SQL can read."""

    dialect: str | None = None  # only one that is configured
    lists: Callable[[KnownTable], bool] | None = None  # its `reads`, if it has any

    def excludes(self, table: KnownTable) -> bool:
        return not table.is_table or bool(self.lists and table.urns and not self.lists(table))

    def renames_database(self, table: KnownTable) -> bool:
        """Whether SQL reaches the table through a connector, which has a name of its own for the database."""
        return self.dialect in ("athena", "trino") and table.platform not in (*_LAKE, "", "dbt")

    def is_elsewhere(self, table: KnownTable) -> bool:
        """Whether the table is on a platform that this warehouse does not usually read."""
        if table.platform in _NOT_SQL:
            return not self.lists
        if self.lists or not self.dialect or table.platform in ("", "dbt") or self.dialect in _READ_ANY_PLATFORM:
            return False
        if dialect_of(table.platform) and dialect_for(table.platform).grammar == dialect_for(self.dialect).grammar:
            return False
        return table.platform not in _LAKE or self.dialect not in (*_LAKE, "redshift")
