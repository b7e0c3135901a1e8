"""The operations of new Django migrations. A table's name comes from the project's earlier ones, so all are read."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.django_state import OF_MODELS, DjangoState
from cascade_action.check.migrations.python_code import HelperModules, MigrationCode
from cascade_action.check.migrations.python_values import (
    LibraryCall,
    LocalClass,
    LocalFunction,
    NotReadable,
    Symbol,
    items_of,
)
from cascade_action.util.groups import grouped
from cascade_action.util.text import lossy_text

MigrationKey = tuple[str, str]  # the app's label and the migration's name

_MARK = re.compile(r"^class Migration\(", re.MULTILINE)
_LABEL = re.compile(r"""^[ \t]+label\s*(?::\s*str\s*)?=\s*["'](\w+)["']""", re.MULTILINE)
_NO_CHANGE = re.compile(
    r"(?:Add|Remove|Rename)Index(?:Concurrently)?|(?:Add|Remove|Alter|Validate)Constraint(?:NotValid)?"
    r"|Alter(?:Unique|Index)Together|AlterModel(?:Managers|TableComment)|\w+Extension|(?:Create|Remove)Collation"
)


@dataclass
class _DjangoMigration:
    path: str
    operations: list[object] = field(default_factory=list)
    dependencies: list[MigrationKey] = field(default_factory=list)
    replaces: list[MigrationKey] = field(default_factory=list)
    run_before: list[MigrationKey] = field(default_factory=list)
    problem: str = ""  # why its operations may not be all that it does

    @property
    def name(self) -> str:
        return posixpath.basename(self.path).removesuffix(".py")


def is_django_migration(text: str) -> bool:
    return _MARK.search(text) is not None and ("django" in text or "operations" in text)


def django_operations(
    changed: Collection[str], before: HelperModules, after: HelperModules, database: str
) -> Iterator[tuple[str, list[ops.Operation]]]:
    """What each of these migrations does that it did not do before, in the order that they run."""
    folders = {posixpath.dirname(path) for path in changed}
    paths = (p for p in after.files if p.endswith(".py") and (posixpath.dirname(p) in folders or "migrations/" in p))
    read = [
        _read(path, after, database) for path in sorted(paths) if is_django_migration(lossy_text(after.files[path]))
    ]
    by_folder = grouped((posixpath.dirname(each.path), each) for each in read)
    labels = {folder: _label(folder, own, after.files) for folder, own in by_folder.items()}
    # A repository may hold several projects, with apps of one label.
    taken = {labels[folder] for folder in folders}
    for group in _projects(folders, labels):
        others = (folder for folder in by_folder if labels[folder] not in taken)
        project = {(labels[folder], each.name): each for folder in (*others, *group) for each in by_folder[folder]}
        state = DjangoState(database)
        for (app, _), migration in _in_order(project):
            is_history = migration.path not in changed or _replaces_any(migration, before.files)
            old = migration if is_history else _read(migration.path, before, database)
            if found := list(_run(state, app, migration, old)):
                yield migration.path, found


def _projects(folders: Collection[str], labels: Mapping[str, str]) -> list[list[str]]:
    """The folders in groups, none of which has a label twice."""
    namesakes = grouped((labels[folder], folder) for folder in sorted(folders)).values()
    return list(grouped((place, folder) for each in namesakes for place, folder in enumerate(each)).values())


def _read(path: str, modules: HelperModules, database: str) -> _DjangoMigration:
    if path not in modules.files:
        return _DjangoMigration(path)
    try:
        found = MigrationCode(path, modules, database).variables.get("Migration")
    except NotReadable as error:
        return _DjangoMigration(path, problem=str(error))
    except RecursionError:
        return _DjangoMigration(path, problem="is nested too deeply to be read")
    if not isinstance(found, LocalClass):
        return _DjangoMigration(path, problem="has no class Migration that Cascade can read")
    own = found.attributes
    dependencies, replaces, run_before = (_keys(own.get(key, [])) for key in ("dependencies", "replaces", "run_before"))
    migration = _DjangoMigration(path, items_of(own.get("operations", [])), dependencies, replaces, run_before)
    is_plain = all(isinstance(base, Symbol) and base.package == "django" for base in found.bases)
    if own.keys() & {"__init__", "apply", "mutate_state"} or not (is_plain or "operations" in own):
        migration.problem = "chooses its operations as it runs, which Cascade cannot follow"
    return migration


def _keys(value: object) -> list[MigrationKey]:
    pairs = (items_of(each) for each in items_of(value))
    return [(str(pair[0]), str(pair[1])) for pair in pairs if len(pair) == 2]


def _label(folder: str, migrations: Sequence[_DjangoMigration], files: Mapping[str, bytes]) -> str:
    """As the app's `apps.py` says, or as its migrations call each other, or else the name of its folder."""
    app = posixpath.dirname(folder)
    if stated := _LABEL.search(lossy_text(files.get(posixpath.join(app, "apps.py"), b""))):
        return stated[1]
    names = {each.name for each in migrations}
    votes = Counter(label for each in migrations for label, name in each.dependencies if name in names - {each.name})
    usual = posixpath.basename(app if folder.endswith("migrations") else folder)
    # Many apps have a `0001_initial`, but a first migration depends on none of its own app's.
    is_chained = votes and usual not in votes and votes.most_common(1)[0][1] >= len(migrations) - 1
    return votes.most_common(1)[0][0] if is_chained else usual


def _in_order(project: dict[MigrationKey, _DjangoMigration]) -> list[tuple[MigrationKey, _DjangoMigration]]:
    """A squashed migration is used only where some of those that it replaces are gone."""
    stand_ins: dict[MigrationKey, MigrationKey] = {}
    for key, squash in project.items():
        if replaced := [each for each in squash.replaces if each != key]:
            is_whole = all(each in project for each in replaced)
            stand_ins |= {key: replaced[-1]} if is_whole else dict.fromkeys(replaced, key)

    def used(key: MigrationKey) -> MigrationKey:
        for _ in range(len(stand_ins)):  # squashes may replace each other, even in a circle
            if key not in stand_ins:
                break
            key = stand_ins[key]
        return key

    kept = [key for key in project if key not in stand_ins]
    graph = {key: {used(each) for each in project[key].dependencies} - {key} for key in kept}
    for key in kept:
        for later in map(used, project[key].run_before):
            graph.get(later, set()).add(key)
    with suppress(CycleError):  # Django refuses to run those at all
        kept = list(TopologicalSorter({key: sorted(earlier) for key, earlier in graph.items()}).static_order())
    return [(key, project[key]) for key in kept if key in graph]


def _replaces_any(squash: _DjangoMigration, files: Mapping[str, bytes]) -> bool:
    """Whether these files have what it replaces, perhaps within an earlier squash. Then it is not run."""
    beside = (path for path in files if squash.replaces and posixpath.dirname(path) == posixpath.dirname(squash.path))
    return any(name in path or name.encode() in files[path] for path in beside for _, name in squash.replaces)


def _run(state: DjangoState, app: str, migration: _DjangoMigration, old: _DjangoMigration) -> Iterator[ops.Operation]:
    """`old` is the migration before the change, whose operations only change the state."""
    is_history = migration is old
    gained = {id(each) for each in migration.operations if not is_history and each not in old.operations}
    if migration.problem and not is_history:
        yield ops.Unjudged(1, migration.problem)
    for operation in migration.operations:
        if is_history or id(operation) not in gained:
            _remember(state, app, operation)
        else:
            yield from _operations(state, app, operation)


def _remember(state: DjangoState, app: str, operation: object) -> None:
    """What cannot be read here leaves a model or a field unknown, which is a gap once a new migration names it."""
    if not isinstance(operation, LibraryCall):
        return
    if operation.name in OF_MODELS:
        with suppress(NotReadable):
            state.change(app, operation)
    place = {"SeparateDatabaseAndState": 1, "RunSQL": 2}.get(operation.name)
    for each in items_of(operation.argument(place, "state_operations")):
        _remember(state, app, each)


def _operations(state: DjangoState, app: str, call: object) -> Iterator[ops.Operation]:
    if not isinstance(call, LibraryCall):
        yield ops.Unjudged(1, "has operations that Cascade cannot work out")
        return
    is_own = call.callee.package == "django"
    try:
        if is_own and call.name in OF_MODELS:
            yield from state.operations(app, call)
            return
        if is_own and call.name == "SeparateDatabaseAndState":
            scratch = state.copy()
            for each in items_of(call.argument(0, "database_operations") or []):
                yield from _operations(scratch, app, each)
        elif is_own and call.name == "RunSQL":
            yield from (ops.RunSql(call.line, sql) for sql in _statements(call.argument(0, "sql")))
        elif is_own and call.name == "RunPython":
            if not _does_nothing(call.argument(0, "code")):
                raise NotReadable(ops.RUNS_A_PROGRAM)
        elif not (is_own and _NO_CHANGE.fullmatch(call.name)):
            raise NotReadable(f"uses {call.name}, an operation that Cascade does not know")
    except NotReadable as error:
        yield ops.Unjudged(call.line, str(error))
    _remember(state, app, call)


def _statements(sql: object) -> Iterator[str]:
    """RunSQL takes text, or a list of texts and of pairs of text and parameters."""
    for each in sql if isinstance(sql, list | tuple) else [sql]:
        text = each[0] if isinstance(each, list | tuple) and each else each
        if isinstance(text, str):
            yield text
        elif not _does_nothing(text):
            raise NotReadable("runs SQL whose text Cascade cannot work out")


def _does_nothing(code: object) -> bool:
    if isinstance(code, LocalFunction) and isinstance(code.node, ast.FunctionDef):
        return all(isinstance(getattr(each, "value", each), ast.Pass | ast.Constant | None) for each in code.node.body)
    return isinstance(code, Symbol) and code.package == "django" and code.name == "noop"
