"""Tables that go from one schema to another under their own names. Each is an incident, but people see one change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cascade_action.model.change import Change, Kind, move_among
from cascade_action.model.incident import Incident
from cascade_action.model.urns import dataset_key, short_name
from cascade_action.report import quoting
from cascade_action.report.words import Quote, count, series
from cascade_action.util.groups import grouped


@dataclass(frozen=True)
class SchemaMove:
    old: str  # dotted: wh.raw
    new: str
    certain: bool
    incidents: Sequence[Incident]

    @property
    def moves(self) -> list[Change]:
        return [change for each in self.incidents for change in each.changes if change.kind is Kind.MOVE_TABLE]

    @property
    def evidence(self) -> tuple[str, ...]:
        """What holds for every table."""
        first, *others = self.moves
        return tuple(line for line in first.evidence if all(line in other.evidence for other in others))

    def subject(self, quote: Quote = quoting.name) -> str:
        return f"{count(len(self.incidents), 'table')} of {quote(self.old)}"

    def clause(self, quote: Quote = quoting.name) -> str:
        """`12 tables of wh.raw were moved to wh.landing`."""
        is_planned = all(incident.is_planned for incident in self.incidents)
        were = "will be" if is_planned else "were" if self.certain else "are gone, and may have been"
        return f"{self.subject(quote)} {were} moved to {quote(self.new)}"

    def question(self, quote: Quote = quoting.name) -> str:
        return f"Were {self.subject(quote)} moved to {quote(self.new)}?"

    def tables(self, quote: Quote = quoting.name, most: int = 3) -> str:
        return series(sorted(short_name(each.dataset).rpartition(".")[2] for each in self.incidents), most, quote)


def schema_moves(incidents: Sequence[Incident]) -> tuple[list[SchemaMove], list[Incident]]:
    """The moves of several tables, and the incidents with what is left to tell of them."""
    routes = grouped((route, incident) for incident in incidents if (route := _route(incident)))
    moves = [SchemaMove(old, new, certain, group) for (old, new, certain, _), group in routes.items() if group[1:]]
    told = {incident.id for move in moves for incident in move.incidents}
    rest = []
    for incident in incidents:
        if incident.id not in told:
            rest.append(incident)
        elif others := tuple(change for change in incident.changes if change.kind is not Kind.MOVE_TABLE):
            rest.append(replace(incident, changes=others))
    return moves, rest


def one_for_each_move(incidents: Sequence[Incident]) -> list[tuple[Incident, SchemaMove | None]]:
    """For a list: of the incidents that are in one state and only a part of one move, the first stands for all."""
    alike = grouped((each.state, each) for each in incidents if len(each.changes) == 1)
    moves = {each.id: move for group in alike.values() for move in schema_moves(group)[0] for each in move.incidents}
    listed = ((incident, moves.get(incident.id)) for incident in incidents)
    return [(incident, move) for incident, move in listed if move is None or move.incidents[0] is incident]


def _route(incident: Incident) -> tuple[str, str, bool, tuple[str, str]] | None:
    """Old schema, new schema, certainty and warehouse of a table that moves under its own name; else None."""
    move, key = move_among(incident.changes), dataset_key(incident.dataset)
    if move is None or move.alternatives or key is None:
        return None
    (old, _, name), (new, _, new_name) = key.name.rpartition("."), (move.to or "").rpartition(".")
    return (old, new, move.certain, (key.platform, key.env)) if name.lower() == new_name.lower() else None
