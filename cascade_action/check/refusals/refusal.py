"""One thing that dbt refuses, or may."""

from dataclasses import dataclass, field

from cascade_action.model.check import Rule
from cascade_action.repair.dbt.manifest.resources import Resource

FULL_REFRESH = "it needs a full refresh"  # ends the reason of a refusal that only concerns the table as it stands


@dataclass(frozen=True)
class Refusal:
    """It stays equal when its file moves, so that one from before the change is known again."""

    subject: str  # a node's name, or a file
    reason: str
    is_certain: bool = True
    path: str = field(default="", compare=False)

    @property
    def rule(self) -> Rule:
        return Rule.NEEDS_FULL_REFRESH if self.reason.endswith(FULL_REFRESH) else Rule.DBT_REFUSES


def refused(resource: Resource, reason: str, *, is_certain: bool = True) -> Refusal:
    return Refusal(resource.label, reason, is_certain, resource.path)


def doubted(resource: Resource, reason: str) -> Refusal:
    return refused(resource, reason, is_certain=False)
