"""Finds the sources of moved tables, and keeps for each the first edit that is proved."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import count

from cascade_action.model.patch import Leftover
from cascade_action.repair.dbt.moves.calls import SourceCalls
from cascade_action.repair.dbt.moves.editor import MovedSource, SourceEditor
from cascade_action.repair.dbt.moves.proof import Destination, SourceKey, objection_to_sources
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.properties import YamlEntry
from cascade_action.repair.dbt.readers import names_in_project
from cascade_action.repair.documents import scalar
from cascade_action.sql import limits
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.editing.splices import Splice, applied
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import causes_of
from cascade_action.sql.text import has_word, text_of
from cascade_action.util.groups import grouped

_Propose = Callable[[Sequence[Splice]], list[Splice]]  # given the edits to `source()` calls


def source_repairs(inventory: Inventory, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
    return list(_Sources(inventory, binder, held).repairs())


class _Sources:
    def __init__(self, inventory: Inventory, binder: MoveBinder, held: Collection[Move]) -> None:
        self._inventory, self._binder, self._held = inventory, binder, held
        self._moved = [
            MovedSource(source, move)
            for move in binder.moves
            for source in inventory.sources_called(move.old.name.table)
            if (leaving := binder.leaving(source.table)) and leaving[0] is move
        ]
        self._taken = {source for source, _ in inventory.sources}
        self._source_calls = SourceCalls(inventory, binder)
        self._accepted: list[Splice] = []
        self._calls: list[Splice] = []
        self._linked: set[str] = set()  # files between which a table has gone, and which are so proved together
        self._intended: dict[SourceKey, Destination] = {}

    def repairs(self) -> Iterator[Repair]:
        editable: dict[tuple[object, ...], MovedSource] = {}  # once, though several projects share its file
        for each in self._moved:
            if refusal := self._refusal(each):
                yield _left([each], CannotTell(refusal))
            else:
                editable[each.declared.entry.file.path, *each.declared.at.keys] = each
        for tables in grouped((key[:3], each) for key, each in editable.items()).values():
            groups = sorted(grouped((each.place, each) for each in tables).values(), key=len)
            groups.sort(key=lambda group: not any(group[0].place))  # those that keep the source come last
            staying = len(tables[0].declared.entry.at.child("tables").items())
            for group in groups:
                result = self._repair(group, is_whole=len(group) == staying)
                staying -= len(group) * bool(result.splices)
                yield result
        for move in self._binder.moves:
            for path, problem in self._inventory.properties.unreadable(*names_in_project(self._inventory, move.old)):
                reason = f"{move.happened}, and this may declare it, but {problem.reason}"
                yield Repair(
                    move.old.causes, (move.old,), leftovers=(Leftover(path, problem.line, reason, move.old.causes),)
                )

    def _refusal(self, moved: MovedSource) -> str:
        source, file = moved.declared, moved.declared.entry.file
        found = self._binder.diff_of(source.table)
        namesakes = self._inventory.sources[source.source, source.name]
        if found and found.fit is Fit.MAYBE:
            return f"this may be another table: {found.why}"
        if file.package.is_installed:
            return f"this source belongs to the installed package {file.package.name}; set its vars, or override it"
        if source.table.is_redirected or source.is_overridden:
            return "a macro or an override has the last word on what this source reads"
        shared = (each for each in namesakes if each.entry.file.path == file.path)
        if file.path in self._inventory.layout.used_elsewhere or not all(self._binder.leaving(e.table) for e in shared):
            return "another project shares this file, and it may be another table there"
        return "a model reads both tables, and would then read one twice" if moved.move in self._held else ""

    def _repair(self, tables: Sequence[MovedSource], is_whole: bool) -> Repair:
        problems = []
        for source, propose in self._proposals(tables, is_whole):
            try:
                edits = self._proved(tables, source, propose)
            except CannotTell as problem:
                problems.append(problem)
            else:
                self._taken.add(source)
                return Repair(_causes(tables), tuple(each.move.old for each in tables), splices=tuple(edits))
        return _left(tables, problems[-1])

    def _proposals(self, tables: Sequence[MovedSource], is_whole: bool) -> Iterator[tuple[str, _Propose]]:
        """Each with the name of the source that the tables are then in."""
        editor, first = SourceEditor(tables, self._inventory.target), tables[0]
        own, others = first.declared.source, self._sources_at(first) if any(first.place) else []
        for other in others:
            name = scalar(other.node, "name")
            # Otherwise, a whole source only goes back into the one that it was split from.
            if not is_whole or own.startswith(f"{name}_"):
                yield name, partial(editor.into, other.at)
        if is_whole or not any(first.place):
            yield own, lambda _: editor.in_place()
            return
        stem = re.sub(r"\W", "_", f"{own}_{first.place[1] or first.place[0]}")
        name = next(each for each in (stem + f"_{n}" * (n > 1) for n in count(1)) if each not in self._taken)
        # An anchor has to come before its uses, so one side or the other may be needed.
        yield from ((name, partial(editor.apart, name, is_before)) for is_before in (False, True))

    def _sources_at(self, moved: MovedSource) -> list[YamlEntry]:
        """The package's other sources that are at the new place for certain, and stay there."""
        own, was = moved.declared.entry, moved.declared.declared.name
        place = tuple(now or old for now, old in zip(moved.place, was, strict=False))
        changing = {id(each.declared.entry.node) for each in self._moved}
        firsts = {id(each.entry.node): each for found in self._inventory.sources.values() for each in found}
        return [
            each.entry
            for key, each in firsts.items()
            if key not in changing and each.entry.file.package is own.file.package
            if each.declared.name[:2] == place and not (each.declared.possible_names or each.is_overridden)
        ]

    def _proved(self, tables: Sequence[MovedSource], source: str, propose: _Propose) -> list[Splice]:
        """With the edits to `source()` calls, if those are needed. Each is proved beside all that came before it."""
        own = [] if source == tables[0].declared.source else self._following_calls(tables, source)
        calls = [*self._calls, *own]
        edits = propose(calls)
        intended = self._intended | {
            (each.declared.source, each.declared.name): Destination((source, each.declared.name), _changed(each.move))
            for each in tables
        }
        paths = {each.path for each in edits}
        if len(paths) > 1 and len({posixpath.dirname(path) for path in paths}) > 1 and _settings(tables[0]):
            raise CannotTell("dbt_project.yml may give other settings to the sources of another folder")
        linked = self._linked | paths if len(paths) > 1 or paths & self._linked else paths
        texts = {path: text_of(self._inventory.files[path], limits.YAML_BYTES) for path in linked}
        before, after = (
            texts | applied(texts, (each for each in splices if each.path in linked))
            for splices in (calls, [*calls, *self._accepted, *edits])
        )
        if objection := objection_to_sources(
            before.values(), after.values(), intended, self._inventory.target.database
        ):
            raise CannotTell(f"no edit to this source could be proved right: {objection}")
        self._accepted += edits
        self._calls, self._intended = calls, intended
        self._linked |= paths if len(paths) > 1 else set()
        return [*edits, *own]

    def _following_calls(self, tables: Sequence[MovedSource], source: str) -> list[Splice]:
        if any(has_word(_settings(tables[0]), name.lower()) for name in (tables[0].declared.source, source)):
            raise CannotTell("it needs another source, and dbt_project.yml has settings that would not follow it there")
        calls = []
        for declared, move in tables:
            if (source, declared.name) in self._inventory.sources:
                raise CannotTell(f"the source {source} has a table of this name already")
            edits = self._source_calls.following(declared, source)
            self._source_calls.check_all_follow(declared, move, edits)
            calls += edits
        return calls


def _settings(table: MovedSource) -> str:
    """What dbt_project.yml says about sources, which it finds by their folders and names; in lower case."""
    return str(table.declared.entry.file.package.root.settings.get("sources") or "").lower()


def _changed(move: Move) -> Name:
    return Name(*(part * (position in move.changed) for position, part in enumerate(move.new.name)))


def _left(tables: Sequence[MovedSource], problem: CannotTell) -> Repair:
    """One leftover, as the tables have one source and one reason."""
    first, causes = tables[0], _causes(tables)
    line = problem.line if problem.line > 1 else first.declared.at.line
    more = f" ({len(tables) - 1} more of its tables moved with it)" * (len(tables) > 1)
    leftover = Leftover(
        first.declared.entry.file.path, line, f"{first.move.happened}{more}, but {problem.reason}", causes
    )
    return Repair(causes, tuple(each.move.old for each in tables), leftovers=(leftover,))


def _causes(tables: Sequence[MovedSource]) -> tuple[str, ...]:
    return causes_of(each.move.old for each in tables)
