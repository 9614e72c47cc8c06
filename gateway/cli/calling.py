"""What commands that take an address share: how to reach an endpoint and prove who we are."""

import ssl
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., None])

ROUTES = ("analysis", "knowledge", "assistant")


class Url(click.ParamType[str]):
    name = "url"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from pydantic import HttpUrl, ValidationError

        try:
            url = HttpUrl(value)
        except ValidationError:
            self.fail("give a full address, such as https://ai.corp.example", param, ctx)
        if url.username or url.password:
            self.fail("leave the credentials out of the address", param, ctx)
        return str(url)


def connection_options(command: F) -> F:
    options = [
        click.option(
            "--secret-env",
            metavar="NAME",
            help="The variable with the HMAC secret.  [default: AGIL_AI_AGENT_HMAC_SECRET]",
        ),
        click.option("--key-env", metavar="NAME", help="The variable with a Bearer key to send."),
        click.option(
            "--ca-file",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="A certificate authority (PEM) to trust besides the system's.",
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0.5, 30),
            metavar="SECONDS",
            help="For one attempt.  [default: AGIL's, 8 or 10]",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def credentials(secret_env: str | None, key_env: str | None) -> tuple[str | None, str | None]:
    """The HMAC secret and the Bearer key. A variable that was asked for by name must be set."""
    from gateway.config import required_secret, secret
    from gateway.config.settings import HMAC_SECRET

    return (
        required_secret(secret_env) if secret_env else secret(HMAC_SECRET),
        required_secret(key_env) if key_env else None,
    )


def tls(ca_file: Path | None) -> ssl.SSLContext:
    from gateway.config import OutboundSettings

    return OutboundSettings(ca_file=ca_file).tls()
