"""The published schemas, and Schemathesis against the server that publishes them."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from gateway.checker import samples
from gateway.contract import Route
from gateway.contract.schemas import MODELS, json_schema
from gateway.web import api, openapi
from tests.support.gateway import TENANT

PUBLISHED = Path(__file__).parents[2] / "docs" / "schemas"


@pytest.mark.parametrize("model", MODELS)
def test_the_published_schemas_are_current(model):
    published = json.loads((PUBLISHED / f"{model.__name__}.json").read_text("utf-8"))
    assert published == json_schema(model), "run scripts/schemas.py"


@pytest.mark.parametrize("route", Route)
def test_a_schema_takes_requests_at_their_limits_and_no_null_in_a_reply(route):
    requests = jsonschema_rs.validator_for(json_schema(route.request_model))
    requests.validate(samples.largest(route, TENANT))
    requests.validate(samples.smallest(route, TENANT))
    replies = jsonschema_rs.validator_for(json_schema(route.response_model))
    reply = {"requestId": "r", "findings": [], "answer": "", "text": ""}
    assert replies.is_valid(reply)
    assert not replies.is_valid(reply | {"model": None})


def test_every_endpoint_is_described_once():
    operations = [op for path in openapi.document()["paths"].values() for op in path.values()]
    names = {operation["operationId"] for operation in operations}
    assert len(names) == len(operations)
    assert names >= {*Route, *(endpoint.handler.__name__ for endpoint in api.endpoints())}
    assert all(operation["summary"] for operation in operations)


@pytest.mark.xdist_group("live")
def test_schemathesis_finds_no_server_error_in_the_rest_api(live, tmp_path):
    admin = live.admin("fuzzer")
    # Real ids, so that the handlers' work is reached and not only their 404.
    question = samples.knowledge(TENANT, "fuzz", "Что даёт медицинская страховка?", "boris")
    held = live.post(Route.KNOWLEDGE, question).headers["x-gateway-approval"]
    (tmp_path / "schemathesis.toml").write_text(
        "[[operations]]\n"
        'include-path-regex = "/approvals/"\n'
        f'parameters = {{ "path.id" = "{held}" }}\n'
        "[[operations]]\n"
        'include-path-regex = "/intents/"\n'
        'parameters = { "path.namespace" = "hr" }\n'
    )
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{live.server.url}/openapi.json"),
            *("--header", f"authorization: {admin['authorization']}", "--checks", checks),
            *("--include-path-regex", "^/api/", "--phases", "coverage,fuzzing"),
            *("--max-examples", "10", "--seed", "1", "--suppress-health-check", "all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {len(api.endpoints())}" in run.stdout
    assert live.http.get("/api/v1/me", headers=admin).status_code == 200
