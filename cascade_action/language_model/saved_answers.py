"""Answers kept on disk. Every pass repairs anew, and must get the same patch without paying for it again."""

import json
import os
from contextlib import suppress
from pathlib import Path

from cascade_action.model.schema import Json
from cascade_action.util.files import write_whole

KEPT = 1000


class SavedAnswers:
    """One file for each answer, so that a command and the daemon can share the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> Json | None:
        path = self._folder / f"{key}.json"
        try:
            answer = json.loads(path.read_bytes())
            os.utime(path)  # an answer that is still in use is the last to be deleted
        except (FileNotFoundError, ValueError):
            return None
        return answer if isinstance(answer, dict) else None

    def save(self, key: str, answer: Json) -> None:
        write_whole(self._folder / f"{key}.json", json.dumps(answer).encode())
        with suppress(FileNotFoundError):  # another process is deleting them too
            for path in sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-KEPT]:
                path.unlink()
