"""SQL that no model renders: hooks and subqueries in YAML, generic tests and operations.

It is never edited, as nothing can prove the edit. Where it may read a changed column, a person is told.
"""

import re
from collections.abc import Iterator

from yaml import Node, ScalarNode

from cascade_action.repair.analysis.project_binder import ProjectBinder
from cascade_action.repair.analysis.readers import names_in_project, names_table
from cascade_action.repair.dbt.project.layout import PROJECT_FILE, Package
from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.project.search import has_taken, has_word
from cascade_action.repair.documents import Document, items, line_at, pairs, text_of
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff

Problem = tuple[str, CannotTell]  # with its file's path

_VERBS = ("select", "update", "delete")
_STATEMENT = re.compile(rf"\b(?:{'|'.join(_VERBS)})\b", re.IGNORECASE)
_NOT_RUN = ("description", "meta", "unit_tests", "vars")  # a var is bound in the models that use it


def strays(binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Problem]:
    for path, package, document in _documents(binder, diff):
        for node in _scalars(document.root):
            column = _STATEMENT.search(node.value) and _old_name(node.value, diff)
            if column and names_table(binder, package, node.value, diff):
                yield path, CannotTell(_reason("this SQL", column, diff), node.start_mark.line + 1)
    for macro in _naming_macros(binder, diff):
        is_reader = names_table(binder, macro.file.package, macro.definition.source, diff)
        if is_reader and not binder.inventory.search.using(macro.called_as):
            yield _in_macro(binder, macro, diff)


def custom_tests(binder: ProjectBinder, diff: SchemaDiff) -> dict[str, Problem]:
    """The generic tests that name a changed column themselves. That is a problem if the table has one."""
    tests = (macro for macro in _naming_macros(binder, diff) if macro.name.startswith("test_"))
    return {macro.name.removeprefix("test_"): _in_macro(binder, macro, diff) for macro in tests}


def _naming_macros(binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Macro]:
    for macro in binder.inventory.macros.all:
        if macro.file.package and macro.file.package.is_editable and _old_name(macro.definition.source, diff):
            yield macro


def _in_macro(binder: ProjectBinder, macro: Macro, diff: SchemaDiff) -> Problem:
    text, column = binder.inventory.text(macro.file.path).lower(), _old_name(macro.definition.source, diff)
    line = line_at(text, text.find(column, macro.definition.start))
    return macro.file.path, CannotTell(_reason(f"the macro {macro.name}", column, diff), line)


def _reason(subject: str, column: str, diff: SchemaDiff) -> str:
    return f"{subject} may read {column} of {diff.table}, and is in no model where an edit could be proved"


def _old_name(text: str, diff: SchemaDiff) -> str:
    """A name that is gone and that the text still has; empty if there is none."""
    lower = text.lower()
    lagging = [old for old, new in diff.renames.items() if not has_taken(lower, old, new)]
    names = (name.rpartition(".")[2] for name in (*lagging, *sorted(diff.drops)))
    return next((name for name in names if has_word(lower, name)), "")


def _documents(binder: ProjectBinder, diff: SchemaDiff) -> Iterator[tuple[str, Package | None, Document]]:
    inventory = binder.inventory
    for file, document in inventory.properties.documents(_VERBS, diff.words, names_in_project(binder, diff)):
        if file.package and file.package.is_editable:
            yield file.path, file.package, document
    for package in inventory.layout.packages:
        path = package.folder + PROJECT_FILE
        if package.is_editable and path in inventory.files and _old_name(str(package.settings), diff):
            yield path, package, Document(text_of(inventory.files[path], limits.YAML_BYTES))


def _scalars(root: Node | None) -> Iterator[ScalarNode]:
    pending, seen = [root], set()
    for node in pending:
        if id(node) not in seen:
            seen.add(id(node))
            pending += items(node) + [value for key, value in pairs(node) if key.value not in _NOT_RUN]
            if isinstance(node, ScalarNode):
                yield node
