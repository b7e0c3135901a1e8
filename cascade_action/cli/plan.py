"""`cascade plan`."""

import click


@click.command()
def plan() -> None:
    """Plan a migration before the change is made."""
    raise click.ClickException("`cascade plan` is not available yet")
