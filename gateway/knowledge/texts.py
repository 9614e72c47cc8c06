"""What the asker reads."""

from gateway.drafts import Outcome, Question, Verdict
from rag_index.text import Language, language

_TEXTS: dict[Language, dict[str, str]] = {
    "en": {
        Outcome.HELD: "A person will check the answer first. Your reference is {reference}.",
        "link": "Follow the link to see it, or ask again later.",
        "no_link": "It will be at the link that you got when you first asked.",
        "status": "Status of question {reference}",
        Outcome.NOT_FOUND: "I found nothing about this in the documents that you may read.",
        Outcome.REJECTED: "This question was reviewed, and I cannot answer it. Ask a colleague.",
        Outcome.UNAVAILABLE: "I cannot answer right now. Please try again in a minute.",
        "queue_full": "A person must check this answer, but the queue for that is full. "
        "Ask again once earlier questions are answered, or ask a colleague.",
        "foreign": "The source is in Russian:",
    },
    "ru": {
        Outcome.HELD: "Сначала ответ проверит сотрудник. Номер вопроса: {reference}.",
        "link": "Откройте ссылку или спросите ещё раз позже.",
        "no_link": "Ответ будет по ссылке, которую вы получили, когда спросили впервые.",
        "status": "Статус вопроса {reference}",
        Outcome.NOT_FOUND: "В доступных вам документах об этом ничего не нашлось.",
        Outcome.REJECTED: "Вопрос рассмотрен, и ответить на него я не могу. Спросите у коллег.",
        Outcome.UNAVAILABLE: "Сейчас я не могу ответить. Попробуйте ещё раз через минуту.",
        "queue_full": "Этот ответ должен проверить сотрудник, но очередь на проверку заполнена. "
        "Спросите снова, когда разберут прежние вопросы, или обратитесь к коллегам.",
        "foreign": "Источник на английском языке:",
    },
}


def wording(verdict: Verdict, question: Question) -> str:
    """The answer, or why there is none. The caller adds the sources or the status link."""
    if verdict.answer:
        return verdict.answer.text
    texts = _TEXTS[question.language]
    if verdict.queue_is_full:
        return texts["queue_full"]
    text = texts[verdict.outcome].format(reference=verdict.reference)
    if verdict.outcome is Outcome.HELD:
        return f"{text} {texts['link' if verdict.status_url else 'no_link']}"
    return text


def status_title(verdict: Verdict, question: Question) -> str:
    return _TEXTS[question.language]["status"].format(reference=verdict.reference)


def introduced(quote: str, reader: Language) -> str:
    """A verbatim quote, after a line that explains it if it is in the other language."""
    if language(quote, reader) == reader:
        return quote
    return f"{_TEXTS[reader]['foreign']}\n{quote}"
