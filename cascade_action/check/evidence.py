"""The evidence file: one check as versioned JSON, bound to the two commits that it compared."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cascade_action.errors import CascadeError
from cascade_action.model.check import Evidence, short_revision
from cascade_action.model.schema import Json
from cascade_action.util.files import file_errors, write_whole
from cascade_action.util.text import MEGABYTE, read_text

VERSION = 1

logger = logging.getLogger("datahub_actions.cascade")

_FOLDER = "checks"
_LARGEST = 200 * MEGABYTE


def to_json(evidence: Evidence) -> Json:
    changes = [
        {"table": table.table, "dataset": table.dataset, **asdict(change)}
        for table in evidence.tables
        for change in table.changes
    ]
    return {"version": VERSION, "verdict": evidence.verdict, "changes": changes, **asdict(evidence)}


def path_for(evidence: Evidence, state_dir: Path) -> Path:
    """Checking the same two commits again replaces the file."""
    return state_dir / _FOLDER / f"{evidence.repo}-{short_revision(evidence.base)}-{short_revision(evidence.head)}.json"


def write(evidence: Evidence, path: Path) -> None:
    with file_errors("write the evidence to", path):
        write_whole(path, f"{json.dumps(to_json(evidence), indent=2)}\n".encode())


def read(path: Path) -> Evidence:
    try:
        stored = json.loads(read_text(path, _LARGEST))
        if not isinstance(stored, dict) or stored.get("version") != VERSION:
            raise CascadeError(f"{path} is not version {VERSION} of a check's evidence")
        return TypeAdapter(Evidence).validate_python(stored)
    except (json.JSONDecodeError, ValidationError):
        raise CascadeError(f"{path} is damaged; run the check again") from None


def read_all(state_dir: Path) -> list[Evidence]:
    """The newest first. A file that cannot be read is logged and left out, so that it hides no other."""
    found = []
    for path in sorted((state_dir / _FOLDER).glob("*.json")):
        try:
            found.append(read(path))
        except CascadeError as error:
            logger.warning("%s", error)
    return sorted(found, key=lambda evidence: -evidence.checked)
