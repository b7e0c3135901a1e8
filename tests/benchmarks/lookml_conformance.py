"""Scores how Cascade resolves LookML, on a checkout of looker-open-source/lookml-conformance.

python -m tests.benchmarks.lookml_conformance CHECKOUT

A view's upstream tables are those of all Looker models together, as Cascade binds it once for all of them.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from cascade_action.repair import Codebase, Settings
from cascade_action.repair.lookml.resolution import Resolution
from cascade_action.repair.lookml.snippets import views_of
from cascade_action.repair.lookml.substitution import Substituter
from cascade_action.sql.analysis.project_binder import BEFORE

FIELDS = ("dimension", "dimension_group", "measure")
UNORDERED = ("fields", "timeframes", "upstream_tables")


def settings_of(node):
    found = {child.key: child.value for child in node.children}
    found["filters"] = [{item.key: item.value} for each in node.all("filters") for item in each.children]
    return found | {
        key: [item.value for each in node.all(key) for item in each.children] for key in ("timeframes", "extends")
    }


def upstream_tables(codebase, key):
    binder = codebase.binder()
    tables = {table for branch in binder.bind(codebase.models[key], BEFORE) for table in branch.tables.values()}
    return {
        name
        for each in tables
        for name in (upstream_tables(codebase, each.model) if each.model else [each.name.dotted])
    }


def described_view(codebase, resolution, view):
    def filled(node):
        pieces = Substituter(resolution, view, codebase.project().target).pieces(node, "")
        return "".join(text for text, _, _ in pieces)

    table, derived = view.node.get("sql_table_name"), view.node.get("derived_table")
    return settings_of(view.node) | {
        "sql_table_name": table and filled(table),
        "derived_table": derived and {child.key: filled(child) for child in derived.children},
        "fields": [field.value for field in view.node.all(*FIELDS)],
        "field_params": {field.value: settings_of(field) for field in view.node.all(*FIELDS)},
        "upstream_tables": upstream_tables(codebase, view.home.key),
    }


def described_explore(explore):
    first, *joins = views_of(explore)
    return settings_of(explore.node) | {
        "view_name": first.view,
        "joins": {e.alias: settings_of(e.block) for e in joins},
    }


def described(project):
    """In the form of a case's `expect`."""
    files = {path.relative_to(project).as_posix(): path.read_bytes() for path in project.rglob("*.lkml")}
    codebase = Codebase(files, Settings("bigquery"), lambda _: [])
    layout, models = next(iter(codebase.models.values())).layout, {}
    for included in (each for each in layout.includes.by_model if each.name.endswith(".model.lkml")):
        resolution = Resolution(layout, included)
        own = [resolution.of(each) for each in layout.declarations if not each.is_refinement and resolution.has(each)]
        models[Path(included.name).name.removesuffix(".model.lkml")] = {
            "views": {
                each.name: described_view(codebase, resolution, each) for each in own if each.home.kind == "view"
            },
            "explores": {each.name: described_explore(each) for each in own if each.home.kind == "explore"},
        }
    return models


def differences(wanted, got, path=()):
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            yield from differences(value, (got or {}).get(key), (*path, key))
    elif normal(wanted, path[-1]) != normal(got, path[-1]):
        yield f"{'.'.join(path)}: expected {wanted!r}, got {got!r}"


def normal(value, key):
    return " ".join(value.split()) if isinstance(value, str) else set(value or ()) if key in UNORDERED else value


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    passed = Counter()
    for path in sorted(parser.parse_args().checkout.glob("cases/*/*/case.json")):
        expect, models = json.loads(path.read_text())["expect"], described(path.parent / "project")
        faults = list(differences(expect["models"], models))
        faults += [
            f"has {name}"
            for name in expect.get("absent_views", ())
            for each in models.values()
            if name in each["views"]
        ]
        passed[not faults] += 1
        for fault in faults:
            print(f"{path.parent.name}: {fault}")
    print(f"{passed[True]} of {passed.total()}")


if __name__ == "__main__":
    main()
