"""A view, an explore or a datagroup as a model. Each Looker model that includes it gives it branches."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import starmap

from cascade_action.model.impact import Grade
from cascade_action.repair.lookml.fields import broken_part, names_in
from cascade_action.repair.lookml.layout import LookmlLayout, in_other_file
from cascade_action.repair.lookml.outline import LookmlDeclaration, Named
from cascade_action.repair.lookml.proof import unbound_parts
from cascade_action.repair.lookml.queries import LookmlQueries
from cascade_action.repair.lookml.resolution import Resolution
from cascade_action.repair.lookml.snippets import derived_query
from cascade_action.repair.lookml.source_maps import LookmlSourceMaps, MappedBranch
from cascade_action.repair.lookml.statements import BadLiquid, RenderedStatement
from cascade_action.repair.lookml.substitution import derived_table
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.placeholders.rendering import within_limit
from cascade_action.repair.semantic_model import BrokenPart, DatasetIdentity, SemanticModel
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import Table
from cascade_action.sql.rules import ModelRules, RowHistory
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import Region
from cascade_action.sql.text import Overlay, line_at, text_of, words_of
from cascade_action.util.lazy import cached_property

_KEYS = ("indexes", "sortkeys", "partition_keys", "cluster_keys", "distribution", "unique_key")
_PERSISTENCE = ("datagroup_trigger", "sql_trigger_value", "interval_trigger", "persist_for", "materialized_view")
_SEPARATOR = "\n;\n"


class LookmlModel(SemanticModel):
    platform = "looker"

    def __init__(
        self,
        layout: LookmlLayout,
        home: LookmlDeclaration,
        target: Target,
        objection_to_file: Callable[[str, str], str],
    ) -> None:
        super().__init__(layout.files, home.path, target, home.key)
        self.layout, self.home = layout, home
        self.kind, self.name = home.kind, home.name
        self.rules = _LookmlRules(self, objection_to_file)
        self._unedited: dict[frozenset[str], list[MappedBranch]] = {}  # for the last changed words

    @cached_property
    def variants(self) -> list[LookmlQueries]:
        """Its SQL in each Looker model that includes it. Raises `CannotTell`."""
        return self._variants({})

    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        return [each.branch for each in self._mapped(warehouse.words, overlay)]

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> LookmlSourceMaps:
        maps = LookmlSourceMaps(self.files, self.path, self._mapped(warehouse.words, {}))
        for variant in self.variants:
            for view in variant.owner.lineage():
                if self.layout.children.get(view.home.named):
                    heirs = partial(self._keys, self.layout.descendants, view.home.named)
                    maps.shared |= dict.fromkeys((layer.span for layer in view.layers), heirs)
            for span, named in variant.substituter.sources.items():
                maps.shared[span] = partial(self._keys, self.layout.readers, named)
        return maps

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        """Only other views and explores can read a derived table."""
        tables = (derived_table(each.owner) for each in self.variants if derived_query(each.owner))
        return {(table.name.table,): table for table in tables}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        with suppress(CannotTell):
            if problem.reason != TOO_DEEP and self._mapped(diff.words, {}):
                return False  # it was bound, and the holes in its tables' names were found not to be that table
        return self.home.named in self.layout.dependants(self.layout.having(longest_words([diff.name.table])))

    @staticmethod
    def identity_of(dataset: str, title: str, properties: Mapping[str, str]) -> DatasetIdentity:
        """Its URN may follow any pattern, so that counts only where the properties are missing."""
        *_, kind, name = "", *dataset.split(".")
        if path := properties.get("looker.file.path"):
            return DatasetIdentity("view", title or name, path)
        if explore := properties.get("looker.explore.name"):
            return DatasetIdentity("explore", explore, properties.get("looker.explore.file", ""))
        return DatasetIdentity(kind, name, "")

    def is_ingested(self) -> bool:
        """DataHub leaves out a view that no explore has, and gets explores from Looker's API."""
        return self.kind == "view" and bool(self.layout.explores_with(self.home.named))

    def field_names(self) -> frozenset[str] | None:
        with suppress(CannotTell):
            if self.kind == "view" and not any(each.owner.missing for each in self.variants):
                return frozenset().union(*(names_in(each.owner) for each in self.variants))
        return None

    def broken_with(self, outputs: Collection[str]) -> BrokenPart:
        if self.field_names() is None:
            return BrokenPart(frozenset(outputs), Grade.POSSIBLE)
        parts = [broken_part(each.owner, outputs, self.layout) for each in self.variants]
        whole = next(
            (grade for grade in (Grade.CONFIRMED, Grade.POSSIBLE) if any(p.whole is grade for p in parts)), None
        )
        return BrokenPart(frozenset().union(*(part.fields for part in parts)), whole)

    def _keys(self, reached: Callable[[Iterable[Named]], set[Named]], named: Named) -> list[str]:
        return self.layout.keys(reached([named]))

    def _variants(self, overlay: Overlay) -> list[LookmlQueries]:
        resolutions = (Resolution(self.layout, files, self.path, overlay) for files in self.layout.includes.by_model)
        return [LookmlQueries(each, each.of(self.home), self.target) for each in resolutions if each.has(self.home)]

    def _mapped(self, words: frozenset[str], overlay: Overlay) -> list[MappedBranch]:
        if overlay:
            return self._render(self._variants(overlay), words, overlay)
        if words not in self._unedited:
            self._unedited = {words: self._render(self.variants, words, {})}
        return self._unedited[words]

    def _render(self, variants: list[LookmlQueries], words: frozenset[str], overlay: Overlay) -> list[MappedBranch]:
        """The original says which fields are bound, so that a patch has the same statements."""
        found = []
        try:
            for original, queries in zip(self.variants, variants, strict=True):
                slots = original.slots_with(words)
                statements, name = list(queries.statements(slots)), queries.resolution.files.name
                firsts = [[each] for each in queries.derived_tables()] or [[]]
                config = unbound_parts(queries, slots)
                for number, first in enumerate(firsts):
                    branch = Branch("", flipped=frozenset([f"{name} {number}"]), config=config)
                    found.append(_joined([*first, *statements], branch, queries))
        except BadLiquid as error:
            reason, span = error.args
            text = overlay[span.path] if span.path in overlay else text_of(self.files[span.path])
            problem = CannotTell(reason, line_at(text, span.start))
            raise problem if span.path == self.path else in_other_file(span.path, problem) from None
        return found or [MappedBranch(Branch(""), [], ())]


def _joined(statements: Sequence[RenderedStatement], like: Branch, queries: LookmlQueries) -> MappedBranch:
    regions, size = [], 0
    for each in statements:
        regions += [Region(start + size, end + size, kind, span) for start, end, kind, span in each.rendering.regions]
        size = within_limit(size + len(each.rendering.sql) + len(_SEPARATOR))
    sql = _SEPARATOR.join(each.rendering.sql for each in statements)
    branch = Branch(sql, flipped=like.flipped, tables=dict(queries.substituter.tables), config=like.config)
    return MappedBranch(branch, regions, tuple(name for each in statements for name in each.open_names))


class _LookmlRules(ModelRules):
    template_language = "Liquid"
    line_comment = "#"

    def __init__(self, model: LookmlModel, objection_to_file: Callable[[str, str], str]) -> None:
        self._model, self._objection_to_file = model, objection_to_file

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        """A persistent table keeps its columns until its SQL changes, so its readers could not follow a `*`."""
        is_persistent = any(table.all(*_PERSISTENCE) for table in self._derived_tables)
        return RowHistory.DOWNSTREAM if is_persistent or self._has_unbound_readers else RowHistory.NONE

    def pinned_columns(self) -> Mapping[str, str]:
        keys = (key for table in self._derived_tables for key in table.all(*_KEYS))
        pinned = {word: f"`{key.key}`" for key in keys for node in key.walk() for word in words_of(node.value)}
        read = self._model.layout.words_of_readers(self._model.home.named) if self._has_unbound_readers else ()
        return dict.fromkeys(read, "a view or an explore that reads it") | pinned

    @cached_property
    def _derived_tables(self) -> list[LookmlNode]:
        return [table for each in self._model.variants for table in each.owner.node.all("derived_table")]

    @cached_property
    def _has_unbound_readers(self) -> bool:
        """Whether SQL may read its derived table in a way that binding does not lead back to it."""
        if any(table.all("sql_create", "create_process") for table in self._derived_tables):
            return True
        return bool(self._derived_tables) and self._model.layout.is_read_by_own_name(self._model.home.named)

    def objection_to_text(self, patched: Overlay) -> str:
        own = (each for each in patched.items() if each[0] in self._model.layout.outlines)
        return next(filter(None, starmap(self._objection_to_file, own)), "")

    def objection_to_config(
        self, before: Branch, after: Branch, renamed: Mapping[str, str], dropped: Collection[str]
    ) -> str:
        return next(
            (f"it would alter {part}" for part in before.config if before.config[part] != after.config[part]), ""
        )
