"""Running the application under uvicorn."""

import asyncio
import logging
import multiprocessing
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from uvicorn.supervisors import Multiprocess

from gateway import collector, logs, metrics
from gateway.config import Settings, required_secret
from gateway.credentials import Credentials
from gateway.errors import ConfigError

log = logging.getLogger(__name__)

_KEEP_ALIVE = 75  # Longer than a proxy's, so that it never sends on a connection we just closed.
_FINISH_REQUESTS = 35  # Longer than the longest budget.


@dataclass(frozen=True, slots=True)
class Listener:
    host: str
    port: int
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def config(self, make_app: Callable[[], Starlette], workers: int = 1) -> uvicorn.Config:
        if self.tls_cert:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key)
            except OSError as error:
                raise ConfigError(f"the TLS certificate and key cannot be used: {error}") from error
        return uvicorn.Config(
            make_app,
            factory=True,
            host=self.host,
            port=self.port,
            workers=workers,
            ssl_certfile=self.tls_cert,
            ssl_keyfile=self.tls_key,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,  # Paths hold the tokens of status pages and sign-in links.
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_FINISH_REQUESTS,
            timeout_worker_healthcheck=60,  # Loading a model holds the interpreter's lock.
        )


def serve(settings: Settings, listener: Listener, workers: int, style: logs.LogFormat) -> None:
    """Serve until told to stop, then finish the requests in progress."""
    # A missing secret is told before models are fetched.
    Credentials(settings)
    if oidc := settings.console.oidc:
        required_secret(oidc.client_secret)
    config = listener.config(partial(_worker, settings, style), workers)
    with _bound(config) as listening:
        if workers == 1:
            _check_settings(settings)
            server = uvicorn.Server(config)
            server.run([listening])
            if not server.started:
                raise ConfigError("the server did not start: see the log above")
            return
        logs.configure(style=style)
        # In a process of its own, because this one would keep the memory while it only supervises.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(_rehearse, settings, style).result()
        with metrics.shared_between_workers():
            Multiprocess(config, sockets=[listening]).run()


def _check_settings(settings: Settings) -> None:
    with collector.paused():
        from gateway.databases import open_database
        from gateway.indexing.in_force import refuse_if_overruled

    with closing(open_database(settings)) as db, db.read() as conn:
        refuse_if_overruled(conn, settings)


def _rehearse(settings: Settings, style: logs.LogFormat) -> None:
    """So that a mistake is told once, and not by workers that keep restarting."""
    _check_settings(settings)
    asyncio.run(_worker(settings, style).state.gateway.aclose())


def _bound(config: uvicorn.Config) -> socket.socket:
    try:
        return config.bind_socket()
    except SystemExit:  # uvicorn has logged the cause, but not the address.
        address = f"{config.host}:{config.port}"
        raise ConfigError(f"cannot listen on {address}: give another --host or --port") from None


@collector.paused()
def _worker(settings: Settings, style: logs.LogFormat) -> Starlette:
    from gateway import bootstrap
    from gateway.web.app import create_app

    logs.configure(style=style)
    gateway = bootstrap.build(settings, progress=log.info)
    gateway.jobs()  # Their settings are checked as they are made.
    return create_app(gateway)
