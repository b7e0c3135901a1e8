"""What a codebase's models read and give, remembered for the many changes that may reach one model."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache

from cascade_action.model.patch import Reading
from cascade_action.repair.codebase import Codebase, joint_reading, read_watched
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import watching
from cascade_action.util.groups import grouped

_MANY_INPUTS = 8


class ModelReadings:
    """Columns are given in order, and none means the whole table."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase, self._unchanged = codebase, codebase.unchanged
        self.outputs = cache(codebase.outputs)
        self.of_table = cache(self._read_table)
        self.of_input = cache(self._read_input)
        self._inputs = cache(self._find_inputs)
        self._of_all = cache(self._read_all)

    def _read_table(self, key: str, table: str, columns: tuple[str, ...]) -> Reading:
        return self._codebase.read(key, {table: columns})

    def _read_input(self, key: str, input_key: str, columns: tuple[str, ...]) -> Reading | None:
        """How a model uses one that it refers to, even an ephemeral one, which has no name. None if it does not.

        One with many inputs is read for all at once, or a rename in 300 tables would bind their union 300 times.
        """
        inputs = self._inputs(key)
        if input_key not in inputs:
            return None
        joint = self._of_all(key, columns) if columns and len(inputs) >= _MANY_INPUTS else {}
        return joint.get(input_key) or self._read(key, [input_key], columns)

    def _find_inputs(self, key: str) -> dict[str, Table]:
        """By the keys of their models. A script's other tables are left out, since its relation does not name them."""
        models, read_by = self._codebase.models, self._unchanged.matcher.tables_read_by
        tables = (table for model in self._codebase.models_at(key) for table in read_by(model) or ())
        return {each.model: each for each in tables if each.model and each == models[each.model].table}

    def _read_all(self, key: str, columns: tuple[str, ...]) -> dict[str, Reading]:
        """By input. Empty if anything is in doubt, since the doubt may concern only some of them."""
        having = [each for each, table in sorted(self._inputs(key).items()) if self._has(table, columns)]
        relations = {self._codebase.models[each].relation: each for each in having}
        reading = self._read(key, having, columns) if 1 < len(having) == len(relations) else None
        if reading is None or reading.doubt:
            return {}
        uses = grouped((use.table, use) for use in reading.uses)
        return {each: replace(reading, uses=tuple(uses.get(relation, ()))) for relation, each in relations.items()}

    def _has(self, table: Table, columns: Collection[str]) -> bool:
        return {column.name.lower() for column in self._unchanged.shape(table).columns}.issuperset(columns)

    def _read(self, key: str, inputs: Iterable[str], columns: tuple[str, ...]) -> Reading:
        models, binder = self._codebase.models, self._codebase.watcher()
        tables = ((models[each].relation, self._inputs(key)[each]) for each in inputs)
        diffs = [replace(watching(name, columns, self._unchanged.shape(table)), built=table) for name, table in tables]
        binder.propagate((), diffs)
        whole = () if columns else [diff.table for diff in diffs]
        return joint_reading([read_watched(binder, model, whole) for model in self._codebase.models_at(key)])
