"""The audit log: search, and export of what the search finds."""

import json
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain, islice

from starlette.responses import Response

from gateway.audit import AuditAction, Words
from gateway.review.audit_log import AuditFilter, LogEntry, actor_name
from gateway.review.paging import Paging
from gateway.web.api.audit import json_lines
from gateway.web.console import spreadsheet
from gateway.web.console.i18n import Translator
from gateway.web.console.request import ConsoleRequest
from gateway.web.console.serving import Page

MAX_SHEET_ROWS = 20_000

_WIDTHS = {
    "when": 20,
    "action": 24,
    "actor": 18,
    "reference": 12,
    "namespace": 14,
    "topic": 30,
    "question": 50,
    "answer": 70,
    "comment": 40,
    "details": 60,
}


def show(request: ConsoleRequest) -> Response:
    paging = Paging(request.query.get("cursor"), newest_first=True)
    page = request.review.audit.page(request.reviewer, _chosen(request), paging)
    return request.show("audit", page=page, actions=list(AuditAction), actor_name=actor_name)


def export_lines(request: ConsoleRequest) -> Response:
    return json_lines(request.gateway, request.reviewer, _chosen(request))


def export_sheet(request: ConsoleRequest) -> Response:
    batches = request.review.audit.export(request.reviewer, _chosen(request))
    entries = list(islice(chain.from_iterable(batches), MAX_SHEET_ROWS + 1))
    if len(entries) > MAX_SHEET_ROWS:
        raise request.refusal(400, "audit.too_many", n=MAX_SHEET_ROWS)
    widths = {request.t(f"audit.{column}"): width for column, width in _WIDTHS.items()}
    content = spreadsheet.workbook(widths, (list(_cells(request.t, entry)) for entry in entries))
    saved_as = {"content-disposition": 'attachment; filename="audit.xlsx"'}
    return Response(content, headers=saved_as, media_type=spreadsheet.MEDIA_TYPE)


def _cells(t: Translator, entry: LogEntry) -> Iterator[spreadsheet.Value]:
    words = entry.words or Words()
    yield t.local(entry.at).replace(tzinfo=None, microsecond=0)
    yield t(f"action.{entry.action}")
    yield actor_name(entry.actor, t.language)
    yield entry.item.reference if entry.item else None
    yield from (entry.namespace, entry.topic)
    yield from (words.question or None, words.answer or None, words.comment or None)
    yield json.dumps(entry.details, ensure_ascii=False) if entry.details else None


def _chosen(request: ConsoleRequest) -> AuditFilter:
    query = request.query
    return AuditFilter(
        action=query.choice("action", AuditAction),
        who=query.text("actor")[:500],
        namespace=query.text("namespace") or None,
        since=_midnight(request, "from"),
        until=_midnight(request, "to", timedelta(1)),
        text=query.text("text")[:500],
    )


def _midnight(request: ConsoleRequest, name: str, later: timedelta = timedelta()) -> float | None:
    if not (typed := request.query.text(name)):
        return None
    try:
        return datetime.combine(
            date.fromisoformat(typed) + later, time(), request.t.zone
        ).timestamp()
    except (ValueError, OverflowError):
        raise request.refusal(400, "problem.not_a_date", typed=typed[:40]) from None


PAGES = [
    Page("/audit", show),
    Page("/audit.jsonl", export_lines),
    Page("/audit.xlsx", export_sheet),
]
