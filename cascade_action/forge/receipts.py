"""The files in `state_dir` that stand for pull requests where no forge holds them."""

from pathlib import Path

from cascade_action.git.checkout import own_ref
from cascade_action.model.pull_request import BRANCH_PREFIX, Wording
from cascade_action.util.files import file_errors, write_whole


class Receipts:
    """For the branch `cascade/NAME` there is one file `NAME.SUFFIX` of each kind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def path(self, branch: str, suffix: str) -> Path:
        own_ref(branch)  # a valid branch name cannot lead out of the folder
        return self._folder / f"{branch.removeprefix(BRANCH_PREFIX)}{suffix}"

    def branches(self, suffix: str) -> list[str]:
        names = (path.relative_to(self._folder).as_posix() for path in self._folder.rglob(f"*{suffix}"))
        return sorted(BRANCH_PREFIX + name.removesuffix(suffix) for name in names)

    def read(self, branch: str, suffix: str) -> bytes | None:
        path = self.path(branch, suffix)
        with file_errors("read", path):
            return path.read_bytes() if path.exists() else None

    def ensure(self, branch: str, suffix: str, content: bytes) -> None:
        if self.read(branch, suffix) == content:
            return
        path = self.path(branch, suffix)
        with file_errors("write", path):
            write_whole(path, content)

    def ensure_wording(self, branch: str, wording: Wording) -> None:
        title = f"{'Draft: ' if wording.draft else ''}{wording.title}"
        self.ensure(branch, ".md", f"# {title}\n\n{wording.body.rstrip()}\n".encode(errors="replace"))

    def remove(self, branch: str, suffix: str) -> None:
        path = self.path(branch, suffix)
        with file_errors("remove", path):
            path.unlink(missing_ok=True)
