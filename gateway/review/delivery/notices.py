"""What people are told. A channel has no access list, so a notice is a reference and a link."""

from typing import Literal

from pydantic import BaseModel

from rag_index.text import Language

Occasion = Literal["new", "waiting", "escalated"]
"""Why reviewers hear of an item."""

_WORDING = {
    "en": {
        "new": "Item {} needs review",
        "waiting": "Item {} is still waiting for review",
        "escalated": "Item {} has been escalated",
        "ready": "The answer to your question {} is ready",
    },
    "ru": {
        "new": "Обращение {} нужно проверить",
        "waiting": "Обращение {} всё ещё ждёт проверки",
        "escalated": "Обращение {} передано старшему проверяющему",
        "ready": "Ответ на ваш вопрос {} готов",
    },
}


class Notice(BaseModel):
    """The stored body of a chat message or an e-mail."""

    headline: str
    link: str
    to: str = ""


def headline(occasion: Occasion | Literal["ready"], reference: str, language: Language) -> str:
    return _WORDING[language][occasion].format(" ".join(reference.split()))
