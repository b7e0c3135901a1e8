"""The project before and after a change."""

from collections.abc import Collection, Sequence

from cascade_action.check.earlier_tables import EarlierTable
from cascade_action.check.revision import Revision
from cascade_action.repair import BranchKey, Read, Variant
from cascade_action.sql.execution.query import Query, matching_name
from cascade_action.sql.execution.sandbox import CannotRun
from cascade_action.util.lazy import cached_property


class Sides:
    def __init__(self, base: Revision, head: Revision, earlier: Sequence[EarlierTable] = ()) -> None:
        """The base sees the tables in `earlier` as they were."""
        self.base, self.head, self.earlier = base, head, earlier
        self._by_name = {name: each for each in earlier for name in (each.name, each.now.full_name)}
        self._queries: dict[str, Query | CannotRun] = {}  # by their SQL, most of which is the same on both sides

    def earlier_table(self, relation: str) -> EarlierTable | None:
        return self._by_name.get(matching_name(relation, self._by_name) or "")

    def parsed(self, side: Revision, key: str, branch: BranchKey) -> tuple[Query, dict[str, Read]]:
        """A node's query, and what it reads under each name. Raises `CannotRun` if it has none."""
        definition = side.definition(key)
        if definition.doubt:
            raise CannotRun(definition.doubt)
        variant = definition.variants[branch]
        if isinstance(query := self._query(variant), CannotRun):
            raise query
        return query, {name: variant.reads.get(name) or Read(name, "", None) for name in query.tables}

    @cached_property
    def derivations(self) -> list[Query]:
        """The expressions that give the incidents' old columns from their new ones."""
        expressions = (change.expression for each in self.earlier for change in each.given.changes)
        return [Query(f"select {each}", self.base.dialect) for each in expressions if each]

    def with_passing_on(self, keys: Collection[str]) -> set[str]:
        """These nodes, and those above them that pass an incident's change on through `*`."""
        found, pending = set(keys), [key for key in keys if self.earlier and key in self.base.nodes]
        for key in pending:
            reads = (read for variant in self.base.definition(key).variants.values() for read in variant.reads.values())
            for node in {read.node for read in reads if read.node in self.head.nodes} - found:
                if self.base.column_names(node) != self.head.column_names(node):
                    found.add(node)
                    pending.append(node)
        return found

    def _query(self, variant: Variant) -> Query | CannotRun:
        if variant.sql not in self._queries:
            try:
                self._queries[variant.sql] = Query(variant.sql, self.base.dialect, variant.tree)
            except CannotRun as reason:
                self._queries[variant.sql] = reason
        return self._queries[variant.sql]
