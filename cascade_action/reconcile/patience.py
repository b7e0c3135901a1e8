"""How long a pass waits for the repositories before it goes on without some."""

from collections.abc import Mapping
from dataclasses import dataclass

from cascade_action.reconcile.tasks import Analyse, Ending, Fetch, Propose, Response, Task


@dataclass(frozen=True)
class Patience:
    """Seconds without any response, after which a pass goes on. A response that comes later starts another pass."""

    fetch: float = 10  # also for reading the merged commits
    analyse: float = 30
    propose: float = 10
    in_a_hurry: float = 2  # beyond twice the time that the task usually takes

    def with_task(self, task: Task) -> float:
        return self.analyse if isinstance(task, Analyse) else self.propose if isinstance(task, Propose) else self.fetch


class Durations:
    """How long each kind of task last took in each repository, which tells a hang from a remote that is just slow."""

    def __init__(self, patience: Patience) -> None:
        self._patience = patience
        self._seconds: dict[tuple[str, str], float] = {}

    def note(self, repo: str, kind: str, response: Response) -> None:
        self._seconds[repo, kind] = response.seconds if response.ending is Ending.DONE else 0

    def are_overdue(self, tasks: Mapping[str, Task], silence: float) -> bool:
        """Whether a pass in a hurry should give up on all of these, after so many seconds without a response."""
        return all(self._is_overdue(repo, task, silence) for repo, task in tasks.items())

    def _is_overdue(self, repo: str, task: Task, silence: float) -> bool:
        if not isinstance(task, Fetch | Propose):
            return False  # it waits for no remote and no build, and other repositories' patches may depend on it
        last = self._seconds.get((repo, type(task).__name__), 0)
        usual = last if last <= self._patience.with_task(task) else 0  # or the longest wait would be in vain too
        return silence > 2 * usual + self._patience.in_a_hurry
