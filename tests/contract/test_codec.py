import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.checker import samples
from gateway.contract import (
    MAX_ASSISTANT_REPLY_BYTES,
    MAX_REQUEST_BYTES,
    Action,
    AnalysisRequest,
    AnalysisResponse,
    AssistantResponse,
    Citation,
    ContractError,
    Finding,
    KnowledgeRequest,
    KnowledgeResponse,
    Notes,
    Route,
    Spotlight,
    clamp,
    encode,
    parse,
    sign,
    utf16_length,
    verify,
    verify_bearer,
)
from gateway.contract.caller import url_objection

awkward_text = st.lists(
    st.sampled_from(["я", "😀", "\ud83d", "\ude00", "\0", "\\", "u", "ud83d", '"']), min_size=1
).map("".join)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | awkward_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def question(text):
    return samples.saying(Route.KNOWLEDGE, "acme", text)


@given(awkward_text, st.booleans())
def test_only_lone_surrogates_and_nul_are_replaced(text, escaped):
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    raw = json.dumps(question(text)).encode() if escaped else samples.serialise(question(text))
    bad = "\ude00\0\ud83d"
    expected = "".join("\ufffd" if char in bad else char for char in text)
    assert parse(KnowledgeRequest, raw).question == expected


@given(awkward_text, st.integers(0, 12))
def test_a_clamped_text_fits_and_is_whole_unicode(text, units):
    cut = clamp(text, units)
    assert utf16_length(cut) <= units
    assert cut.encode().decode() == cut


def test_requests_are_measured_in_code_points():
    assert parse(KnowledgeRequest, samples.serialise(question("😀" * 2000)))
    with pytest.raises(ContractError, match=r"question: .* at most 2000"):
        parse(KnowledgeRequest, samples.serialise(question("я" * 2001)))


@pytest.mark.parametrize("route", Route)
def test_the_size_limit_is_above_the_largest_valid_request(route):
    raw = samples.serialise(samples.largest(route, "acme", filler="\x01"))
    assert parse(route.request_model, raw)
    assert len(raw) < MAX_REQUEST_BYTES[route]


@pytest.mark.parametrize("route", Route)
@settings(max_examples=50)
@given(data=st.data())
def test_any_value_in_any_field_is_accepted_or_named(route, data):
    body = samples.saying(route, "acme", "Text")
    key = data.draw(st.sampled_from(sorted(body)))
    try:
        parse(route.request_model, json.dumps(body | {key: data.draw(any_json)}).encode())
    except ContractError as error:
        assert str(error).startswith((key, "body: not JSON"))


@pytest.mark.parametrize("raw", [b"", b"[]", b"null", b'{"a":"\xff"}', b"[" * 100_000, b"{}{}"])
def test_what_is_not_a_json_object_is_a_contract_error(raw):
    with pytest.raises(ContractError, match=r"^body: "):
        parse(KnowledgeRequest, raw)


def test_an_error_quotes_no_value_and_stops_at_the_first_bad_item():
    body = samples.saying(Route.ANALYSIS, "acme", "Hi") | {"locale": "MARKER"}
    with pytest.raises(ContractError) as caught:
        parse(AnalysisRequest, samples.serialise(body | {"participants": ["MARKER"] * 10_000}))
    assert "MARKER" not in str(caught.value)
    assert [violation.path for violation in caught.value.violations] == ["locale", "participants.0"]


def test_a_reply_that_we_build_is_mended_to_fit():
    finding = Finding(rule_name="😀" * 200, severity="warn", excerpt="a\ud83d", confidence=1.01)
    reply = AnalysisResponse(request_id="r" * 200, findings=[finding] * 60, notes=Notes(risks=[]))
    sent = json.loads(encode(reply))
    assert (len(sent["requestId"]), len(sent["findings"]), sent["notes"]) == (
        128,
        50,
        {"risks": []},
    )
    assert sent["findings"][0] == {
        "ruleId": "ai.custom",
        "ruleName": "😀" * 80,
        "severity": "warn",
        "action": "flag",
        "excerpt": "a",
        "confidence": 1,
    }


def test_a_copy_that_skipped_validation_is_mended_on_encoding():
    reply = KnowledgeResponse(request_id="r", answer="").model_copy(update={"answer": "я" * 30_000})
    assert parse(KnowledgeResponse, encode(reply)).answer == "я" * 20_000


def test_a_url_is_sent_whole_or_not_at_all():
    assert Citation(title="T", url="https://wiki/" + "x" * 2000).url == ""


def test_an_assistant_reply_sheds_spotlights_to_stay_under_the_cap():
    reply = AssistantResponse(
        request_id="r",
        text="\x01" * 4000,
        actions=[Action(tool="restore")],
        spotlight=[Spotlight(target="\x01" * 120, text="\x01" * 300)] * 20,
    )
    raw = encode(reply)
    assert len(raw) <= MAX_ASSISTANT_REPLY_BYTES
    assert parse(AssistantResponse, raw).actions == reply.actions
    assert len(reply.spotlight) == 20


@pytest.mark.parametrize(
    "change", [{"refused": "false"}, {"confidence": "0.5"}, {"confidence": True}, {"answer": 1}]
)
def test_a_reply_that_we_read_is_not_coerced(change):
    with pytest.raises(ContractError, match=next(iter(change))):
        parse(KnowledgeResponse, json.dumps({"requestId": "r", "answer": ""} | change).encode())


def test_snake_case_is_not_the_wire_spelling():
    with pytest.raises(ContractError, match="requestId"):
        parse(KnowledgeResponse, b'{"request_id": "r", "answer": ""}')


def test_the_signature_is_the_hex_hmac_of_rfc_4231():
    expected = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
    assert sign("Jefe", b"what do ya want for nothing?") == expected


def test_any_current_secret_verifies_but_no_changed_byte_does():
    body = '{ "q":"Отпуск 😀 \\u0416" }'.encode()
    assert verify(["new", "old"], body, sign("old", body))
    assert not verify(["new", "old"], body.replace(b" ", b"", 1), sign("old", body))
    assert not verify("old", body, sign("o", body))


@pytest.mark.parametrize("header", [None, "", "é", "\udce9", "Bearer", "Bearer ", "Bearer é"])
def test_an_odd_credential_is_refused_without_an_exception(header):
    assert not verify(["secret", ""], b"", header)
    assert not verify_bearer(["key", ""], header)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://ai.corp.example", "HTTPS"),
        ("https://localhost:8443", "local name"),
        ("https://AI.corp.internal./x", "local name"),
        ("https://10.0.0.5", "private"),
        ("https://[::1]", "loopback"),
        ("https://user:pass@ai.corp.example", "credentials"),
    ],
)
def test_agil_objects_to_urls_that_are_not_public_https(url, words):
    assert words in url_objection(url)
    assert url_objection("https://ai.corp.example:8443/gateway") is None
