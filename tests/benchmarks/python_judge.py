"""The witness of `python_renames.py`. It imports nothing of Cascade.

It takes strings with `ast`, renders files with Jinja, and has sqlglot's optimizer say whose each column is.
"""

import ast
import re
from contextlib import suppress
from functools import cache

import jinja2
import sqlglot
from jinja2.sandbox import SandboxedEnvironment
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import find_all_in_scope, traverse_scope

HOLE = "\0"


class _Hole(jinja2.ChainableUndefined):
    def __str__(self):
        return HOLE


class Sampler:
    """Finds the columns to rename in plain queries. A value that it lacks is 0 in Python, and empty in Jinja."""

    statements = "select|with|insert|update|delete"
    undefined = jinja2.ChainableUndefined

    def __init__(self, options):
        self.options, self.params = options, dict(each.split("=") for each in options.param)
        self.queries = cache(self._queries)

    def field(self, name):
        return "0"

    def _queries(self, path, data):
        """A tree for each string or file; None if it does not parse."""
        found = []
        for text in self._texts(path, data.decode(errors="replace")):
            sql = re.sub(rf"(?<=[\w.`]){HOLE}|{HOLE}(?=[\w.`])", "not_known", text).replace(HOLE, "0")
            sql = re.sub(r"%\(\w+\)s|(?<=\bin )%s", "(0)", sql, flags=re.IGNORECASE)
            try:
                trees = sqlglot.parse(re.sub(r"%s\b", "0", sql), self.options.dialect)
                found += [self._as_query(tree) for tree in trees if tree]
            except sqlglot.errors.SqlglotError:
                found.append(None)
        return found

    def _texts(self, path, text):
        if path.endswith(".sql"):
            with suppress(jinja2.TemplateError, TypeError):
                template = SandboxedEnvironment(undefined=self.undefined).from_string(text)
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
                    str(part.value) if isinstance(part, ast.Constant) else self.field(ast.unparse(part.value))
                    for part in getattr(node, "values", [node])
                )
                if re.match(rf"(?is)(\s|--.*?\n|/\*.*?\*/)*({self.statements})\s", text):
                    yield re.sub(r"\{(\w*)\}", lambda found: self.field(found[1]), text)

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


class Judge(Sampler):
    """Also reads CREATE and MERGE, and gives `--param` to Python's fields. A name with a hole is no known table."""

    statements = f"{Sampler.statements}|create|merge"
    undefined = _Hole

    def field(self, name):
        return self.params.get(name, HOLE)

    def tables(self, files):
        trees = (tree for item in files.items() for tree in self.queries(*item) if tree)
        return {self.name(each) for tree in trees for each in tree.find_all(exp.Table)}

    def completed(self, columns, files):
        """The tables with those further columns that it sees read or written. A table that lacks one is ruled out."""
        found = {table: dict.fromkeys(own) for table, own in columns.items()}
        for tree in (tree for item in files.items() for tree in self.queries(*item) if tree):
            named = [(each, self.name(table)) for table, listed in _written_columns(tree) for each in listed]
            with suppress(sqlglot.errors.SqlglotError):
                named += self.reads(tree)
            for column, table in named:
                found.get(table, {}).setdefault(column.name.lower())
        return {table: list(own) for table, own in found.items()}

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
        _qualify_unnested(tree)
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
        found, word = set(), table.rpartition(".")[2].encode()
        for path in (path for path in files if after[path] != files[path] or word in files[path].lower()):
            pairs = list(zip(self.queries(path, files[path]), self.queries(path, after[path]), strict=True))
            if after[path] != files[path] and all(was == now for was, now in pairs):
                found.add(("unjudged", path))
            for was, now in (pair for pair in pairs if any(pair)):
                if was == now and path.endswith(".sql") and _is_definition(was):
                    continue  # it may be a dump of the old schema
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


def _is_definition(tree):
    return isinstance(tree, exp.Create) and isinstance(tree.this, exp.Schema) and not tree.expression


def _qualify_unnested(tree):
    """The first UNNEST after a query's only table can take nothing but that table's columns; later ones, its items."""
    for select in tree.find_all(exp.Select):
        source = select.args["from_"].this if select.args.get("from_") else None
        joined = [join.this for join in select.args.get("joins", ())]
        is_alone = isinstance(source, exp.Table) and all(isinstance(each, exp.Unnest) for each in joined)
        items = set()
        for unnest in joined if is_alone and not _may_be_correlated(select) else ():
            for column in (each for each in unnest.find_all(exp.Column) if not each.table and each.name not in items):
                column.set("table", exp.to_identifier(source.alias_or_name))
            items.update(unnest.alias_column_names)


def _may_be_correlated(select):
    return isinstance(select.find_ancestor(exp.Select, exp.CTE), exp.Select)


def _written_columns(tree):
    """Those that CREATE TABLE or INSERT lists, and those of WHEN NOT MATCHED BY SOURCE, which are the target's."""
    if _is_definition(tree):
        yield tree.this.this, [each.this for each in tree.this.expressions if isinstance(each, exp.ColumnDef)]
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
