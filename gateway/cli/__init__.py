"""The `agil-gateway` command. Each subcommand is the `command` of the module of its name."""

import importlib
from typing import Any

import click

from gateway.errors import GatewayError
from rag_index.errors import RagError

COMMANDS = (
    *("init", "demo", "serve", "index", "search", "eval"),
    *("send", "check", "doctor", "models", "users", "backup", "move", "erase"),
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (GatewayError, RagError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agil-gateway")
def main() -> None:
    """AI endpoints for AGIL Calls, with human review."""
