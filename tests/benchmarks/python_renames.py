"""Renames sampled columns that a checkout's Python and `.sql` files read, and judges each patch with a witness.

The witness shares no code with Cascade. It takes strings with `ast`, renders files with Jinja, and has sqlglot's
optimizer say whose each column is. The catalog is what those queries show of their tables. dbt projects are left out.

    python tests/benchmarks/python_renames.py path/to/checkout --dialect bigquery --param dataset_name=crypto

A sample is `wrong` if an edited query means something else, `missed` if a query still reads the old column and its
file is not reported, `person` if anything is reported, and `unjudged` if the witness cannot read an edited query.
"""

import argparse
import ast
import logging
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

import jinja2
import sqlglot
from jinja2.sandbox import SandboxedEnvironment
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import find_all_in_scope, traverse_scope

from cascade_action.model.change import Change, Kind, Strategy, TableChange
from cascade_action.model.schema import Column
from cascade_action.repair import Codebase, KnownTable, Settings, repair, unified_diff
from cascade_action.repair.text_search import TextSearch
from cascade_action.repair.witness import Witness
from cascade_action.sql.production import Production


class Judge:
    def __init__(self, options):
        self.options, self.params = options, dict(each.split("=") for each in options.param)
        self.queries = cache(self._queries)

    def _queries(self, path, data):
        """A tree for each string or file; None if it does not parse."""
        found = []
        for text in self._texts(path, data.decode(errors="replace")):
            sql = re.sub(r"%\(\w+\)s|(?<=\bin )%s", "(0)", text, flags=re.IGNORECASE)
            try:
                trees = sqlglot.parse(re.sub(r"%s\b", "0", sql), self.options.dialect)
                found += [self._as_query(tree) for tree in trees if tree]
            except sqlglot.errors.SqlglotError:
                found.append(None)
        return found

    def _texts(self, path, text):
        if path.endswith(".sql"):
            with suppress(jinja2.TemplateError, TypeError):
                template = SandboxedEnvironment(undefined=jinja2.ChainableUndefined).from_string(text)
                yield template.render(params=self.params, ds="2026-01-02")
            return
        with suppress(SyntaxError):
            nodes = list(ast.walk(ast.parse(text)))
            inner = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
            inner |= {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in (
                node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr) and node not in inner
            ):
                text = "".join(
                    str(p.value) if isinstance(p, ast.Constant) else "0" for p in getattr(node, "values", [node])
                )
                if re.match(r"(?is)(\s|--.*?\n|/\*.*?\*/)*(select|with|insert|update|delete)\s", text):
                    yield re.sub(r"\{\w*\}", "0", text)

    def _as_query(self, tree):
        """An UPDATE or a DELETE as a SELECT of all that it names, since the optimizer has no scope for those."""
        if isinstance(tree, exp.Update | exp.Delete) and isinstance(tree.this, exp.Table):
            for assigned in (each.this for each in tree.expressions if isinstance(each.this, exp.Column)):
                assigned.set("table", exp.to_identifier(tree.this.alias_or_name))
            query = exp.select(*tree.expressions or ["1"]).from_(tree.this)
            using = tree.args.get("using") or []
            for other in [tree.args["from_"].this] if tree.args.get("from_") else using:
                query.append("joins", exp.Join(this=other))
            query.meta["is_write"] = True
            return query.where(tree.args["where"].this) if tree.args.get("where") else query
        return tree

    def name(self, table):
        return f"{table.catalog or self.options.database}.{table.db or self.options.schema}.{table.name}".lower()

    def reads(self, tree):
        """Each column whose table is beyond doubt, with that table."""
        for scope in traverse_scope(tree) if tree else ():
            sources = {name.lower(): source for name, (_, source) in scope.selected_sources.items()}
            aliases = {each.alias.lower() for each in scope.expression.expressions if isinstance(each, exp.Alias)}
            for column in (each for each in scope.columns if each.find_ancestor(exp.Select) is scope.expression):
                only = next(iter(sources)) if len(sources) == 1 and column.name.lower() not in aliases else ""
                source = sources.get(column.table.lower() or only)
                if isinstance(source, exp.Table) and source.name and re.fullmatch(r"[a-z]\w*", column.name.lower()):
                    yield column, self.name(source)

    def meaning(self, tree, columns, table, names):
        """With every column qualified and every output named. `names` are for the columns that an INSERT lists."""
        tree, schema = tree.copy(), {}
        for name in {self.name(each) for each in tree.find_all(exp.Table)} & columns.keys():
            database, own, last = name.rsplit(".", 2)
            schema.setdefault(database, {}).setdefault(own, {})[last] = dict.fromkeys(columns[name], "unknown")
        for each in tree.find_all(exp.Identifier):
            each.set("this", each.name.lower())
            each.set("quoted", False)
        for each in tree.find_all(exp.Column):
            each.set("db", None)
            each.set("catalog", None)
        for written, listed in _written_columns(tree):
            for each in (each for each in listed if self.name(written) == table and each.name.lower() in names):
                each.replace(exp.to_identifier(names[each.name.lower()]))
        place = {"dialect": self.options.dialect, "db": self.options.schema, "catalog": self.options.database}
        lenient = {"validate_qualify_columns": False, "allow_partial_qualification": True, "quote_identifiers": False}
        tree = qualify(tree, schema=schema, **place, **lenient)
        self._by_position(tree, table, columns[table])
        return tree.sql(self.options.dialect, comments=False).lower()

    def _by_position(self, tree, table, own):
        """Calls the columns of the table and of each subquery by their places, as no reader sees their names."""
        scopes = traverse_scope(tree)
        for select in (scope.expression for scope in scopes if isinstance(scope.expression, exp.Select)):
            items = {each.alias: each.this for each in select.expressions if isinstance(each, exp.Alias)}
            for clause in filter(None, map(select.args.get, ("order", "distinct"))):
                for each in [each for each in clause.find_all(exp.Column) if not each.table and each.name in items]:
                    each.replace(items[each.name].copy())
        places = []
        for scope in scopes:
            for column in find_all_in_scope(scope.expression, exp.Column):
                source = _source_of(column, scope)
                if isinstance(source, exp.Table):
                    names = own if self.name(source) == table else []
                else:
                    names = [each.lower() for each in _outputs(source.expression)] if source else []
                if column.name.lower() in names:
                    places.append((column, names.index(column.name.lower())))
        for column, place in places:
            column.set("this", exp.to_identifier(f"_{place}"))
        for select in (each for each in tree.find_all(exp.Select) if _is_nameless(each)):
            select.set("expressions", [each.unalias() for each in select.expressions])
        _unwrap(tree, [f"_{place}" for place in range(len(own))])

    def verdict(self, files, after, reported, columns, table, old, new):
        renamed = columns | {table: [new if each == old else each for each in columns[table]]}
        found = set()
        for path in (path for path in files if after[path] != files[path] or old.encode() in files[path].lower()):
            pairs = list(zip(self.queries(path, files[path]), self.queries(path, after[path]), strict=True))
            if after[path] != files[path] and all(was == now for was, now in pairs):
                found.add(("unjudged", path))
            for was, now in (pair for pair in pairs if any(pair)):
                if was == now and not any(self.name(each) == table for each in was.find_all(exp.Table)):
                    continue
                try:
                    ours = self.meaning(was, columns, table, {old: "it"})
                    is_same = bool(now) and ours == self.meaning(now, renamed, table, {new: "it", old: "gone"})
                except sqlglot.errors.SqlglotError:
                    found |= {("unjudged", path)} if was != now else set()
                    continue
                if not is_same and (was != now or path not in reported):
                    found.add(("wrong" if was != now else "missed", path))
        return found


def _written_columns(tree):
    """Those that an INSERT lists, and those of a WHEN NOT MATCHED BY SOURCE, where only the target has a row."""
    for each in (each for each in tree.find_all(exp.When) if each.args.get("source")):
        yield each.find_ancestor(exp.Merge).this, list(each.find_all(exp.Column))
    for each in tree.find_all(exp.Insert):
        merge = each.find_ancestor(exp.Merge)
        if each.this and each.this.expressions:
            yield merge.this if merge else each.this.this, list(each.this.expressions)


def _unwrap(tree, whole):
    """A subquery that only passes on all of a table's columns is that table."""
    for subquery in list(tree.find_all(exp.Subquery)):
        select = subquery.this
        if {key for key, value in select.args.items() if value} == {"expressions", "from_"}:
            source = select.args["from_"].this
            if (
                isinstance(source, exp.Table)
                and [isinstance(e, exp.Column) and e.name for e in select.selects] == whole
            ):
                source.set("alias", subquery.args.get("alias"))
                subquery.replace(source)


def _source_of(column, scope):
    while scope and column.table not in scope.sources:
        scope = scope.parent
    return scope and scope.sources[column.table]


def _outputs(query):
    """Empty if a star is left, as their places are then not known."""
    return query.named_selects if isinstance(query, exp.Query) and not query.is_star else []


def _is_nameless(select):
    """Whether its columns are taken by their places."""
    while isinstance(select.parent, exp.SetOperation) and select.arg_key == "this":
        select = select.parent
    is_result = select.parent is None or isinstance(select.parent, exp.Create)
    return select.meta.get("is_write") or not (is_result or select.is_star)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--dialect", required=True)
    parser.add_argument("--database", default="wh")
    parser.add_argument("--schema", default="public")
    parser.add_argument("--param", action="append", default=[], help="NAME=VALUE, for the witness's `params`")
    parser.add_argument("--production", action="store_true", help="give those to Cascade too")
    parser.add_argument("--leave-out", default="^$", help="a pattern of paths")
    parser.add_argument("--samples", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--diffs", action="store_true", help="print those that the witness does not confirm")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    judge, root = Judge(options), options.checkout
    projects = [each.parent for each in root.rglob("dbt_project.yml")]
    paths = [
        p for p in sorted(root.rglob("*")) if p.suffix in (".py", ".sql") and not any(map(p.is_relative_to, projects))
    ]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    files = {path: data for path, data in files.items() if not re.search(options.leave_out, path)}
    columns = defaultdict(dict)
    for tree in (tree for item in files.items() for tree in judge.queries(*item)):
        with suppress(sqlglot.errors.SqlglotError):
            for column, table in judge.reads(tree):
                columns[table][column.name.lower()] = None
    columns = {table: list(own) for table, own in columns.items()}
    known = [KnownTable(table, tuple(map(Column, own)), options.dialect) for table, own in columns.items()]
    production = Production(vars=judge.params if options.production else {})
    settings = Settings(options.dialect, options.database, options.schema, production)
    codebase = Codebase(files, settings, lambda name: [t for t in known if f".{t.full_name}".endswith(f".{name}")])
    search, counts, start = TextSearch(files, codebase.owners), Counter(), time.process_time()
    named = [(table, column) for table, own in columns.items() if ".information_schema." not in table for column in own]
    for table, old in random.Random(options.seed).sample(named, min(options.samples, len(named))):
        changes = [TableChange(table, (Change(Kind.RENAME, old, f"{old}_v2"),), platform=options.dialect)]
        patch = repair(codebase, changes, Strategy.BRIDGE)
        searched = Witness(search, "", codebase, changes, patch).leftovers().values()
        left = [*patch.leftovers, *(each for found in searched for each in found)]
        after = files | {edit.path: edit.after for edit in patch.edits}
        faults = judge.verdict(files, after, {each.path for each in left}, columns, table, old, f"{old}_v2")
        kinds = {kind for kind, _ in faults} | ({"person"} if left else set())
        counts.update([*(kinds or ["right"]), *["edited files"] * len(patch.edits), *["leftovers"] * len(left)])
        print(f"{table}.{old}: {len(patch.edits)} files edited", *sorted(faults))
        for each in left[:4]:
            print(f"    {each.path}:{each.line}: {each.reason}")
        if options.diffs:
            print(unified_diff([edit for edit in patch.edits if edit.path in {path for _, path in faults}]), end="")
    print(f"{len(named)} columns; {dict(counts)}; {time.process_time() - start:.0f} s")


if __name__ == "__main__":
    main()
