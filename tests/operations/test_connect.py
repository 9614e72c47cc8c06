"""`connect` and `doctor` against a stand-in for AGIL's admin API."""

from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from gateway.checker import samples
from gateway.cli import main
from gateway.config import load
from gateway.config.agil import AgilSettings
from gateway.contract import Route
from gateway.doctor import agil_settings, connection
from tests.support.fake_agil import FakeAgil
from tests.support.gateway import TENANT
from tests.support.loopback import Answer

OTHERS_HOOK = {
    "id": "crm",
    "url": "https://crm.corp.example/hook",
    "events": ["room.closed"],
    "secretEnv": "AGIL_WEBHOOK_CRM",
    "enabled": True,
    "retries": 1,
    "timeoutMs": 1000,
}


@pytest.fixture
def agil(tmp_path, monkeypatch):
    with FakeAgil("acme", production=True) as fake:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("AGIL_ADMIN_KEY", fake.admin_key)
        monkeypatch.setenv("AGIL_WEBHOOK_GATEWAY", fake.webhook_secret)
        configure(fake)
        yield fake


def configure(agil, tenant="", public_url="https://ai.corp.example"):
    head = f'public_url = "{public_url}"\n[tenants.acme]\nagil.url = "{agil.url}"'
    Path("gateway.toml").write_text(f"{head}\n{tenant}")


def connect(*options):
    return CliRunner().invoke(main, ["connect", *options], catch_exceptions=False)


def doctors_notes(tmp_path):
    notes = connection.tenants(load(tmp_path / "gateway.toml"))
    return "\n".join(f"{note.level}: {note.finding}" for note in notes)


def writes(agil):
    return [method for method, *_ in agil.requests if method != "GET"]


def test_doctors_json_is_a_patch_that_switches_speech_on(agil, tmp_path):
    patch = agil_settings(load(tmp_path / "gateway.toml"), "acme")
    url, key = f"{agil.url}/v1/tenants/acme/config", {"x-api-key": agil.admin_key}
    with httpx.Client(headers=key, trust_env=False) as http:
        assert http.put(url, json=patch).status_code == 400
        assert http.patch(url, json=patch).status_code == 200
    assert agil["features.captions"] and agil["session.transcription.enabled"]


def test_the_difference_is_shown_and_applied_only_when_asked(agil, tmp_path):
    agil.patch({"integrations": {"webhooks": [OTHERS_HOOK]}})
    shown = connect()
    assert "features.captions: false -> true" in shown.output
    assert (shown.exit_code, writes(agil)) == (1, [])
    assert "warning: acme: AGIL's configuration differs" in doctors_notes(tmp_path)

    applied = connect("--yes")
    assert (applied.exit_code, agil.requests[-1][0]) == (0, "GET")
    assert agil["session.aiAgent.endpoint"] == "https://ai.corp.example/agil/analyze"
    theirs, ours = agil["integrations.webhooks"]
    assert (theirs, ours["url"]) == (OTHERS_HOOK, "https://ai.corp.example/agil/events")
    assert agil.admin_key not in applied.output

    assert (connect("--yes").exit_code, writes(agil)) == (0, ["PATCH"])
    assert "warning" not in doctors_notes(tmp_path)


def test_nobody_is_locked_out_or_let_in_unasked(agil):
    configure(agil, "trust_user_ids = true")
    security, roles = agil["security"], agil["session.knowledgeAgent.allowedRoles"]
    output = connect("--yes").output
    assert (agil["security"], agil["session.knowledgeAgent.allowedRoles"]) == (security, roles)
    assert "requireVerifiedIdentity is off" in output
    assert "guests cannot ask" in output


def test_guests_get_the_role_and_the_permission_and_keep_the_rest(agil):
    before = agil["security.accessPolicy.roleDefaults.guest"]
    configure(agil, 'knowledge_agent.allowed_roles = ["host", "guest"]')
    assert "guests cannot ask" not in connect("--yes").output
    assert agil["security.accessPolicy.roleDefaults.guest"] == [*before, "knowledgeAgent"]
    assert agil["session.knowledgeAgent.allowedRoles"] == ["host", "guest"]


@pytest.mark.parametrize(
    ("theirs", "closed_to", "ours"),
    [
        ({"enabled": False}, "host, moderator", "enabled = false"),
        ({"allowedRoles": ["host"]}, "moderator", 'allowed_roles = ["host"]'),
    ],
)
def test_doctor_compares_the_two_knowledge_switches(agil, tmp_path, theirs, closed_to, ours):
    connect("--yes")
    agil.patch({"session": {"knowledgeAgent": theirs}})
    assert f"knowledgeAgent is closed to {closed_to}, but" in doctors_notes(tmp_path)
    configure(agil, f"knowledge_agent.{ours}")
    assert "warning" not in doctors_notes(tmp_path)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("switch", "answered"),
    [("enabled = false", []), ('allowed_roles = ["host"]', ["host"]), ("", ["host", "guest"])],
)
async def test_the_assistant_obeys_the_tenants_switch(start, northlight, switch, answered):
    northlight.write_text(f"{northlight.read_text()}\n[tenants.{TENANT}.knowledge_agent]\n{switch}")
    async with start() as site:
        for role in ("host", "guest"):
            request = samples.assistant(TENANT, "r", "When is the office open?", role, role, "en")
            text = (await site.send(Route.ASSISTANT, request)).reply.text
            assert ("not enabled for you" not in text) == (role in answered)


def test_one_tenants_admin_key_is_never_used_for_another(agil, tmp_path):
    other = f'[tenants.other]\nagil.url = "{agil.url}"\n'
    configure(agil, other)
    refusal = connect("--tenant", "other", "--yes").output
    assert "acme and other both take their admin key from AGIL_ADMIN_KEY" in refusal
    assert agil.requests == []
    configure(agil, f'{other}agil.admin_key = "OTHER_KEY"\n[tenants.third]')
    assert len(load(tmp_path / "gateway.toml").tenants) == 3


def test_the_admin_key_is_never_sent_in_the_clear(agil):
    # The stand-in also answers at this name, which is not one of the names that are let through.
    plain = agil.url.replace("127.0.0.1", "[::ffff:127.0.0.1]")
    assert "starts with https://" in connect("--url", plain, "--yes").output
    Path("gateway.toml").write_text(Path("gateway.toml").read_text().replace(agil.url, plain))
    assert "starts with https://" in connect("--yes").output
    assert agil.requests == []


def test_the_address_that_is_checked_is_the_one_that_is_called():
    with pytest.raises(ValueError, match="starts with https://"):
        AgilSettings(url="http://calls.corp.example\\@localhost")


def test_each_failure_names_its_cause(agil, tmp_path, monkeypatch):
    def failure():
        result = connect("--yes")
        assert result.exit_code == 1
        return result.output

    configure(agil, public_url="https://10.0.0.5")
    assert "https://10.0.0.5/agil/analyze is not allowed" in failure()
    configure(agil)
    agil.faults = [Answer(b"<html>Sign in</html>")]
    assert "does not answer as AGIL does" in failure()
    agil.faults = [Answer({"config": agil.config}), Answer({"config": {}})]
    assert "somebody changed AGIL meanwhile" in failure()
    agil.faults = [Answer({"config": agil.config})] * 3
    assert "did not keep session.aiAgent.enabled" in failure()
    monkeypatch.setenv("AGIL_ADMIN_KEY", "another")
    assert "check the admin key" in failure()
    assert "check the admin key" in doctors_notes(tmp_path)
    monkeypatch.delenv("AGIL_ADMIN_KEY")
    assert "set the environment variable AGIL_ADMIN_KEY" in failure()
    assert not agil["features.captions"]
