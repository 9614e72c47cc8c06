import pytest

from gateway.accounts.reviewers import Reviewer, Role
from gateway.contract import Route
from tests.analysis.support import CARD, request, rule
from tests.support.gateway import TENANT

pytestmark = pytest.mark.anyio


async def test_only_those_who_review_meetings_read_a_room(start):
    said = "Оля, пришли отчёт завтра.", "Карта 4111 1111", "1111 1111."
    batch = request(*said, rules=[rule("pii")], tenantId=TENANT, roomId="sales/итоги")
    async with start() as site:
        await site.send(Route.ANALYSIS, batch.model_dump(exclude_none=True))

        async def get(path, role, **rights):
            name = f"{role}{len(rights)}"
            if not site.gateway.accounts.active(name):
                site.gateway.accounts.add(None, Reviewer(name, TENANT, role, **rights))
            token = site.gateway.tokens.issue_token(None, name)
            return await site.http.get(
                f"/api/v1{path}", headers={"authorization": f"Bearer {token}"}
            )

        room = await get("/rooms/sales%2Fитоги", Role.APPROVER, reviews_meetings=True)
        assert room.json()["notes"]["actionItems"][0]["owner"] == "Ольга Смирнова"
        assert [finding["excerpt"] for finding in room.json()["findings"]] == ["Карта [***]."]
        assert CARD[:9] not in room.text
        [listed] = (await get("/rooms", Role.ADMIN)).json()["items"]
        assert (listed["roomId"], listed["findingCount"]) == ("sales/итоги", 1)
        assert (await get("/rooms/sales%2Fитоги", Role.DEPT_HEAD)).status_code == 403
        assert (await get("/rooms/unknown", Role.ADMIN)).status_code == 404
