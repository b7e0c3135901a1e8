"""Narrows many changes down to those that a table could have, so that the resolver is not asked about every pair."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cascade_action.sql.analysis.name_resolver import NameResolver
from cascade_action.sql.names import Table, is_known
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.util.lazy import cached_property

_PLAIN_START = re.compile(r"[^*?\[]*")


class DiffIndex:
    def __init__(self, resolver: NameResolver, diffs: Sequence[SchemaDiff]) -> None:
        self._resolver = resolver
        self._diffs = diffs
        self._by_name: dict[str, list[int]] = defaultdict(list)  # the positions of the diffs, by table
        self._always: list[int] = []
        for position, diff in enumerate(diffs):
            name = diff.name.table
            self._by_name[name].append(position)
            if diff.built or not is_known(name):
                self._always.append(position)

    def possible_for(self, table: Table) -> Sequence[SchemaDiff]:
        """The diffs that the table could have, in order: those with the last part of its name, or one of its ids.

        Only a name with a hole or a dot in it, or another project's model, can be a table of any name.
        """
        names = (*table.names, *table.possible_names)
        is_plain = all(is_known(name.table) and "." not in "".join(name) for name in names)
        if len(self._diffs) < 2 or table.is_built_elsewhere or not is_plain:
            return self._diffs
        by_name = (position for name in names for position in self._by_name.get(name.table, ()))
        return [self._diffs[position] for position in sorted({*self._always, *by_name, *self._by_id(table)})]

    def _by_id(self, table: Table) -> Iterator[int]:
        for start in (found[0] for glob in table.ids if (found := _PLAIN_START.match(glob))):
            index = bisect_left(self._ids, (start,))
            while index < len(self._ids) and self._ids[index][0].startswith(start):
                yield self._ids[index][1]
                index += 1

    @cached_property
    def _ids(self) -> list[tuple[str, int]]:
        given = ((position, diff) for position, diff in enumerate(self._diffs) if not diff.built)
        known = ((position, self._resolver.changed_table(d.table, d.platform, d.ids)) for position, d in given)
        return sorted((each, position) for position, table in known for each in table.ids)
