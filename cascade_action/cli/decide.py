"""`cascade decide`."""

from pathlib import Path

import click

from cascade_action.cli.change_flags import changes_from, derive_flag
from cascade_action.cli.options import config_option

_EXAMPLES = """\b
Examples:
  cascade decide 3f9a --rename amount=amount_cents
  cascade decide 3f9a --drop amount
  cascade decide 3f9a --derive "amount=amount_cents / 100.0"
  cascade decide 3f9a --retry
  cascade decide 3f9a 77c0 b412 --dismiss"""


@click.command(epilog=_EXAMPLES)
@click.argument("incident_ids", metavar="ID...", nargs=-1, required=True)
@config_option
@click.option("--rename", "renames", multiple=True, metavar="OLD=NEW", help="The column was renamed.")
@click.option("--drop", "drops", multiple=True, metavar="COL", help="The column was dropped, not renamed.")
@derive_flag
@click.option("--dismiss", is_flag=True, help="What is left needs nothing; for a hold, it was an ingestion fault.")
@click.option("--retry", is_flag=True, help="Release a hold, or try a declined repair or a failed build again.")
def decide(
    incident_ids: tuple[str, ...],
    config_path: Path,
    renames: tuple[str, ...],
    drops: tuple[str, ...],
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
    from cascade_action.model.record import Verb

    verbs = [
        verb
        for verb, given in ((Verb.ANSWER, renames or drops or derives), (Verb.DISMISS, dismiss), (Verb.RETRY, retry))
        if given
    ]
    if len(verbs) != 1:
        raise click.UsageError("give --rename, --drop or --derive, or --dismiss, or --retry")
    answers = changes_from(renames, drops, derives=derives) if verbs[0] is Verb.ANSWER else ()
    decided = ", ".join(incidents.decide(pipeline_file.load(config_path).config, incident_ids, verbs[0], answers))
    click.echo(f"Noted for {decided}. The daemon acts on it within seconds; without one, run `cascade sync`.")
