"""A rename or move that a repository has merged, and a person then denies. Its patch runs, and gives wrong results."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cascade_action.model.change import Kind
from cascade_action.model.patch import Leftover
from cascade_action.model.record import IncidentRecord, RepoStatus


def with_denials(
    record: IncidentRecord, believed: Mapping[str, str | None], answers: Mapping[str, str | None]
) -> IncidentRecord:
    """Notes the merged files that use a new name which was `believed`, and which these answers contradict."""
    denied = {new for old, new in believed.items() if new and answers.get(old, new) != new}

    def noted(status: RepoStatus) -> RepoStatus:
        paths = (*status.findings.changed, *(status.question.findings.changed if status.question else ()))
        new = ((path, name) for path in paths for name in sorted(denied)) if status.adopted else ()
        standing = (each for each in (*status.denied, *new) if each[1] not in answers.values())
        return replace(status, denied=tuple(dict.fromkeys(standing)))

    return replace(record, repos=tuple(map(noted, record.repos)))


def believed_names(record: IncidentRecord) -> dict[str, str | None]:
    """The new names that the repairs so far may use, by the old ones."""
    made = (each for each in record.net.changes if each.certain and each.kind in (Kind.RENAME, Kind.MOVE_TABLE))
    return {each.column: each.to for each in made} | dict(record.net.answers)


def denied_edits(record: IncidentRecord, repo: str, files: Mapping[str, bytes]) -> Iterator[Leftover]:
    for path, name in record.status_in(repo).denied:
        if path in files and name.rpartition(".")[2].lower().encode() in files[path].lower():
            reason = f"a repair that uses {name} was merged, and a person has since answered otherwise; revert it"
            yield Leftover(path, 1, reason, (record.id,))
