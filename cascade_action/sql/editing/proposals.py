"""The edits to try for one model, in the order in which a reviewer would want them."""

from collections.abc import Iterable, Iterator

from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.derived import Rebuilding, Stars
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.drops import drop_splices
from cascade_action.sql.editing.reductions import reductions
from cascade_action.sql.editing.renames import Bridges, Renaming, Style
from cascade_action.sql.editing.splices import Splice, removals
from cascade_action.sql.editing.wraps import table_wraps
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.util.lazy import cached_property


class Proposals:
    """Edits to SQL. A format that can also edit its template's own code extends these methods."""

    def __init__(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> None:
        self.binder = binder
        self.baseline = baseline
        self.maps = maps

    def propagated(self) -> Iterator[list[Splice]]:
        """The new name goes on into the model's own columns."""
        yield []
        yield from self.variations(Bridges.NONE)

    def in_place(self) -> Iterator[list[Splice]]:
        """Shared code is edited only if the model's own file is not enough."""
        in_shared_code = []
        for bridges in (Bridges.LATE, Bridges.EARLY):
            for splices in self.variations(bridges):
                if all(splice.path == self.maps.path for splice in splices):
                    yield splices
                else:
                    in_shared_code.append(splices)
        yield from (self.drops + splices for splices in self.in_template())
        yield from in_shared_code

    def around_tables(self) -> Iterator[list[Splice]]:
        yield self.drops + [splice for draft in self.drafts for splice in table_wraps(draft)]

    def partial(self) -> Iterator[list[Splice]]:
        """Edits that may leave some outputs with their new names, for `around_model` to finish."""
        return self.variations(Bridges.LATE)

    def around_model(self, renamed: list[str]) -> list[Splice]:
        """A subquery around the whole model that gives these outputs their old names, if there is a place for one."""
        return []

    def for_changed_table_only(self) -> Iterable[list[Splice]]:
        """Edits to shared code that leave what it gives for other tables as it is."""
        return []

    def in_template(self) -> Iterable[list[Splice]]:
        """Ways to follow the renames without an edit to the SQL itself."""
        return [[]]

    def suits_readers_to_propagate(self) -> bool:
        """Whether the model's readers are a better place for a bridge than a subquery here."""
        return False

    def variations(self, bridges: Bridges) -> Iterator[list[Splice]]:
        for style in Style:
            renames = [splice for draft in self.drafts for splice in Renaming(draft, bridges, style).splices()]
            for rebuilt in self._rebuilt(bridges, style) if self.baseline.derived else [[]]:
                yield self.drops + renames + rebuilt

    def _rebuilt(self, bridges: Bridges, style: Style) -> Iterator[list[Splice]]:
        for stars in Stars:
            edits = [Rebuilding(draft, bridges, style, stars).splices() for draft in self.drafts]
            if None not in edits:
                yield [splice for splices in edits for splice in splices or ()]

    def remove(self, path: str, items: list[Span]) -> list[Splice]:
        """Takes items out of the lists of one file."""
        return removals(path, self.maps.texts[path], [(span.start, span.end) for span in items])

    @cached_property
    def drafts(self) -> list[Draft]:
        return [Draft(self.baseline, each, self.maps.of(each), self.binder.dialect) for each in self.baseline.branches]

    @cached_property
    def drops(self) -> list[Splice]:
        """What has to go, whichever way the rest is bridged."""
        reduced = [splice for draft in self.drafts for splice in reductions(draft)]
        return drop_splices(self.drafts, self.remove) + reduced
