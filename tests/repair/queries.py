"""Generates queries over the shop's tables, and runs them in DuckDB before and after a change."""

import random
import re
from collections import Counter

import duckdb

# Few names, used everywhere, so that aliases, columns and new names keep colliding.
TABLES = {"orders": ["id", "a", "b", "c"], "users": ["id", "a", "x"], "tickets": ["id", "b", "n"]}
NAMES = ["a", "b", "c", "n", "x", "z"]
RENAMES = [
    {"a": "z"},
    {"a": "n"},
    {"b": "x"},
    {"id": "z"},
    {"a": "x", "b": "n"},
    {"a": "b", "b": "a"},
    {"c": "z", "a": "c"},
]


class Queries:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self._aliases = 0

    def query(self):
        ctes, relations = [], {f"wh.raw.{name}": columns for name, columns in TABLES.items()}
        for number in range(self.random.randint(0, 2)):
            sql, relations[f"cte{number}"] = self._select(relations, [], 1)
            ctes.append(f"cte{number} as ({sql})")
        sql, columns = self._select(relations, [], 0)
        if self._chance(0.15):
            others = ", ".join(self.random.choices(TABLES["orders"], k=len(columns)))
            sql += f" {self.random.choice(['union all', 'union', 'except'])} select {others} from wh.raw.orders"
        return (f"with {', '.join(ctes)} " if ctes else "") + sql

    def mutated(self, sql, renames):
        """A guess at a patch, as a careless tool might make it: usually wrong, sometimes right."""
        old = self.random.choice(list(renames))
        guesses = [renames[old]] * 4 + [old, f"{renames[old]} as {old}"]
        return re.sub(rf"\b{old}\b", lambda _: self.random.choice(guesses), sql)

    def _select(self, relations, outer, depth):
        source, visible, starred = self._from(relations, depth)
        seen = visible + outer
        where = f" where {self._condition(relations, seen, depth)}" if self._chance(0.5) else ""
        if self._chance(0.2):
            key, alias = self._column(visible), self.random.choice(NAMES)
            name = key.rpartition(".")[2]
            group = self.random.choice([key, name, "1", "all"])
            having = f" having {self.random.choice([alias, f'max({self._column(visible)})'])} > 1" * self._chance(0.4)
            aggregate = f"sum({self._column(visible)}) as {alias}"
            return f"select {key}, {aggregate} from {source}{where} group by {group}{having}", [name, alias]
        items = [self._item(seen, starred) for _ in range(self.random.randint(1, 3))]
        names = [name for _, made in items for name in made]
        sql = f"select {'distinct ' * self._chance(0.1)}{', '.join(text for text, _ in items)} from {source}{where}"
        if self._chance(0.1):
            sql += f" qualify rank() over (order by {self._column(visible + names)}) < 4"
        return sql, names

    def _from(self, relations, depth):
        text, visible, starred = "", [], {}
        for position in range(self.random.choice([1, 1, 2, 2, 3])):
            self._aliases += 1
            alias, name = f"t{self._aliases}", self.random.choice([*relations, "wh.raw.orders"])
            relation, columns = name, relations[name]
            if depth < 1 and self._chance(0.15):
                relation, columns = self._select(relations, [], depth + 1)
                relation = f"({relation})"
            own = [f"{alias}.{column}" for column in columns]
            own = own or [f"{alias}.id"]
            join = self.random.choice(["join", "left join", "right join", "full join"]) if position else ""
            shared = [column for column in columns if any(seen.endswith(f".{column}") for seen in visible)]
            if position and shared and self._chance(0.3):
                text += f" {join} {relation} {alias} using ({self.random.choice(shared)})"
            elif position and shared and self._chance(0.1):
                text += f" natural join {relation} {alias}"
            elif position:
                text += f" {join} {relation} {alias} on {self._column(visible)} = {self._column(own)}"
            else:
                text = f"{relation} {alias}"
            visible += own
            starred[alias] = columns
        return text, visible, starred

    def _item(self, seen, starred):
        column, alias, roll = self._column(seen), self.random.choice(NAMES), self.random.random()
        if roll < 0.2:
            table, columns = self.random.choice(list(starred.items()))
            star = "*" if len(starred) == 1 else f"{table}.*"
            if len(columns) > 1 and self._chance(0.3):
                return f"{star} exclude ({columns[1]})", [name for name in columns if name != columns[1]]
            return star, columns
        if roll < 0.6:
            return column, [column.rpartition(".")[2]]
        return (
            f"{self.random.choice([column, f'{column} + 1', f'coalesce({column}, {self._column(seen)})'])} as {alias}",
            [alias],
        )

    def _condition(self, relations, seen, depth):
        if depth < 2 and self._chance(0.4):
            name = self.random.choice(list(relations))
            inner = self.random.choice(relations[name])
            if self._chance(0.5):
                return f"{self._column(seen)} in (select {inner} from {name})"
            return f"exists (select 1 from {name} where {inner} = {self._column(seen)})"
        return (
            f"{self._column([*seen, *NAMES[:2]])} {self.random.choice(['>', '<>', '<='])} {self.random.randint(1, 4)}"
        )

    def _column(self, columns):
        column = self.random.choice(columns)
        name = column.rpartition(".")[2]
        is_unique = sum(other.endswith(f".{name}") for other in columns) == 1
        return name if self._chance(0.6 if is_unique else 0.1) else column

    def _chance(self, share):
        return self.random.random() < share


class Warehouse:
    def __init__(self, renames=None, drop=None, moved_to=None):
        self._db = duckdb.connect(config={"threads": 1})
        self._db.execute("attach ':memory:' as wh; create schema wh.raw; create schema wh.legacy")
        values = random.Random(0)
        for table, columns in TABLES.items():
            rows = ", ".join(f"({', '.join(values.choice([*'123456', 'null']) for _ in columns)})" for _ in range(9))
            changes = table == "orders"
            self._db.execute(f"create table wh.legacy.{table} as from (values {rows}) t ({', '.join(columns)}) limit 7")
            kept = [
                f"{c} as {(renames or {}).get(c, c) if changes else c}" for c in columns if not (changes and c == drop)
            ]
            self._db.execute(
                f"create table wh.raw.{table} as select {', '.join(kept)} from (values {rows}) t ({', '.join(columns)})"
            )
        if moved_to:
            self._db.execute("create schema wh.landing")
            self._db.execute(f"create table {moved_to} as from wh.raw.orders; drop table wh.raw.orders")

    def rebuild_orders(self, select_list):
        self._db.execute(f"create or replace table wh.raw.orders as select {select_list} from wh.raw.orders")
        return self

    def run(self, sql, without=()):
        """The columns and rows; None if DuckDB refuses the query."""
        try:
            result = self._db.execute(sql)
            names, rows = [column[0] for column in result.description], result.fetchall()
        except duckdb.Error:
            return None
        kept = [index for index, name in enumerate(names) if name not in without]
        return [names[index] for index in kept], Counter(tuple(row[index] for index in kept) for row in rows)
