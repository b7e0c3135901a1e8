"""Edits to Jinja strings that steer a macro without landing in the SQL themselves."""

import re
from collections.abc import Iterator

from cascade_action.repair.analysis.source_map import Made, Span, words_in_strings
from cascade_action.repair.dbt.project.models import config_calls
from cascade_action.repair.dbt.template.segments import Segment, SegmentKind, segments
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, in_case_of, put

COLUMN_ENTRY = re.compile(r"""\{[^{}]*?(["'])name\1\s*:\s*(["'])(\w+)\2[^{}]*\}""")


def unlanded_strings(drafts: list[Draft]) -> list[Splice]:
    """Such as the `except` list of `dbt_utils.star`."""
    text, path = drafts[0].text, drafts[0].source.path
    pieces = (region.piece for draft in drafts for region in draft.source.regions)
    landed = {piece.span.start for piece in pieces if piece.made is Made.STRING and piece.span.path == path}
    configs = dict(config_calls(text))
    tags = [
        tag
        for tag in segments(text)
        if tag.kind in (SegmentKind.OUTPUT, SegmentKind.STATEMENT) and tag.start not in configs
    ]
    return [splice for splice in _renamed_in(drafts[0], tags) if splice.start not in landed]


def config_strings(draft: Draft) -> list[Splice]:
    """Such as `cluster_by`, for when the model's own column takes the new name."""
    return list(_renamed_in(draft, [Segment(SegmentKind.OUTPUT, *span) for span in config_calls(draft.text)]))


def column_list_entries(draft: Draft) -> Iterator[list[Splice]]:
    """Fivetran's `{"name": "old", …}` becomes `{"name": "new", "alias": "old", …}`: a file at a time, then all."""
    renames, everywhere = _renames(draft), []
    for path, text in sorted(draft.source.texts.items()):
        splices = []
        for entry in COLUMN_ENTRY.finditer(text):
            key_quote, quote, old = entry.groups()
            if new := renames.get(old.lower()):
                splices += put(Span(path, *entry.span(3), quote), new)
                if not re.search(r"""["']alias["']\s*:""", entry[0]):
                    alias = f", {key_quote}alias{key_quote}: {quote}{old}{quote}"
                    splices.append(Splice(path, entry.end(3) + 1, entry.end(3) + 1, alias))
        everywhere += splices
        yield splices
    yield everywhere


def _renamed_in(draft: Draft, tags: list[Segment]) -> Iterator[Splice]:
    renames = _renames(draft)
    for tag in tags:
        for start, end, quote in words_in_strings(draft.text, tag, renames):
            written = draft.text[start:end]
            yield from put(Span(draft.source.path, start, end, quote), in_case_of(written, renames[written.lower()]))


def _renames(draft: Draft) -> dict[str, str]:
    return {old: new for diff in draft.baseline.diffs.values() for old, new in diff.renames.items()}
