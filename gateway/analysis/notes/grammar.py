"""The forms of Russian verbs, which carry what English says with "will" and "please"."""

import re
from functools import lru_cache

from rag_index.text.forms import morphology

_VERB_LIKE = re.compile(
    r"\b(не\s+)?([а-я]{2,20}(?:[уюйиь]|те|[еи][мт]|[уюая]т|л[аио]?|[ст]я|сь))\b"
)
# Verbs that manage the conversation, and so are nobody's task.
_TALK = frozenset(
    "сказать рассказать подсказать говорить смотреть слушать послушать подождать погодить извинить "
    "простить понять повторить продолжить продолжать начать начинать давать дать представить "
    "поверить признаться заметить перейти спросить увидеть мочь смочь стать здравствовать "
    "перебить объяснить согласиться знать получиться оказаться понравиться".split()
)


def verb_forms(folded: str) -> set[str]:
    """Such as `imperative`, `future_1_sing` and `past`; `refusal` for a negated future."""
    found: set[str] = set()
    for negated, word in _VERB_LIKE.findall(folded):
        if (form := _form(word)) and not negated:
            found.add(form)
        elif word in ("забудь", "забудьте"):
            found.add("imperative")
        elif form and form.startswith("future"):
            found.add("refusal")
    return found


@lru_cache(maxsize=50_000)
def _form(word: str) -> str | None:
    readings = [reading for reading in morphology().parse(word) if reading.is_known]
    likely = [reading for reading in readings if reading.score >= readings[0].score / 3]
    if not likely or likely[0].tag.POS not in ("VERB", "INFN") or likely[0].normal_form in _TALK:
        return None
    tags = [reading.tag for reading in likely]
    # «Пришли» is more often "came" in print, and "send" in a meeting.
    if word == "пришли" or any({"impr", "excl"} in tag for tag in tags):
        return "imperative"
    for tag in tags:
        if tag.tense == "futr" and tag.person and word not in ("будет", "будут"):
            return f"future_{tag.person[0]}_{tag.number}"
    if tags[0].POS == "INFN":
        return "infinitive"
    return "past" if tags[0].tense == "past" else None


@lru_cache(maxsize=10_000)
def first_name(word: str) -> str | None:
    """The nominative of a Russian first name in any case: «Оле» gives «оля»."""
    readings = morphology().parse(word)
    names = [r for r in readings if "Name" in r.tag and r.score >= readings[0].score / 10]
    exact = [r for r in names if r.tag.case in ("nomn", "voct") and r.tag.number == "sing"]
    return str((exact or names)[0].normal_form).replace("ё", "е") if names else None


@lru_cache(maxsize=50_000)
def noun(word: str) -> str | None:
    """The dictionary form of a word that is most likely a noun, and not a person's name."""
    best = morphology().parse(word)[0]
    if best.tag.POS != "NOUN" or best.tag.grammemes & {"Name", "Surn", "Patr"}:
        return None
    return str(best.normal_form)
