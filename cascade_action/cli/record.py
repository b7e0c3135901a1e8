"""`cascade record`."""

import re
import shlex
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cascade_action.cli.options import config_option
from cascade_action.cli.progress import narrated
from cascade_action.util import clock

if TYPE_CHECKING:
    from cascade_action.onboarding.recorder import Tally

_UNITS = {"m": clock.MINUTE, "h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY}


def _since(_context: click.Context, _option: click.Parameter, text: str) -> int:
    if age := re.fullmatch(r"(\d{1,6}) ?([mhdw])", text.strip().lower()):
        return max(clock.now() - int(age[1]) * _UNITS[age[2]], 0)
    try:
        start = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise click.BadParameter("give an age (90m, 12h, 30d, 4w), a date (2026-12-01) or an ISO time") from None
    since = round(start.replace(tzinfo=start.tzinfo or UTC).timestamp() * clock.SECOND)
    if since > clock.now():
        raise click.BadParameter("that is in the future; a time without a zone is taken as UTC")
    return max(since, 0)


@click.command(
    epilog="\b\nExamples:\n  cascade record events.jsonl\n  cascade record december.jsonl --since 2026-12-01"
)
@click.argument("events", type=click.Path(dir_okay=False, path_type=Path), default="events.jsonl")
@config_option
@click.option("--since", default="30d", show_default=True, callback=_since, help="An age, or a date or time in UTC.")
@click.option("--all-aspects", is_flag=True, help="Also keep the events that tell of no table's schema or end.")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=30, show_default=True, help="Seconds for Kafka.")
def record(events: Path, config_path: Path, since: int, all_aspects: bool, timeout: float) -> None:
    """Save events from Kafka, for `cascade replay`.

    It ends once it has caught up, and overwrites nothing. Its consumer group is the pipeline's
    name with `-record` added, and it commits no offset, so it can run beside the daemon.
    """
    from cascade_action.config import pipeline_file
    from cascade_action.onboarding.recorder import Recorder
    from cascade_action.onboarding.topic import Topic

    pipeline = pipeline_file.load(config_path)
    group = f"{pipeline.block('name') or 'cascade'}-record"
    with closing(Topic(pipeline, group, timeout)) as topic, narrated("Recording"):
        tally = Recorder(topic, since, all_aspects).record(events)
    _print_tally(tally, since, events)


def _print_tally(tally: "Tally", since: int, events: Path) -> None:
    from cascade_action.report.words import count, moment

    if tally.whole_since > since:
        click.echo(f"Kafka has discarded old events: some before {moment(tally.whole_since)} may be missing.", err=True)
    if tally.unreadable:
        click.echo(f"Messages that could not be read: {tally.unreadable:,}.", err=True)
    if not tally.saved:
        click.echo(f"There is no event to save since {moment(since)}, so {events} was not written.")
        return
    click.echo(f"Saved {count(tally.saved, 'event')} since {moment(since)} in {events}.")
    click.echo(f"See what Cascade would have done: cascade replay {shlex.quote(str(events))}")
