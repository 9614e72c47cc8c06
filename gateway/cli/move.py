"""`agil-gateway move`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gateway.cli.options import with_settings
from gateway.errors import ConfigError

if TYPE_CHECKING:
    from gateway.config import Settings


@click.command()
@with_settings
def command(settings: "Settings") -> None:
    """Move the state and the index from SQLite to PostgreSQL, and verify them.

    Stop the gateway, and set GATEWAY_DATABASE_URL to a new, empty database. The SQLite files
    are kept. If the move is interrupted, run it again.
    """
    from gateway.storage.moving import move_state

    if not isinstance(url := settings.state_location, str):
        raise ConfigError("set GATEWAY_DATABASE_URL to the PostgreSQL database to move into")
    state, index = settings.data_dir / "state.db", settings.data_dir / "index.db"
    counts = move_state(state, url, first=lambda: _move_index(index, url))
    click.echo(f"State: {sum(counts.values())} rows in {len(counts)} tables, verified.")
    click.echo("Start the gateway with GATEWAY_DATABASE_URL set.")
    click.echo(f"Then delete {state} and {index}: erasure and retention no longer reach them.")


def _move_index(path: Path, url: str) -> None:
    from rag_index.stores import open_store
    from rag_index.stores.copying import copy_index

    with closing(open_store(path)) as source, closing(open_store(url)) as target:
        total = sum(source.counts().values())
        with click.progressbar(length=total, label="Copying the index") as bar:
            documents = copy_index(source, target, lambda done: bar.update(done - bar.pos))
    click.echo(f"Index: {documents} documents, verified.")
