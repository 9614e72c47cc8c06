"""The audit log."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, Field
from starlette.responses import StreamingResponse

from gateway.accounts.reviewers import Reviewer
from gateway.audit import AuditAction
from gateway.review.audit_log import AuditFilter
from gateway.web.api.endpoint import Call, Endpoints, Model
from gateway.web.api.models import AuditEntry, Paged, PageQuery

if TYPE_CHECKING:
    from gateway.bootstrap import Gateway

ENDPOINTS = Endpoints("Audit")

JSON_LINES = "application/x-ndjson"


class AuditSearch(Model):
    action: AuditAction | None = None
    actor: str | None = None
    approval_id: str | None = None
    namespace_id: str | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    text: str = Field("", max_length=500)
    """Words, in any order and letter case, of a question, an answer, a reference or a name."""

    @property
    def which(self) -> AuditFilter:
        since, until = (
            moment.timestamp() if moment else None for moment in (self.since, self.until)
        )
        return AuditFilter(
            self.action, self.actor, self.approval_id, self.namespace_id, since, until, self.text
        )


class AuditQuery(AuditSearch, PageQuery):
    pass


class AuditPage(Paged):
    items: list[AuditEntry]


@ENDPOINTS.add("GET", "/audit", query=AuditQuery, reply=AuditPage)
def search_audit(call: Call[AuditQuery, None]) -> AuditPage:
    """Search the holds, automatic sends, decisions and changes of settings that you may see."""
    page = call.gateway.review.audit.page(call.reviewer, call.query.which, call.query.paging)
    return AuditPage(items=list(map(AuditEntry.of, page.items)), next_cursor=page.next_cursor)


@ENDPOINTS.add("GET", "/audit/export", query=AuditSearch, reply=AuditEntry, media_type=JSON_LINES)
async def export_audit(call: Call[AuditSearch, None]) -> StreamingResponse:
    """Download every matching entry as JSON Lines, oldest first."""
    return json_lines(call.gateway, call.reviewer, call.query.which)


def json_lines(gateway: "Gateway", reviewer: Reviewer, which: AuditFilter) -> StreamingResponse:
    batches = gateway.review.audit.export(reviewer, which)

    async def lines() -> AsyncIterator[str]:
        while (batch := await gateway.db.call_aside(lambda: next(batches, None))) is not None:
            yield "".join(AuditEntry.of(entry).model_dump_json() + "\n" for entry in batch)

    headers = {"content-disposition": 'attachment; filename="audit.jsonl"'}
    return StreamingResponse(lines(), media_type=JSON_LINES, headers=headers)
