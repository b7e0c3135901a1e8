"""A project's files of external models and of unit tests. Only those that name a table are parsed for it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from yaml import MappingNode, Node

from cascade_action.model.change import Kind, Overlap
from cascade_action.model.patch import Leftover
from cascade_action.repair.documents import Cursor, Document, document_of, pairs
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.sqlmesh.declarations import DescribedTable, declarations_in, name_in
from cascade_action.repair.sqlmesh.yaml_repairs import YamlRepairer
from cascade_action.repair.word_index import WordIndex, longest_words
from cascade_action.sql import limits
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.branches import Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word, text_of, words_of
from cascade_action.util.lazy import cached_property


class MeshYaml:
    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self._files, self._paths, self._target = files, paths, target
        self._documents: dict[str, Document] = {}

    def external_tables(self, name: str) -> list[Table]:
        return list(dict.fromkeys(Table(self._target.completed(each.name)) for each in self._externals(name)))

    def external_columns(self, name: Name) -> set[str]:
        """The columns that external models list for a table, in lower case."""
        listed = (each.types for each in self._externals(name.table) if each.name.agrees_with(name))
        return {str(value.keys[-1]).lower() for types in listed for value in types.values()}

    def expected_of(self, model: Name) -> tuple[dict[str, str], list[str]]:
        """The words in the rows that tests expect of a model, each with its test; and the CTEs that they compare."""
        words, ctes = dict[str, str](), list[str]()
        for document in self._readable(model.table):
            for test in (
                each for each in document.top.values() if name_in(each.child("model").text).agrees_with(model)
            ):
                expected = (f"{each.keys[-1]} {each.text}" for each in test.child("outputs", "query").walk())
                words |= dict.fromkeys(words_of(" ".join(expected)), f"the test {test.keys[-1]}")
                ctes += (str(each.keys[-1]) for each in test.child("outputs", "ctes").values())
        return words, list(dict.fromkeys(ctes))

    def column_repairs(self, binder: ProjectBinder) -> list[Repair]:
        diffs = [diff for diff in binder.diffs.values() if diff.columns]
        return list(self._repairs(diffs, lambda document: YamlRepairer(document, binder).for_columns()))

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        diffs = [move.old for move in binder.moves]
        return list(self._repairs(diffs, lambda document: YamlRepairer(document, binder).for_moves(binder, held)))

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        """All is explained but the changed table's own columns, and what a test expects if that table is its model."""
        try:
            document = document_of(hits.text, hits.path)
        except CannotTell:
            return Explanation()

        def is_changed(name: Name) -> bool:
            return binder.is_changed_by(hits.diff, binder.matcher.table(tuple(filter(None, name)), Branch("")))

        own = [each for each in declarations_in(document) if is_changed(each.name)]
        tests = (test for test in document.top.values() if is_changed(name_in(test.child("model").text)))
        parts = [part for each in own for part in (each.types, *each.rows, *each.texts)]
        parts += [row for test in tests for row in test.child("outputs", "query").walk() if row.values()]
        nodes = (node for part in parts for node in _naming(part))
        doubted, change = [range(*document.span(node)) for node in nodes], hits.change
        is_gone = change.kind is not Kind.RETYPE and change.overlap is not Overlap.BEGINS
        columns = {at for at in hits.columns if is_gone and _within(at, doubted)}
        entries = (*document.top.items(), *document.top.values())
        known = [range(*document.span(each.node)) for each in entries if each.node and _is_sqlmesh(each)]
        return Explanation(
            frozenset(at for at in hits.offsets - columns if _within(at, known)), has_table=bool(columns)
        )

    def _repairs(self, diffs: list[SchemaDiff], repair: Callable[[Document], list[Repair]]) -> Iterator[Repair]:
        for path in sorted(self._words.having(longest_words(diff.name.table for diff in diffs)) if diffs else ()):
            try:
                yield from repair(self._document(path))
            except CannotTell as problem:
                text = self._words.texts[path]
                for diff in (diff for diff in diffs if diff.is_breaking and has_word(text, diff.name.table)):
                    if not diff.columns or any(has_word(text, diff.leaf(name)) for name in diff.columns):
                        reason = f"it may describe {diff.table}, but {problem.reason}"
                        yield Repair(diff.causes, leftovers=(Leftover(path, problem.line, reason, diff.causes),))

    def _externals(self, table: str) -> list[DescribedTable]:
        documents = (each for each in self._readable(table) if not isinstance(each.root, MappingNode))
        return [each for document in documents for each in declarations_in(document) if each.name.table == table]

    def _readable(self, table: str) -> Iterator[Document]:
        """A file that does not parse is reported when it needs a repair."""
        for path in sorted(self._words.having(longest_words([table]))):
            with suppress(CannotTell):
                yield self._document(path)

    def _document(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = document_of(text_of(self._files[path], limits.YAML_BYTES), path)
        return self._documents[path]

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self._files, self._paths)


def _naming(part: Cursor) -> list[Node]:
    """The keys of a mapping, or else the value itself."""
    return [key for key, _ in pairs(part.node)] or ([part.node] if part.node else [])


def _is_sqlmesh(entry: Cursor) -> bool:
    """Another tool may have a file of the same name."""
    return bool(entry.child("name" if isinstance(entry.keys[-1], int) else "model").text)


def _within(offset: int, stretches: Iterable[range]) -> bool:
    return any(offset in each for each in stretches)
