"""Short messages: comments on a pull request, and the alert for a chat channel."""

from collections.abc import Sequence

from cascade_action.model.impact import Asset
from cascade_action.model.incident import Incident
from cascade_action.model.passport import passport_urn
from cascade_action.model.urns import short_name
from cascade_action.report import assets, markdown, quoting, words
from cascade_action.report.pull_request import BODY_LIMIT
from cascade_action.report.quoting import code, prose, slack
from cascade_action.report.schema_moves import SchemaMove, one_for_each_move
from cascade_action.report.standing import state_sentence
from cascade_action.report.view import doubts, incident_view

_ALERT_ROWS = 3


def comment_left_alone(incidents: Sequence[Incident]) -> str:
    def now(incident: Incident) -> str:
        return f"{code(short_name(incident.dataset))}: {words.describe_changes(incident.changes, code, most=10)}"

    def comment(rows: int) -> str:
        return markdown.paragraphs(
            "Someone else has pushed to this branch, so Cascade no longer updates it and will not overwrite that work.",
            "Upstream, the change now stands as:",
            markdown.bullets(incidents, now, rows),
            "Please check that the branch covers this. Cascade looks at the base branch again once it is merged.",
        )

    return markdown.fitted(comment, 50, BODY_LIMIT)


def comment_closed(reason: str) -> str:
    return f"Cascade closed this pull request: {prose(words.sentence(reason))}"


def comment_not_needed(reason: str) -> str:
    return (
        f"Cascade would close this pull request: {prose(words.sentence(reason))} "
        "It stays open because someone else has pushed to it; close it if it is of no more use."
    )


def alerts(incidents: Sequence[Incident], catalog_url: str | None, most: int) -> str:
    """One message about these incidents, in which the tables of a schema's move are one change."""
    changes = one_for_each_move(incidents)
    parts = [_move_alert(move) if move else alert(incident, catalog_url) for incident, move in changes[:most]]
    if more := sum(len(move.incidents) if move else 1 for _, move in changes[most:]):
        parts.append(f"{more:,} more incidents need a person; see `cascade status`.")
    return "\n\n".join(parts)


def _move_alert(move: SchemaMove) -> str:
    first = move.incidents[0]
    lines = [f"*Cascade: {words.state_name(first.state)}.* {slack(move.clause())}: {slack(move.tables())}"]
    if affected := assets.affected(move.incidents):
        lines.append(_affected(affected))
    for doubt in doubts(move.incidents):
        lines += [f"• {slack(move.question())}", *(f"    {slack(option.command)}" for option in doubt.options)]
    drafts = {each.question.url: each.repo for one in move.incidents for each in one.progress if each.question}
    links = [
        quoting.slack_link(f"Question in {repo}", url) for url, repo in drafts.items() if quoting.is_web_address(url)
    ]
    return "\n".join([*lines, " · ".join([*links[:_ALERT_ROWS], "`cascade status --all`"])])


def _affected(affected: Sequence[Asset]) -> str:
    return slack(f"Affected: {words.count_by_kind(affected)}. Owners: {words.owner_names(assets.owners(affected))}.")


def alert(incident: Incident, catalog_url: str | None) -> str:
    """The `text` of a Slack-compatible message."""
    lines = [
        f"*Cascade: {words.state_name(incident.state)}.* {slack(words.headline(incident))}",
        slack(state_sentence(incident)),
    ]
    view = incident_view(incident)
    if view.affected:
        lines.append(_affected(view.affected))
    for task in view.tasks[:_ALERT_ROWS]:
        lines += [f"• {slack(task.said)}", *(f"    {slack(command)}" for command in task.commands)]
    if more := view.tasks[_ALERT_ROWS:]:
        lines.append(f"• and {len(more):,} more")
    pages = [(p.question.url, f"Question in {p.repo}") for p in incident.progress if p.question]
    pages += [(p.pull_request.url, f"Pull request in {p.repo}") for p in incident.progress if p.pull_request]
    pages.insert(0, (assets.catalog_page(passport_urn(incident.id), catalog_url) or "", "Passport"))
    links = [quoting.slack_link(label, url) for url, label in pages if quoting.is_web_address(url)]
    lines.append(" · ".join([*links[: _ALERT_ROWS + 1], f"`cascade explain {slack(incident.id)}`"]))
    return "\n".join(lines)
