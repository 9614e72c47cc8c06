"""Knowledge: what nobody could answer, what reviewers vouch for, and what the sources hold."""

from starlette.responses import Response

from gateway.config.sources import SourceSettings
from gateway.drafts import Asker
from gateway.indexing import last_reports
from gateway.review.paging import MAX_PAGE, Paging
from gateway.review.sources import MAX_ANSWER_CHARS
from gateway.web.console import reuse
from gateway.web.console.serving import Page, missing
from gateway.web.console.visit import Visit


def show_gaps(visit: Visit) -> Response:
    return visit.show("gaps", gaps=visit.review.gaps.most_asked(visit.reviewer, MAX_PAGE))


def show_gap(visit: Visit) -> Response:
    gaps = visit.review.gaps.most_asked(visit.reviewer, MAX_PAGE)
    if not (gap := next((each for each in gaps if each.id == visit.part("id")), None)):
        raise missing()
    return visit.show("gap", gap=gap, max_chars=MAX_ANSWER_CHARS)


def answer_gap(visit: Visit) -> Response:
    if not (questions := visit.form.getlist("question")):
        raise visit.refusal(400, "gaps.none_chosen")
    text, terms = visit.form.text("text"), reuse.terms(visit)
    visit.review.gaps.answer(visit.reviewer, visit.part("id"), text, terms, questions)
    return _done(visit, "gaps.answered", "/knowledge")


def dismiss_gap(visit: Visit) -> Response:
    visit.review.gaps.dismiss(visit.reviewer, visit.part("id"))
    return _done(visit, "gaps.dismissed", "/knowledge")


def show_answers(visit: Visit) -> Response:
    served = "former" not in visit.query
    paging = Paging(visit.query.get("cursor"), newest_first=True)
    page = visit.review.verified.page(visit.reviewer, paging, served=served)
    return visit.show("answers", page=page, served=served)


def show_answer(visit: Visit) -> Response:
    verified = visit.review.verified.get(visit.reviewer, visit.part("id"))
    return visit.show("answer", verified=verified, max_chars=MAX_ANSWER_CHARS)


def edit_answer(visit: Visit) -> Response:
    text, terms = visit.form.text("text"), reuse.terms(visit)
    visit.review.verified.edit(visit.reviewer, visit.part("id"), text, terms)
    return _done(visit, "answers.saved", "/knowledge/answers")


def retire_answer(visit: Visit) -> Response:
    visit.review.verified.retire(visit.reviewer, visit.part("id"))
    return _done(visit, "answers.retired", "/knowledge/answers")


def show_sources(visit: Visit) -> Response:
    gateway, reviewer = visit.gateway, visit.reviewer
    person = gateway.people.lookup(reviewer.tenant, reviewer.user_id or "")
    readable = gateway.scoped_index.scope(reviewer.tenant, person or Asker()).sources

    def sees(source: SourceSettings) -> bool:
        return reviewer.covers(source.namespace) and (reviewer.is_admin or source.key in readable)

    with gateway.db.read() as conn:
        reports = {report.source: report for report in last_reports(conn, reviewer.tenant)}
    sources = filter(sees, gateway.settings.tenants[reviewer.tenant].sources)
    return visit.show("sources", sources=[(each, reports.get(each.key)) for each in sources])


def _done(visit: Visit, key: str, path: str) -> Response:
    visit.tell(key)
    return visit.redirect(visit.url(path))


PAGES = [
    Page("/knowledge", show_gaps),
    Page("/knowledge/gaps/{id}", show_gap, {"answer": answer_gap, "dismiss": dismiss_gap}),
    Page("/knowledge/answers", show_answers),
    Page("/knowledge/answers/{id}", show_answer, {"save": edit_answer, "retire": retire_answer}),
    Page("/knowledge/sources", show_sources),
]
