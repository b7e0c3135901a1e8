"""One thing that dbt refuses, or may."""

from dataclasses import dataclass, field

from cascade_action.repair.dbt.manifest.resources import Resource


@dataclass(frozen=True)
class Refusal:
    """It stays equal when its file moves, so that one from before the change is known again."""

    subject: str  # a node's name, or a file
    reason: str
    is_certain: bool = True
    path: str = field(default="", compare=False)


def refused(resource: Resource, reason: str, *, is_certain: bool = True) -> Refusal:
    return Refusal(resource.label, reason, is_certain, resource.path)


def doubted(resource: Resource, reason: str) -> Refusal:
    return refused(resource, reason, is_certain=False)
