"""`cascade demo`: the whole loop on an invented company, offline."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from cascade_action.cli import serve
from cascade_action.cli.options import console
from cascade_action.cli.progress import narrated


@click.command()
@click.option("--serve", "serving", is_flag=True, help="Stop before the merge, and show the review page.")
@serve.port_option
@click.option("--dir", "folder", type=click.Path(path_type=Path), help="Keep the demo in this new or empty folder.")
def demo(serving: bool, port: int, folder: Path | None) -> None:
    """See a renamed column repaired, from the event to the merge.

    The real pipeline runs on demo data: two dbt repositories and a catalog file. It needs git, and no network.

    \b
    Examples:
      cascade demo
      cascade demo --serve
      cascade demo --dir playground
    """
    from cascade_action.demo import build
    from cascade_action.demo.tour import Tour

    if serving:
        serve.require_web_extra()
    with ExitStack() as stack:
        config_path = build(folder or Path(stack.enter_context(TemporaryDirectory(prefix="cascade-demo-"))))
        tour = Tour(config_path, console())
        with narrated("Replaying DataHub's change events"):
            tour.replay_events()
        tour.show_proposals()
        if serving:
            serve.show(config_path, serve.LOOPBACK, port)
            return
        with narrated("Merging the pull requests"):
            tour.merge_and_sync()
        tour.show_outcome()
        tour.suggest_next_steps(kept=folder)
