"""Scores an impact, showing the arithmetic, and decides. Pure."""

from collections.abc import Collection, Iterator, Sequence

from cascade_action.impact.rules import Rules
from cascade_action.model.change import Change, Kind, Overlap, Retyping
from cascade_action.model.impact import Asset, AssetRisk, Basis, Decision, Grade, Impact, Risk, Term
from cascade_action.report.words import count, kind_name

_HIGHEST = 100

_CHANGES = {
    "drop_table": "dropped table",
    "move_table": "moved table",
    "drop": "dropped column",
    "rename": "renamed column",
    "other_family": "type of another family",
    "narrowing": "narrower type",
    "unknown": "changed type",
}
_EVIDENCE = {
    Basis.SQL: "seen in SQL",
    Basis.COLUMN_LINEAGE: "column lineage",
    Basis.NAME: "same name",
    Basis.TABLE_LINEAGE: "table lineage",
    Basis.NOT_RULED_OUT: "not ruled out",
}


def score(impact: Impact, changes: Sequence[Change], exposed: Collection[str], rules: Rules, patched: bool) -> Risk:
    """The risk. `exposed` is what the change reaches after the repair; `patched`, that there is or was a repair."""
    worst = sorted((_change_term(change, rules) for change in changes if change.breaking), key=lambda t: -t.points)
    asserted = {parent for asset in impact.assets if asset.kind == "assertion" for parent in asset.parents}
    reached = frozenset(exposed)
    risks = []
    for asset in impact.assets:
        terms = (*worst[:1], *_terms(asset, impact.labels, asset.urn in asserted, rules))
        terms = _bounded([term for term in terms if term.points])
        risks.append(AssetRisk(asset.urn, terms, _sum(terms), shielded=asset.urn not in reached))
    risks.sort(key=lambda risk: (-risk.score, risk.urn))
    original = _overall(risks, rules)
    residual = _sum(_overall([risk for risk in risks if not risk.shielded], rules))
    decision, reason = _decide(impact, changes, len(reached), residual, rules, patched)
    return Risk(_sum(original), residual, decision, reason, original, tuple(risks))


def _change_term(change: Change, rules: Rules) -> Term:
    if change.expression or change.overlap is Overlap.BEGINS:
        return Term(
            "rebuilt column" if change.expression else "column that is no longer filled", rules.change["rename"]
        )
    key = (change.retyping or Retyping.UNKNOWN) if change.kind is Kind.RETYPE else change.kind
    return Term(_CHANGES[key], rules.change[key])


def _terms(asset: Asset, column_labels: tuple[str, ...], asserted: bool, rules: Rules) -> Iterator[Term]:
    yield Term(_EVIDENCE[asset.basis], rules.evidence[asset.basis])
    if asset.grade is Grade.POSSIBLE:
        yield Term("only possible", rules.possible)
    yield Term(kind_name(asset.kind), rules.asset.get(asset.kind, 0))
    if tier := rules.tier.first_of(asset.tags + asset.terms):
        yield Term(f"top tier ({tier})", rules.tier.points)
    if label := rules.sensitive.first_of(column_labels + asset.tags + asset.terms):
        yield Term(f"sensitive ({label})", rules.sensitive.points)
    if asset.queries >= rules.usage.queries:
        yield Term(count(asset.queries, "recent query"), rules.usage.points)
    if asserted:
        yield Term("has an affected assertion", rules.assertions)
    if not asset.owners and asset.kind != "assertion":
        yield Term("no owner", rules.no_owner)
    yield Term(f"{asset.distance} steps away", rules.per_hop * (asset.distance - 1))


def _overall(worst_first: Sequence[AssetRisk], rules: Rules) -> tuple[Term, ...]:
    if not worst_first:
        return ()
    terms = [Term("the worst asset", worst_first[0].score)]
    others = len(worst_first) - 1
    if breadth := min(others * rules.breadth.per_asset, rules.breadth.most):
        terms.append(Term(count(others, "more asset"), breadth))
    return _bounded(terms)


def _decide(
    impact: Impact, changes: Sequence[Change], reached: int, residual: int, rules: Rules, patched: bool
) -> tuple[Decision, str]:
    """The decision and its reason. The first rule that applies decides."""
    remains = f"the change still reaches {count(reached, 'asset')}, with a risk of {residual}"
    if residual >= rules.decision.block_from:
        return Decision.BLOCK, remains
    if question := next((change for change in changes if not change.certain), None):
        either = f"{question.column} was renamed or dropped" if question.column else "the table was moved or removed"
        return Decision.REVIEW, f"it is not known whether {either}"
    if impact.gaps:
        return Decision.REVIEW, f"evidence is missing: {impact.gaps[0]}"
    if residual >= rules.decision.review_from:
        return Decision.REVIEW, remains
    if unsure := [asset for asset in impact.assets if asset.basis is Basis.NOT_RULED_OUT and asset.distance == 1]:
        return Decision.REVIEW, f"evidence is missing: a use in {unsure[0].name} cannot be ruled out"
    if reached and any(asset.grade is Grade.POSSIBLE for asset in impact.assets):
        return Decision.REVIEW, f"{remains}, and some evidence is not confirmed"
    if reached:
        return Decision.PASS, f"{remains}, which is below {rules.decision.review_from}"
    if patched:
        return Decision.PASS_WITH_REMEDIATION, "the repair keeps the change from reaching anything"
    return Decision.PASS, "nothing is affected any more" if impact.assets else "nothing is affected"


def _bounded(terms: Sequence[Term]) -> tuple[Term, ...]:
    """A last term keeps the sum within bounds, so that the terms shown always add up to the score."""
    total = _sum(terms)
    correction = min(max(total, 0), _HIGHEST) - total
    return (*terms, Term(f"kept between 0 and {_HIGHEST}", correction)) if correction else tuple(terms)


def _sum(terms: Sequence[Term]) -> int:
    return sum(term.points for term in terms)
