"""The words of `cascade check`: its comment, its one-line status, and the pull request that it stacks."""

from collections.abc import Sequence

from cascade_action.model.check import (
    Acceptance,
    Breach,
    ChangedTable,
    Evidence,
    Measurement,
    Rule,
    Run,
    Scope,
    Verdict,
    short_revision,
)
from cascade_action.model.impact import Asset
from cascade_action.model.incident import Progress
from cascade_action.model.passport import Passport
from cascade_action.model.patch import Findings
from cascade_action.model.pull_request import Wording
from cascade_action.report import assets, markdown, quoting, sections, words
from cascade_action.report.measurements import MEASUREMENT_HEADINGS, figures, how_run, moved, run_name
from cascade_action.report.merge_order import goes_first
from cascade_action.report.pull_request import BODY_LIMIT, TITLE_LIMIT
from cascade_action.report.quoting import code, link, prose
from cascade_action.report.seal import sealed
from cascade_action.report.view import Repairs, repairs_of

IN_QUEUE = "In the merge queue, on top of what merges first, this did not pass. Rebase it to see the same here."

_ROWS = 40  # of a list in a comment
_LINES = 15  # of one in a terminal
_SCOPES = {Scope.BREACHES: "this change", Scope.GAPS: "what was not checked"}
_HOW_TO_ACCEPT = "someone with write access can comment `/cascade {} REASON`"
_HOW_TO_STACK = (
    "Ask for the patch with `--stack`: on GitHub comment `/cascade stack`, and on GitLab run the job `cascade-stack`."
)


def summary(evidence: Evidence) -> str:
    """The reason for the verdict, in one line of plain text."""
    reasons = [_breach(breach) for breach in evidence.breaches] or evidence.gaps
    if evidence.breaches and (cause := _cause(evidence, evidence.breaches[0])):
        reasons = [cause, *reasons[1:]]
    if reasons:
        return quoting.plain(reasons[0]) + (f" (and {len(reasons) - 1:,} more)" if len(reasons) > 1 else "")
    if evidence.accepted:
        return quoting.plain("; ".join(acceptance(each.acceptance) for each in evidence.accepted))
    measured = {run.table for run in evidence.runs}
    stayed = f"{words.count(len(measured), 'model')} ran within the limits"
    return f"No consumer breaks, and {stayed}" if measured else "No consumer breaks, and no model's SQL changes"


def _cause(evidence: Evidence, breach: Breach) -> str:
    """A broken consumer, after the change that breaks it; empty for any other breach."""
    changes = [each for table in evidence.tables if table.table == breach.table for each in table.changes]
    breaking = [each for each in changes if each.breaking]
    named = [each for each in breaking if each.column and f" {each.column.lower()} " in f"{breach.detail.lower()} "]
    if breach.rule is not Rule.BROKEN_CONSUMER or not breaking:
        return ""
    return f"{quoting.name(breach.table)}: {words.describe_changes(named or breaking)}, but {breach.detail}"


def acceptance(given: Acceptance, quote: words.Quote = quoting.name, say: words.Quote = str) -> str:
    return f"{quote(given.by)} accepted {_SCOPES[given.scope]}" + (f": {say(given.reason)}" if given.reason else "")


def acceptances(evidence: Evidence, quote: words.Quote = quoting.name, say: words.Quote = str) -> list[str]:
    """Who accepted what, each followed by those things."""
    lines = []
    for each in evidence.accepted:
        lines += [acceptance(each.acceptance, quote, say), *(_breach(breach, quote, say) for breach in each.breaches)]
        lines += map(say, each.gaps)
    return lines + [f"What {quote(each.by)} accepted has changed since, so that has lapsed" for each in evidence.lapsed]


def earlier_tables(evidence: Evidence, quote: words.Quote = quoting.name) -> list[str]:
    """One line for each table that the base was run on as it used to be."""
    return [
        f"The base ran on {quote(each.table)} as it was before incident {words.series(each.causes)}: "
        + words.describe_changes(each.changes, quote, most=8)
        for each in evidence.incidents
    ]


def ways_through(evidence: Evidence, command: str) -> list[str]:
    """`command` has a place for `accept` or `accept-gaps`. There are none while something is broken."""
    if len(evidence.acceptable) < len(evidence.breaches):
        return []
    ways = [f"If this is intended, {command.format('accept')}."] if evidence.acceptable else []
    if evidence.gaps:
        ways.append(f"If you have checked the rest yourself, {command.format('accept-gaps')}.")
    return ways


def _breach(breach: Breach, quote: words.Quote = quoting.name, say: words.Quote = str) -> str:
    return f"{quote(breach.table)}: {say(breach.detail)}"


def _how_repaired(repair: Progress, quote: words.Quote = quoting.name) -> str:
    findings = repair.findings
    parts = [f"Cascade can repair {words.series(findings.changed, quote=quote)}"] if findings.changed else []
    if findings.leftovers:
        places = [sections.place(leftover) for leftover in findings.leftovers]
        parts.append(f"a person has to see to {words.series(places, quote=quote)}")
    return f"{quote(repair.repo)}: {'; '.join(parts) or words.STAGES[repair.stage]}"


def _repositories(evidence: Evidence) -> Repairs:
    """Where a repair was looked for is worth saying only if a change might need one."""
    repairs = repairs_of((*evidence.repairs, *evidence.searched))
    may_need_one = any(each.may_need_edits for table in evidence.tables for each in table.changes)
    return Repairs(repairs.needed, repairs.searched if may_need_one or repairs.needed else [])


def outline(evidence: Evidence) -> dict[str, list[str]]:
    """Plain lines under their headings, for a terminal."""

    def affected(asset: Asset) -> str:
        return f"{asset.name} ({words.kind_of(asset)}; {words.owner_names(asset.owners)}): {asset.reason}"

    def repaired(repair: Progress) -> str:
        where = repair.pull_request.url if repair.pull_request else repair.reason
        return f"{_how_repaired(repair)}. {where}".strip()

    repairs = _repositories(evidence)
    runs = [f"{run_name(run)}: {how_run(run, evidence)}" for run in evidence.runs]
    return {
        "Changes": [
            f"{table.table}: {words.describe_change(each)}" for table in evidence.tables for each in table.changes
        ],
        "What breaks": [_breach(breach) for breach in evidence.breaches if breach.measurement is None],
        "Not checked": list(evidence.gaps),
        "Accepted": acceptances(evidence),
        "Next": ways_through(evidence, "run this again with --{} REASON"),
        "Affected assets": _first([affected(asset) for asset in assets.affected(evidence.tables)]),
        "Risk": [risk] if (risk := _highest_risk(evidence.tables)) else [],
        "Repair": [*map(repaired, repairs.needed), *map(sections.searched, repairs.searched)],
        "Models run": [
            *earlier_tables(evidence),
            *_first(runs),
        ],
    }


def _first(lines: list[str]) -> list[str]:
    """So that a long list does not push the verdict off the screen."""
    return [*lines[:_LINES], f"and {len(lines) - _LINES:,} more, in the evidence"] if lines[_LINES + 1 :] else lines


def passport(evidence: Evidence, catalog_url: str | None) -> Passport:
    """The check's document in the catalog. There is one for each pair of commits."""
    where = evidence.pull_request and link("The pull request", evidence.pull_request)
    commits = f"Base {code(evidence.base)}, head {code(evidence.head)}."
    text, seal = sealed(markdown.paragraphs(_report(evidence, catalog_url), where, commits))
    datasets = [table.dataset for table in evidence.tables if table.dataset]
    return Passport(
        incident=f"check-{short_revision(evidence.base)}-{short_revision(evidence.head)}",
        dataset=datasets[0] if datasets else "",
        state=evidence.verdict,
        title=f"[{evidence.verdict}] Check of {evidence.repo} at {short_revision(evidence.head)}",
        text=text,
        seal=seal,
        created=evidence.checked,
        updated=evidence.checked,
        related=tuple(datasets),
    )


def comment(evidence: Evidence, catalog_url: str | None) -> str:
    """The comment on the pull request. It holds no time, so that checking the same commits leaves it as it is."""
    return (
        f"{_report(evidence, catalog_url)}\n\n---\n<sub>Compared {code(short_revision(evidence.base))} with "
        f"{code(short_revision(evidence.head))}. Models run in DuckDB; Cascade never connects to the warehouse.</sub>\n"
    )


def _report(evidence: Evidence, catalog_url: str | None) -> str:
    def body(rows: int) -> str:
        faults = [breach for breach in evidence.breaches if breach.measurement is None]
        return markdown.paragraphs(
            f"## Cascade: {evidence.verdict}",
            prose(words.sentence(summary(evidence))),
            markdown.section("What breaks", markdown.bullets(faults, lambda each: _breach(each, code, prose), rows)),
            markdown.section("Not checked", markdown.bullets(evidence.gaps, prose, rows)),
            markdown.section("Accepted", markdown.bullets(acceptances(evidence, code, prose), str, rows)),
            *ways_through(evidence, _HOW_TO_ACCEPT),
            markdown.section("Changes", markdown.bullets(_with_changes(evidence), _changes, rows)),
            _measurements(evidence, rows),
            _impact(evidence.tables, catalog_url, rows),
            _repairs(evidence, rows),
        )

    return markdown.fitted(body, _ROWS, BODY_LIMIT)


def stacked_wording(evidence: Evidence, number: int, findings: Findings, draft: bool) -> Wording:
    checked = quoting.link(f"pull request {number}", evidence.pull_request)  # on GitLab, `#7` is an issue

    def body(rows: int) -> str:
        return markdown.paragraphs(
            f"This repairs what {checked} would break. Merge it into that pull request, which is then checked again.",
            markdown.section("Changes to follow", markdown.bullets(_with_changes(evidence), _changes, rows)),
            markdown.section(
                "The patch",
                sections.proof_table(findings, rows),
                sections.output_list(findings, rows),
                f"<sub>{sections.PROOF_LEGEND}</sub>" if findings.proofs else "",
            ),
            markdown.section("Needs a person", sections.leftover_list(findings.leftovers, rows)),
            "---\n<sub>Opened by Cascade, which never merges. Push to this branch and Cascade stops updating it.</sub>",
        )

    tables = words.series([table.table for table in _with_changes(evidence)], most=2, quote=quoting.name)
    title = quoting.clip(quoting.inert(f"Follow the changes to {tables}"), TITLE_LIMIT)
    return Wording(title, markdown.fitted(body, _ROWS, BODY_LIMIT) + "\n", draft)


def _with_changes(evidence: Evidence) -> list[ChangedTable]:
    return [table for table in evidence.tables if table.changes]


def _changes(table: ChangedTable) -> str:
    return f"{code(table.table)}: {words.describe_changes(table.changes, code, most=8)}"


def _measurements(evidence: Evidence, rows: int) -> str:
    def row(pair: tuple[Run, Measurement]) -> list[str]:
        run, measurement = pair
        *rest, distance, limit = figures(measurement)
        column = code(measurement.column) if measurement.column else ""
        return [run_name(run, code), column, *rest, f"**{distance}**" if measurement.breached else distance, limit]

    return markdown.section(
        "Before and after",
        *map(words.sentence, earlier_tables(evidence, code)),
        markdown.table(MEASUREMENT_HEADINGS, moved(evidence), row, rows),
        markdown.bullets(evidence.runs, lambda run: f"{run_name(run, code)}: {prose(how_run(run, evidence))}", rows),
    )


def _highest_risk(tables: Sequence[ChangedTable]) -> str:
    """The scores of the riskiest table; empty if nothing is affected."""
    worst = max(tables, key=lambda table: table.risk.original, default=None)
    return words.risk_scores(worst.risk) if worst and worst.impact.assets else ""


def _impact(tables: Sequence[ChangedTable], catalog_url: str | None, rows: int) -> str:
    risk = _highest_risk(tables)
    return markdown.section(
        "Affected assets", assets.asset_table(assets.affected(tables), catalog_url, rows), risk and f"**Risk:** {risk}."
    )


def _repairs(evidence: Evidence, rows: int) -> str:
    def describe(repair: Progress) -> str:
        text = words.sentence(_how_repaired(repair, code))
        if repair.repo != evidence.repo and (changes := [each for table in evidence.tables for each in table.changes]):
            text += f" That merges {'before' if goes_first(repair.findings, changes) else 'right after'} this change."
        if repair.pull_request:
            return f"{text} {link('The repair is open on top of this pull request', repair.pull_request.url)}."
        if repair.reason:
            return f"{text} {prose(words.sentence(repair.reason))}"
        can_stack = repair.repo == evidence.repo and repair.findings.changed and evidence.verdict is not Verdict.PASS
        return f"{text} {_HOW_TO_STACK}" if can_stack else text

    repairs = _repositories(evidence)
    searched = markdown.blocks(repairs.searched, lambda each: prose(sections.searched(each, counts=False)), rows)
    return markdown.section("Repair", markdown.bullets(repairs.needed, describe, rows), searched)
