"""A pull request's title and description.

Nothing here reads an incident's state, progress or clock, so the same repair always has the same words.
A change of wording here rewrites every open pull request at the next upgrade.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind, Strategy
from cascade_action.model.impact import Asset, Risk
from cascade_action.model.incident import Incident
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Findings, Leftover, Outcome
from cascade_action.model.pull_request import Wording
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, quoting, sections, summary, words
from cascade_action.report.commit import subject
from cascade_action.report.merge_order import goes_first
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.view import IncidentView, Task, TaskKind, pull_request_view, subjects

TITLE_LIMIT = 200  # GitHub takes 256 characters
BODY_LIMIT = 58_000  # bytes; GitHub takes 65,536 characters, and a forge may add a marker
_ROWS = 50
_UNFOLDED_ASSETS = 15
_UNSHIELDED = 20

_STRATEGIES = {
    Strategy.BRIDGE: "The strategy is `bridge`: a model that passes a renamed column on keeps the old name for it.",
    Strategy.PROPAGATE: "The strategy is `propagate`: the new name travels downstream wherever that is safe.",
}


@dataclass(frozen=True)
class Context:
    """What a description says beside the incidents and the patch."""

    strategy: Strategy
    draft: bool = False
    catalog_url: str | None = None
    related: tuple[tuple[str, str], ...] = ()  # repository name and pull request URL
    merge_after: tuple[str, ...] = ()  # repositories whose pull requests merge first
    merge_before: tuple[str, ...] = ()  # those whose pull requests drop a column that this one stops reading


def pull_request_wording(repo: str, incidents: Sequence[Incident], findings: Findings, context: Context) -> Wording:
    view = pull_request_view(repo, incidents, findings)
    ahead = all(incident.is_planned for incident in incidents)
    opening = (
        f"- **{'Planned' if ahead else 'Changed'} upstream:** {summary.what_changed(incidents)}\n"
        f"- **{_impact_label(incidents, ahead)}:** {summary.what_is_broken(incidents, view.affected)}\n"
        f"- **This patch:** {summary.what_it_does(incidents, findings)}\n"
        f"- **Proof:** {summary.how_far_proved(findings)}\n"
        f"- **Before you merge:** {_before_merging(incidents, view.tasks, findings, context)}"
    )

    def body(rows: int) -> str:
        return markdown.paragraphs(
            opening,
            markdown.section("Evidence", sections.change_list(incidents, rows)),
            _patch(incidents, findings, context, rows),
            _impact(incidents, view, context, rows),
            _for_a_person(view.tasks, rows),
            _links(incidents, context, rows),
            _footer(incidents),
        )

    title = quoting.clip(quoting.inert(subject(incidents)), TITLE_LIMIT)
    return Wording(title, markdown.fitted(body, _ROWS, BODY_LIMIT) + "\n", context.draft)


def _impact_label(incidents: Sequence[Incident], ahead: bool) -> str:
    """`Broken now` or `Will break`, but only `Affected` for retypes, whose readers may well still run."""
    if all(change.kind is Kind.RETYPE for change in summary.actionable(incidents)):
        return "Affected"
    return "Will break" if ahead else "Broken now"


def _before_merging(incidents: Sequence[Incident], tasks: Sequence[Task], findings: Findings, context: Context) -> str:
    urls = dict(context.related)
    steps = []
    if context.draft:
        steps.append("This is a draft, and not ready to merge as it is.")
    if planned := [change for incident in incidents if incident.is_planned for change in incident.changes]:
        when = "before" if goes_first(findings, planned) else "right after"
        steps.append(f"The change has not happened yet: merge this {when} it is made in the warehouse.")
    if Outcome.FAILED in (findings.built.outcome, *(proof.executed.outcome for proof in findings.proofs)):
        steps.append("Find out why a trial failed.")
    if context.merge_after:
        first = words.series(context.merge_after, quote=lambda repo: link(code(repo), urls.get(repo)))
        steps.append(f"Merge the repair in {first} first.")
    if context.merge_before:
        later = words.series(context.merge_before, quote=lambda repo: link(code(repo), urls.get(repo)))
        steps.append(f"Merge this before the repair in {later}, which drops what this repository still reads.")
    if places := [sections.place(leftover) for leftover in subjects(tasks, Leftover)]:
        steps.append(f"A person has to see to {words.series(places, most=2, quote=code)}.")
    if asked := subjects(tasks, Change):
        steps.append(f"Answer {words.count(len(asked), 'question')} below.")
    if unshielded := subjects(tasks, Asset):
        steps.append(f"No repair shields {words.count(len(unshielded), 'affected asset')}; the owners are named below.")
    return " ".join(steps) or "Review the diff; Cascade left nothing to do by hand in this repository."


def _patch(incidents: Sequence[Incident], findings: Findings, context: Context, rows: int) -> str:
    proved = {proof.path for proof in findings.proofs}
    others = [path for path in findings.changed if path not in proved]
    renames = any(change.kind is Kind.RENAME for change in summary.actionable(incidents))
    return markdown.section(
        "The patch",
        _STRATEGIES[context.strategy] if renames else "",
        sections.proof_table(findings, rows),
        f"Also edited: {words.series(others, most=rows, quote=code)}." if others else "",
        sections.build_result(findings),
        sections.output_list(findings, rows),
        f"<sub>{sections.PROOF_LEGEND}</sub>" if findings.proofs else "",
    )


def _impact(incidents: Sequence[Incident], view: IncidentView, context: Context, rows: int) -> str:
    affected = view.affected
    table = assets.asset_table(affected, context.catalog_url, rows)
    if len(affected) > _UNFOLDED_ASSETS:
        owners = assets.owners(affected)
        table = markdown.paragraphs(
            f"{prose(words.count_by_kind(affected))}. Owners: {words.owner_names(owners, prose, most=10)}.",
            markdown.folded("The list, nearest first", table),
        )
    return markdown.section(
        "Affected assets",
        table,
        assets.picture(affected, [incident.dataset for incident in incidents], rows),
        sections.gap_list(incidents, rows),
        _risk(view.risk, sum(bool(incident.risk) for incident in incidents)) if view.risk else "",
    )


def _risk(risk: Risk, scored: int) -> str:
    which = f" (the gravest of {scored:,} incidents)" if scored > 1 else ""
    scores = f"{risk.original} of 100 before the repair, {risk.residual} after it"
    return f"**Risk{which}:** {scores}. {code(risk.decision)}: {prose(words.sentence(risk.reason))}"


def _for_a_person(tasks: Sequence[Task], rows: int) -> str:
    def ask(task: Task) -> str:
        (change,) = subjects([task], Change)
        question = f"Was {code(change.column)} renamed? Cascade suggests {code(change.to or '')} but cannot be sure."
        if change.kind is Kind.DROP:
            question = f"Does {code(change.to or '')} replace {code(change.column)}, which was dropped?"
        return markdown.paragraphs(question, quoting.block("\n".join(task.commands), "sh"))

    def owned(asset: Asset) -> str:
        return f"{code(asset.name)}, {prose(words.kind_of(asset))} ({words.owner_names(asset.owners, prose)})"

    commands = [command for task in tasks if task.kind is TaskKind.LEFTOVER for command in task.commands]
    dismissals = "\n".join(commands[:rows])
    unshielded = markdown.bullets(subjects(tasks, Asset), owned, min(rows, _UNSHIELDED))
    return markdown.section(
        "Needs a person",
        sections.leftover_list(subjects(tasks, Leftover), rows),
        dismissals and f"A search of the text can be wrong. To dismiss it:\n\n{quoting.block(dismissals, 'sh')}",
        markdown.blocks([task for task in tasks if task.kind is TaskKind.QUESTION], ask, rows),
        unshielded and f"No repair shields these assets, so their owners need to know:\n\n{unshielded}",
    )


def _links(incidents: Sequence[Incident], context: Context, rows: int) -> str:
    def related_pull(entry: tuple[str, str]) -> str:
        repo, url = entry
        where = link("pull request", url) if quoting.is_web_address(url) else code(url)
        order = " (merge it first)" * (repo in context.merge_after) + " (merge it afterwards)" * (
            repo in context.merge_before
        )
        return f"The same change in {code(repo)}: {where}{order}"

    def in_catalog(incident: Incident) -> str:
        dataset = link(code(short_name(incident.dataset)), assets.catalog_page(incident.dataset, context.catalog_url))
        passport = link("its passport", assets.catalog_page(passport_urn(incident.id), context.catalog_url))
        return f"In DataHub: {dataset} and {passport}"

    return markdown.section(
        "Links",
        markdown.bullets(context.related, related_pull, rows),
        markdown.bullets(incidents, in_catalog, rows) if context.catalog_url else "",
    )


def _footer(incidents: Sequence[Incident]) -> str:
    explain = code(f"cascade explain {incidents[0].id}")
    story = "the whole story" if len(incidents) == 1 else "the first incident in full, and `cascade status` lists all"
    return (
        "---\n<sub>Opened by Cascade, which never merges. Push to this branch and Cascade stops updating it; close "
        f"this pull request and it is not proposed again. {explain} tells {story}.</sub>"
    )
