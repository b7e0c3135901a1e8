"""The answers that a person can give to Cascade, as a command for a shell or as a comment on the forge."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.model.urns import short_name
from cascade_action.report import markdown, quoting


class Channel(Enum):
    """Where the reader of a text answers."""

    SHELL = auto()
    COMMENT = auto()
    COMMENT_WITH_ID = auto()  # the thread carries several incidents


@dataclass(frozen=True)
class Option:
    """One possible answer."""

    incident: str
    verb: str  # the flag of `cascade decide`, which is also the word after `/cascade`
    label: str  # Markdown, above a comment to copy: "If it was renamed"
    meaning: str  # stands after a command: "it was renamed"
    arguments: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        """`cascade decide 3f9a --drop amount  # it is gone`."""
        words = "cascade", "decide", self.incident, f"--{self.verb}", *self.arguments
        return f"{quoting.visible(shlex.join(words))}  # {self.meaning}"

    def comment(self, with_id: bool) -> str:
        """`/cascade drop amount 3f9a`."""
        words = "/cascade", self.verb, *self.arguments, *([self.incident] if with_id else [])
        return quoting.visible(shlex.join(words))


def for_doubt(incident: str, change: Change) -> tuple[Option, Option]:
    """Yes and no, for a suggested rename or a column that may replace a dropped one."""
    yes = "it holds the same values" if change.kind is Kind.DROP else "it was renamed"
    no = f"If {quoting.code(change.column)} is gone and nothing replaces it"
    return (
        Option(incident, "rename", f"If {yes}", yes, (f"{change.column}={change.to}",)),
        Option(incident, "drop", no, "it is gone", (change.column,)),
    )


def for_hold(incident: str) -> tuple[Option, Option]:
    return (
        Option(incident, "retry", "If the change is real", "the change is real"),
        Option(incident, "dismiss", "If it is an ingestion fault", "it is a fault"),
    )


def false_alarm(incident: Incident) -> Option:
    table = quoting.code(short_name(incident.dataset))
    label = f"To dismiss all that is left of the change to {table}, in every repository"
    return Option(incident.id, "dismiss", label, "it is a false alarm, and all else that is left needs nothing")


def try_again(incident: str) -> Option:
    return Option(incident, "retry", "To have Cascade try again", "try again")


def to_copy(options: Sequence[Option], channel: Channel) -> str:
    """Each answer in a block of its own, so that a forge's copy button gives that one alone."""
    return markdown.paragraphs(*(for_all([option], channel) for option in options))


def for_all(same: Sequence[Option], channel: Channel) -> str:
    """One block that gives the same answer for several incidents, a line for each."""
    if channel is Channel.SHELL:
        return quoting.command_block([option.command for option in same], "sh")
    comments = [option.comment(channel is Channel.COMMENT_WITH_ID) for option in same]
    return markdown.paragraphs(f"{same[0].label}, comment:", quoting.command_block(comments))
