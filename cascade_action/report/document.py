"""An incident's passport: the document that the catalog keeps, in the plain Markdown that DataHub shows."""

from collections.abc import Sequence

from cascade_action.model.impact import Asset, AssetRisk
from cascade_action.model.incident import Incident, Progress, Stage, State
from cascade_action.model.passport import Passport
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, quoting, sections, summary, words
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.seal import sealed

TEXT_LIMIT = 400_000  # bytes; each write travels in a Kafka message with its predecessor
_ROWS = 1000
_RELATED = 200
_TITLE_LIMIT = 250


def passport(incident: Incident, catalog_url: str | None) -> Passport:
    affected = assets.affected([incident])

    def evidence(rows: int) -> str:
        return markdown.paragraphs(
            _opening(incident, affected, catalog_url),
            _for_a_person(incident, rows),
            markdown.section("What changed", sections.change_list([incident], rows)),
            markdown.section(
                "Affected assets", assets.asset_table(affected, catalog_url, rows), sections.gap_list([incident], rows)
            ),
            _repairs(incident.progress, rows),
            _risk(incident, affected, rows),
            markdown.section("Seal", f"The SHA-256 of the text above the last line. {_explain(incident)} checks it."),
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
        related=(incident.dataset, *[asset.urn for asset in affected if asset.in_catalog][:_RELATED]),
    )


def _explain(incident: Incident) -> str:
    return code(f"cascade explain {incident.id}")


def _opening(incident: Incident, affected: Sequence[Asset], catalog_url: str | None) -> str:
    dataset = link(code(short_name(incident.dataset)), assets.catalog_page(incident.dataset, catalog_url))
    owners = f" ({words.owner_names(incident.impact.owners, prose)})" if incident.impact else ""
    lines = [
        f"**State:** {words.state_name(incident.state)}. {prose(words.standing(incident))}",
        f"**Dataset:** {dataset}{owners}",
        f"**Affected:** {summary.what_is_broken([incident], affected)}",
        f"**Incident:** {code(incident.id)}, opened {words.moment(incident.opened)}",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _for_a_person(incident: Incident, rows: int) -> str:
    if not incident.state.open:
        return ""
    leftovers = [
        markdown.paragraphs(f"In {code(progress.repo)}:", sections.leftover_list(progress.findings.leftovers, rows))
        for progress in sections.unfinished(incident)
    ]
    release = ""
    if incident.state is State.HELD:
        release = quoting.block("\n".join(sections.hold_commands(incident)), "sh")
    asked = sections.question_list(sections.questions([incident]), rows)
    places = markdown.paragraphs(*leftovers[:rows], markdown.left_out(leftovers, rows))
    return markdown.section("Needs a person", release, asked, places, sections.unshielded_list([incident], rows))


def _repairs(progress: Sequence[Progress], rows: int) -> str:
    involved = [entry for entry in progress if entry.stage is not Stage.CLEAN]
    clean = [entry.repo for entry in progress if entry.stage is Stage.CLEAN]
    return markdown.section(
        "Repairs",
        *(_repair(entry, rows) for entry in involved[:rows]),
        markdown.left_out(involved, rows),
        f"Searched, with no repair to propose: {words.series(clean, rows, code)}." if clean else "",
        sections.PROOF_LEGEND if any(entry.findings.proofs for entry in involved) else "",
    )


def _repair(progress: Progress, rows: int) -> str:
    findings, pull = progress.findings, progress.pull_request
    facts = [f"Why: {prose(progress.reason)}"] if progress.reason else []
    if pull:
        facts.append(f"Pull request: {link(code(pull.branch), pull.url)}, {pull.state}")
    if pull and pull.head:
        facts.append(f"Commit: {code(pull.head)}")
    if progress.base:
        facts.append(f"Analysed at: {code(progress.base)}")
    if findings.changed:
        facts.append(f"Files: {words.series(findings.changed, rows, code)}")
        facts.append(summary.how_far_proved(findings))
    return markdown.paragraphs(
        f"#### {code(progress.repo)}: {words.STAGES[progress.stage]}",
        "\n".join(f"- {fact}" for fact in facts),
        sections.proof_table(findings, rows),
        sections.build_result(findings) if findings.built.detail else "",
        sections.output_list(findings, rows),
    )


def _risk(incident: Incident, affected: Sequence[Asset], rows: int) -> str:
    if incident.risk is None:
        return ""
    names = {asset.urn: asset.name for asset in affected}

    def row(risk: AssetRisk) -> tuple[str, ...]:
        name = code(names.get(risk.urn) or short_name(risk.urn))
        return name, str(risk.score), prose(words.arithmetic(risk.terms)), "yes" if risk.shielded else "no"

    headings = ("Asset", "Score", "Arithmetic", "Shielded by the repair")
    return markdown.section(
        "Risk",
        sections.risk_sentence(incident.risk),
        f"{incident.risk.original} = {prose(words.arithmetic(incident.risk.terms))}" if incident.risk.terms else "",
        markdown.table(headings, words.by_score(incident.risk.assets), row, rows),
    )
