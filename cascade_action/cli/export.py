"""`cascade export`."""

from contextlib import closing
from pathlib import Path

import click

from cascade_action.cli.options import config_option, print_json
from cascade_action.errors import CascadeError


@click.command(epilog="\b\nExample:\n  cascade export > written.json")
@config_option
def export(config_path: Path) -> None:
    """Print what Cascade wrote to the embedded catalog.

    The output is a DataHub metadata file, with each aspect whole.
    """
    from cascade_action.app import wiring
    from cascade_action.config import pipeline_file

    pipeline = pipeline_file.load(config_path)
    embedded = wiring.open_embedded(pipeline.config, has_server=pipeline.written.get("datahub") is not None)
    if embedded is None:
        raise CascadeError("this pipeline writes to a DataHub server; `export` is for `catalog_file`")
    with closing(embedded):
        print_json(embedded.export())
