"""A model whose format renders each branch as pieces of its files."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cascade_action.repair.frameworks.hidden_code import HiddenCode
from cascade_action.repair.placeholders.context import SqlContext
from cascade_action.repair.placeholders.holes import Hole, holes_in
from cascade_action.repair.placeholders.jinja import ScriptChoices
from cascade_action.repair.placeholders.rendering import HOLE, Piece, Rendering, Values, within_limit
from cascade_action.repair.placeholders.source_maps import ScriptSourceMaps
from cascade_action.repair.placeholders.variants import ScriptVariant
from cascade_action.sql import limits
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import PieceKind, SourceMaps, Span
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property


@dataclass
class RenderState:
    """What rendering one branch decides and comes across."""

    choices: ScriptChoices
    values: Values
    tables: dict[Name, Table] = field(default_factory=dict)
    hidden: list[HiddenCode] = field(default_factory=list)
    harmless: set[str] = field(default_factory=set)  # the holes that can name no column but those in `hidden`
    steps: int = 0

    def hole_for(self, code: HiddenCode, is_at_hand: bool) -> str:
        """A hole for what the code gives. `is_at_hand` says that its text is all that it can take a name from."""
        hole = self.values.hole(code.label)
        self.hidden.append(code)
        if is_at_hand:
            self.harmless.add(hole)
        return hole

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > limits.LOOP_STEPS:
            raise CannotTell(f"rendering it takes more than the limit of {limits.LOOP_STEPS:,} steps")


class Statements(NamedTuple):
    """The pieces of each statement of one branch."""

    side: list[list[Piece]]  # those that it runs beside its own, whose columns may not change
    own: list[list[Piece]]


class _Rendered(NamedTuple):
    variants: list[ScriptVariant]
    hidden: list[HiddenCode]


def output(text: str, span: Span) -> Piece:
    return text, PieceKind.OUTPUT, span


def text_in(pieces: Iterable[Piece]) -> str:
    texts = [text for text, _, _ in pieces]
    within_limit(sum(map(len, texts)))
    return "".join(texts)


class FrameworkModel(Model):
    @abstractmethod
    def render(self, overlay: Overlay, state: RenderState) -> Statements:
        """The statements of the branch that `state.choices` picks. Raises `CannotTell`."""

    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        variants, hidden = self._render_all(overlay) if overlay else self._as_written
        for code in hidden:
            if table := next((name.table for name in warehouse.changed if code.names_table(name.table)), None):
                raise CannotTell(f"{code.label} names {table}, and Cascade does not run it", code.line)
        return [variant.branch for variant in variants]

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        return _PieceMaps(self.path, self.text({}), self._as_written)

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        try:
            hidden = self._as_written.hidden
        except CannotTell:
            hidden = [HiddenCode("", 1, text.lower()) for text in self.rules.included_code({})]
        return super().may_read(diff, is_changed, problem) or any(code.names_table(diff.name.table) for code in hidden)

    @cached_property
    def _as_written(self) -> _Rendered:
        return self._render_all({})

    def _render_all(self, overlay: Overlay) -> _Rendered:
        found, pending, size = _Rendered([], []), [(frozenset[str](), 0)], 0
        for flipped, settled in pending:
            state = RenderState(ScriptChoices(flipped), Values(self.target.production))
            try:
                found.variants.append(self._variant(self.render(overlay, state), state))
            except RecursionError:
                raise CannotTell("its code is nested too deeply, or calls itself") from None
            found.hidden.extend(state.hidden)
            size = within_limit(size + len(found.variants[-1].branch.sql))
            pending += [(flipped | {key}, at + 1) for at, key in enumerate(state.choices.met) if at >= settled]
            if len(pending) > limits.BRANCHES:
                raise CannotTell(f"it has more than the limit of {limits.BRANCHES} branches")
        return found._replace(hidden=list(dict.fromkeys(found.hidden)))

    def _variant(self, statements: Statements, state: RenderState) -> ScriptVariant:
        holes: dict[Hole, Span] = {}
        side, own = ([piece for each in part for piece in self._ended(each, state, holes)] for part in statements)
        rendering = Rendering.of([*side, *own[:-1]])  # the last statement has no semicolon
        conditions, flipped = tuple(state.choices.met), state.choices.flipped
        branch = Branch(rendering.sql, len(text_in(side)), conditions, flipped, state.tables)
        return ScriptVariant(replace(branch, defaults=state.values.defaults), rendering.regions, holes)

    def _ended(self, statement: list[Piece], state: RenderState, holes: dict[Hole, Span]) -> list[Piece]:
        """The statement with a semicolon, and with holes that parse. Those that may name any column go into `holes`."""
        if not statement:
            return []
        rendering, last = Rendering.of(statement), statement[-1][2]
        if HOLE.search(rendering.sql):
            found = holes_in(SqlContext(rendering.sql, self.target.dialect), state.values)
            unknown = (hole for hole in found if not state.harmless.issuperset(HOLE.findall(hole.text)))
            holes |= {hole: rendering.origin(hole.start, hole.end) for hole in unknown}
            rendering = rendering.replaced([each for hole in found if (each := hole.replacement)])
        return [*rendering.between(0, len(rendering.sql)), output("\n;\n", last._replace(start=last.end))]


class _PieceMaps(ScriptSourceMaps):
    def __init__(self, path: str, text: str, rendered: _Rendered) -> None:
        super().__init__(path, text, rendered.variants)
        self._hidden = rendered.hidden

    def unreached(self, branches: Sequence[BoundBranch], names: Collection[str]) -> Iterator[CannotTell]:
        found = [
            CannotTell(f"{code.label} may name {name}, and Cascade does not run it", code.line)
            for code in self._hidden
            for name in code.columns_among(names)[:1]
        ]
        return iter(found) if found else super().unreached(branches, names)
