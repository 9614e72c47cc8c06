"""Runs the cases one at a time, so that the check is no load test."""

import time
from collections.abc import AsyncIterator

from gateway.checker.cases import CASES, ordinary_request
from gateway.checker.probe import Probe, Skip
from gateway.checker.results import CaseResult
from gateway.contract import AgilClient


async def check(client: AgilClient, tenant: str) -> AsyncIterator[CaseResult]:
    """Test each route that the client has a URL for."""
    for route in client.urls:
        answers = True
        for case in (case for case in CASES if route in case.routes):
            probe, started = Probe(client, route, tenant), time.monotonic()
            if not answers:
                yield CaseResult(route, case.name, skipped="the ordinary request got no reply")
                continue
            try:
                await case.run(probe)
            except Skip as skip:
                yield CaseResult(route, case.name, skipped=str(skip))
                continue
            problems = tuple(dict.fromkeys(probe.problems))
            yield CaseResult(route, case.name, problems, seconds=time.monotonic() - started)
            # An endpoint that refuses everything would pass every test of its guards.
            answers = probe.answered or case.run is not ordinary_request
