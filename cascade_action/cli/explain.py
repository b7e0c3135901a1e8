"""`cascade explain`: the story of one incident."""

from pathlib import Path

import click

from cascade_action.cli.options import config_option, console, json_option, print_json

_ROWS = 40


@click.command()
@click.argument("incident_id", metavar="ID")
@config_option
@json_option
@click.option("--all", "everything", is_flag=True, help=f"List every asset, not only the first {_ROWS}.")
def explain(incident_id: str, config_path: Path, as_json: bool, everything: bool) -> None:
    """Tell an incident's story, and check its passport's seal.

    Shows the change and its evidence, the impact, the patch and its proof, the arithmetic of the risk, and the
    timeline. The first few characters of ID are enough.

    \b
    Examples:
      cascade explain 3f9a
      cascade explain 3f9a --json | jq .audit.seal
    """
    from cascade_action.app import incidents
    from cascade_action.config import pipeline_file
    from cascade_action.report import terminal
    from cascade_action.report.data import story_data

    incident, timeline, checked = incidents.explain(pipeline_file.load(config_path), incident_id)
    if as_json:
        print_json(story_data(incident, timeline, checked))
    else:
        console().print(terminal.story(incident, timeline, checked, None if everything else _ROWS), crop=False)
