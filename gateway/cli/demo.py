"""`agil-gateway demo`."""

import asyncio
import shutil
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import click

_USUAL_PORT = 8080


@click.command()
@click.option("--once", is_flag=True, help="Print the exchanges and exit, keeping nothing.")
@click.option("--reset", is_flag=True, help="Forget what earlier runs of the demo stored.")
@click.option("--model", help="An installed Ollama model.  [default: the best one found, if any]")
@click.option("--no-model", is_flag=True, help="Use no language model, even if one is installed.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8080, or any that is free]")
def command(once: bool, reset: bool, model: str | None, no_model: bool, port: int | None) -> None:
    """Serve a sample company on this machine, and show signed exchanges with it."""
    from platformdirs import user_data_path
    from rich.console import Console

    from gateway.demo import run

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listening = stack.enter_context(_listen(run.HOST, port))
        folder = user_data_path("agil-gateway") / "demo"
        if reset and folder.exists():
            shutil.rmtree(folder)
        if once:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = run.settings_for(folder, listening.getsockname()[1])
        chosen = None if no_model else model or run.installed_model(settings)
        console = Console(markup=False, highlight=False, emoji=False)
        if not once:
            console.print(f"The sample company is in {folder}", soft_wrap=True)
        asyncio.run(run.run(run.with_model(settings, chosen), listening, console, once))


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        listening = socket.create_server((host, port or _USUAL_PORT))
    except OSError as error:
        if port:
            raise click.ClickException(f"cannot listen on port {port}: {error.strerror}") from error
        listening = socket.create_server((host, 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listening
