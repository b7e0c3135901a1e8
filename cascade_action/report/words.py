"""The names and phrases that all reports share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from cascade_action.model.change import Change, Kind, Overlap, Retyping
from cascade_action.model.impact import Asset, Decision, Risk, Term
from cascade_action.model.incident import Incident, Instruction, Stage, State
from cascade_action.model.patch import Outcome, RunResult
from cascade_action.model.pull_request import PullRequest
from cascade_action.model.urns import short_name
from cascade_action.report import quoting

Quote = Callable[[str], str]

NO_OWNER = "no owner"
FILE = "file"  # the kind of an asset that only the text search found
STAGES = {
    Stage.CLEAN: "needs nothing",
    Stage.PROPOSED: "repair proposed",
    Stage.EDITED: "taken over by a person",
    Stage.MANUAL: "needs a repair by hand",
    Stage.DECLINED: "repair declined",
    Stage.REPAIRED: "repaired",
    Stage.BLOCKED: "blocked, and not searched",
    Stage.WORKING: "Cascade is still working on it",
}
_KINDS = {  # in the order in which they are counted
    "dataset": "dataset",
    "chart": "chart",
    "dashboard": "dashboard",
    "dataJob": "data job",
    "dataFlow": "pipeline",
    "dataProcessInstance": "run",
    "mlFeature": "ML feature",
    "mlPrimaryKey": "ML key",
    "mlFeatureTable": "feature table",
    "mlModel": "ML model",
    "mlModelGroup": "ML model group",
    "mlModelDeployment": "ML deployment",
    "semanticModel": "semantic model",
    "api": "API",
    "aiAgent": "AI agent",
}
_RETYPINGS = {Retyping.WIDENING: "widened", Retyping.NARROWING: "narrowed"}
OUTCOMES = {Outcome.PASSED: "passed", Outcome.FAILED: "FAILED", Outcome.NOT_RUN: "not run"}


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def series(items: Sequence[str], most: int = 3, quote: Quote = str, last: str = "and") -> str:
    """`a, b, c and 4 more`."""
    shown = [quote(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return f" {last} ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def sentence(text: str) -> str:
    """The text, ending in a full stop. The first letter stays as it is, since it may begin a name."""
    text = text.strip()
    return text if not text or text[-1] in ".?!…" else text + "."


def moment(time: int) -> str:
    return datetime.fromtimestamp(time / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def table_name(dataset: str) -> str:
    """`raw.orders`, for a title."""
    return quoting.name(".".join(short_name(dataset).split(".")[-2:]))


def state_name(state: State) -> str:
    return "needs a person" if state is State.NEEDS_PERSON else state.value


def pull_address(pull: PullRequest) -> str:
    """Its URL, or its branch where the forge has no page for it."""
    return pull.url if pull.number else pull.branch


def who(instruction: Instruction, quote: Quote = quoting.name) -> str:
    """A login without `@`, so that it is no mention."""
    return quote(instruction.author) if instruction.author else "The person who merged"


def decision_name(decision: Decision) -> str:
    return decision.replace("_", " ").lower()


def kind_name(kind: str) -> str:
    return _KINDS.get(kind, kind)


def shown_kind(asset: Asset) -> str:
    """Its kind, or `FILE` for code that builds no table and so goes by its path, such as a DAG."""
    return FILE if asset.name == asset.file else asset.kind


def kind_of(asset: Asset) -> str:
    """`ML model`, or `file in analytics`, since a path alone does not tell where a file is."""
    return f"file in {asset.repo}" if shown_kind(asset) == FILE else kind_name(asset.kind)


def count_by_kind(assets: Iterable[Asset]) -> str:
    """`2 datasets, 1 chart and 1 ML model`."""
    kinds = Counter(dict.fromkeys(_KINDS, 0))
    kinds.update(map(shown_kind, assets))
    return series([count(number, kind_name(kind)) for kind, number in kinds.items() if number], most=8)


def owner_names(owners: Sequence[str], quote: Quote = quoting.name, most: int = 3) -> str:
    return series([short_name(owner) for owner in owners], most, quote) or NO_OWNER


def run_result(result: RunResult) -> str:
    return OUTCOMES[result.outcome] + (f" ({result.detail.strip()})" if result.detail else "")


def arithmetic(terms: Sequence[Term]) -> str:
    """`40 (renamed column) + 10 (sensitive tag) - 5 (distance)`."""
    signed = " ".join(f"{'-' if term.points < 0 else '+'} {abs(term.points)} ({term.label})" for term in terms)
    return signed.removeprefix("+ ")


def risk_scores(risk: Risk) -> str:
    """`89 of 100 before the repair, 5 after it`. A repair that was declined or failed leaves the score as it was."""
    if risk.residual != risk.original:
        return f"{risk.original} of 100 before the repair, {risk.residual} after it"
    return f"{risk.original} of 100" + (", and no repair lowers it" if risk.original else "")


def describe_change(change: Change, quote: Quote = quoting.name, ahead: bool = False) -> str:
    """A clause, in plain text unless `quote` marks names up. `ahead` is for a change that is not made yet."""
    return _clause(change, quote, "will be" if ahead else "was")


def describe_supposed(change: Change, quote: Quote = quoting.name) -> str:
    """`user_id would be dropped`, for a change that nobody has decided on."""
    if change.expression:
        return f"{quote(change.column)} would be dropped, and rebuilt as {quote(change.expression)}"
    return _clause(change, quote, "would be")


def _clause(change: Change, quote: Quote, was: str) -> str:
    """`was` is the verb that sets the tense: "was", "will be" or "would be"."""
    column, to = quote(change.column), quote(change.to or "")
    match change.kind:
        case Kind.RENAME if change.certain and change.overlap is Overlap.BEGINS:
            return f"{column} {was} renamed to {to} and is no longer filled"
        case Kind.RENAME if change.certain and change.overlap is Overlap.ENDS:
            return f"{column} {was} dropped after its rename to {to}"
        case Kind.RENAME:
            return f"{column} {was if change.certain else 'may have been'} renamed to {to}"
        case Kind.RETYPE:
            verb = _RETYPINGS.get(change.retyping or Retyping.UNKNOWN, "retyped")
            return f"{column} {was} {verb}{f' from {quote(change.was)}' if change.was else ''} to {to}"
        case Kind.NULLABILITY:
            return f"{column} {was} made {to}"
        case Kind.ADD:
            return f"{column} {was} added"
        case Kind.DROP if change.expression:
            return f"{column} {was} dropped and is rebuilt as {quote(change.expression)}"
        case Kind.DROP:
            return f"{column} {was} dropped" + ("" if change.certain else f" and may have been replaced by {to}")
        case Kind.DROP_TABLE:
            return f"the table {was} removed"
        case Kind.MOVE_TABLE if change.certain:
            return f"the table {was} moved to {to}"
        case Kind.MOVE_TABLE:
            return f"the table is gone and may have been moved to {series(candidates(change), 3, quote, 'or')}"


def candidates(move: Change) -> list[str]:
    """The tables that a moved one may have become, the likeliest first."""
    return [move.to or "", *move.alternatives]


def is_renamed(dataset: str, move: Change) -> bool:
    """Whether the table stays in its schema."""
    schemas = {name.rpartition(".")[0].lower() for name in (short_name(dataset), *candidates(move))}
    return len(schemas) == 1


def move_names(dataset: str, move: Change) -> tuple[str, str]:
    """For a title: `raw.orders` and `purchases`, or `raw.orders` and `landing.orders`."""
    old, new = differing_parts(short_name(dataset), move.to or "")
    return quoting.name(old) if "." in old else table_name(dataset), quoting.name(new)


def differing_parts(old: str, new: str) -> tuple[str, str]:
    """Two dotted names from their first difference on: `raw.orders` and `landing.orders` for two in `wh`."""
    before, after = old.split("."), new.split(".")
    while before[1:] and after[1:] and before[0].lower() == after[0].lower():
        before, after = before[1:], after[1:]
    return ".".join(before), ".".join(after)


def breaking_first(changes: Iterable[Change]) -> list[Change]:
    """The changes, with those that break something first, and among them the table's own."""
    return sorted(
        changes, key=lambda each: (each.kind is not Kind.MOVE_TABLE, not each.breaking, not each.may_need_edits)
    )


def describe_changes(changes: Sequence[Change], quote: Quote = quoting.name, most: int = 1, ahead: bool = False) -> str:
    clauses = [describe_change(change, quote, ahead) for change in breaking_first(changes)[:most]]
    if len(changes) > most:
        return f"{', '.join(clauses)}, with {count(len(changes) - most, 'other change')}"
    return series(clauses, most) or "no net change"


def headline(incident: Incident, quote: Quote = quoting.name) -> str:
    """`wh.raw.orders: user_id was renamed to customer_id`."""
    undecided = incident.state in (State.SETTLING, State.HELD) and not incident.changes
    changes = (
        "the schema changed" if undecided else describe_changes(incident.changes, quote, ahead=incident.is_planned)
    )
    return f"{quote(short_name(incident.dataset))}: {changes}"
