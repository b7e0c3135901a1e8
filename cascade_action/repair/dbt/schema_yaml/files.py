"""Repairs one file: makes every edit that its places need, and keeps those that are proved together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cascade_action.repair.dbt.schema_yaml.editor import Editor, YamlEdit
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.dbt.schema_yaml.proof import (
    ELSEWHERE,
    IntendedChange,
    YamlObjection,
    objection_to_text,
    objections,
)
from cascade_action.repair.dbt.schema_yaml.spelling import Speller
from cascade_action.repair.documents import Cursor, Document, KeyPath
from cascade_action.repair.yaml_writing import splices_of
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, noted, spliced
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at


@dataclass
class FileRepair:
    """One file's edits and problems, each after the key of its changed table.

    A problem has a path, as its setting may be in another file.
    """

    splices: list[tuple[str, Splice]] = field(default_factory=list)
    problems: list[tuple[str, str, CannotTell]] = field(default_factory=list)


def repair_yaml(document: Document, mentions: Sequence[tuple[SchemaDiff, Mention]], dialect: Dialect) -> FileRepair:
    """The repair of one file.

    All tables' edits are proved at once, so an anchor is edited if every use of it needs the same edit.
    """
    repair = FileRepair()
    edits = list(_edits(document, mentions, dialect, repair))
    while edits:
        splices = _splices(document, edits)
        intended = {edit.mention.at.keys: _intent(edit) for edit in edits}
        found = objections(document.text, spliced(document.text, (each for _, each in splices)), intended, dialect)
        if not found:
            repair.splices = splices
            break
        refused = {edit: objection for objection in reversed(found) for edit in _causing(objection, document, edits)}
        for edit, objection in refused.items():
            repair.problems.append((edit.diff.key, edit.mention.value.document.path, _unproved(edit, objection)))
        edits = [edit for edit in edits if edit not in refused]
    return repair


def repair_fixture(path: str, text: str, diff: SchemaDiff, dialect: Dialect, can_follow: bool) -> list[Splice]:
    """The edits to a unit test's rows in a CSV or SQL file. Raises `CannotTell` if they need a person."""
    notation = Notation.CSV if path.lower().endswith(".csv") else Notation.QUERY
    found = Speller(diff, dialect).replacements(text, notation)
    splices = [Splice(path, each.start, each.end, each.text) for each in found if each.text]
    stuck = [each for each in found if not (each.text and can_follow)]
    if found and (stuck or objection_to_text(text, spliced(text, splices), IntendedChange(notation, diff), dialect)):
        first = (stuck or found)[0]
        reason = f"this fixture has the changed column {first.column} of {diff.table}"
        raise CannotTell(reason, line_at(text, first.start))
    return splices


def _edits(
    document: Document, mentions: Sequence[tuple[SchemaDiff, Mention]], dialect: Dialect, repair: FileRepair
) -> Iterator[YamlEdit]:
    """Lists of columns come first, since what hangs on an entry that goes needs nothing."""
    diffs = {diff.key: diff for diff, _ in mentions}
    editors = {
        key: Editor(diff, dialect)
        for key, diff in diffs.items()
        if not (diff.reuses_names and diff.note in document.text)
    }
    removed: set[KeyPath] = set()
    for diff, mention in sorted(mentions, key=lambda pair: pair[1].notation is not Notation.COLUMN_LIST):
        keys = mention.at.keys
        if diff.key not in editors or any(keys[: length + 1] in removed for length in range(len(keys))):
            continue
        try:
            edit = editors[diff.key].edit(mention)
        except CannotTell as problem:
            repair.problems.append((diff.key, mention.value.document.path, problem))
            continue
        if edit:
            removed.update(entry.keys for entry in edit.removed)
            yield edit


def _splices(document: Document, edits: Sequence[YamlEdit]) -> list[tuple[str, Splice]]:
    found = []
    for key, diff in {edit.diff.key: edit.diff for edit in edits}.items():
        splices = splices_of(document.path, (change for edit in edits if edit.diff is diff for change in edit.changes))
        notes = noted(document.path, document.text, "#", diff) if diff.reuses_names else []
        found += [(key, splice) for splice in splices + notes]
    return found


def _intent(edit: YamlEdit) -> IntendedChange:
    implied = edit.mention.implied
    return IntendedChange(edit.mention.notation, edit.diff, implied.text if implied else None)


def _causing(objection: YamlObjection, document: Document, edits: Sequence[YamlEdit]) -> Sequence[YamlEdit]:
    """The edits that were meant for that place; failing those, all in the smallest part around it that has any."""
    if meant := [edit for edit in edits if edit.mention.at.keys == objection.keys]:
        return meant
    if not objection.keys:
        return _unparsable(document, edits) or edits
    place: Cursor | None = document.top
    for key in objection.keys:
        assert place is not None
        place = place.items()[key] if isinstance(key, int) and place.items() else place.child(str(key))
    while place is not None:
        start, end = document.span(place.node) if place.node else (0, -1)
        if within := [edit for edit in edits if any(start <= change.start <= end for change in edit.changes)]:
            return within
        place = place.parent
    return edits


def _unparsable(document: Document, edits: Sequence[YamlEdit]) -> list[YamlEdit]:
    """Those after which the text is not YAML, such as one that removes an anchor. It halves them to find out."""
    try:
        Document(spliced(document.text, (splice for _, splice in _splices(document, edits))))
    except CannotTell:
        halves = edits[: len(edits) // 2], edits[len(edits) // 2 :]
        return list(edits) if len(edits) == 1 else [edit for half in halves for edit in _unparsable(document, half)]
    return []


def _unproved(edit: YamlEdit, objection: YamlObjection) -> CannotTell:
    place: Cursor | None = edit.mention.at
    while place is not None and place.node is None:
        place = place.parent
    parts = (part.node for part in place.walk() if part.node) if place else ()
    if (objection.reason == ELSEWHERE or not objection.keys) and any(map(edit.mention.at.document.is_shared, parts)):
        reason = f"this names a changed column of {edit.diff.table}, but through an anchor that others share"
    else:
        reason = f"{edit.column} changes in {edit.diff.table}, and no edit here could be proved: {objection.reason}"
    return CannotTell(reason, edit.line)
