"""Reads the comments, which GitLab calls notes, of one project's merge requests and issues."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from time import monotonic

from cascade_action.errors import Refused
from cascade_action.forge.connection import Rejected
from cascade_action.forge.gitlab.api import GitLabApi, is_missing
from cascade_action.forge.gitlab.replies import GitLabNote, GitLabProject, MergeRequest, NoteEditors
from cascade_action.forge.text import starts_with_marker
from cascade_action.model.comment import Comment, Thread
from cascade_action.util.clock import SECOND, iso_time
from cascade_action.util.groups import batches

logger = logging.getLogger("datahub_actions.cascade")

_EPOCH = datetime.fromtimestamp(0, UTC)
# A note moves its merge request's `updated_at` only if that is over a minute old. The second minute is a margin.
_UPDATE_LAG_SECONDS = 120
_NOTES_PER_QUERY = 50  # within GraphQL's limit on complexity


@dataclass(frozen=True)
class _NotesRead:
    """A merge request's notes from `since` on, read while its `updated_at` was this."""

    updated_at: datetime
    first_seen: float  # when it first had that `updated_at`, by `monotonic`
    since: int
    notes: list[GitLabNote]
    is_final: bool  # they were read so late that any newer note will move `updated_at`


class ProjectNotes:
    def __init__(self, api: GitLabApi, project: GitLabProject) -> None:
        self._api = api
        self._project = project
        # Each holds only what the last poll needed.
        self._read: dict[Thread, _NotesRead] = {}
        self._unedited: set[tuple[int, datetime]] = set()

    def path(self, thread: Thread) -> str:
        return f"/projects/{self._project.id}/{_address(thread)}/notes"

    def on(self, thread: Thread) -> Iterator[Comment]:
        """All of them, the oldest first. Whether one was edited is not looked up."""
        return (self._comment(thread, note, edited=False) for note in self._notes(thread, "asc"))

    def recent(self, threads: Collection[Thread], since: int) -> list[Comment]:
        """People's comments from `since` on. Notes are listed by thread, so it first asks which threads changed."""
        pulls = {thread for thread in threads if not thread.is_issue}
        listed = pulls if len(pulls) > 1 else set()  # reading the notes of one costs no more than asking about it
        self._read = {thread: self._current(thread, time, since) for thread, time in self._updated(listed, since)}
        found = [(thread, note) for thread, read in self._read.items() for note in read.notes]
        found += [(thread, note) for thread in set(threads) - listed for note in self._since(thread, since)]
        edited = self._edited([note for _, note in found if note.updated_at != note.created_at])
        return [self._comment(thread, note, note.id in edited) for thread, note in found]

    def _updated(self, pulls: Collection[Thread], since: int) -> Iterator[tuple[Thread, datetime]]:
        if not pulls:
            return
        iids = ",".join(map(str, sorted(pull.number for pull in pulls)))
        query = {"iids": iids, "updated_after": iso_time(max(0, since - _UPDATE_LAG_SECONDS * SECOND))}
        for pull in self._api.each(f"/projects/{self._project.id}/merge_requests", list[MergeRequest], **query):
            yield Thread(pull.iid), pull.updated_at

    def _current(self, thread: Thread, updated_at: datetime, since: int) -> _NotesRead:
        first_seen = now = monotonic()
        if (last := self._read.get(thread)) and last.updated_at == updated_at:
            if last.is_final and last.since <= since:
                return last
            first_seen = last.first_seen
        is_final = now - first_seen > _UPDATE_LAG_SECONDS
        return _NotesRead(updated_at, first_seen, since, self._since(thread, since), is_final)

    def _since(self, thread: Thread, since: int) -> list[GitLabNote]:
        try:
            recent = takewhile(lambda note: _time(note) >= since, self._notes(thread, "desc"))
            # A note that is written between two pages pushes one from the first onto the second.
            return list({note.id: note for note in recent if not starts_with_marker(note.body)}.values())
        except Rejected as error:
            if not is_missing(error):
                raise
            return []  # the thread was deleted

    def _notes(self, thread: Thread, order: str) -> Iterator[GitLabNote]:
        query = {"order_by": "created_at", "sort": order, "activity_filter": "only_comments"}
        notes = self._api.each(self.path(thread), list[GitLabNote], **query)
        return (note for note in notes if not note.system)  # an older server ignores the filter

    def _edited(self, updated: Sequence[GitLabNote]) -> set[int]:
        """The ids of those that had their text changed. One that GitLab says nothing of counts as edited."""
        versions = {(note.id, note.updated_at) for note in updated}
        unedited = set(self._without_editor(sorted(id for id, _ in versions - self._unedited)))
        self._unedited = {version for version in versions if version in self._unedited or version[0] in unedited}
        return {id for id, _ in versions - self._unedited}

    def _without_editor(self, ids: Sequence[int]) -> Iterator[int]:
        # A reaction or a resolved thread also moves `updated_at`, and `lastEditedAt` with it. Only an edit sets
        # `lastEditedBy`, which the REST API does not show.
        for batch in batches(ids, _NOTES_PER_QUERY):
            fields = " ".join(f'n{id}: note(id: "gid://gitlab/Note/{id}") {{ lastEditedBy {{ id }} }}' for id in batch)
            try:
                notes = self._api.graphql(f"query {{ {fields} }}", NoteEditors).data
            except Refused as error:
                logger.warning("Cannot tell an edited comment from one that only got a reaction: %s", error)
                return
            yield from (id for id in batch if (note := notes.get(f"n{id}")) and note.editor is None)

    def _comment(self, thread: Thread, note: GitLabNote, edited: bool) -> Comment:
        url = f"{self._project.web_url}/-/{_address(thread)}#note_{note.id}"
        return Comment(note.id, thread, note.author.username, note.author.id, note.body, url, _time(note), edited)


def _address(thread: Thread) -> str:
    return f"{'issues' if thread.is_issue else 'merge_requests'}/{thread.number}"


def _time(note: GitLabNote) -> int:
    return (note.created_at - _EPOCH) // timedelta(milliseconds=1)
