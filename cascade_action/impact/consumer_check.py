"""Whether a change gets from an asset to one of its consumers. SQL decides where there is any; else the catalog."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from cascade_action.impact.edges import outputs_of
from cascade_action.impact.entity import Entity
from cascade_action.impact.graph import FoundBy, Graph, Node
from cascade_action.impact.hits import AffectedPart, Hit, by_table, listed, not_ruled_out
from cascade_action.impact.lineage_readers import lineage_readers
from cascade_action.impact.mapping import locate
from cascade_action.impact.metadata_check import as_output, by_metadata
from cascade_action.impact.moved_tables import NameUsed, name_used
from cascade_action.impact.repository import AnalysedRepo, RepoFile, package_of
from cascade_action.model.change import Kind, Overlap, TableChange, move_among
from cascade_action.model.impact import Basis, Grade, LineageReader
from cascade_action.model.patch import Reading, Role, Use
from cascade_action.model.urns import ends_with, platform_of
from cascade_action.repair import KnownTable, Settings, dialect_of, read_sql
from cascade_action.util.lazy import cached_property

_VERBS = {Role.SHAPES: "filters, joins or groups on", Role.COMPUTES: "computes with", Role.CARRIES: "selects"}


class ConsumerCheck:
    def __init__(self, graph: Graph, change: TableChange, repositories: Sequence[AnalysedRepo]) -> None:
        self._graph, self._change, self._repositories = graph, change, repositories
        renames = (each for each in change.changes if each.kind is Kind.RENAME)
        self._new_names = AffectedPart(frozenset(each.to.casefold() for each in renames if each.to))
        self.cleared: set[Node] = set()  # consumers of the changed table that are known to have followed it
        self.models: set[Node] = set()  # the consumers that were checked by a repository's SQL

    def hit(self, parent: Node, node: Node, found_by: FoundBy) -> Hit | None:
        """Why the change reaches `node` through `parent`; None if it does not."""
        if node.file and not parent.is_semantic:
            self.models.add(node)
            return self._model(parent, node, node.file, found_by)
        if node.entity.kind == "dataJob" and self._runs_only_models(node.entity):
            return not_ruled_out("builds only models of a configured repository, which are judged by their SQL")
        if parent is self._graph.root and move_among(self._change.changes):
            return self._of_moved_table(parent, node, found_by)
        if parent.affected.whole is Grade.CONFIRMED or not parent.affected.columns:
            return self._inherited(parent, node)
        own = self._external(parent, node) if parent.entity.kind == "dataset" else _from_job(parent, node)
        if not parent.affected.whole:
            return own
        return _joined(None if own and own.is_inconclusive else own, self._inherited(parent, node))

    @cached_property
    def lineage_readers(self) -> tuple[LineageReader, ...]:
        return lineage_readers(self._graph, self._change, self._repositories)

    def contradictions(self) -> Iterator[str]:
        """A gap for each repository that lineage leads into, although none of its SQL is seen to read the table."""
        names = {each.repo: each.name for each in reversed(self.lineage_readers)}
        for repository in (each for each in self._repositories if each.config.name in names):
            if not repository.codebase.readers(self._change.table):
                name = names[repository.config.name]
                yield (
                    f"lineage says that {name} takes a changed column, but no SQL in {repository.config.name} "
                    f"reads {self._change.table}; check its sources and the repository's `database` and `schema`"
                )

    def repository_of_test(self, node: Node) -> AnalysedRepo | None:
        """The repository that declares this dbt test."""
        unique_id = str(node.entity.properties("assertionInfo").get("dbt_unique_id", ""))
        package = package_of(unique_id) if unique_id.startswith("test.") else ""
        return next((each for each in self._repositories if package and package in each.index.packages), None)

    def _model(self, parent: Node, node: Node, file: RepoFile, found_by: FoundBy) -> Hit | None:
        if parent.entity.kind != "dataset":
            return None  # the job that runs a model adds nothing to what its SQL says
        is_whole = parent.affected.whole is Grade.CONFIRMED and parent is not self._graph.root
        needs_columns = parent.affected.columns and not is_whole
        hit = self._by_file(parent, node, file) if needs_columns and FoundBy.TEXT in found_by else None
        if parent.affected.whole:
            return _joined(hit, self._of_whole_table(parent, node, file, found_by))
        if parent is self._graph.root and not hit and _is_confirmed(recorded := _by_catalog(parent, node)):
            unseen = {(each.repo, each.path) for each in self.lineage_readers}
            return recorded if (file.repository.config.name, file.path) in unseen else None
        return hit

    def _of_whole_table(self, parent: Node, node: Node, file: RepoFile, found_by: FoundBy) -> Hit | None:
        """The hit through a wholly affected parent. Lineage is enough, except for a moved or dropped table."""
        if FoundBy.LINEAGE in found_by and parent is not self._graph.root:
            return self._inherited(parent, node)
        if FoundBy.TEXT not in found_by:
            return None
        reading = self._read(file, parent, ())
        if reading.uses:
            reason = f"reads {parent.name} in {file.path}:{reading.uses[-1].line}"
            return replace(self._inherited(parent, node), basis=Basis.SQL, reason=reason)
        return by_table(f"may read {parent.name} in {file.path}; {reading.doubt}") if reading.doubt else None

    def _of_moved_table(self, table: Node, node: Node, found_by: FoundBy) -> Hit | None:
        """The hit on a consumer of a moved table that no configured repository builds."""
        used = name_used(
            node.entity, table.entity, self._change, lambda sql, name: bool(self._read_sql(table, sql, name, ()).uses)
        )
        if used is NameUsed.OLD:
            reason = f"reads {table.name} in its definition"
            return replace(self._inherited(table, node), basis=Basis.SQL, reason=reason)
        if used is NameUsed.UNKNOWN and FoundBy.LINEAGE in found_by:
            return self._inherited(table, node)
        hit = self._external(table, node) if table.affected.columns and FoundBy.LINEAGE in found_by else None
        if hit is None:
            self.cleared.add(node)
        return hit

    def _by_file(self, parent: Node, node: Node, file: RepoFile) -> Hit | None:
        table = self._graph.table_of(parent, file.repository)
        reading = file.broken_by(self._change) if parent is self._graph.root else None
        reading = reading or self._read(file, parent, parent.affected.columns)
        hit = _by_uses([use for use in reading.uses if use.table.lower() == table.lower()], parent.affected, file.path)
        if hit and file.semantic:
            broken = AffectedPart(*file.semantic.broken_with(hit.affected.columns))
            hit = replace(hit, affected=broken | AffectedPart(whole=hit.affected.whole))
        if not reading.doubt:
            return hit
        unsure = by_table(f"may read {listed(parent.affected.columns)} in {file.path}; {reading.doubt}")
        recorded = _by_catalog(parent, node)
        return _joined(hit, _joined(recorded if _is_confirmed(recorded) else None, unsure))

    def _read(self, file: RepoFile, parent: Node, columns: Collection[str]) -> Reading:
        builder = None if parent is self._graph.root else parent.file
        return file.read(self._graph.table_of(parent, file.repository), columns, builder)

    def _external(self, parent: Node, node: Node) -> Hit | None:
        """The hit on a consumer that no configured repository builds, by its definition or else its metadata."""
        if parent is self._graph.root and self._has_own_bridge(node):
            self.cleared.add(node)
            return None
        recorded = _by_catalog(parent, node)
        reading = self._read_view(parent, node.entity)
        hit = _by_uses(reading.uses, parent.affected, "its definition") if reading else None
        understood = reading is not None and not reading.doubt
        if _is_confirmed(recorded) or not understood:
            hit = _joined(hit, recorded)
        if parent is not self._graph.root or (hit and not hit.is_inconclusive):
            return hit
        if understood or _is_confirmed(by_metadata(node.entity, parent.entity, self._new_names)):
            self.cleared.add(node)
            return None
        return hit

    def _has_own_bridge(self, node: Node) -> bool:
        """Whether its definition uses a loader's new column wherever it uses the old one, as `coalesce` does."""
        loaded = (each for each in self._change.changes if each.overlap is Overlap.BEGINS)
        new_names = {each.column.casefold(): (each.to or "").casefold() for each in loaded}
        if not (new_names and node.entity.sql):
            return False
        root = self._graph.root
        reading = self._read_sql(
            root, node.entity.sql, self._change.table, {*root.affected.columns, *new_names.values()}
        )
        uses = {(use.column.casefold(), use.role, use.outputs) for use in reading.uses}
        old = [use for use in uses if root.affected.among(use[:1])]
        return bool(old) and not reading.doubt and all((new_names.get(name), *how) in uses for name, *how in old)

    def _read_view(self, parent: Node, view: Entity) -> Reading | None:
        """How a view's definition reads the parent; None if the catalog has no SQL that is seen to read it."""
        sql, table = view.sql, self._graph.table_of(parent, None)
        if not sql:
            return None
        reading = self._read_sql(parent, sql, table, parent.affected.columns)
        return reading if reading.uses or self._read_sql(parent, sql, table, ()).uses else None

    def _read_sql(self, parent: Node, sql: str, table: str, columns: Collection[str]) -> Reading:
        """How some SQL uses these columns of the parent, if that is called `table`."""
        settings = Settings(dialect_of(platform_of(parent.entity.urn)) or dialect_of(self._graph.platform))

        def tables(name: str) -> list[KnownTable]:
            """Only the parent, since the catalog would otherwise be asked about every table of every view."""
            known = KnownTable(table.lower(), parent.entity.schema or (), platform_of(parent.entity.urn))
            return [known] if ends_with(table, name) else []

        return read_sql(sql, {table: columns}, settings, tables)

    def _inherited(self, parent: Node, node: Node) -> Hit:
        """The hit on any reader of a wholly affected asset. No SQL is parsed; lineage tells the columns."""
        grade = parent.affected.whole or Grade.POSSIBLE
        causes = (hit for hit in parent.hits.values() if hit.grade is grade)
        strongest = max(causes, key=lambda hit: hit.strength, default=None)
        basis = strongest.basis if strongest else Basis.TABLE_LINEAGE
        hit = Hit(grade, basis, f"depends on {parent.name}", AffectedPart(whole=grade))
        if not parent.affected.columns or parent.entity.kind != "dataset":
            return hit
        recorded = _by_catalog(parent, node)
        if recorded is None or recorded.reads is not None:
            columns, reads = (recorded.affected.columns, recorded.reads) if recorded else (frozenset(), frozenset())
            return replace(hit, affected=AffectedPart(columns, grade), reads=reads)
        namesakes = parent.affected.among(column.name for column in node.entity.schema or ())
        return replace(hit, affected=AffectedPart(namesakes if grade is Grade.CONFIRMED else frozenset(), grade))

    def _runs_only_models(self, job: Entity) -> bool:
        outputs = [Entity({urn: {}}) for urn in outputs_of(job)]
        return bool(outputs) and all(locate(each, self._repositories, self._graph.platform) for each in outputs)


def _by_catalog(parent: Node, node: Node) -> Hit | None:
    return by_metadata(node.entity, parent.entity, parent.affected)


def _from_job(job: Node, node: Node) -> Hit | None:
    """The hit through a job whose column lineage names an affected column."""
    if node.entity.kind == "dataset":
        return as_output(node.entity, job.entity, job.affected)
    return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, f"is trained by {job.name}", AffectedPart(whole=Grade.CONFIRMED))


def _by_uses(uses: Sequence[Use], affected: AffectedPart, where: str) -> Hit | None:
    relevant = [use for use in uses if affected.among([use.column])]
    if not relevant:
        return None
    worst = min(relevant, key=lambda use: (list(_VERBS).index(use.role), use.through_star, use.line))
    action = f"passes {worst.column} on through *" if worst.through_star else f"{_VERBS[worst.role]} {worst.column}"
    columns = frozenset(output.casefold() for use in relevant for output in use.outputs)
    whole = Grade.CONFIRMED if worst.role is Role.SHAPES or not columns else None
    reads = affected.among(use.column for use in relevant)
    return Hit(Grade.CONFIRMED, Basis.SQL, f"{action} in {where}:{worst.line}", AffectedPart(columns, whole), reads)


def _is_confirmed(hit: Hit | None) -> bool:
    return hit is not None and hit.grade is Grade.CONFIRMED


def _joined(first: Hit | None, second: Hit | None) -> Hit | None:
    """One hit with the reason of the stronger, and the affected columns of both."""
    if first is None or second is None:
        return first or second
    best = max(first, second, key=lambda hit: hit.strength)
    reads = None if first.reads is None or second.reads is None else first.reads | second.reads
    return replace(best, affected=first.affected | second.affected, reads=reads)
