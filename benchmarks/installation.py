"""A gateway over one folder that all may read, under `risk` review, asked as AGIL asks."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import httpx

from gateway import bootstrap
from gateway.checker import samples
from gateway.config import Settings
from gateway.contract import AgilClient, KnowledgeResponse, Result, Route
from gateway.indexing import sync_all
from gateway.runtime import Clock
from gateway.web.app import create_app
from rag_index import encoders
from rag_index.access import EVERYONE
from rag_index.sync_report import SyncReport

TENANT = "acme"
_SECRET = "a secret that guards nothing real"
_encoders = cache(encoders.load)


@dataclass(frozen=True)
class Installation:
    gateway: bootstrap.Gateway
    agil: AgilClient
    report: SyncReport

    async def ask(self, question: str, user: str) -> Result[KnowledgeResponse]:
        request = samples.knowledge(TENANT, "room", question, user)
        result = await self.agil.send(Route.KNOWLEDGE, samples.serialise(request))
        assert result.ok, result.error
        return result


@asynccontextmanager
async def installed(
    folder: Path, data_dir: Path, clock: Clock = time.time, **more: Any
) -> AsyncIterator[Installation]:
    """`more` are further top-level settings."""
    os.environ["AGIL_AI_AGENT_HMAC_SECRET"] = _SECRET
    source = {"namespace": "docs", "path": folder, "audience": [EVERYONE], "review": "risk"}
    tenants = {TENANT: {"sources": [source], "trust_user_ids": True}}
    settings = Settings.model_validate({"data_dir": data_dir, "tenants": tenants} | more)
    gateway = bootstrap.build(settings, clock=clock, encoders=_encoders())
    try:
        [report] = sync_all(settings, gateway.index, gateway.db, clock=clock)
        transport = httpx.ASGITransport(create_app(gateway))
        url, timeout = settings.public_url, settings.budgets.knowledge + 2
        async with AgilClient(url, secret=_SECRET, transport=transport, timeout=timeout) as agil:
            yield Installation(gateway, agil, report)
    finally:
        await gateway.aclose()
