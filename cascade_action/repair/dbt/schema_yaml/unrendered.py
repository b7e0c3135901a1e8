"""SQL that no model renders: hooks and subqueries in YAML, incremental predicates, generic tests and operations.

It is never edited, as nothing can prove the edit. Where it may read a changed column, a person is told.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from yaml import ScalarNode

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import PROJECT_FILE, Package
from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.readers import candidates, names_in_project, tables_named
from cascade_action.repair.documents import Document, walk
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word, line_at

Problem = tuple[str, CannotTell]  # with its file's path

_VERBS = ("select", "update", "delete")
_STATEMENT = re.compile(rf"\b(?:{'|'.join(_VERBS)})\b", re.IGNORECASE)
_PREDICATES = ("incremental_predicates", "predicates")
_NOT_RUN = ("description", "meta", "unit_tests", "vars")  # a var is bound in the models that use it


def unrendered_readers(inventory: Inventory, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Problem]:
    def names_table(package: Package, text: str) -> bool:
        return any(binder.is_changed_by(diff, table) for table in tables_named(inventory, package, text))

    for path, package, document in _documents(inventory, diff):
        for node in walk(document.root, lambda _, key: key not in _NOT_RUN):
            column = isinstance(node, ScalarNode) and _STATEMENT.search(node.value) and _old_name(node.value, diff)
            if column and names_table(package, node.value):
                yield path, CannotTell(_reason("this SQL", column, diff), node.start_mark.line + 1)
    for path, predicate in _predicates(inventory, binder, diff):
        column = _STATEMENT.search(predicate) and _old_name(predicate, diff)
        if column and names_table(inventory.nodes[path].package, predicate):
            text = inventory.search.text(path)
            line = line_at(text, max(text.find("predicates"), 0))
            yield path, CannotTell(_reason("this predicate", column, diff), line)
    for macro in _naming_macros(inventory, diff):
        is_reader = names_table(macro.file.package, macro.definition.source)
        if is_reader and not inventory.search.using(macro.called_as):
            yield _in_macro(inventory, macro, diff)


def custom_tests(inventory: Inventory, diff: SchemaDiff) -> dict[str, Problem]:
    """The generic tests that name a changed column themselves. That is a problem if the table has one."""
    tests = (macro for macro in _naming_macros(inventory, diff) if macro.name.startswith("test_"))
    return {macro.name.removeprefix("test_"): _in_macro(inventory, macro, diff) for macro in tests}


def _predicates(inventory: Inventory, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[tuple[str, str]]:
    """Those that `config()` sets, each with its model's path. A subquery in one may read any table."""
    paths = inventory.search.using(_PREDICATES)
    for path in sorted(paths and paths & candidates(inventory, diff)):
        with suppress(CannotTell):  # which the engine reports for the model
            for branch in binder.project.models[path].unchecked_branches(binder.warehouse_on(BEFORE), {}):
                for value in filter(None, map(branch.config.get, _PREDICATES)):
                    yield from ((path, str(each)) for each in (value if isinstance(value, list | tuple) else [value]))


def _naming_macros(inventory: Inventory, diff: SchemaDiff) -> Iterator[Macro]:
    for macro in inventory.macros.all:
        if macro.file.package.is_editable and _old_name(macro.definition.source, diff):
            yield macro


def _in_macro(inventory: Inventory, macro: Macro, diff: SchemaDiff) -> Problem:
    text, column = inventory.text(macro.file.path).lower(), _old_name(macro.definition.source, diff)
    line = line_at(text, text.find(column, macro.definition.start))
    return macro.file.path, CannotTell(_reason(f"the macro {macro.name}", column, diff), line)


def _reason(subject: str, column: str, diff: SchemaDiff) -> str:
    return f"{subject} may read {column} of {diff.table}, and is in no model where an edit could be proved"


def _old_name(text: str, diff: SchemaDiff) -> str:
    """A name that is gone and that the text still has; empty if there is none."""
    lower = text.lower()
    lagging = [old for old in diff.successors if not diff.is_followed_in(lower, old)]
    names = (diff.leaf(name) for name in (*lagging, *sorted(diff.drops)))
    return next((name for name in names if has_word(lower, name)), "")


def _documents(inventory: Inventory, diff: SchemaDiff) -> Iterator[tuple[str, Package, Document]]:
    for file, document in inventory.properties.documents(_VERBS, diff.words, names_in_project(inventory, diff)):
        if file.package.is_editable:
            yield file.path, file.package, document
    for package in inventory.layout.packages:
        path = package.folder + PROJECT_FILE
        if package.is_editable and path in inventory.files and _old_name(str(package.settings), diff):
            yield path, package, inventory.properties.project_file(package).document
