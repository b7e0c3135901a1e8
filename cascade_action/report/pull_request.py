"""A pull request's title and description.

Nothing here reads an incident's state, progress or clock, so the same repair always has the same words.
A change of wording here rewrites every open pull request at the next upgrade.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cascade_action.model.change import Change, Kind, Strategy
from cascade_action.model.impact import Asset, Risk
from cascade_action.model.incident import Incident
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Findings, Leftover, Outcome
from cascade_action.model.pull_request import Wording
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, options, quoting, sections, summary, tasks, words
from cascade_action.report.commit import subject
from cascade_action.report.merge_order import goes_first
from cascade_action.report.options import Channel
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.view import IncidentView, Task, TaskKind, doubts, pull_request_view, subjects

TITLE_LIMIT = 200  # GitHub takes 256 characters
BODY_LIMIT = 58_000  # bytes; GitHub takes 65,536 characters, and a forge may add a marker
_ROWS = 50
_UNFOLDED_ASSETS = 15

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
    has_comments: bool = False  # whether Cascade takes commands in comments on this forge

    def channel(self, incidents: Sequence[Incident]) -> Channel:
        if not self.has_comments:
            return Channel.SHELL
        return Channel.COMMENT if len(incidents) == 1 else Channel.COMMENT_WITH_ID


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
            patch_section(incidents, findings, context, rows),
            _impact(incidents, view, context, rows),
            _for_a_person(incidents, view.tasks, context.channel(incidents), rows),
            links_section(incidents, context, rows),
            footer(incidents),
        )

    return fitted_wording(subject(incidents), body, context.draft)


def fitted_wording(title: str, body: Callable[[int], str], draft: bool) -> Wording:
    """Within every forge's limits. `body` takes the most rows that a list may have."""
    text = markdown.fitted(body, _ROWS, BODY_LIMIT)
    return Wording(quoting.clip(quoting.inert(title), TITLE_LIMIT), text + "\n", draft)


def repair_lines(repo: str, incidents: Sequence[Incident], findings: Findings) -> str:
    return (
        f"- **This patch:** {summary.what_it_does(incidents, findings)}\n"
        f"- **Proof:** {summary.how_far_proved(findings)}"
    )


def _impact_label(incidents: Sequence[Incident], ahead: bool) -> str:
    """`Broken now` or `Will break`, but only `Affected` for retypes, whose readers may well still run."""
    if all(change.kind is Kind.RETYPE for change in summary.actionable(incidents)):
        return "Affected"
    return "Will break" if ahead else "Broken now"


def _before_merging(incidents: Sequence[Incident], todo: Sequence[Task], findings: Findings, context: Context) -> str:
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
    if places := [sections.place(leftover) for leftover in subjects(todo, Leftover)]:
        steps.append(f"A person has to see to {words.series(places, most=2, quote=code)}.")
    if asked := subjects(todo, Change):
        steps.append(f"Answer {words.count(len(asked), 'question')} below.")
    if unshielded := subjects(todo, Asset):
        steps.append(f"No repair shields {words.count(len(unshielded), 'affected asset')}; the owners are named below.")
    return " ".join(steps) or "Review the diff; Cascade left nothing to do by hand in this repository."


def patch_section(incidents: Sequence[Incident], findings: Findings, context: Context, rows: int) -> str:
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


def _for_a_person(incidents: Sequence[Incident], todo: Sequence[Task], channel: Channel, rows: int) -> str:
    dismissals = [option for task in todo if task.kind is TaskKind.LEFTOVER for option in task.options]
    return markdown.section(
        "Needs a person",
        tasks.leftovers(subjects(todo, Leftover), rows),
        "A search of the text can be wrong." if dismissals else "",
        options.to_copy(dismissals[:rows], channel),
        markdown.blocks(doubts(incidents), lambda doubt: tasks.question(doubt, channel), rows),
        tasks.unprotected(subjects(todo, Asset), rows),
    )


def links_section(incidents: Sequence[Incident], context: Context, rows: int) -> str:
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


def footer(incidents: Sequence[Incident]) -> str:
    explain = code(f"cascade explain {incidents[0].id}")
    story = "the whole story" if len(incidents) == 1 else "the first incident in full, and `cascade status` lists all"
    return (
        "---\n<sub>Opened by Cascade, which never merges. Push to this branch and Cascade stops updating it; close "
        f"this pull request and it is not proposed again. {explain} tells {story}.</sub>"
    )
