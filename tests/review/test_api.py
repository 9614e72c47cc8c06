import json
from pathlib import Path

import pytest

from gateway.web import api
from gateway.web.api.endpoint import PREFIX
from tests.review.desk import LEAVE

MARKUP = '<img src=x onerror="alert(1)">'


def own_endpoints():
    parts = ("approvals", "intents", "answers", "gaps", "audit", "me", "reviewers")
    return [each for each in api.endpoints() if each.path.split("/")[3] in parts]


def test_the_manual_has_every_endpoint():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    for endpoint in api.endpoints():
        path = endpoint.path.removeprefix(PREFIX).replace(":path", "")
        assert f"`{endpoint.method} {path}`" in manual


def test_every_endpoint_wants_a_token_and_its_permission(desk):
    stranger, approver = desk.http(), desk.http(desk.vera)
    for endpoint in api.endpoints():
        reply = stranger.request(endpoint.method, endpoint.path)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
        if not desk.vera.can(endpoint.permission):
            reply = approver.request(endpoint.method, endpoint.path.removeprefix(PREFIX))
            assert reply.status_code == 403 and endpoint.permission in reply.json()["error"]
    assert (
        stranger.get(f"{PREFIX}/me", headers={"authorization": b"Bearer \xe9"}).status_code == 401
    )


def test_no_odd_path_query_or_body_is_a_server_error(desk):
    admin = desk.http(desk.admin)
    for endpoint in own_endpoints():
        for odd in ("%00", "%ED%A0%80", "9" * 30):
            path = endpoint.path.format_map(dict.fromkeys(endpoint.path_parameters, odd))
            path = path.removeprefix(PREFIX)
            names = endpoint.query.model_fields.values() if endpoint.query else []
            for query in [f"{field.alias}={odd}" for field in names] or [""]:
                reply = admin.request(endpoint.method, f"{path}?{query}", content=odd)
                assert reply.status_code in (200, 400, 404), (path, query)


def test_an_item_has_its_draft_sources_context_and_history(desk):
    earlier = desk.hold("Sick days?", pages=["hr/sick"])
    item = desk.hold(transcript_tail="We spoke of July.", room_name="Planning")
    shown = desk.http(desk.vera).get(f"/approvals/{item}").json()
    assert (shown["id"], shown["status"], shown["confidence"]) == (item, "pending", 0.9)
    assert shown["reasons"] == ["first_interaction", "not_autonomous"]
    assert shown["draft"] == shown["sources"][0]["text"] == desk.pages["hr/leave"]
    assert shown["intent"] == shown["trust"]["intent"] == f"document:{desk.id_of('hr/leave')}"
    context = shown["context"]
    assert (context["roomName"], context["transcriptTail"]) == ("Planning", "We spoke of July.")
    assert [each["approvalId"] for each in context["recentQuestions"]] == [earlier]
    assert [(each["action"], each["at"]) for each in shown["history"]] == [
        ("held", "2027-01-15T08:00:00.000Z")
    ]
    assert shown["canEscalateTo"] == [desk.admin.name, desk.head.name]


def test_the_list_is_filtered_and_paged(desk):
    leave, unsure = desk.hold(), desk.ask("VPN?", pages=["it/vpn"], confidence=0.1)
    vpn, admin = unsure.approval_id, desk.http(desk.admin)
    assert admin.post(f"/approvals/{leave}/reject").json()["status"] == "rejected"

    def listed(**query):
        page = admin.get("/approvals", params=query).json()
        return [each["id"] for each in page["items"]], page["nextCursor"]

    for query in (
        {"status": "pending"},
        {"namespaceId": "it", "status": ""},
        {"reason": "low_confidence"},
        {"reference": unsure.reference},
        {"cursor": listed(limit=1)[1]},
    ):
        assert listed(**query) == ([vpn], None)
    assert listed(order="newest") == ([vpn, leave], None)
    assert "status" in admin.get("/approvals?status=done").json()["error"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"editedcontent": "Typo."}', "editedcontent"),
        ('{"editedContent": ""}', "empty"),
        ('{"audience": ["staff"]}', "reusable"),
        ("editedContent=Text", "not JSON"),
    ],
)
def test_a_malformed_approval_approves_nothing(desk, body, cause):
    item = desk.hold()
    reply = desk.http(desk.vera).post(f"/approvals/{item}/approve", content=body)
    assert reply.status_code == 400 and cause in reply.json()["error"]
    assert desk.listed(status="pending") == [item]


def test_an_edit_that_is_put_in_the_address_approves_nothing(desk):
    item = desk.hold()
    reply = desk.http(desk.vera).post(f"/approvals/{item}/approve?editedContent=Text")
    assert reply.status_code == 400 and "editedContent" in reply.json()["error"]
    assert desk.listed(status="pending") == [item]


def test_each_decision_of_a_batch_stands_on_its_own(desk):
    ids = [desk.hold(f"Case {number}?") for number in range(5)]
    decisions = [
        {"approvalId": ids[0], "action": "approve"},
        {"approvalId": ids[0], "action": "reject"},
        {"approvalId": "missing", "action": "approve"},
        {"approvalId": ids[1], "action": "approve", "editedContent": "Edited."},
        {"approvalId": ids[2], "action": "shred"},
        {"approvalId": ids[3], "action": "reject", "reason": "Inaccurate"},
        {"approvalId": ids[4], "action": "dismiss"},
    ]
    vera = desk.http(desk.vera)
    assert vera.post("/approvals/batch", json={"decisions": decisions[:1] * 51}).status_code == 400
    results = vera.post("/approvals/batch", json={"decisions": decisions}).json()["results"]
    assert results[:2] == [
        {"approvalId": ids[0], "status": "success"},
        {"approvalId": ids[0], "status": "error", "error": "this item is already approved"},
    ]
    assert [each["status"] == "success" for each in results[2:]] == [False, True, False, True, True]
    statuses = [each["status"] for each in vera.get("/approvals").json()["items"]]
    assert statuses == ["approved", "edited", "pending", "rejected", "dismissed"]


def test_escalation_takes_a_name_or_a_directory_id(desk):
    vera = desk.http(desk.vera)
    for number, target in enumerate((desk.head.name, "ida")):
        item = desk.hold(f"Case {number}?")
        reply = vera.post(
            f"/approvals/{item}/escalate", json={"escalatedToId": target, "reason": "Law"}
        )
        assert (reply.json()["status"], reply.json()["escalatedToId"]) == (
            "escalated",
            desk.head.name,
        )
    assert vera.post(f"/approvals/{item}/approve").status_code == 403


def test_intents_and_trust_are_edited_and_every_change_is_audited(desk):
    admin, path = desk.http(desk.admin), "/intents/hr/отпуск"
    assert admin.put(path, json={"examples": [LEAVE, " ", LEAVE]}).json()["examples"] == [LEAVE]
    assert [each["intent"] for each in admin.get("/intents").json()["items"]] == ["отпуск"]
    desk.approve(desk.hold())
    for wrong in ({"threshold": 0}, {"threshold": True}, {"samplingRate": 1.1}):
        assert admin.patch(f"{path}/trust", json=wrong).status_code == 400
    admin.patch(f"{path}/trust", json={"threshold": 1, "samplingRate": 0})
    (record,) = admin.get("/intents/trust?namespaceId=hr").json()["items"]
    assert (record["successfulCount"], record["isAutonomous"], record["samplingRate"]) == (
        1,
        True,
        0,
    )
    assert admin.post(f"{path}/trust/reset").json()["isAutonomous"] is False
    assert [admin.delete(path).status_code for _ in range(2)] == [204, 404]
    entries = admin.get("/audit", params={"actor": desk.admin.name}).json()["items"]
    actions = ["intent_saved", "approved", "trust_changed", "trust_reset", "intent_deleted"]
    assert [entry["action"] for entry in entries] == actions


def test_a_gap_becomes_a_verified_answer_that_can_be_edited_and_retired(desk):
    desk.ask("Is there a gym?", pages=[])
    admin = desk.http(desk.admin)
    (gap,) = admin.get("/gaps").json()["items"]
    made = admin.post(
        f"/gaps/{gap['id']}/answer", json={"content": "Floor 2.", "audience": ["everyone"]}
    )
    assert made.status_code == 201 and admin.get("/answers").json()["items"] == [made.json()]
    path = f"/answers/{made.json()['id']}"
    admin.put(path, json={"content": "Floor 3."})
    assert desk.ask("Is there a gym?", "guest", []).answer.text == "Floor 3."
    admin.delete(path)
    assert admin.get(path).json()["state"] == "retired"
    assert desk.ask("Is there a gym?", "guest", []).answer is None
    (gap,) = admin.get("/gaps").json()["items"]
    assert [admin.delete(f"/gaps/{gap['id']}").status_code for _ in range(2)] == [204, 404]


def test_the_audit_log_is_searched_and_exported_as_json_lines(desk, monkeypatch):
    monkeypatch.setattr("gateway.review.audit_log.entries.MAX_PAGE", 2)
    desk.ask("Где взять VPN на 100%?", pages=["it/vpn"])
    desk.clock.advance(60)
    desk.approve(desk.hold(), desk.vera, edited="Line one.\nLine two.", comment="Shorter.")
    admin = desk.http(desk.admin)

    def found(client=admin, **query):
        return client.get("/audit", params=query).json()["items"]

    (sent,) = found(text="ВЗЯТЬ vpn")
    assert (sent["action"], sent["actor"], sent["content"]) == ("sent", None, desk.pages["it/vpn"])
    assert found(text="%") == [sent]
    (edit,) = found(since="2027-01-15T08:00:30Z", action="edited")
    assert (edit["actor"], edit["comment"]) == (desk.vera.name, "Shorter.")
    assert [json.loads(line) for line in admin.get("/audit/export").iter_lines()] == found()
    assert [entry["action"] for entry in found(desk.http(desk.lev))] == ["held", "edited"]


def test_the_status_page_shows_nothing_until_approval_and_then_only_text(desk):
    desk.write("hr/odd", f"The draft has {MARKUP} in it.")
    verdict = desk.ask(f"What is {MARKUP}?", pages=["hr/odd"], language="ru")
    browser = desk.http()
    waiting = browser.get(verdict.status_url)
    assert verdict.reference in waiting.text and "Ответ проверяет человек" in waiting.text
    assert not any(word in waiting.text for word in ("draft", "hr/odd", "first_interaction"))
    assert (waiting.headers["referrer-policy"], waiting.headers["cache-control"]) == (
        "no-referrer",
        "no-store",
    )
    desk.approve(verdict.approval_id, comment="A remark.")
    answered = browser.get(verdict.status_url).text
    assert "The draft has &lt;img" in answered and 'href="https://wiki.example/hr/odd"' in answered
    assert "<img" not in answered and "remark" not in answered
    assert browser.get(verdict.status_url[:-1]).status_code == 404
