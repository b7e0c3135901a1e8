"""The answers that a person can give to Cascade, as a command for a shell or as a comment on the forge."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from cascade_action.model.change import Change, Kind
from cascade_action.model.incident import Incident
from cascade_action.model.urns import short_name
from cascade_action.report import markdown, quoting, words

_CANDIDATES = 5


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
    blank: str = ""  # ends the last argument, for the person to replace

    @property
    def command(self) -> str:
        """`cascade decide 3f9a --drop amount  # it is gone`."""
        return f"{self.bare_command}  # {self.meaning}"

    @property
    def bare_command(self) -> str:
        flag = "--move-to" if self.verb == "move" else f"--{self.verb}"
        return quoting.visible(" ".join(("cascade decide", shlex.quote(self.incident), flag, *self._quoted)))

    def comment(self, with_id: bool) -> str:
        """`/cascade drop amount 3f9a`."""
        typed = "/cascade", self.verb, *self._quoted, *([shlex.quote(self.incident)] if with_id else [])
        return quoting.visible(" ".join(typed))

    @property
    def _quoted(self) -> list[str]:
        """A blank stands in double quotes, since SQL has single ones."""
        quoted = list(map(shlex.quote, self.arguments))
        if self.blank:
            last = quoted.pop()
            quoted.append(f'"{last}{self.blank}"' if last == self.arguments[-1] else f'{last}"{self.blank}"')
        return quoted


def for_doubt(incident: str, change: Change) -> list[Option]:
    """The answers to a suggested rename or move, or to a column that may replace a dropped one."""
    if change.kind is Kind.MOVE_TABLE:
        return _for_move(incident, change)
    yes = "it holds the same values" if change.kind is Kind.DROP else "it was renamed"
    no = f"If {quoting.code(change.column)} is gone and nothing replaces it"
    answers = [
        Option(incident, "rename", f"If {yes}", yes, (f"{change.column}={change.to}",)),
        Option(incident, "drop", no, "it is gone", (change.column,)),
    ]
    if change.kind is Kind.DROP:
        label = "If SQL over the present columns can rebuild it, with that SQL for `EXPRESSION`"
        answers.append(Option(incident, "derive", label, "SQL rebuilds it", (f"{change.column}=",), "EXPRESSION"))
    return answers


def _for_move(incident: str, move: Change) -> list[Option]:
    names = words.candidates(move)[:_CANDIDATES]
    return [
        *(
            Option(incident, "move", f"If it is now {quoting.code(name)}", "it is the same table", (name,))
            for name in names
        ),
        Option(incident, "removed", "If it was removed and nothing replaces it", "it is gone"),
    ]


def for_schema_move(incident: str, move: Change) -> list[Option]:
    """The answers about one table, which count for all that went with it."""
    yes, no = _for_move(incident, move)
    return [
        replace(yes, label="If they were all moved (the reply names one, and counts for all)"),
        replace(no, label="If they were all removed"),
    ]


def for_twin(incident: str, added: Change) -> Option:
    return Option(incident, "rename", "If so", "a loader renamed it", (f"{added.to}={added.column}",))


def for_hold(incident: str) -> tuple[Option, Option]:
    return (
        Option(incident, "retry", "If the change is real", "the change is real"),
        Option(incident, "dismiss", "If it is an ingestion fault", "it is a fault"),
    )


def false_alarm(incident: Incident) -> Option:
    table = quoting.code(short_name(incident.dataset))
    label = f"To dismiss all that is left of the change to {table}, in every repository"
    return Option(incident.id, "dismiss", label, "it is a false alarm, and all else that is left needs nothing")


def try_again(incident: str, meaning: str = "try again") -> Option:
    return Option(incident, "retry", "To have Cascade try again", meaning)


def dismiss_rest(incident: str) -> Option:
    return Option(incident, "dismiss", "If all that is left needs nothing", "all that is left needs nothing")


def to_copy(options: Sequence[Option], channel: Channel) -> str:
    """Each answer in a block of its own, so that a forge's copy button gives that one alone."""
    return markdown.paragraphs(*(for_all([option], channel) for option in options))


def for_all(same: Sequence[Option], channel: Channel) -> str:
    """One block that gives the same answer for several incidents, a line for each."""
    if channel is Channel.SHELL:
        return quoting.command_block([option.command for option in same], "sh")
    comments = [option.comment(channel is Channel.COMMENT_WITH_ID) for option in same]
    return markdown.paragraphs(f"{same[0].label}, comment:", quoting.command_block(comments))
