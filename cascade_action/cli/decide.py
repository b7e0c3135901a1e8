"""`cascade decide`."""

from pathlib import Path

import click

from cascade_action.cli.change_flags import changes_from, derive_flag, move_flag
from cascade_action.cli.options import config_option

_EXAMPLES = """\b
Examples:
  cascade decide 3f9a --rename amount=amount_cents
  cascade decide 3f9a --drop amount
  cascade decide 3f9a --move-to wh.raw.purchases
  cascade decide 3f9a --derive "amount=amount_cents / 100.0"
  cascade decide 3f9a --retry
  cascade decide 3f9a 77c0 b412 --dismiss"""


@click.command(epilog=_EXAMPLES)
@click.argument("incident_ids", metavar="ID...", nargs=-1, required=True)
@config_option
@click.option("--rename", "renames", multiple=True, metavar="OLD=NEW", help="The column was renamed.")
@click.option("--drop", "drops", multiple=True, metavar="COL", help="The column was dropped, not renamed.")
@move_flag
@click.option("--removed", is_flag=True, help="The table was removed, and nothing replaces it.")
@derive_flag
@click.option("--dismiss", is_flag=True, help="What is left needs nothing; for a hold, it was an ingestion fault.")
@click.option("--retry", is_flag=True, help="Release a hold, or try a declined repair or a failed build again.")
def decide(
    incident_ids: tuple[str, ...],
    config_path: Path,
    renames: tuple[str, ...],
    drops: tuple[str, ...],
    move_to: str | None,
    removed: bool,
    derives: tuple[str, ...],
    dismiss: bool,
    retry: bool,
) -> None:
    """Answer an incident's question, or release its hold.

    Several incidents get the same answer, or none does if it does not fit one of them.
    The next pass acts on it: the daemon's, or that of `cascade sync`.
    """
    from cascade_action.app import incidents
    from cascade_action.config import pipeline_file
    from cascade_action.model.change import Change, Kind
    from cascade_action.model.record import Verb

    is_change = renames or drops or derives or move_to is not None
    flags = (Verb.ANSWER, is_change), (Verb.ANSWER, removed), (Verb.DISMISS, dismiss), (Verb.RETRY, retry)
    verbs = [verb for verb, given in flags if given]
    if len(verbs) != 1:
        raise click.UsageError(
            "give --rename, --drop or --derive, or --dismiss, or --retry; for a table, --move-to or --removed"
        )
    answers = changes_from(renames, drops, (), move_to, derives) if is_change else (Change(Kind.DROP_TABLE),) * removed
    decided = ", ".join(incidents.decide(pipeline_file.load(config_path).config, incident_ids, verbs[0], answers))
    click.echo(f"Noted for {decided}. The daemon acts on it within seconds; without one, run `cascade sync`.")
