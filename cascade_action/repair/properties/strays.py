"""SQL that no model renders: hooks and subqueries in YAML, generic tests and operations.

It is never edited, as nothing can prove the edit. Where it may read a changed column, a person is told.
"""

import re
from collections.abc import Iterator

from yaml import Node, ScalarNode

from cascade_action.repair import limits
from cascade_action.repair.analysis.readers import names_in_project, names_table
from cascade_action.repair.analysis.shift import Shift
from cascade_action.repair.analysis.world import World
from cascade_action.repair.contents.layout import PROJECT_FILE, Package
from cascade_action.repair.contents.macros import Macro
from cascade_action.repair.contents.search import has_taken, has_word
from cascade_action.repair.documents import Document, items, line_at, pairs, text_of
from cascade_action.repair.limits import CannotTell

Problem = tuple[str, CannotTell]  # with its file's path

_VERBS = ("select", "update", "delete")
_STATEMENT = re.compile(rf"\b(?:{'|'.join(_VERBS)})\b", re.IGNORECASE)
_NOT_RUN = ("description", "meta", "unit_tests", "vars")  # a var is bound in the models that use it


def strays(world: World, shift: Shift) -> Iterator[Problem]:
    for path, package, document in _documents(world, shift):
        for node in _scalars(document.root):
            column = _STATEMENT.search(node.value) and _old_name(node.value, shift)
            if column and names_table(world, package, node.value, shift):
                yield path, CannotTell(_reason("this SQL", column, shift), node.start_mark.line + 1)
    for macro in _naming_macros(world, shift):
        is_reader = names_table(world, macro.file.package, macro.definition.source, shift)
        if is_reader and not world.inventory.search.using(macro.called_as):
            yield _in_macro(world, macro, shift)


def custom_tests(world: World, shift: Shift) -> dict[str, Problem]:
    """The generic tests that name a changed column themselves. That is a problem if the table has one."""
    tests = (macro for macro in _naming_macros(world, shift) if macro.name.startswith("test_"))
    return {macro.name.removeprefix("test_"): _in_macro(world, macro, shift) for macro in tests}


def _naming_macros(world: World, shift: Shift) -> Iterator[Macro]:
    for macro in world.inventory.macros.all:
        if macro.file.package and macro.file.package.is_editable and _old_name(macro.definition.source, shift):
            yield macro


def _in_macro(world: World, macro: Macro, shift: Shift) -> Problem:
    text, column = world.inventory.text(macro.file.path).lower(), _old_name(macro.definition.source, shift)
    line = line_at(text, text.find(column, macro.definition.start))
    return macro.file.path, CannotTell(_reason(f"the macro {macro.name}", column, shift), line)


def _reason(subject: str, column: str, shift: Shift) -> str:
    return f"{subject} may read {column} of {shift.table}, and is in no model where an edit could be proved"


def _old_name(text: str, shift: Shift) -> str:
    """A name that is gone and that the text still has; empty if there is none."""
    lower = text.lower()
    lagging = [old for old, new in shift.renames.items() if not has_taken(lower, old, new)]
    names = (name.rpartition(".")[2] for name in (*lagging, *sorted(shift.drops)))
    return next((name for name in names if has_word(lower, name)), "")


def _documents(world: World, shift: Shift) -> Iterator[tuple[str, Package | None, Document]]:
    inventory = world.inventory
    for file, document in inventory.properties.documents(_VERBS, shift.words, names_in_project(world, shift)):
        if file.package and file.package.is_editable:
            yield file.path, file.package, document
    for package in inventory.layout.packages:
        path = package.folder + PROJECT_FILE
        if package.is_editable and path in inventory.files and _old_name(str(package.settings), shift):
            yield path, package, Document(text_of(inventory.files[path], limits.YAML_BYTES))


def _scalars(root: Node | None) -> Iterator[ScalarNode]:
    pending, seen = [root], set()
    for node in pending:
        if id(node) not in seen:
            seen.add(id(node))
            pending += items(node) + [value for key, value in pairs(node) if key.value not in _NOT_RUN]
            if isinstance(node, ScalarNode):
                yield node
