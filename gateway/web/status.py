"""The page on which an asker waits for a held answer. Its address is the only credential."""

import base64
import hashlib
from importlib import resources

import jinja2
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from gateway.review.links import STATUS_PATH
from gateway.review.progress import Stage

_MISSING = "missing"

_WORDING = {
    "en": {
        Stage.WAITING: (
            "A person is checking the answer",
            "It will appear here. This page refreshes itself, and you can come back to it later.",
        ),
        Stage.ANSWERED: ("Your answer is ready", "A person has checked it."),
        Stage.DECLINED: (
            "There is no answer to give",
            "A person looked at the question and did not release an answer. "
            "Please ask your manager or the team in charge.",
        ),
        Stage.EXPIRED: ("Nobody checked the answer in time", "Please ask again."),
        Stage.OUTDATED: (
            "This answer is no longer available",
            "Its sources, or access to them, have changed. Please ask again.",
        ),
        _MISSING: ("This link has expired or is mistyped", "Please ask your question again."),
    },
    "ru": {
        Stage.WAITING: (
            "Ответ проверяет человек",
            "Он появится здесь. Страница обновляется сама, к ней можно вернуться позже.",
        ),
        Stage.ANSWERED: ("Ответ готов", "Его проверил человек."),
        Stage.DECLINED: (
            "Ответа не будет",
            "Сотрудник рассмотрел вопрос и не подтвердил ответ. "
            "Обратитесь к руководителю или в профильный отдел.",
        ),
        Stage.EXPIRED: ("Ответ не успели проверить", "Пожалуйста, задайте вопрос ещё раз."),
        Stage.OUTDATED: (
            "Этот ответ больше недоступен",
            "Изменились его источники или доступ к ним. Пожалуйста, задайте вопрос ещё раз.",
        ),
        _MISSING: ("Ссылка устарела или набрана с ошибкой", "Пожалуйста, задайте вопрос ещё раз."),
    },
}
_LABELS = {
    "en": {"reference": "Reference", "question": "Your question", "sources": "Sources"},
    "ru": {"reference": "Обращение", "question": "Ваш вопрос", "sources": "Источники"},
}

_FILES = resources.files("gateway.web")
_STYLE = (_FILES / "status.css").read_text("utf-8")
_PAGE = jinja2.Template((_FILES / "status.html").read_text("utf-8"), autoescape=True)

_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "referrer-policy": "no-referrer",  # Or a cited site would learn this address.
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}


async def show(request: Request) -> Response:
    gateway, token = request.app.state.gateway, request.path_params["token"]
    progress = await gateway.db.call_aside(lambda: gateway.review.follow_link(token))
    if progress:
        language, stage = progress.question.language, progress.stage
    else:
        russian = request.headers.get("accept-language", "").lower().startswith("ru")
        language, stage = "ru" if russian else "en", _MISSING
    heading, explanation = _WORDING[language][stage]
    page = _PAGE.render(
        language=language,
        stage=stage,
        heading=heading,
        explanation=explanation,
        labels=_LABELS[language],
        progress=progress,
        style=Markup(_STYLE),
    )
    headers = _HEADERS | ({"refresh": "20"} if stage is Stage.WAITING else {})
    return HTMLResponse(page, 200 if progress else 404, headers)


def routes() -> list[BaseRoute]:
    return [Route(STATUS_PATH + "{token}", show, name="status")]
