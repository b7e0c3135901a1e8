"""What the SQL in a LookML project reads, by `lkml.load` and sqlglot's scopes. It shares no code with Cascade.

It takes all files for one model, and each Liquid `if` once for every position among its arms.
"""

import re
from functools import cache

import lkml
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

FIELDS = ("dimensions", "dimension_groups", "measures", "filters", "parameters")
SAME = "the_column"
ARMS = 4


@cache
def loaded(data):
    return lkml.load(data.decode("utf-8-sig").replace("\r", ""))


class Project:
    def __init__(self, files, values):
        self.files = {path: loaded(data) for path, data in sorted(files.items()) if path.endswith(".lkml")}
        self.constants = {each["name"]: each.get("value", "") for each in self._all("constants")} | values
        self.layers = {}
        for view in sorted(self._all("views"), key=lambda view: view["name"].startswith("+")):
            self.layers.setdefault(view["name"].lstrip("+"), []).append(view)
        self.view = cache(self._view)

    def _all(self, key):
        return [each for file in self.files.values() for each in file.get(key, [])]

    def _view(self, name):
        own = self.layers.get(name, [])
        parents = [self.view(each) for layer in own for names in layer.get("extends__all", []) for each in names]
        view = {"fields": {}}
        for layer in (*parents, *own):
            view |= {key: layer[key] for key in ("sql_table_name", "derived_table") if key in layer}
            fields = {(kind, each["name"]): each for kind in FIELDS for each in layer.get(kind, [])}
            for key, field in layer.get("fields", fields).items():
                view["fields"][key] = view["fields"].get(key, {}) | field
        return view

    def table(self, name):
        """A derived table that only filters a table has that table's columns."""
        view = self.view(name)
        if "derived_table" not in view:
            return view.get("sql_table_name", name)
        whole = re.match(r"select\s+\*\s+from\s+([\w.]+)\s*(?:where\b|$)", view["derived_table"].get("sql", ""), re.I)
        return whole[1] if whole else f"{name}__pdt"

    def queries(self):
        """Each piece of SQL as a query, by where it is."""
        for name, layers in self.layers.items():
            view = self.view(name)
            if "sql" in view.get("derived_table", {}):
                yield (name, "derived table"), self._filled(view["derived_table"]["sql"], name)
            for (kind, field), spec in () if "extension" in layers[0] else view["fields"].items():
                texts = [text for key, text in sorted(spec.items()) if key.startswith("sql")]
                texts += [when["sql"] for when in spec.get("case", {}).get("whens", [])]
                if not texts and kind in FIELDS[:3] and spec.get("type") not in ("count", "distance", "list"):
                    texts = [f"${{TABLE}}.{field}"]
                for number, text in enumerate(texts):
                    sql = f'select f({text}\n) as x from {self.table(name)}\n as "{name}"'
                    yield (name, kind, field, number), self._filled(sql, name)
        for number, explore in enumerate(self._all("explores")):
            first = explore.get("view_name", explore["name"])
            views = {first: explore.get("from", first)}
            views |= {join["name"]: join.get("from", join["name"]) for join in explore.get("joins", [])}
            tables = ", ".join(f'{self.table(view)}\n as "{alias}"' for alias, view in views.items())
            for block in (explore, *explore.get("joins", [])):
                for key in (key for key in block if key.startswith("sql_") and key != "sql_table_name"):
                    if re.search(r"[a-z]\.", re.sub(r"\$\{.*?\}", "", block[key]), re.I) or "${" not in block[key]:
                        sql = f"select 1 from {tables} where {block[key]}"
                        yield ("explore", number, block["name"], key), self._filled(sql, first)
        for group in self._all("datagroups"):
            yield ("datagroup", group["name"]), self._filled(group.get("sql_trigger", "select 1"), "")

    def _filled(self, sql, alias):
        sql = re.sub(r"\$\{(\w+)\.SQL_TABLE_NAME\}", lambda found: self.table(found[1]), sql)
        for _ in range(2):
            sql = re.sub(r"@\{(\w+)\}", lambda found: self.constants.get(found[1], "x"), sql)
        return re.sub(r"\$\{([\w.]+)\}", r"field('\1')", sql.replace("${TABLE}", f'"{alias}"'))


def without_liquid(sql):
    """The SQL with the first arm of each test, with the second, and so on."""
    innermost = re.compile(
        r"\{%-?\s*(?:if|case)\b[^%]*%\}((?:(?!\{%-?\s*(?:if|case)\b).)*?)\{%-?\s*end(?:if|case)\s*-?%\}", re.S
    )
    found = []
    for position in range(ARMS if "{%" in sql else 1):

        def arm(block, position=position):
            arms = [each for each in re.split(r"\{%-?\s*(?:els|when)[^%]*%\}", block[1]) if each.strip()] or [""]
            return arms[min(position, len(arms) - 1)]

        text, count = sql, 1
        while count:
            text, count = innermost.subn(arm, text)
        text = re.sub(r"\{%\s*(?:parameter|date_start|date_end)\b.*?%\}|\{\{.*?\}\}", " 1 ", text, flags=re.S)
        found.append(re.sub(r"\{%.*?%\}", " ", text, flags=re.S))
    return found


def parsed(sql, dialect):
    """None if it does not parse."""
    try:
        return sqlglot.parse_one(re.sub(r'"(\w+)"(?=\.)', r"\1", sql) if dialect == "bigquery" else sql, read=dialect)
    except sqlglot.errors.SqlglotError:
        return None


def name_of(table):
    """`schema.table`, in lower case."""
    return f"{table.db or 'public'}.{table.name}".lower()


def reads(tree):
    """Each column with the stored tables that it may be of, and its SELECT."""
    for scope in traverse_scope(tree):
        for column in (
            each for each in scope.expression.find_all(exp.Column) if each.parent_select is scope.expression
        ):
            around, sources = scope, []
            while around and not sources:
                selected = around.selected_sources.items()
                sources = [source for alias, (_, source) in selected if column.table.lower() in ("", alias.lower())]
                around = around.parent
            yield column, [name_of(each) if isinstance(each, exp.Table) else "" for each in sources], scope.expression


def meaning(sql, dialect, table, names):
    """The SQL with a mark for each column in `names`, which gives its name before the change. None if it fails."""
    for new, old in list(names.items()):
        restoring = rf'\(\s*select\s+\*\s+rename\s*\("?{new}"?\s+as\s+"?{old}"?\)\s+from\s+([\w."]+)\s*\)'
        sql, count = re.subn(restoring, r"\1", sql, flags=re.I)
        names = {old: old} if count else names  # behind that subquery, the table is as it was
    tree = parsed(sql, dialect)
    if tree is None:
        return None
    for column, tables, select in list(reads(tree)):
        name = column.name.lower()
        alias = next((e for e in select.expressions if isinstance(e, exp.Alias) and e.alias.lower() == name), None)
        is_alias = alias is not None and not column.table and column.find_ancestor(exp.Alias) is not alias
        if is_alias and alias.this.name.startswith(SAME):
            column.replace(exp.column(alias.this.name))
        elif name in names and table in tables and not (is_alias and column.find_ancestor(exp.Order)):
            mark = exp.column(f"{SAME}_{names[name]}")
            column.replace(exp.alias_(mark, name) if column.parent is select else mark)
    for union in tree.find_all(exp.SetOperation):  # its right side names nothing
        for item in list(union.expression.find(exp.Select).expressions):
            item.replace(item.unalias())
    return tree.sql(dialect, comments=False).lower().replace('"', "").replace("`", "")
