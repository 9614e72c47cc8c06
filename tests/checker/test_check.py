"""`check` against one correct endpoint, written without our models, and its broken variants."""

import hashlib
import hmac
import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from gateway.cli import main
from tests.support.loopback import Answer, serving

SECRET, KEY = "s3cret", "k3y"
EMPTY_REPLIES = {
    "analyze": {"findings": []},
    "ask": {"answer": "No."},
    "assistant": {"text": "No."},
}


def signature(body):
    return hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()


def correct(request):
    if request.headers.get("x-agil-signature") != signature(request.body):
        return Answer(status=401)
    return unguarded(request)


def unguarded(request):
    try:
        request_id = request.json["requestId"]
    except ValueError:
        return Answer(status=400)
    return Answer({"requestId": request_id, **EMPTY_REPLIES[request.path.split("/")[-1]]})


def replying(**fields):
    def respond(request):
        answer = correct(request)
        return Answer(answer.body | fields) if answer.status == 200 else answer

    return respond


def failing(status, when):
    return lambda request: Answer(status=status) if when(request) else correct(request)


def refusing_repeats():
    seen = []
    return failing(409, lambda request: seen.append(request.body) or seen.count(request.body) > 1)


def signature_optional(request):
    return correct(request) if "x-agil-signature" in request.headers else unguarded(request)


def signing_parsed_json(request):
    if unguarded(request).status == 200:
        again = json.dumps(request.json, ensure_ascii=False, separators=(",", ":"))
        request.body = again.encode(errors="replace")
    return correct(request)


def check(respond, *arguments):
    with serving(respond) as url:
        env = {"AGIL_AI_AGENT_HMAC_SECRET": SECRET, "BEARER": KEY}
        return CliRunner().invoke(main, ["check", url, *arguments], env=env, catch_exceptions=False)


def test_a_correct_endpoint_passes_with_advice_only_on_its_loopback_url():
    run = check(correct, "--json")
    unusual = {c["name"]: c["status"] for c in json.loads(run.stdout)["cases"] if c["problems"]}
    assert (run.exit_code, unusual) == (0, {"url fit for production": "advice"})


FINDING = {"ruleName": "R", "severity": "warn", "excerpt": ""}
ORDINARY = "ordinary request"

# name: endpoint, route, the case that must catch it, at which level, and words of the explanation
BROKEN = {
    "null": (replying(model=None), "knowledge", ORDINARY, "rejected", "Omit the key"),
    "long string": (replying(answer="я" * 20_001), "knowledge", ORDINARY, "rejected", "20000"),
    "long list": (replying(findings=[FINDING] * 51), "analysis", ORDINARY, "rejected", "Cut the"),
    "percentage": (replying(confidence=85), "knowledge", ORDINARY, "rejected", "confidence"),
    "NaN": (replying(confidence=float("nan")), "knowledge", ORDINARY, "rejected", "not JSON"),
    "no url": (replying(citations=[{"title": "T"}]), "knowledge", ORDINARY, "rejected", "0.url"),
    "own id": (replying(requestId="1"), "assistant", ORDINARY, "rejected", "Copy requestId"),
    "over the cap": (replying(debug="я" * 11_000), "assistant", ORDINARY, "rejected", "65,536"),
    "unknown tool": (
        replying(actions=[{"tool": "kick"}]),
        *("assistant", ORDINARY, "rejected", "listed values"),
    ),
    "forbidden tool": (
        replying(actions=[{"tool": "start_recording"}]),
        *("assistant", "tool that was not offered", "rejected", "drops the action"),
    ),
    "slow": (
        lambda request: request.caller_stays(20) and None,
        *("assistant", ORDINARY, "rejected", "no reply in 0.5 s"),
    ),
    "redirect": (
        lambda _: Answer(status=308, headers={"location": "/agil/assistant/"}),
        *("assistant", ORDINARY, "rejected", "final URL"),
    ),
    "1 MB limit": (
        failing(413, lambda request: len(request.body) > 2**20),
        *("analysis", "every field at its limit", "rejected", "Raise the size limits"),
    ),
    "counts UTF-16": (
        failing(400, lambda request: request.body.count("😀".encode()) > 1000),
        *("knowledge", "emoji up to the limit", "rejected", "code points"),
    ),
    "needs a room": (
        failing(500, lambda request: b"roomId" not in request.body),
        *("knowledge", "smallest request", "rejected", "retries once"),
    ),
    "signs parsed JSON": (
        signing_parsed_json,
        *("knowledge", "lone surrogate", "rejected", "split an emoji"),
    ),
    "refuses a retry": (
        refusing_repeats(),
        *("knowledge", "retry after the reply", "rejected", "first attempt's reply"),
    ),
    "no guard": (unguarded, "assistant", "wrong signature", "insecure", "HMAC-SHA256"),
    "optional guard": (signature_optional, "assistant", "missing signature", "insecure", "Refuse"),
    "guard crashes": (
        failing(500, lambda request: not request.headers.get("x-agil-signature", "").isascii()),
        *("assistant", "signature that is not hex", "advice", "as bytes"),
    ),
    "hidden refusal": (replying(refused=True), "knowledge", ORDINARY, "advice", "hides the text"),
    "blind toggle": (
        replying(actions=[{"tool": "toggle_mic"}]),
        *("assistant", "mute when already muted", "advice", "only flips"),
    ),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_each_broken_endpoint_is_caught_and_explained(fault):
    respond, route, name, level, words = BROKEN[fault]
    run = check(respond, "--json", "--route", route, *(["--timeout", "0.5"] * (fault == "slow")))
    (case,) = (case for case in json.loads(run.stdout)["cases"] if case["name"] == name)
    assert case["status"] == level
    assert words in str(case["problems"])
    assert run.exit_code == 1 or level == "advice"


def test_a_bearer_key_that_is_not_checked_is_insecure():
    run = check(correct, "--route", "assistant", "--key-env", "BEARER")
    assert run.exit_code == 1
    assert "insecure  wrong or missing bearer key" in run.stdout


def test_an_endpoint_that_refuses_everything_passes_no_case():
    run = check(lambda _: Answer(b"\x1b[2Jwho are you, s3cret?", 401))
    assert run.exit_code == 1
    assert "passed" not in run.stdout
    assert "HTTP 401  [2Jwho are you, [redacted]?" in run.stdout


@pytest.mark.parametrize(("flags", "failures"), [([], 0), (["--strict"], 1)])
def test_junit_and_the_exit_code_count_advice_only_when_strict(tmp_path, flags, failures):
    run = check(correct, "--route", "assistant", "--junit", tmp_path / "out.xml", *flags)
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (
        run.exit_code == len(suite.findall("*/failure")) == int(suite.get("failures")) == failures
    )
    assert len(suite.findall("*/skipped")) == 1


def test_an_exact_url_checks_that_route_alone():
    paths = set()
    with serving(lambda request: paths.add(request.path) or correct(request)) as url:
        arguments = ["check", "--knowledge-url", f"{url}/v2/ask", "--secret-env", "OURS"]
        run = CliRunner().invoke(main, arguments, env={"OURS": SECRET})
    assert (run.exit_code, paths) == (0, {"/v2/ask"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "give URL"),
        (["ai.corp.example"], "full address"),
        (["--assistant-url", "http://127.0.0.1:1", "--route", "analysis"], "exact URL"),
        (["http://127.0.0.1:1", "--key-env", "UNSET_KEY"], "UNSET_KEY"),
    ],
)
def test_a_wrong_invocation_names_the_cause(arguments, words):
    run = CliRunner().invoke(main, ["check", *arguments])
    assert run.exit_code
    assert words in run.stderr
