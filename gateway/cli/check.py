"""`agil-gateway check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from gateway.cli.calling import ROUTES, Url, connection_options, credentials, tls

if TYPE_CHECKING:
    from gateway.checker import CaseResult, Problem
    from gateway.contract import AgilClient, Route

_COLOURS = {"passed": "green", "advice": "yellow", "rejected": "red", "insecure": "red"}


@click.command()
@click.argument("url", type=Url(), required=False)
@click.option(
    "--route", "routes", type=click.Choice(ROUTES), multiple=True, help="Only this route."
)
@click.option("--analysis-url", type=Url(), help="The exact URL of the analysis route.")
@click.option("--knowledge-url", type=Url(), help="The exact URL of the knowledge route.")
@click.option("--assistant-url", type=Url(), help="The exact URL of the assistant route.")
@click.option("--tenant", default="default", show_default=True, help="The tenantId to send.")
@connection_options
@click.option("--strict", is_flag=True, help="Fail on advice too.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--junit", type=click.File("wb", lazy=False), help="Also write JUnit XML here.")
def command(
    url: str | None,
    routes: tuple[str, ...],
    tenant: str,
    secret_env: str | None,
    key_env: str | None,
    ca_file: Path | None,
    timeout: float | None,
    strict: bool,
    as_json: bool,
    junit: BinaryIO | None,
    **exact: str | None,
) -> None:
    """Test endpoints, anyone's, as AGIL would call them.

    URL is the address above /agil/analyze, /agil/knowledge/ask and /agil/assistant. Exits with 1
    if AGIL would reject a reply, or if a request with wrong credentials is accepted.
    """
    import asyncio

    from gateway.checker import Report
    from gateway.contract import AgilClient

    if not tenant:
        raise click.BadParameter("it cannot be empty", param_hint="--tenant")
    secret, key = credentials(secret_env, key_env)
    urls = _urls(url, routes, exact)
    client = AgilClient(urls, secret=secret, key=key, timeout=timeout, tls=tls(ca_file))
    report = Report(asyncio.run(_run(client, tenant, quiet=as_json)), strict)
    if junit:
        junit.write(report.as_junit())
    counts = ", ".join(f"{count} {status}" for status, count in report.counts.items())
    click.echo(report.as_json() if as_json else f"\n{'OK' if report.ok else 'FAILED'}: {counts}")
    sys.exit(0 if report.ok else 1)


def _urls(
    base: str | None, chosen: tuple[str, ...], exact: dict[str, str | None]
) -> "dict[Route, str]":
    from gateway.contract import Route
    from gateway.contract.client import route_urls

    urls = route_urls(base) if base else {}
    urls |= {route: url for route in Route if (url := exact[f"{route}_url"])}
    if not urls or not urls.keys() >= set(chosen):
        raise click.UsageError("give URL, or an exact URL for each route to check")
    return {route: url for route, url in urls.items() if route in (chosen or ROUTES)}


async def _run(client: "AgilClient", tenant: str, quiet: bool) -> "tuple[CaseResult, ...]":
    from gateway.checker import check

    results: list[CaseResult] = []
    explained: set[Problem] = set()
    async with client:
        async for result in check(client, tenant):
            if not quiet:
                if not results or results[-1].route != result.route:
                    click.secho(f"{result.route}  {client.urls[result.route]}", bold=True)
                _show(result, explained)
            results.append(result)
    return tuple(results)


def _show(result: "CaseResult", explained: "set[Problem]") -> None:
    status = click.style(f"{result.status:<8}", fg=_COLOURS.get(result.status))
    click.echo(f"  {status}  {result.name}" + (f" ({result.skipped})" if result.skipped else ""))
    for problem in result.problems:
        for line in problem.lines()[: 1 if problem in explained else None]:
            click.echo(f"{'':12}{line}")
        explained.add(problem)
