import json

import pytest
from click.testing import CliRunner

from gateway.checker import samples
from gateway.cli import main
from gateway.contract import Route, verify
from tests.support.loopback import Answer, serving


@pytest.fixture
def send(tmp_path):
    """Runs `send` with a configuration that points at a recording server."""
    seen = []

    def respond(request):
        seen.append(request)
        reply = {"requestId": request.json["requestId"], "answer": "Да", "findings": []}
        return Answer(reply, headers={"x-gateway-outcome": "answered"})

    def run(*arguments, **options):
        arguments = ["send", *arguments, "--config", str(config)]
        env = {"OURS": "s3cret", "KEY": "k3y"}
        return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False, **options), seen

    with serving(respond) as url:
        config = tmp_path / "gateway.toml"
        config.write_text(
            f'public_url = "{url}"\n'
            '[tenants.acme.auth]\nhmac_secrets = ["OURS"]\nknowledge.bearer_keys = ["KEY"]'
        )
        yield run


def test_the_address_tenant_and_credentials_come_from_the_configuration(send):
    run, (request,) = send("knowledge", "Есть", "отпуск?", "--user", "anna")
    assert json.loads(run.stdout)["answer"] == "Да"
    assert run.stderr.startswith("200  answered")
    assert verify(["s3cret"], request.body, request.headers["x-agil-signature"])
    assert request.headers["authorization"] == "Bearer k3y"
    sent = [request.json[key] for key in ("tenantId", "userId", "question", "locale")]
    assert sent == ["acme", "anna", "Есть отпуск?", "ru"]


def test_each_argument_of_an_analysis_is_an_utterance(send):
    _, (request,) = send("analysis", "Anna: We ship at 10:30", "Agreed")
    speech = [(part["participantName"], part["text"]) for part in request.json["segments"]]
    assert speech == [("Anna", "We ship at 10:30"), ("guest", "Agreed")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_sent_as_written_but_in_utf8(send, encoding):
    body = json.dumps(samples.smallest(Route.KNOWLEDGE, "acme"), indent=3).encode()
    _, (request,) = send("knowledge", "--file", "-", input=body.decode().encode(encoding))
    assert request.body == body


def test_a_request_that_agil_could_not_send_is_not_sent(send):
    run, seen = send("knowledge", "x" * 2001)
    assert (run.exit_code, seen) == (1, [])
    assert "question: String should have at most 2000" in run.stderr


def test_a_reply_that_agil_would_discard_is_an_error(send):
    run, _ = send("assistant", "Mute me")
    assert run.exit_code == 1
    assert "text: Field required" in run.stderr
