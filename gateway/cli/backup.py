"""`agil-gateway backup`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gateway.cli.options import with_settings

if TYPE_CHECKING:
    from gateway.config import Settings


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--restore", is_flag=True, help="Load PATH into a gateway that has no state.")
@with_settings
def command(settings: "Settings", path: Path, restore: bool) -> None:
    """Copy the state to PATH, a new file or an existing folder. The gateway may keep serving.

    The state is everything that cannot be rebuilt from the sources: approvals, trust, verified
    answers, accounts, the audit log and pushed documents.
    """
    from gateway.storage import backups

    location = settings.state_location
    if restore:
        if not path.is_file():
            raise click.BadParameter(f"{path} is not a file", param_hint="PATH")
        backups.restore(location, path)
        click.echo("Restored. Run `agil-gateway index`, then start the gateway.")
        return
    if path.is_dir():
        suffix = "db" if isinstance(location, Path) else "dump"
        path /= time.strftime(f"state-%Y%m%dT%H%M%SZ.{suffix}", time.gmtime())
    backups.back_up(location, path)
    click.echo(path)
