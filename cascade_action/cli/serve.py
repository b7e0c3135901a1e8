"""`cascade serve`: the review page."""

from collections.abc import Collection
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import click

from cascade_action.cli.options import config_option
from cascade_action.errors import CascadeError

LOOPBACK = "127.0.0.1"

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8750,
    show_default=True,
    help="The page's port; 0 takes a free one.",
)


@click.command()
@config_option
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on. There is no login.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Another name that browsers reach it by.")
def serve(config_path: Path, port: int, host: str, names: tuple[str, ...]) -> None:
    """Show incidents, checks and a what-if form in the browser.

    The page only reads, and works beside a running daemon.

    \b
    Examples:
      cascade serve
      cascade serve --port 9000 --allow-host cascade.internal
    """
    require_web_extra()
    show(config_path, host, port, names)


def require_web_extra() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise CascadeError("the review page needs the `web` extra; in a clone of Cascade: pip install '.[web]'")


def show(config_path: Path, host: str, port: int, names: Collection[str] = ()) -> None:
    from cascade_action.app import wiring
    from cascade_action.config import pipeline_file
    from cascade_action.web import server
    from cascade_action.web.site import Site

    pipeline = pipeline_file.load(config_path)
    with closing(wiring.open_journal(pipeline.config)) as journal, server.listen(host, port) as listener:
        if host not in server.LOOPBACK_NAMES:
            click.echo("Warning: the page has no login. Whoever reaches this address can read your SQL.", err=True)
        address = f"[{host}]" if ":" in host else host
        click.echo(f"The review page is at http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops it).")
        with suppress(KeyboardInterrupt):
            server.run(Site(pipeline, journal), listener, (host, *names))
