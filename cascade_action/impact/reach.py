"""Whether a change gets from an asset to one of its consumers. SQL decides where there is any; else the catalog."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cascade_action.impact import consumers
from cascade_action.impact.entity import Entity
from cascade_action.impact.graph import Graph, Node, Tie, outputs_of
from cascade_action.impact.mapping import has_package, locate, package_of
from cascade_action.impact.repository import AnalysedRepo, RepoFile
from cascade_action.impact.taint import Hit, Taint, listed, not_ruled_out
from cascade_action.model.change import Kind, TableChange
from cascade_action.model.impact import Basis, Grade
from cascade_action.model.patch import Reading, Role, Use
from cascade_action.model.schema import Schema
from cascade_action.model.urns import ends_with, platform_of
from cascade_action.repair import Settings, dialect_of, read_sql

_VERBS = {Role.SHAPES: "filters, joins or groups on", Role.COMPUTES: "computes with", Role.CARRIES: "selects"}


class Reach:
    def __init__(self, graph: Graph, change: TableChange, repositories: Sequence[AnalysedRepo]) -> None:
        self._graph, self._change, self._repositories = graph, change, repositories
        renames = (each for each in change.changes if each.kind is Kind.RENAME)
        self._new_names = Taint(frozenset(each.to.casefold() for each in renames if each.to))
        self._disputed: dict[AnalysedRepo, Node] = {}
        self.cleared: set[Node] = set()  # consumers of the changed table that are known to have followed it
        self.models: set[Node] = set()  # all that were judged by a repository's SQL

    def judge(self, parent: Node, node: Node, tie: Tie) -> Hit | None:
        if node.place:
            self.models.add(node)
            return self._model(parent, node, node.place, tie)
        if node.entity.kind == "dataJob" and self._runs_only_models(node.entity):
            return not_ruled_out("builds only models of a configured repository, which are judged by their SQL")
        if parent.taint.whole is Grade.CONFIRMED or not parent.taint.columns:
            return self._inherited(parent, node)
        own = self._outsider(parent, node) if parent.entity.kind == "dataset" else _from_job(parent, node)
        return self._also_inherited(parent, node, own)

    def contradictions(self) -> Iterator[str]:
        """If lineage leads into a repository in which nothing reads the table, its name is probably not understood."""
        for repository, node in self._disputed.items():
            if not node.hits and not repository.project.readers(self._change.table):
                yield (
                    f"lineage says that {node.name} takes a changed column, but no SQL in {repository.config.name} "
                    f"reads {self._change.table}; check its sources and the repository's `database` and `schema`"
                )

    def tester_of(self, node: Node) -> AnalysedRepo | None:
        """The repository that declares this dbt test."""
        unique_id = str(node.entity.properties("assertionInfo").get("dbt_unique_id", ""))
        package = package_of(unique_id) if unique_id.startswith("test.") else ""
        return next((each for each in self._repositories if package and has_package(each, package)), None)

    def _model(self, parent: Node, node: Node, place: RepoFile, tie: Tie) -> Hit | None:
        if parent.entity.kind != "dataset":
            return None  # the job that runs a model adds nothing to what its SQL says
        needs_columns = parent.taint.columns and parent.taint.whole is not Grade.CONFIRMED
        hit = self._by_file(parent, node, place) if needs_columns and Tie.TEXT in tie else None
        if parent.taint.whole:
            return _joined(hit, self._of_whole_table(parent, node, place, tie))
        if parent is self._graph.root and not hit and _is_confirmed(self._by_metadata(parent, node)):
            self._disputed.setdefault(place.repository, node)
        return hit

    def _of_whole_table(self, parent: Node, node: Node, place: RepoFile, tie: Tie) -> Hit | None:
        """Lineage is believed without parsing, but not for a dropped table: the model may have moved off it."""
        if Tie.LINEAGE in tie and parent is not self._graph.root:
            return self._inherited(parent, node)
        if Tie.TEXT not in tie:
            return None
        reading = place.read(self._graph.table_of(parent, place.repository), ())
        if reading.uses:
            reason = f"reads {parent.name} in {place.path}:{reading.uses[-1].line}"
            return replace(self._inherited(parent, node), basis=Basis.SQL, reason=reason)
        return _unsure(f"may read {parent.name}", place.path, reading.doubt) if reading.doubt else None

    def _by_file(self, parent: Node, node: Node, place: RepoFile) -> Hit | None:
        table = self._graph.table_of(parent, place.repository)
        reading = place.broken_by(self._change) if parent is self._graph.root else None
        reading = reading or place.read(table, parent.taint.columns)
        hit = _by_uses([use for use in reading.uses if use.table.lower() == table.lower()], parent.taint, place.path)
        if not reading.doubt:
            return hit
        unsure = _unsure(f"may read {listed(parent.taint.columns)}", place.path, reading.doubt)
        recorded = self._by_metadata(parent, node)
        return _joined(hit, _joined(recorded if _is_confirmed(recorded) else None, unsure))

    def _outsider(self, parent: Node, node: Node) -> Hit | None:
        """A consumer that no configured repository builds."""
        recorded = self._by_metadata(parent, node)
        reading = self._read_view(parent, node.entity)
        hit = _by_uses(reading.uses, parent.taint, "its definition") if reading else None
        understood = reading is not None and not reading.doubt
        if _is_confirmed(recorded) or not understood:
            hit = _joined(hit, recorded)
        if parent is not self._graph.root or (hit and not hit.faint):
            return hit
        if understood or _is_confirmed(consumers.by_metadata(node.entity, parent.entity, self._new_names)):
            self.cleared.add(node)
            return None
        return hit

    def _read_view(self, parent: Node, view: Entity) -> Reading | None:
        """None where the catalog has no SQL that is seen to read the parent."""
        sql, table = view.sql, self._graph.table_of(parent, None)
        if not sql:
            return None
        settings = Settings(dialect_of(platform_of(parent.entity.urn)) or dialect_of(self._graph.platform))
        tables = partial(_named, {table: parent.entity.schema} if parent.entity.schema else {})
        reading = read_sql(sql, {table: parent.taint.columns}, settings, tables)
        return reading if reading.uses or read_sql(sql, {table: ()}, settings, tables).uses else None

    def _by_metadata(self, parent: Node, node: Node) -> Hit | None:
        return consumers.by_metadata(node.entity, parent.entity, parent.taint)

    def _also_inherited(self, parent: Node, node: Node, own: Hit | None) -> Hit | None:
        if not parent.taint.whole:
            return own
        return _joined(None if own and own.faint else own, self._inherited(parent, node))

    def _inherited(self, parent: Node, node: Node) -> Hit:
        """All that reads a wholly affected asset is affected, so no SQL is parsed. Lineage tells the columns."""
        grade = parent.taint.whole or Grade.POSSIBLE
        causes = (hit for hit in parent.hits.values() if hit.grade is grade)
        strongest = max(causes, key=lambda hit: hit.strength, default=None)
        basis = strongest.basis if strongest else Basis.TABLE_LINEAGE
        hit = Hit(grade, basis, f"depends on {parent.name}", Taint(whole=grade))
        if not parent.taint.columns or parent.entity.kind != "dataset":
            return hit
        recorded = self._by_metadata(parent, node)
        if recorded is None or recorded.reads is not None:
            columns, reads = (recorded.taint.columns, recorded.reads) if recorded else (frozenset(), frozenset())
            return replace(hit, taint=Taint(columns, grade), reads=reads)
        namesakes = parent.taint.among(column.name for column in node.entity.schema or ())
        return replace(hit, taint=Taint(namesakes if grade is Grade.CONFIRMED else frozenset(), grade))

    def _runs_only_models(self, job: Entity) -> bool:
        outputs = [Entity({urn: {}}) for urn in outputs_of(job)]
        return bool(outputs) and all(locate(each, self._repositories, self._graph.platform) for each in outputs)


def _named(tables: Mapping[str, Schema], name: str) -> Mapping[str, Schema]:
    """Stands in for the catalog, which would otherwise be asked about every table of every view."""
    return {table: schema for table, schema in tables.items() if ends_with(table, name)}


def _from_job(job: Node, node: Node) -> Hit | None:
    """For a job whose column lineage names an affected column."""
    if node.entity.kind == "dataset":
        return consumers.as_output(node.entity, job.entity, job.taint)
    return Hit(Grade.CONFIRMED, Basis.COLUMN_LINEAGE, f"is trained by {job.name}", Taint(whole=Grade.CONFIRMED))


def _by_uses(uses: Sequence[Use], taint: Taint, where: str) -> Hit | None:
    relevant = [use for use in uses if taint.among([use.column])]
    if not relevant:
        return None
    gravest = min(relevant, key=lambda use: (list(_VERBS).index(use.role), use.through_star, use.line))
    action = (
        f"passes {gravest.column} on through *" if gravest.through_star else f"{_VERBS[gravest.role]} {gravest.column}"
    )
    columns = frozenset(output.casefold() for use in relevant for output in use.outputs)
    whole = Grade.CONFIRMED if gravest.role is Role.SHAPES or not columns else None
    reads = taint.among(use.column for use in relevant)
    return Hit(Grade.CONFIRMED, Basis.SQL, f"{action} in {where}:{gravest.line}", Taint(columns, whole), reads)


def _unsure(claim: str, path: str, doubt: str) -> Hit:
    return Hit(Grade.POSSIBLE, Basis.TABLE_LINEAGE, f"{claim} in {path}; {doubt}", Taint(whole=Grade.POSSIBLE))


def _is_confirmed(hit: Hit | None) -> bool:
    return hit is not None and hit.grade is Grade.CONFIRMED


def _joined(first: Hit | None, second: Hit | None) -> Hit | None:
    """Speaks with the stronger evidence, and passes on all that either does."""
    if first is None or second is None:
        return first or second
    best = max(first, second, key=lambda hit: hit.strength)
    reads = None if first.reads is None or second.reads is None else first.reads | second.reads
    return replace(best, taint=first.taint | second.taint, reads=reads)
