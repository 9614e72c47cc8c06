"""The encoders, the index, and what the state says about syncs, people and review."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from gateway import delivery
from gateway.accounts.reviewers import active_reviewers
from gateway.config import Settings
from gateway.databases import open_index
from gateway.doctor import identity
from gateway.doctor.notes import Note, ok, problem, warning
from gateway.indexing import last_reports
from gateway.indexing.in_force import is_outdated
from gateway.people import People
from gateway.storage import Database
from gateway.storage.migrations import is_current
from rag_index.calibration import shipped
from rag_index.encoders import chosen_device, default_cache_dir, is_prepared
from rag_index.errors import RagError

_INDEX = "Run `agil-gateway index`."


def search(settings: Settings) -> Iterator[Note]:
    names, cache = settings.search, settings.search.models_dir or default_cache_dir()
    if chosen_device(names.device) == "cpu" and not (
        is_prepared("embedder", names.embedder, cache)
        and is_prepared("reranker", names.reranker, cache)
    ):
        remedy = "Run `agil-gateway models`, or point AGIL_GATEWAY_MODELS at prepared ones."
        yield problem("encoders", f"they are not prepared in {cache}", remedy)
        return
    own = names.calibration_file(settings.data_dir)
    try:
        with closing(open_index(settings)) as index:
            index.encoders.reranker.score("Отпуск?", ["Leave lasts 28 days."])
            if speech := index.encoders.speech:
                speech.token_states(["Leave lasts 28 days."])
            yield ok("encoders", f"{names.embedder} and {names.reranker} run")
            if not index.calibration:
                finding = "confidence is not calibrated for this pair, so every answer is held"
                remedy = "Run `agil-gateway models` to calibrate it."
                yield warning("encoders", finding, remedy)
            elif index.calibration is shipped() and own.exists():
                finding = f"{own} was fitted for other encoders or another version, and is not used"
                yield warning("encoders", finding, "Run `agil-gateway eval --calibrate` again.")
            if _exists(settings.index_location):
                if index.needs_rebuild():
                    yield problem("index", "it was built with another embedder", _INDEX)
                yield from _documents(settings, index.counts())
            else:
                yield from _documents(settings, {})
    except RagError as error:
        remedy = "Encoders and index can be deleted, and made again with `models` and `index`."
        yield problem("search", str(error), remedy)


def _documents(settings: Settings, counts: dict[tuple[str, str], int]) -> Iterator[Note]:
    for name, tenant in settings.tenants.items():
        if not tenant.sources:
            remedy = f"Add [[tenants.{name}.sources]]."
            yield warning("index", f"{name} has no sources, so no question has an answer", remedy)
        for source in tenant.sources:
            if count := counts.get((name, source.key)):
                yield ok("index", f"{name}/{source.key}: {count} documents")
            else:
                remedy = "Push documents through the API." if source.push else _INDEX
                yield warning("index", f"{name}/{source.key} has no documents", remedy)


def state(settings: Settings) -> Iterator[Note]:
    location = settings.state_location
    if isinstance(location, Path):
        nearest = next(path for path in (location, *location.parents) if _exists(path))
        if not os.access(nearest, os.R_OK | os.W_OK):
            remedy = "Run as the service's user, or give it data_dir."
            yield problem("state", f"this user cannot write {nearest}", remedy)
            return
    if not _exists(location):
        yield warning("state", f"{location} does not exist yet", _INDEX)
        yield from identity.settings_for(settings, People(settings))
        return
    with closing(Database(location, connections=1)) as db:
        try:
            people = People(settings, db)
            yield from identity.settings_for(settings, people)
            with db.read() as conn:
                if not is_current(conn):
                    finding = "its tables are missing or from an earlier version"
                    yield warning("state", finding, "`index` or `serve` brings them up to date.")
                    return
                yield from identity.unlisted_askers(settings, people, conn, time.time())
                yield from _syncs(settings, conn)
                yield from _review(settings, conn)
            delivery.couriers(settings, db, time.time)  # Raises if a secret of theirs is wrong.
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            remedy = "Check the database; `agil-gateway index` creates and updates its tables."
            yield problem("state", f"the database cannot be used: {cause}", remedy)


def _syncs(settings: Settings, conn: Connection) -> Iterator[Note]:
    if is_outdated(conn, settings):
        finding = "a newer gateway.toml has replaced this one's sources, and syncs follow that"
        yield problem("sync", finding, "Copy the newer file here, or save this one again.")
    for report in last_reports(conn):
        source = f"{report.collection}/{report.source}"
        if report.collection not in settings.tenants:
            continue
        for caution in report.cautions:
            yield warning("sync", f"{source}: {caution.text}", "Check that this was meant.")
        if report.failures:
            yield problem("sync", f"{source}: {report.failures[0]}", f"Mend the cause. {_INDEX}")
        elif report.problems:
            finding = f"{source}: {len(report.problems)} files are not fully indexed"
            yield warning("sync", finding, "`agil-gateway index` lists each with its cause.")


def _review(settings: Settings, conn: Connection) -> Iterator[Note]:
    for tenant in settings.tenants:
        if reviewers := active_reviewers(conn, tenant):
            yield ok("review", f"{tenant} has {len(reviewers)} reviewers")
        else:
            remedy = f"Run `agil-gateway users add NAME --role admin --tenant {tenant}`."
            yield warning("review", f"{tenant} has no reviewer, so held answers expire", remedy)
    for backlog in delivery.backlog(conn):
        if backlog.error:
            finding = (
                f"{backlog.tenant}/{backlog.destination}: {backlog.waiting} waiting, "
                f"{backlog.failed} given up: {backlog.error}"
            )
            yield warning("delivery", finding, "Check the destination's address and secret.")


def _exists(location: Path | str) -> bool:
    # Not `Path.exists`, which raises in a folder that this user may not enter.
    return isinstance(location, str) or os.access(location, os.F_OK)
