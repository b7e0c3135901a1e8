"""Files of plain SQL behind the `Format` protocol. Applied migrations are not among them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from cascade_action.repair.explanations import explain_model
from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.migrations import Migrations
from cascade_action.repair.scripts.script import SqlScript
from cascade_action.repair.scripts.stored_readers import StoredReaders
from cascade_action.repair.scripts.unparsed_reads import unparsed_reads
from cascade_action.repair.table_definitions import definition_repair
from cascade_action.repair.word_index import WordIndex, longest_words
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

if TYPE_CHECKING:
    from cascade_action.repair.scripts.callers import ScriptCallers


class ScriptFormat(BaseFormat):
    name: ClassVar[str] = "SQL"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self._files = files
        self._target = target
        migrations = Migrations(files)
        self._stored = StoredReaders(migrations, target)
        live = (path for path in paths if not path.startswith("../") and not migrations.is_history(path))
        self._paths = paths
        self._scripts = [SqlScript(files, path, target, self._callers) for path in live]
        self.models: dict[str, Model] = {script.key: script for script in self._scripts}
        self.claims = {path: Claim.SEARCHED if path in self.models else Claim.IGNORED for path in paths}

    def tables_called(self, name: str) -> list[Table]:
        return self._tables.get(name, [])

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        words = longest_words([diff.name.table])
        filling = {script.key for script in self._templated if script.may_fill_in(diff)}
        open_ended = [script for script in self._templated if script.has_open_table]
        if open_ended and self._callers.may_give(diff.name.table):
            filling |= {script.key for script in open_ended if script.is_given(words)}
        return [self.models[path] for path in self._words.having(words) | filling]

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        diffs = [diff for diff in binder.diffs.values() if diff.is_breaking]
        unparsed = (
            each for script in self._templated for diff in diffs for each in unparsed_reads(binder, script, diff)
        )
        definitions = [each for diff in diffs for each in self._definitions(binder, diff)]
        return left_to_a_person(unparsed) + definitions + self._stored.repairs(binder, diffs)

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        return explain_model(binder, self.models[hits.path], hits)

    def _definitions(self, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Repair]:
        """A script that only defines tables, and that nothing is known to run, may be a record of the old schema."""
        with_table = self._words.having(longest_words([diff.name.table]))
        with_column = self._words.having(longest_words(diff.old_names))
        for script in (each for each in self._scripts if each.key in with_table and each.key in with_column):
            repair = definition_repair(binder, script, diff) if script.creates else None
            if repair and (script.uses_table(binder, diff) or self._callers.calls(script.path)):
                yield repair

    @cached_property
    def _callers(self) -> "ScriptCallers":
        from cascade_action.repair.scripts.callers import ScriptCallers  # slow, and needless without scripts

        return ScriptCallers(self._files, self._paths, self._target.production)

    @cached_property
    def _tables(self) -> dict[str, list[Table]]:
        created = ((name, script.key) for script in self._scripts for name in script.creates)
        return grouped((name.table, Table(self._target.completed(name), key)) for name, key in created)

    @cached_property
    def _templated(self) -> list[SqlScript]:
        return [script for script in self._scripts if script.has_placeholders]

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self._files, self.models)
