"""What a person can do where Cascade has stopped: a sentence, and the commands that go with it."""

from typing import NamedTuple

from cascade_action.model.incident import Incident, Progress, Stage
from cascade_action.report.options import Option, dismiss_rest, try_again


class NextStep(NamedTuple):
    advice: str
    options: tuple[Option, ...] = ()


def when_blocked(incident: Incident) -> NextStep:
    advice = "Remove the cause; `cascade doctor` examines the set-up. Cascade keeps trying by itself."
    return NextStep(advice, (try_again(incident.id, "try again now"),))


def in_repository(incident: Incident, progress: Progress) -> NextStep:
    """For a repository whose repair was declined, or in which Cascade cannot go on."""
    again = try_again(incident.id, "propose the repair again")
    dismissal = () if incident.dismissed else (dismiss_rest(incident.id),)
    match progress.stage:
        case Stage.BLOCKED:
            return when_blocked(incident)
        case Stage.DECLINED:
            return NextStep("Reopen it, or fix the default branch by hand.", (again, *dismissal))
        case Stage.PROPOSED:
            advice = "Read the build's output. If the repair is at fault, push a fix to its branch."
            return NextStep(advice, (try_again(incident.id, "run the build again"),))
        case Stage.EDITED:
            return NextStep("Check that the branch covers the change as it now stands.")
        case _:
            advice = "Check the default branch, and fix it by hand if it needs that."
            return NextStep(advice, (again, *dismissal) if progress.findings.changed else dismissal)


def when_unprotected(incident: Incident) -> NextStep:
    """For assets that the change still reaches, once nothing else needs a person."""
    return NextStep("Tell their owners, and dismiss this once they have seen to it.", (dismiss_rest(incident.id),))


def when_evidence_is_missing(incident: Incident) -> NextStep:
    return NextStep(
        "Look for other readers yourself, and dismiss this if there are none.", (dismiss_rest(incident.id),)
    )
