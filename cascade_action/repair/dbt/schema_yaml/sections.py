"""Finds each place in a project's YAML that may name a changed table's columns, and has each file repaired."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cascade_action.model.patch import Leftover
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import PROJECT_FILE
from cascade_action.repair.dbt.project.properties import YamlEntry
from cascade_action.repair.dbt.readers import names_in_project, table_in
from cascade_action.repair.dbt.schema_yaml import entries, settings, versions
from cascade_action.repair.dbt.schema_yaml.files import repair_fixture, repair_yaml
from cascade_action.repair.dbt.schema_yaml.full_refresh import full_refreshes
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.dbt.schema_yaml.unrendered import Problem, custom_tests, unrendered_readers
from cascade_action.repair.documents import Cursor, Document, scalar, walk
from cascade_action.sql import limits
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import Found, ProjectBinder
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import text_of

_BUILT = ("models", "seeds", "snapshots")


def yaml_repairs(inventory: Inventory, binder: ProjectBinder) -> list[Repair]:
    diffs = [diff for diff in binder.diffs.values() if diff.old_names or diff.retypes]
    tables = {diff.key: _Sections(inventory, binder, diff) for diff in diffs if not diff.is_adopted}
    installed = {file.path for file in inventory.layout.properties if file.package.is_installed}
    installed |= {each.folder + PROJECT_FILE for each in inventory.layout.packages if each.is_installed}
    by_file: dict[Document, list[tuple[SchemaDiff, Mention]]] = defaultdict(list)
    for table in tables.values():
        for mention in table.search():
            if mention.value and mention.at.document.path not in installed:
                by_file[mention.at.document].append((table.diff, mention))
    for document, mentions in by_file.items():
        repair = repair_yaml(document, mentions, binder.dialect)
        for key, splice in repair.splices:
            tables[key].splices.append(splice)
        for key, path, problem in repair.problems:
            tables[key].problems.append((path, problem))
    return [table.repair() for table in tables.values()]


class _Sections:
    """The search for one changed table. What lies outside YAML's own text goes to `splices` and `problems` at once."""

    def __init__(self, inventory: Inventory, binder: ProjectBinder, diff: SchemaDiff) -> None:
        self.diff = diff
        self.splices: list[Splice] = []
        self.problems: list[Problem] = []
        self._inventory = inventory
        self._binder = binder
        self._names = sorted(names_in_project(inventory, diff))
        self._custom_tests = custom_tests(inventory, diff)

    def search(self) -> Iterator[Mention]:
        yield from self._sources()
        yield from self._built_tables()
        yield from self._references()
        yield from self._unit_tests()
        for entry in self._entries("semantic_models"):
            yield from _as_sure_as(self._found_in(entry, entry.at.child("model")), entries.in_semantic_model(entry.at))

    def repair(self) -> Repair:
        problems = [*self.problems, *self._snapshots(), *full_refreshes(self._inventory, self._binder, self.diff)]
        for path, problem in self._inventory.properties.unreadable(*self._names):
            problems.append(
                (path, CannotTell(f"it may describe {self.diff.table}, but {problem.reason}", problem.line))
            )
        reported = {(path, problem.line) for path, problem in problems}
        unrendered = unrendered_readers(self._inventory, self._binder, self.diff)
        problems += [(path, problem) for path, problem in unrendered if (path, problem.line) not in reported]
        causes = self.diff.causes
        leftovers = tuple(Leftover(path, problem.line, problem.reason, causes) for path, problem in problems)
        return Repair(causes, (self.diff,), leftovers=leftovers, splices=tuple(self.splices))

    def _sources(self) -> Iterator[Mention]:
        for source in self._inventory.sources_called(self.diff.name.table):
            if found := self._found(source.table):
                table = source.at
                yield from _as_sure_as(found, entries.in_entry(table, settings.quotes_columns(table, source.entry.at)))
                yield from _as_sure_as(found, settings.of_source(self._inventory, source, table))
                self._tested_by_macros(table)

    def _built_tables(self) -> Iterator[Mention]:
        for entry in (entry for section in _BUILT for entry in self._entries(section)):
            for table, version in versions.tables_of(self._inventory, entry):
                if found := self._found(table):
                    yield from _as_sure_as(
                        found, versions.mentions(self._inventory, self._binder, entry, table, self.diff)
                    )
                    self._tested_by_macros(entry.at, version)
        for node in self._inventory.builders_of(self.diff.name.table):
            if found := self._found(node.table):
                yield from _as_sure_as(found, filter(self._follows, settings.of_built_table(self._inventory, node)))

    def _follows(self, mention: Mention) -> bool:
        """`column_types` is about a seed's file, which keeps its header until someone changes that."""
        is_in_file = (self._inventory.seed_file_has(self.diff.table, column) for column in self.diff.columns)
        return mention.notation is not Notation.KEYS or not all(is_in_file)

    def _tested_by_macros(self, *tables: Cursor) -> None:
        owners = (owner for table in tables for owner in (table, *table.child("columns").items()))
        for test in (test for owner in owners for key in entries.TESTS for test in owner.child(key).items()):
            names = [test.text, *(str(arguments.keys[-1]) for arguments in test.values())]
            self.problems += [self._custom_tests[name] for name in names if name in self._custom_tests]

    def _references(self) -> Iterator[Mention]:
        """Tests and foreign keys of other tables that point at this one."""
        for key in ("to", "compare_model"):
            for entry in (entry for section in ("sources", *_BUILT) for entry in self._entries(section, f"{key}:")):
                for test in entry.at.walk():
                    yield from _as_sure_as(self._found_in(entry, test.child(key)), entries.in_reference(test, key))

    def _unit_tests(self) -> Iterator[Mention]:
        files = Counter[str]()  # how often each surely stands for this table
        for entry in self._entries("unit_tests"):
            tested = self._inventory.ref(entry.at.child("model").text, entry.file.package)
            given = [(each, self._found_in(entry, each.child("input"))) for each in entry.at.child("given").items()]
            for fixture, found in (*given, (entry.at.child("expect"), self._found(tested))):
                yield from _as_sure_as(found, entries.in_fixture(fixture))
                if found and (name := fixture.child("fixture").text):
                    files[name] += found.fit is Fit.YES
        for name, count in files.items():
            self._fixture_file(name, count)

    def _fixture_file(self, name: str, count: int) -> None:
        tests = self._inventory.properties.entries("unit_tests", [name])
        uses = sum(scalar(node, "fixture") == name for entry in tests for node in walk(entry.node))
        can_follow = uses <= count and not self.diff.reuses_names  # it serves no other table
        for file in self._inventory.layout.fixtures:
            if file.path.rpartition("/")[2].rpartition(".")[0] == name and not file.package.is_installed:
                try:
                    text = text_of(self._inventory.files[file.path], limits.YAML_BYTES)
                    self.splices += repair_fixture(file.path, text, self.diff, self._binder.dialect, can_follow)
                except CannotTell as problem:
                    self.problems.append((file.path, problem))

    def _snapshots(self) -> Iterator[Problem]:
        """One that is declared in YAML is `select *` with no SQL in which to bridge."""
        reason = f"this snapshot keeps the history of {self.diff.table}; point it at a model with the old columns"
        for entry in self._inventory.properties.entries("snapshots", self._names) if self.diff.is_breaking else ():
            if self._found_in(entry, relation := entry.at.child("relation")):
                yield entry.file.path, CannotTell(reason, relation.line)

    def _entries(self, section: str, also: str = "") -> Iterator[YamlEntry]:
        """From the files that name both the table and, unless they may stand elsewhere, a changed column."""
        words = [*self.diff.words, "fixture:", *self._custom_tests]
        return self._inventory.properties.entries(section, self._names, words, [also] if also else ())

    def _found_in(self, entry: YamlEntry, call: Cursor) -> Found | None:
        """For the table in a `ref(…)` or `source(…)`."""
        table = table_in(self._inventory, entry.file.package, call.text) if call.text else None
        return self._found(table) if table else None

    def _found(self, table: Table) -> Found | None:
        """None unless it is, or may be, the changed table."""
        found = self._binder.diff_of(table)
        return found if found and found.diff.key == self.diff.key else None


def _as_sure_as(found: Found | None, mentions: Iterable[Mention]) -> Iterable[Mention]:
    if found and found.fit is Fit.MAYBE:
        return (replace(mention, refusal=f"but this may be another table: {found.why}") for mention in mentions)
    return mentions if found else ()
