"""A small shop for the engine's tests: its tables, its dbt project, and cases as they are kept in `cases/`.

A case is a mapping with these keys; all but the first two are optional.

    name
    files       path to text; `sql` is short for models/model.sql. @orders is short for that source, @@x for ref('x');
                \\@ is an @
    job, cells  short for job.py, and for book.ipynb with these code cells and the language `kernel`
    after       the text of each file that changes; `patched` is short for models/model.sql
    edits       or, for each such file, the [old, new] pairs that give that text
    searched    the places, as "path:line", that only the text search reports in a format's files
    manual      the leftovers, as "path:line: words that the reason holds"
    rename, drop, retype, add, drop_table     the change to `table`; default: user_id to customer_id of wh.raw.orders
    derive      dropped columns, each with its expression
    begins, ends     the two steps of a loader's rename, written like `rename`
    move_to, may_move_to      its new name, for certain or in doubt
    flat        the changed columns that have a dot in their name and are no struct's field
    also        changes to further tables, with the same keys
    dialect, strategy, production, and settings (database, schema)
    tables      columns that replace the shop's; null takes a table out of the catalog. See `known_table`
    plain       true for a folder of SQL with no dbt project
    reads       path to words that the proof's evidence for its table holds
    outputs     the models whose own columns change
"""

import json
import re
from dataclasses import replace
from functools import reduce
from pathlib import Path

import yaml

from cascade_action.detect import retyping
from cascade_action.model.change import Change, Kind, Overlap, Strategy, TableChange
from cascade_action.model.schema import Column
from cascade_action.repair import Codebase, KnownTable, Reach, Settings, repair
from cascade_action.sql.analysis.baseline import baseline_of
from cascade_action.sql.production import Production
from cascade_action.sql.proof import AllowedChanges, Disproved, prove
from cascade_action.sql.schema_diff import diff_of

MODEL = "models/model.sql"
ORDERS = "wh.raw.orders"
TABLES = {
    ORDERS: "order_id:int user_id:int status:text amount:int coupon:text ordered_at:timestamp",
    "wh.raw.users": "user_id:int name:text country:text referrer_id:int",
    "wh.raw.payments": "payment_id:int order_id:int user_id:int method:text",
    "wh.raw.tickets": "ticket_id:int order_id:int customer_id:int topic:text",
    "wh.legacy.orders": "order_id:int user_id:int amount:int",
}
PROJECT = {
    "dbt_project.yml": "name: shop\n",
    "models/sources.yml": """sources:
  - name: shop
    database: wh
    schema: raw
    tables: [{name: orders}, {name: users}, {name: payments}, {name: tickets}]
  - {name: old_shop, database: wh, schema: legacy, tables: [{name: orders}]}
  - {name: shop_alias, database: wh, schema: raw, tables: [{name: purchases, identifier: orders}]}
""",
    "macros/helpers.sql": """{% macro hashed(column) %}md5(cast({{ column }} as varchar)){% endmacro %}
{% macro or_zero(column) %}coalesce({{ column }}, 0) as {{ column }}{% endmacro %}
{% macro is_known_user() %}user_id in (10, 11){% endmacro %}
{% macro shop_table(name) %}{{ source('shop', name) }}{% endmacro %}
{% macro latest_per(relation, key, order_by) %}
select * from {{ relation }} qualify row_number() over (partition by {{ key }} order by {{ order_by }} desc) = 1
{% endmacro %}
""",
}


def columns(text):
    return tuple(Column(*word.split(":", 1)) for word in text.split())


def lookup(tables=None):
    known = [known_table(name, spec) for name, spec in (TABLES | (tables or {})).items() if spec]
    return lambda name: [table for table in known if f".{table.full_name}".endswith(f".{name}")]


def known_table(key, spec):
    """From `name` or `platform:name`, and its columns or a mapping with the keys read here."""
    platform, _, name = key.rpartition(":")
    spec = spec if isinstance(spec, dict) else {"columns": spec}
    ids = frozenset(spec.get("ids", ()))
    return KnownTable(
        name,
        columns(spec.get("columns", TABLES[ORDERS])),
        platform,
        spec.get("instance", ""),
        urns=frozenset([key]),
        ids=ids,
        is_built=any(not each.startswith("source.") for each in ids),
        is_sharded=spec.get("is_sharded"),
        upstreams=lambda: spec.get("upstreams", ()),
    )


def expanded(text):
    text = re.sub(r"@@(\w+)", r"{{ ref('\1') }}", text)
    return re.sub(r"(?<!\\)@(\w+)", r"{{ source('shop', '\1') }}", text).replace("\\@", "@")


def project(files, dialect="duckdb", tables=None, plain=False, **settings):
    texts = ({} if plain else PROJECT) | ({MODEL: files} if isinstance(files, str) else files)
    encoded = {path: text if isinstance(text, bytes) else expanded(text).encode() for path, text in texts.items()}
    return Codebase(encoded, Settings(dialect, **settings), lookup(tables))


def table_change(spec, tables=None):
    platform, _, table = spec.get("table", ORDERS).rpartition(":")
    types = {column.name: column.type for known in lookup(tables)(table) for column in known.columns}
    changes = [Change(Kind.RENAME, old, new) for old, new in spec.get("rename", {}).items()]
    changes += [Change(Kind.DROP, name) for name in spec.get("drop", ())]
    changes += [Change(Kind.DROP, name, expression=text) for name, text in spec.get("derive", {}).items()]
    changes += [Change(Kind.RENAME, *pair, overlap=step) for step in Overlap for pair in spec.get(step, {}).items()]
    changes += [Change(Kind.ADD, name) for name in spec.get("add", ())]
    if moved := spec.get("move_to") or spec.get("may_move_to"):
        changes.append(Change(Kind.MOVE_TABLE, to=moved, certain="move_to" in spec))
    changes += [Change(Kind.DROP_TABLE)] * bool(spec.get("drop_table"))
    changes += [
        Change(Kind.RETYPE, name, to, was=types[name], retyping=retyping(types[name], to))
        for name, to in spec.get("retype", {}).items()
    ]
    changes = [replace(change, flat=change.column in spec.get("flat", ())) for change in changes]
    return TableChange(table, tuple(changes) or (Change(Kind.RENAME, "user_id", "customer_id"),), platform=platform)


def repaired(files, strategy="bridge", suggest=None, **options):
    """The patch for the usual rename."""
    return repair(project(files, **options), [table_change({})], Strategy(strategy), suggest)


def objection(original, patched, change=None, **options):
    """What the prover alone has against a patch; empty if it is proved."""
    whole, change = project(original, **options), table_change(change or {})
    binder = whole.binder(diffs=[diff_of(change, whole.binder().shape_named(change.table))])
    try:
        prove(binder, baseline_of(binder, whole.models[MODEL]), {MODEL: expanded(patched)}, AllowedChanges(drops=True))
    except Disproved as disproved:
        return disproved.reason
    return ""


def texts(patch):
    return {edit.path: edit.after.decode() for edit in patch.edits}


def notebook(cells, language="python"):
    """As Jupyter saves one. The first cell's source begins on line 6."""
    cells = [
        {"cell_type": "code", "source": each.splitlines(True), "metadata": {}, "execution_count": None, "outputs": []}
        for each in cells
    ]
    whole = {"cells": cells, "metadata": {"language_info": {"name": language}}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=1).replace("\\\\@", "\\@")


class Case:
    def __init__(self, spec):
        self.spec = spec
        files = spec.get("files", {}) | ({MODEL: spec["sql"]} if "sql" in spec else {})
        files |= {"job.py": spec["job"]} if "job" in spec else {}
        files |= {"book.ipynb": notebook(spec["cells"], spec.get("kernel", "python"))} if "cells" in spec else {}
        after = spec.get("after", {}) | ({MODEL: spec["patched"]} if "patched" in spec else {})
        for path, pairs in spec.get("edits", {}).items():
            after[path] = reduce(lambda text, pair: text.replace(*pair), pairs, files[path])
        self.after = {path: expanded(text) for path, text in after.items()}
        dialect = spec.get("dialect", "duckdb")
        settings = spec.get("settings", {}) | {"production": Production(**spec.get("production", {}))}
        self.project = project(files, dialect, spec.get("tables"), spec.get("plain"), reach=Reach(dialect), **settings)
        self.changes = [table_change(each, spec.get("tables")) for each in (spec, *spec.get("also", ()))]
        self.strategy = Strategy(spec.get("strategy", "bridge"))


def case_specs():
    for path in sorted((Path(__file__).parent / "cases").glob("*.yml")):
        for spec in yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader):
            yield spec | {"name": f"{path.stem}/{spec['name']}"}
