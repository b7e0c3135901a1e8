"""The folder of a bare clone: whether it is whole, making it anew, and one writer at a time."""

import fcntl
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from cascade_action.errors import Unavailable
from cascade_action.git.command import Git, GitError
from cascade_action.util.files import file_errors

logger = logging.getLogger("datahub_actions.cascade")

_LOCK_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 0.05


class Clone:
    def __init__(self, folder: Path, url: str) -> None:
        self._folder = folder.absolute()
        self._url = os.fsencode(url)
        # Written last, so a clone without it is half made.
        self._url_file = self._folder / "cascade-url"
        # Named outright: were the folder damaged, git would otherwise find whichever repository lies around it.
        self.git = Git({"GIT_DIR": str(self._folder)})

    def is_made(self) -> bool:
        try:
            return self._url_file.read_bytes() == self._url
        except OSError:
            return False

    def is_sound(self) -> bool:
        try:
            self.git.run("fsck", "--no-dangling", "--no-progress")
        except GitError as error:
            logger.warning("The checkout in %s is damaged and will be made again: %s", self._folder, error.complaint)
            return False
        return True

    def empty(self) -> None:
        if self._folder.is_dir():
            self._url_file.unlink(missing_ok=True)
            shutil.rmtree(self._folder)
        self._folder.unlink(missing_ok=True)
        self._folder.mkdir()

    def mark_made(self) -> None:
        self._url_file.write_bytes(self._url)

    @contextmanager
    def writing(self) -> Iterator[Git]:
        """Waits for other writers, among them a git that a killed Cascade left running, and clears up after them."""
        with file_errors("write the checkout in", self._folder):
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with self._folder.with_name(f"{self._folder.name}.lock").open("ab") as lock:
                self._acquire(lock)
                try:
                    self._remove_stale_files()
                    yield replace(self.git, lock=lock.fileno())
                finally:
                    fcntl.flock(lock, fcntl.LOCK_UN)  # also for a credential daemon that inherited it

    def _remove_stale_files(self) -> None:
        """Removes lock files and partial packs, which are stale once no other git is at work."""
        for pattern in ("*.lock", "refs/**/*.lock", "objects/info/*.lock", "objects/pack/tmp_*", "gc.pid", "fast_*"):
            for leftover in self._folder.glob(pattern):
                leftover.unlink()

    def _acquire(self, lock: BinaryIO) -> None:
        deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
        while True:
            try:
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise Unavailable(f"another process is still writing the checkout in {self._folder}") from None
                time.sleep(_POLL_SECONDS)
