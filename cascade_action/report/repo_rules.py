"""What a repository's own rules add to the words of a pull request."""

from dataclasses import replace

from cascade_action.model.patch import Unformatted
from cascade_action.model.pull_request import Wording
from cascade_action.report import markdown
from cascade_action.report.commit import prefixed
from cascade_action.report.quoting import block, code, prose

_ROWS = 5
_BYTES = 5_000  # a description leaves this much room within GitHub's limit


def with_repo_rules(wording: Wording, commit_prefix: str, unformatted: Unformatted) -> Wording:
    """The title has the prefix, since a squash makes it a commit's subject. A formatter's trouble is told."""
    note = markdown.fitted(lambda rows: _formatting(unformatted, rows), _ROWS, _BYTES)
    body = f"{markdown.paragraphs(wording.body.rstrip(), note)}\n" if note else wording.body
    return replace(wording, title=prefixed(commit_prefix, wording.title), body=body)


def _formatting(unformatted: Unformatted, rows: int) -> str:
    files = markdown.bullets(unformatted.files, lambda each: f"{code(each[0])}: {prose(each[1])}", rows)
    return markdown.section(
        "Formatting",
        unformatted.failure and "`format_command` failed, so the patch is proved but may not be formatted.",
        unformatted.failure and block(unformatted.failure),
        files and "These files have the proved edit, unformatted, as what `format_command` made of them is not proved:",
        files,
    )
