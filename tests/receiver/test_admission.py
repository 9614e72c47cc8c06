import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.checker import samples
from gateway.config import load
from gateway.config.settings import ServerSettings
from gateway.contract import MAX_REQUEST_BYTES, Route, sign
from gateway.credentials import Credentials
from gateway.errors import ConfigError
from tests.support.gateway import SECRET, TENANT

pytestmark = pytest.mark.anyio

ASK = Route.KNOWLEDGE


def body_of(route=ASK, tenant=TENANT, **changes):
    return samples.serialise(samples.saying(route, tenant, "Где парковка?") | changes)


def post(site, body, route=ASK, secret=SECRET, **headers):
    signed = {"x-agil-signature": sign(secret, body)} if secret else {}
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return site.http.post(route.path, content=body, headers=signed | named)


def refusal(response):
    return response.status_code, response.json()["error"]


async def test_the_received_bytes_are_what_is_verified(start):
    def request():
        return samples.saying(ASK, TENANT, "Где парковка? 🚗")

    bodies = [
        json.dumps(request(), ensure_ascii=False).encode(),
        json.dumps(request(), ensure_ascii=True).encode(),
        json.dumps(request(), indent="\t", separators=(" ,", " :  ")).encode() + b"\r\n",
        body_of(question="A cut emoji \ud83d", somethingNew={"ignored": None}),
    ]
    async with start() as site:
        for body in bodies:
            assert (await post(site, body)).status_code == 200
            changed = await post(site, body + b" ", x_agil_signature=sign(SECRET, body))
            assert changed.status_code == 401


@pytest.mark.parametrize("route", Route)
async def test_a_bad_signature_is_401_before_the_body_is_parsed(start, route):
    async with start() as site:
        for header, cause in [(b"\xe9", "not this body's"), ("0" * 64, "secret"), ("", "missing")]:
            status, error = refusal(await post(site, b"{", route, x_agil_signature=header))
            assert status == 401 and cause in error
        assert refusal(await post(site, b"{", route, secret=None))[0] == 401


async def test_a_malformed_body_is_400_and_names_the_field(start):
    cases = {b"{": "not JSON", b"\xff": "not JSON", b"[]": "object", b"[" * 10**5: "not JSON"}
    cases |= {body_of(role="king"): "role", body_of(question="x" * 2001): "question"}
    async with start() as site:
        for body, cause in cases.items():
            status, error = refusal(await post(site, body))
            assert status == 400 and cause in error


@pytest.mark.parametrize("route", Route)
async def test_the_limit_is_above_the_largest_valid_request(start, route):
    async def undeclared():
        for _ in range(MAX_REQUEST_BYTES[route] // 2**16 + 1):
            yield b" " * 2**16

    async with start() as site:
        await site.send(route, samples.largest(route, TENANT, filler="\x01"))
        status, error = refusal(await post(site, b" " * (MAX_REQUEST_BYTES[route] + 1), route))
        assert status == 413 and str(MAX_REQUEST_BYTES[route]) in error
        assert (await site.http.post(route.path, content=undeclared())).status_code == 413


async def test_a_slow_upload_times_out(start):
    async def stalled():
        yield b"{"
        await asyncio.sleep(30)

    async with start(server=ServerSettings(upload_timeout=0.05)) as site:
        assert (await site.http.post(ASK.path, content=stalled())).status_code == 408


async def test_the_tenant_is_the_signed_one(start):
    async with start() as site:
        assert refusal(await post(site, body_of(tenant="other")))[0] == 403
        assert refusal(await post(site, body_of(), x_agil_tenant="other"))[0] == 400
        assert refusal(await post(site, body_of(), x_agil_request_id="other"))[0] == 400


async def test_tenants_and_routes_have_their_own_credentials(northlight, start, monkeypatch):
    for name in ("OLD", "NEW", "KEY", "OPEN_KEY"):
        monkeypatch.setenv(name, name.lower())
    with northlight.open("a") as file:
        file.write("""
            [tenants.own.auth]
            hmac_secrets = ["OLD", "NEW"]
            assistant.bearer_keys = ["KEY"]
            [tenants.unsigned.auth]
            bearer_only = true
            bearer_keys = ["OPEN_KEY"]
        """)
    say = Route.ASSISTANT
    cases = [
        (ASK, "own", "old", "", 200),
        (ASK, "own", "new", "", 200),
        (ASK, "own", SECRET, "", 403),
        (ASK, TENANT, "new", "", 403),
        (say, "own", "new", "", 401),
        (say, "own", "new", b"Bearer \xe9", 401),
        (say, "own", None, "Bearer key", 401),
        (say, "own", "new", "Bearer key", 200),
        (ASK, "unsigned", None, "Bearer open_key", 200),
        (ASK, "unsigned", None, "Bearer key", 401),
        (ASK, TENANT, None, "Bearer open_key", 403),
    ]
    async with start() as site:
        for route, tenant, secret, key, status in cases:
            response = await post(site, body_of(route, tenant), route, secret, authorization=key)
            assert response.status_code == status, (route, tenant, secret, key)


def test_there_is_no_start_without_a_secret(northlight, monkeypatch):
    monkeypatch.setenv("AGIL_AI_AGENT_HMAC_SECRET", "")
    with pytest.raises(ConfigError, match="AGIL_AI_AGENT_HMAC_SECRET"):
        Credentials(load(northlight))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=4,
)


def places(value):
    """Every container in a request, with each of its keys."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


async def test_any_value_in_any_field_is_answered_or_refused(start):
    loop = asyncio.get_running_loop()

    @settings(max_examples=150)
    @given(st.sampled_from(Route), st.integers(0, 999), JSON)
    def send(route, where, value):
        request = samples.saying(route, TENANT, "Где парковка?")
        everywhere = list(places(request))
        container, key = everywhere[where % len(everywhere)]
        container[key] = value
        sending = post(site, samples.serialise(request), route)
        response = asyncio.run_coroutine_threadsafe(sending, loop).result()
        assert response.status_code in (200, 400, 403, 409)
        assert response.headers.get("x-gateway-outcome") != "unavailable"

    async with start() as site:
        await asyncio.to_thread(send)
