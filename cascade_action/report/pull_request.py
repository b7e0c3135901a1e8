"""A pull request's title and description.

Nothing here reads an incident's state, progress or clock, so the same repair always has the same words.
A change of wording here rewrites every open pull request at the next upgrade.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cascade_action.model.change import Change, Kind, Strategy
from cascade_action.model.incident import Incident
from cascade_action.model.passport import passport_urn
from cascade_action.model.patch import Findings, Outcome
from cascade_action.model.pull_request import Wording
from cascade_action.model.rename_evidence import Bearing, bearing
from cascade_action.model.urns import short_name
from cascade_action.report import (
    assets,
    markdown,
    opening,
    options,
    quoting,
    rebuilt_columns,
    sections,
    summary,
    tasks,
    words,
)
from cascade_action.report.commit import subject
from cascade_action.report.context import Context
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.scope import RepoScope
from cascade_action.report.view import dismissals, doubts
from cascade_action.util.groups import grouped

TITLE_LIMIT = 200  # GitHub takes 256 characters
BODY_LIMIT = 58_000  # bytes; GitHub takes 65,536 characters, and a forge may add a marker
_ROWS = 50
_UNFOLDED = 15  # rows of a table

_STRATEGIES = {
    Strategy.BRIDGE: "The strategy is `bridge`: a model that passes a renamed column on keeps the old name for it.",
    Strategy.PROPAGATE: "The strategy is `propagate`: the new name travels downstream wherever that is safe.",
}


def pull_request_wording(repo: str, incidents: Sequence[Incident], findings: Findings, context: Context) -> Wording:
    scope = RepoScope(repo, incidents, findings)
    first_lines = opening.of_repair(scope, context)

    def body(rows: int) -> str:
        return markdown.paragraphs(
            first_lines,
            _for_a_person(scope, context, rows),
            rebuilt_columns.explanations(incidents, rows),
            _evidence(incidents, rows),
            patch_section(incidents, findings, context, rows),
            _impact(scope, context, rows),
            markdown.section("Needs a person elsewhere", tasks.unprotected(scope.unprotected(scope.elsewhere), rows)),
            links_section(incidents, context, rows),
            footer(incidents, context, " Close this pull request and it is not proposed again."),
        )

    return fitted_wording(subject(incidents), body, context.draft)


def fitted_wording(title: str, body: Callable[[int], str], draft: bool) -> Wording:
    """Within every forge's limits. `body` takes the most rows that a list may have."""
    text = markdown.fitted(body, _ROWS, BODY_LIMIT)
    return Wording(quoting.clip(quoting.inert(title), TITLE_LIMIT), text + "\n", draft)


def _for_a_person(scope: RepoScope, context: Context, rows: int) -> str:
    channel = context.channel(scope.incidents)
    false_alarms = dismissals(scope.repo, scope.incidents, scope.findings)
    return markdown.section(
        "Needs a person",
        tasks.leftovers(scope.findings.leftovers, rows),
        "A search of the text, or the catalog's lineage, can raise a false alarm." if false_alarms else "",
        options.to_copy(false_alarms[:rows], channel),
        markdown.blocks(doubts(scope.incidents), lambda doubt: tasks.question(doubt, channel), rows),
        tasks.unprotected(scope.unexplained, rows),
    )


def _evidence(incidents: Sequence[Incident], rows: int) -> str:
    """Nothing if it would only repeat the first line. A question has its own evidence."""

    def weighed(change: Change) -> Change:
        marked = (f"against: {line}" if bearing(line) is Bearing.AGAINST else line for line in change.evidence)
        return replace(change, evidence=tuple(marked))

    certain = [replace(one, changes=tuple(weighed(each) for each in one.changes if each.certain)) for one in incidents]
    is_told = max(len(certain), *(len(each.changes) for each in certain)) <= opening.NAMED
    if is_told and not any(change.evidence for each in certain for change in each.changes):
        return ""
    return markdown.section("Evidence", sections.change_list(certain, rows))


def patch_section(incidents: Sequence[Incident], findings: Findings, context: Context, rows: int) -> str:
    proved = {proof.path for proof in findings.proofs}
    others = words.series([path for path in findings.changed if path not in proved], most=rows, quote=code)
    renames = any(change.kind is Kind.RENAME and not change.overlap for change in summary.actionable(incidents))
    table = sections.proof_table(findings, rows)
    retry = [options.try_again(incidents[0].id)] if findings.built.outcome is Outcome.FAILED else []
    return markdown.section(
        "The patch",
        _STRATEGIES[context.strategy] if renames and proved else "",
        markdown.folded("The models, least certain first", table) if len(proved) > _UNFOLDED else table,
        others and f"{'Also edited' if proved else 'Edited'}: {others}.",
        _outputs(findings, rows),
        *_after_merge(findings, rows),
        sections.build_result(findings),
        options.to_copy(retry, context.channel(incidents)),
        f"<sub>{sections.PROOF_LEGEND}</sub>" if proved else "",
    )


def _after_merge(findings: Findings, rows: int) -> list[str]:
    paths = grouped((proof.after_merge, proof.path) for proof in findings.proofs if proof.after_merge)
    return [
        f"**After the merge**, for {words.series(list(dict.fromkeys(files)), rows, code)}: {prose(said)}"
        for said, files in paths.items()
    ]


def _outputs(findings: Findings, rows: int) -> str:
    tables = grouped(
        (words.describe_change(change, code, ahead=change.kind is not Kind.RETYPE), output.table)
        for output in findings.outputs
        for change in output.changes
    )
    listed = markdown.bullets(list(tables), lambda said: f"{words.series(tables[said], rows, code)}: {said}", rows)
    return listed and markdown.paragraphs("What changes for the readers of these models:", listed)


def _impact(scope: RepoScope, context: Context, rows: int) -> str:
    affected = scope.affected
    table = assets.asset_table(affected, context.catalog_url, rows, scope.repo)
    if len(affected) > _UNFOLDED:
        owners = assets.owners(affected)
        named = f" Owners: {words.owner_names(owners, prose, most=10)}." if owners else ""
        table = markdown.paragraphs(
            f"{prose(words.count_by_kind(affected))}.{named}",
            markdown.folded("The list, this repository's first", table),
        )
    return markdown.section(
        "Affected assets",
        table,
        assets.picture(affected, [incident.dataset for incident in scope.incidents], rows) if affected[1:] else "",
        sections.gap_list(scope.incidents, rows),
        _risk(scope) if affected else "",
    )


def _risk(scope: RepoScope) -> str:
    """Without the decision, which is on the whole change and would be read as one on this pull request."""
    risks = [incident.risk for incident in scope.incidents if incident.risk]
    if not risks:
        return ""
    risk = max(risks, key=lambda each: (each.residual, each.original))
    which = f"the riskiest of {len(risks):,} changes" if risks[1:] else "the whole change"
    places = (scope.here, "in this repository"), (scope.elsewhere, "outside this repository")
    left = [f"{words.count(len(found), 'asset')} {where}" for own, where in places if (found := scope.unprotected(own))]
    why = f"Still unprotected: {words.series(left)}." if left else f"Why: {prose(words.sentence(risk.reason))}"
    return f"**Risk of {which}:** {words.risk_scores(risk)}. {why}"


def links_section(incidents: Sequence[Incident], context: Context, rows: int) -> str:
    def related_pull(entry: tuple[str, str]) -> str:
        repo, url = entry
        where = link("pull request", url) if quoting.is_web_address(url) else code(url)
        first = " (merge it first)" if repo in context.merge_after else ""
        afterwards = " (merge it afterwards)" if repo in context.merge_before else ""
        return f"The same change in {code(repo)}: {where}{first}{afterwards}"

    def in_catalog(incident: Incident) -> str:
        dataset = link(code(short_name(incident.dataset)), assets.catalog_page(incident.dataset, context.catalog_url))
        passport = link("its passport", assets.catalog_page(passport_urn(incident.id), context.catalog_url))
        return f"In DataHub: {dataset} and {passport}"

    return markdown.section(
        "Links",
        markdown.bullets(context.related, related_pull, rows),
        markdown.bullets(incidents, in_catalog, rows) if context.catalog_url else "",
    )


def footer(incidents: Sequence[Incident], context: Context, on_closing: str = "") -> str:
    explain = code(f"cascade explain {incidents[0].id}")
    story = "the whole story" if len(incidents) == 1 else "the first incident in full, and `cascade status` lists all"
    rebase = " Comment `/cascade rebase` to bring it up to date with its base." if context.has_comments else ""
    return (
        f"---\n<sub>Opened by Cascade, which never merges. Push to this branch and Cascade stops updating it.{rebase}"
        f"{on_closing} {explain} tells {story}.</sub>"
    )
