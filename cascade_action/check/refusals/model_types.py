"""The warehouse's types of a project's columns, as far as its SQL, seeds, contracts and catalog show them."""

import re
from collections.abc import Collection

from cascade_action.check.refusals.side import ProjectSide
from cascade_action.errors import CascadeError
from cascade_action.repair import DEFAULT, Read, Variant
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.sql import limits
from cascade_action.sql.column_types.queries import Tables, TypedColumns, types_of_query
from cascade_action.sql.column_types.values import ColumnType, declared, opaque

# dbt gives a seed's column the first type that all its values are written as.
_SEED_TYPES = {
    "integer": r"[-+]?\d+(\.0*)?",
    "double precision": r"[-+]?[\d.]+(e[-+]?\d+)?",
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d.*",
    "boolean": r"true|false",
    "text": r"(?s).*",
}
_SEED_TYPES_OF = {"bigquery": {"double precision": "float64", "timestamp": "datetime"}}


class ModelTypes:
    def __init__(self, side: ProjectSide, reached: Collection[str]) -> None:
        """`reached` are the nodes of which the catalog may not have the types that the change leaves."""
        self.side = side
        self._reached = reached
        self._dialect = side.revision.dialect
        self._found: dict[str, TypedColumns] = {}
        self._depth = 0

    def column(self, resource: Resource, name: str) -> ColumnType:
        """What its query gives."""
        return self.of(self.side.query_of(resource)).get(name)

    def stored(self, resource: Resource, name: str) -> ColumnType:
        """What its table has."""
        promised = self._promised(resource.id, name)
        known = (each for each in (self.in_catalog(resource, name), promised) if each.name)
        return next(known, None) or self.column(resource, name)

    def in_catalog(self, resource: Resource, name: str) -> ColumnType:
        return declared(self.catalog_types(resource).get(name, ""), self._dialect)

    def catalog_types(self, resource: Resource) -> dict[str, str]:
        columns = self.side.revision.in_catalog(resource.node.table)
        return {column.name.lower(): column.type for column in columns}

    def of(self, key: str) -> TypedColumns:
        if key not in self._found:
            self._found[key] = TypedColumns(rest=key)  # which is all that a cycle sees of it
            if key in self.side.revision.nodes and self._depth < limits.UPSTREAM_DEPTH:
                self._depth += 1
                self._found[key] = self._of_seed(key) if self.side.revision.is_seed(key) else self._of_query(key)
                self._depth -= 1
        return self._found[key]

    def inputs(self, variant: Variant) -> Tables:
        return {name: self._of_input(read) for name, read in variant.reads.items()}

    def _of_query(self, key: str) -> TypedColumns:
        definition = self.side.revision.definition(key)
        if DEFAULT not in definition.variants:
            return TypedColumns(rest=opaque(definition.words).origin)
        variant = definition.variants[DEFAULT]
        return types_of_query(variant.sql, self._dialect, self.inputs(variant), variant.tree)

    def _of_input(self, read: Read) -> TypedColumns:
        if read.node in self._reached and not read.is_this:
            return self.of(read.node)
        columns = []
        for column in read.columns or ():
            name = column.name.lower()
            kind = declared(column.type, self._dialect) if column.type else self._promised(read.node, name)
            if not kind.name:
                kind = self.of(read.node).get(name) if read.node else opaque(read.relation, name, column.type)
            columns.append((name, kind))
        if not columns and read.node and not read.is_this:
            return self.of(read.node)
        return TypedColumns(tuple(columns), "" if columns else read.relation)

    def _promised(self, key: str, name: str) -> ColumnType:
        """By a contract. A view has the types of its query, which need only be like those."""
        model = self.side.enabled(key)
        if model and model.has_contract and model.materialized in ("table", "incremental") and name in model.columns:
            return declared(model.declared_type(name), self._dialect)
        return opaque()

    def _of_seed(self, key: str) -> TypedColumns:
        try:
            seed = self.side.revision.seed(key)
        except CascadeError as error:  # running it reports that
            return TypedColumns(rest=str(error))
        columns = []
        for name, values in seed.columns.items():
            written = {value.strip().lower() for value in values if value}
            kind = next(k for k, pattern in _SEED_TYPES.items() if all(re.fullmatch(pattern, v) for v in written))
            kind = seed.types.get(name) or _SEED_TYPES_OF.get(self._dialect, {}).get(kind, kind)
            columns.append((name, declared(kind, self._dialect)))
        return TypedColumns(tuple(columns))
