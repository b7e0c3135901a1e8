"""An incident's passport: the document that the catalog keeps, in the plain Markdown that DataHub shows."""

from collections.abc import Sequence

from cascade_action.config.settings import RepoConfig
from cascade_action.model.change import move_among
from cascade_action.model.impact import Asset, AssetRisk
from cascade_action.model.incident import Incident, Instruction, Progress, Stage
from cascade_action.model.passport import Passport
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, quoting, sections, summary, words
from cascade_action.report.paths import Roots
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.seal import sealed
from cascade_action.report.standing import state_sentence
from cascade_action.report.view import IncidentView, Repairs, Task, incident_view

TEXT_LIMIT = 400_000  # bytes; one Kafka message holds both the new text and the old
_ROWS = 1000
_RELATED = 200
_TITLE_LIMIT = 250


def passport(incident: Incident, catalog_url: str | None, repos: Sequence[RepoConfig] = ()) -> Passport:
    """`repos` tells where each project lies, so that paths start at its repository's root."""
    incident = Roots(repos).incident(incident)
    view = incident_view(incident)
    affected, explain = view.affected, code(f"cascade explain {incident.id}")

    def evidence(rows: int) -> str:
        return markdown.paragraphs(
            _opening(incident, affected, catalog_url),
            markdown.section("Needs a person", markdown.blocks(view.tasks, _task, rows)),
            markdown.section("Decisions", markdown.bullets(incident.instructions, _instruction, rows)),
            markdown.section("What changed", sections.change_list([incident], rows)),
            markdown.section(
                "Affected assets", assets.asset_table(affected, catalog_url, rows), sections.gap_list([incident], rows)
            ),
            _repairs(view.repairs, rows),
            _risk(view, rows),
            markdown.section("Seal", f"The SHA-256 of the text above the last line. {explain} checks it."),
        )

    text, seal = sealed(markdown.fitted(evidence, _ROWS, TEXT_LIMIT))
    return Passport(
        incident=incident.id,
        dataset=incident.dataset,
        state=incident.state.value,
        title=quoting.clip(f"[{incident.state}] {words.headline(incident)}", _TITLE_LIMIT),
        text=text,
        seal=seal,
        created=incident.opened,
        updated=incident.updated,
        related=_related(incident, affected),
    )


def _related(incident: Incident, affected: Sequence[Asset]) -> tuple[str, ...]:
    """With siblings, because DataHub's page of a dbt node lists only the documents that name the node itself."""
    nearest = [asset for asset in affected if asset.in_catalog][:_RELATED]
    own = incident.impact.siblings if incident.impact else ()
    return (
        incident.dataset,
        *own,
        *filter(None, [_new_dataset(incident)]),
        *(urn for asset in nearest for urn in (asset.urn, *asset.siblings)),
    )


def _new_dataset(incident: Incident) -> str:
    """The URN that a moved table certainly has now. DataHub hides the old one, so people find the passport there."""
    move = move_among(incident.changes)
    return incident.successor if move and move.certain and not incident.is_planned else ""


def _opening(incident: Incident, affected: Sequence[Asset], catalog_url: str | None) -> str:
    dataset = link(code(short_name(incident.dataset)), assets.catalog_page(incident.dataset, catalog_url))
    owners = f" ({words.owner_names(incident.impact.owners, prose)})" if incident.impact else ""
    if new := _new_dataset(incident):
        owners += f", moved to {link(code(short_name(new)), assets.catalog_page(new, catalog_url))}"
    lines = [
        f"**State:** {words.state_name(incident.state)}. {prose(state_sentence(incident))}",
        f"**Dataset:** {dataset}{owners}",
        f"**Affected:** {summary.what_is_broken([incident], affected)}",
        f"**Incident:** {code(incident.id)}, opened {words.moment(incident.opened)}",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _task(task: Task) -> str:
    commands = quoting.command_block(task.commands, "sh") if task.commands else ""
    drafts = (f"\n  - Asked in {code(repo)}: {link(code(pull.branch), pull.url)}" for repo, pull in task.drafts.items())
    return markdown.paragraphs(f"- {prose(task.said)}{''.join(drafts)}", commands)


def _instruction(instruction: Instruction) -> str:
    said = f"{words.who(instruction, code)} {prose(instruction.what)}"
    return f"{link(words.moment(instruction.time), instruction.url)}: {said}"


def _repairs(repairs: Repairs, rows: int) -> str:
    needed = markdown.blocks(repairs.needed, lambda each: _repair(each, rows), rows)
    legend = sections.PROOF_LEGEND if any(each.findings.proofs for each in repairs.needed) else ""
    # With counts, each new file in a repository would have the passport written again.
    searched = markdown.bullets(repairs.searched, lambda each: prose(sections.searched(each, counts=False)), rows)
    return markdown.paragraphs(markdown.section("Repairs", needed, legend), markdown.section("Search", searched))


def _repair(progress: Progress, rows: int) -> str:
    findings, pull = progress.findings, progress.pull_request
    facts = [f"Why: {prose(progress.reason)}"] if progress.reason else []
    if pull:
        facts.append(f"Pull request: {link(code(pull.branch), pull.url)}, {pull.state}")
    if pull and pull.head:
        facts.append(f"Commit: {code(pull.head)}")
    if progress.base and progress.stage is Stage.REPAIRED:  # until then, each commit would rewrite the passport
        facts.append(f"Analysed at: {code(progress.base)}")
    if findings.changed:
        facts.append(f"Files: {words.series(findings.changed, rows, code)}")
        facts.append(summary.how_far_proved(findings))
    return markdown.paragraphs(
        f"#### {code(progress.repo)}: {words.STAGES[progress.stage]}",
        "\n".join(f"- {fact}" for fact in facts),
        sections.proof_table(findings, rows),
        sections.build_result(findings),
        sections.output_list(findings, rows),
    )


def _risk(view: IncidentView, rows: int) -> str:
    def row(scored: tuple[str, AssetRisk]) -> tuple[str, ...]:
        name, score = scored
        return code(name), str(score.score), prose(words.arithmetic(score.terms)), "yes" if score.shielded else "no"

    if (risk := view.risk) is None:
        return ""
    return markdown.section(
        "Risk",
        sections.risk_sentence(risk),
        f"{risk.original} = {prose(words.arithmetic(risk.terms))}" if risk.terms else "",
        markdown.table(("Asset", "Score", "Arithmetic", "Protected by the repair"), view.scores, row, rows),
    )
