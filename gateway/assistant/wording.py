"""A plan, in the participant's language."""

from collections.abc import Sequence

from gateway.assistant.examples import read_phrases
from gateway.assistant.intents import Control
from gateway.assistant.planner import Step, target
from gateway.contract import KEPT_ACTIONS, MAX_CHAT_CHARS, AssistantRequest, Spotlight
from rag_index.text import Language

_REPLIES = read_phrases("replies")
_TWO_WAYS = (Control.MIC, Control.CAMERA, Control.SCREEN, Control.RECORDING, Control.BLUR)


def text_of(steps: Sequence[Step], request: AssistantRequest, language: Language) -> str:
    said = (_sentence(step, request, language) for step in steps if step.say != "tour")
    return " ".join(dict.fromkeys(said))


def spotlights(
    steps: Sequence[Step], request: AssistantRequest, language: Language
) -> list[Spotlight]:
    """Several make a tour, in the order of the steps."""
    captions = {
        shown: _REPLIES[language][step.control]["how"]
        for step in steps
        if step.point and (shown := target(step.control, request))
    }
    return [
        Spotlight(target=shown, text=caption, step=number if len(captions) > 1 else None)
        for number, (shown, caption) in enumerate(captions.items(), 1)
    ]


def sources_line(titles: Sequence[str], language: Language) -> str:
    return str(_REPLIES[language]["say"]["sources"].format(sources="; ".join(titles)))


def _sentence(step: Step, request: AssistantRequest, language: Language) -> str:
    key, texts = step.say, _REPLIES[language]["say"]
    values = {
        "kept": KEPT_ACTIONS,
        "chat_limit": MAX_CHAT_CHARS,
        "participants": request.state and request.state.participants,
    }
    if step.control:
        words = _REPLIES[language][step.control]
        way = words["off" if step.on is False else "on"]
        values |= words | way | {"on": words["on"]["verb"], "off": words["off"]["verb"]}
        values["state"] = way.get("state", "").format(texts["adverb"] * (key == "already"))
        if key == "unsure_about" and step.control in _TWO_WAYS:
            key = "unsure_about_either"
    return str(texts[key].format_map(values))
