"""What needs a person, in a forge's Markdown and with the answers to copy."""

from collections.abc import Sequence

from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset
from cascade_action.model.patch import Leftover
from cascade_action.model.rename_evidence import Bearing, bearing
from cascade_action.model.urns import short_name
from cascade_action.report import markdown, options, sections, words
from cascade_action.report.options import Channel
from cascade_action.report.quoting import code, prose
from cascade_action.report.view import OpenQuestion

_EVIDENCE = 8
_TABLES = 20
_UNPROTECTED = 20


def question(doubt: OpenQuestion, channel: Channel) -> str:
    change, table = doubt.change, code(short_name(doubt.incident.dataset))
    old, new = code(change.column), code(change.to or "")
    asked, tables = f"Was {old} renamed to {new} in {table}?", ""
    if change.kind is Kind.DROP:
        asked = f"Does {new} replace {old}, which was dropped from {table}?"
    elif move := doubt.schema_move:
        asked, tables = move.question(code), f"They are {move.tables(code, _TABLES)}."
    elif change.kind is Kind.MOVE_TABLE:
        verb = "renamed" if words.is_renamed(doubt.incident.dataset, change) else "moved"
        asked = f"Was {table} {verb} to {words.series(words.candidates(change), _TABLES, code, 'or')}?"
    answers = options.to_copy(doubt.options, channel)
    return markdown.paragraphs(f"**{asked}**", tables, _for_and_against(change), answers)


def leftovers(places: Sequence[Leftover], rows: int) -> str:
    listed = sections.leftover_list(places, rows)
    return listed and markdown.paragraphs(
        "Cascade could not repair these places. Check each, and fix it by hand:", listed
    )


def unprotected(assets: Sequence[Asset], rows: int) -> str:
    def owned(asset: Asset) -> str:
        return f"{code(asset.name)}, {prose(words.kind_of(asset))} ({words.owner_names(asset.owners, prose)})"

    listed = markdown.bullets(assets, owned, min(rows, _UNPROTECTED))
    return listed and markdown.paragraphs("No repair protects these assets, so their owners need to know:", listed)


def _for_and_against(change: Change) -> str:
    lines = []
    for side in Bearing:
        found = [prose(line.removeprefix("but ")) for line in change.evidence if bearing(line) is side]
        if found or side is not Bearing.INCONCLUSIVE:
            lines.append(f"- **{side.capitalize()}:** {'; '.join(found[:_EVIDENCE]) or 'nothing'}.")
    return "\n".join(lines)
