"""A dbt project under trial, and the sampling of its renames."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from tests.benchmarks.trials.compiler import Compiler, NotCompiled
from tests.benchmarks.trials.manifest import Manifest
from tests.benchmarks.trials.query import NotParsed, Origin, Query
from tests.benchmarks.trials.terms import Rename, Table, word


@dataclass(frozen=True)
class Project:
    folder: Path
    dialect: str
    manifest: Manifest
    compiler: Compiler

    def renames(self, seed):
        """One for each table, in random order: of a random column that a random child of the table names."""
        chance = random.Random(seed)
        tables = [sources for sources in self.manifest.tables() if self.manifest.children(sources)]
        for sources in chance.sample(tables, len(tables)):
            child = chance.choice(sorted(self.manifest.children(sources)))
            if columns := self._named_columns(sources, child):
                yield self.rename(sources, chance.choice(columns))

    def rename(self, sources, column):
        return Rename(self._table(sources), sources, column, f"{column}_v2")

    def _table(self, sources):
        table = exp.to_table(self.compiler.relation(sources[0]).strip(), dialect=self.dialect)
        return Table(table.catalog.lower(), table.db.lower(), table.name.lower())

    def _named_columns(self, sources, child):
        """Those that the child surely reads from the table. If it cannot be read, those of the YAML that it names."""
        try:
            query = Query(self.compiler.branches(child, {})[0], self.dialect, self._table(sources))
        except (NotCompiled, NotParsed):
            declared = {name.lower() for source in sources for name in source["columns"]}
            names = [name for name in declared if word(name).search(self.manifest.nodes[child]["raw_code"])]
        else:
            # ClickHouse's `with 1 as x` defines a value that is written like a column.
            candidates = {each.name for each in query.tree.find_all(exp.Column)}
            candidates -= {each.alias for each in query.tree.find_all(exp.CTE)}
            names = [
                name
                for name in candidates
                if any(read.origin is Origin.TABLE and read.is_certain for read in query.reads(name))
            ]
        return sorted(name for name in names if re.fullmatch(r"[a-z_]\w*", name))
