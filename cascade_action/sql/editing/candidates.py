"""The edits to try for one model, in the order in which a reviewer would want them."""

from collections.abc import Iterator
from functools import cached_property

from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.source_map import SourceMaps
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.drops import drop_splices
from cascade_action.sql.editing.renames import Bridges, Renaming, Style
from cascade_action.sql.editing.splices import Splice
from cascade_action.sql.editing.strings import column_list_entries, config_strings, unlanded_strings
from cascade_action.sql.editing.wraps import argument_wraps, model_wrap, table_wraps, wraps_in_loops


class Proposals:
    def __init__(self, baseline: Baseline, maps: SourceMaps, dialect: Dialect) -> None:
        self._baseline = baseline
        self._maps = maps
        self._dialect = dialect

    def propagated(self) -> Iterator[list[Splice]]:
        """The new name goes on into the model's own columns."""
        yield []
        for splices in self._variations(Bridges.NONE):
            yield splices
            yield splices + config_strings(self._drafts[0])

    def in_place(self) -> Iterator[list[Splice]]:
        """A macro is edited only if the model's own file is not enough."""
        yield []
        reaching_out = []
        for bridges in (Bridges.LATE, Bridges.EARLY):
            for splices in self._variations(bridges):
                if all(splice.path == self._baseline.model.path for splice in splices):
                    yield splices
                else:
                    reaching_out.append(splices)
        yield from (self._drops + splices for splices in column_list_entries(self._drafts[0]))
        yield from reaching_out

    def around_tables(self) -> Iterator[list[Splice]]:
        yield self._drops + [splice for draft in self._drafts for splice in table_wraps(draft)]
        yield from (self._drops + splices for splices in wraps_in_loops(self._drafts[0]))

    def partial(self) -> Iterator[list[Splice]]:
        """In place as far as that goes, for `around_model` to finish."""
        yield from self._variations(Bridges.LATE)

    def around_model(self, renamed: list[str]) -> list[Splice]:
        statements = self._drafts[0].run.own_statements
        if len(statements) != 1 or self._baseline.model.file.package is None:
            return []
        return model_wrap(self._drafts[0], statements[0].result, renamed)

    def around_arguments(self) -> Iterator[list[Splice]]:
        yield self._drops + [splice for draft in self._drafts for splice in argument_wraps(draft)]

    def _variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        for style in Style:
            splices = [s for draft in self._drafts for s in Renaming(draft, bridges, style).splices()]
            yield self._drops + splices
            yield self._drops + splices + unlanded_strings(self._drafts)

    @cached_property
    def _drafts(self) -> list[Draft]:
        return [Draft(self._baseline, run, self._maps.of(run), self._dialect) for run in self._baseline.runs]

    @cached_property
    def _drops(self) -> list[Splice]:
        return drop_splices(self._drafts)
