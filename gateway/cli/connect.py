"""`agil-gateway connect`."""

import asyncio
import sys
from typing import TYPE_CHECKING

import click

from gateway.cli.calling import Url
from gateway.cli.doctor import show
from gateway.cli.options import chosen_tenant, with_settings

if TYPE_CHECKING:
    from gateway.config import Settings
    from gateway.contract.admin import Json


@click.command()
@click.option("--tenant", help="Needed if there are several.")
@click.option("--url", type=Url(), help="AGIL's server.  [default: the tenant's agil.url]")
@click.option("--yes", "-y", is_flag=True, help="Apply the changes without asking.")
@with_settings
def command(settings: "Settings", tenant: str | None, url: str | None, yes: bool) -> None:
    """Show what AGIL's configuration lacks, apply it, and read it back.

    Applying needs the tenant's admin key. Exits with 1 if a difference remains.
    """
    from gateway.config.base import encrypted
    from gateway.contract.admin import AdminError
    from gateway.doctor import agil, connection

    name = chosen_tenant(settings, tenant)
    ours = settings.tenants[name]
    if not (address := url or ours.agil.url):
        raise click.UsageError(f"pass --url, or set url in [tenants.{name}.agil]")
    try:
        encrypted(address)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--url") from None

    async def call(patch: "Json | None" = None) -> "Json":
        try:
            async with connection.client(settings, name, address) as admin:
                if patch:
                    await admin.patch_config(patch)
                return await admin.config()
        except AdminError as error:
            raise click.ClickException(str(error)) from error

    config = asyncio.run(call())
    if planned := agil.changes(settings, name, config):
        click.secho(f"To change in AGIL, for the tenant {name}:", bold=True)
        click.echo("\n".join(f"  {change}" for change in planned))
        _get_leave(ours.agil.admin_key, yes)
        # The last write wins in AGIL, and a list is written whole.
        if agil.changes(settings, name, asyncio.run(call())) != planned:
            raise click.ClickException("somebody changed AGIL meanwhile: run this again")
        config = asyncio.run(call(agil.nested({change.path: change.new for change in planned})))
        if left := agil.changes(settings, name, config):
            paths = ", ".join(change.path for change in left)
            raise click.ClickException(f"AGIL accepted the changes, but did not keep {paths}")
        click.echo("Applied, and read back.")
    click.echo(f"AGIL is set up to call {settings.public_url}.")
    for note in connection.access(name, ours, config):
        show(note)


def _get_leave(key_variable: str, yes: bool) -> None:
    from gateway.config import required_secret

    required_secret(key_variable)
    if not yes and not (sys.stdin.isatty() and click.confirm("Apply these changes?")):
        raise click.ClickException("nothing was changed: pass --yes to apply")
