"""`agil-gateway search`."""

import json
import time
from typing import TYPE_CHECKING

import click

from gateway.cli.options import chosen_tenant, with_settings

if TYPE_CHECKING:
    from gateway.config import Settings
    from rag_index import SearchResult

_SHOWN_CHARS = 300


@click.command()
@with_settings
@click.argument("question", nargs=-1)
@click.option("--tenant", help="Needed when there are several.")
@click.option("--user", help="Search as this person. Without it, as a stranger.")
@click.option("--limit", default=5, show_default=True, type=click.IntRange(1, 50), help="Hits.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each question.")
def command(
    settings: "Settings",
    question: tuple[str, ...],
    tenant: str | None,
    user: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """Show what a person would find for QUESTION, or for each line of standard input."""
    from gateway import databases
    from gateway.drafts import Asker
    from gateway.people import People
    from gateway.scoped_index import ScopedIndex

    tenant = chosen_tenant(settings, tenant)
    asker = (
        People(settings, databases.open_database(settings)).reader(tenant, user)
        if user
        else Asker()
    )
    scoped_index = ScopedIndex(settings, databases.open_index(settings))
    if not any(collection == tenant for collection, _ in scoped_index.index.counts()):
        raise click.ClickException(f"nothing is indexed for {tenant}: run `agil-gateway index`")
    if not scoped_index.scope(tenant, asker).sources:
        click.echo(f"{user or 'A stranger'} may read none of the sources; see --user.", err=True)

    stdin = click.open_file("-", encoding="utf-8-sig", errors="replace")
    for text in filter(None, map(str.strip, [" ".join(question)] if question else stdin)):
        started = time.perf_counter()
        result = scoped_index.search(tenant, asker, text, limit=limit)
        ms = (time.perf_counter() - started) * 1000
        click.echo((_as_json if as_json else _as_text)(text, result, ms))


def _as_json(question: str, result: "SearchResult", ms: float) -> str:
    hits = [
        {
            "path": hit.document.path,
            "title": hit.document.title,
            "text": hit.text,
            "score": round(hit.score, 4),
        }
        for hit in result.hits
    ]
    confidence = round(result.confidence, 4)
    line = {"question": question, "confidence": confidence, "ms": round(ms, 1), "hits": hits}
    return json.dumps(line, ensure_ascii=False)


def _as_text(question: str, result: "SearchResult", ms: float) -> str:
    confidence = f"{result.confidence:.0%}" if result.calibrated else "not calibrated"
    lines = [click.style(question, bold=True) + f"  (confidence {confidence}, {ms:.0f} ms)"]
    for rank, hit in enumerate(result.hits, 1):
        lines.append(
            f"{rank}. {' › '.join((hit.document.title, *hit.headings))}  {hit.document.path}"
        )
        lines.append(click.style(f"   {' '.join(hit.text.split())[:_SHOWN_CHARS]}", dim=True))
    return "\n".join(lines) + "\n"
