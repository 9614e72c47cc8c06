"""A plan, in the participant's language."""

from collections.abc import Sequence

from gateway.assistant.intents import Control
from gateway.assistant.planner import Step, target
from gateway.contract import KEPT_ACTIONS, MAX_CHAT_CHARS, AssistantRequest, Spotlight
from gateway.i18n import catalog, say
from rag_index.text import Language

_TWO_WAYS = (Control.MIC, Control.CAMERA, Control.SCREEN, Control.RECORDING, Control.BLUR)


def text_of(steps: Sequence[Step], request: AssistantRequest, language: Language) -> str:
    said = (_sentence(step, request, language) for step in steps if step.say != "tour")
    return " ".join(dict.fromkeys(said))


def spotlights(
    steps: Sequence[Step], request: AssistantRequest, language: Language
) -> list[Spotlight]:
    """Several make a tour, in the order of the steps."""
    captions = {
        shown: say(f"control.{step.control}.how", language)
        for step in steps
        if step.point and (shown := target(step.control, request))
    }
    return [
        Spotlight(target=shown, text=caption, step=number if len(captions) > 1 else None)
        for number, (shown, caption) in enumerate(captions.items(), 1)
    ]


def _sentence(step: Step, request: AssistantRequest, language: Language) -> str:
    key = step.say
    values: dict[str, object] = {
        "kept": KEPT_ACTIONS,
        "chat_limit": MAX_CHAT_CHARS,
        "participants": request.state and request.state.participants,
    }
    if step.control:
        way = "off" if step.on is False else "on"
        already = say("assistant.adverb", language) * (key == "already")
        parts = {"name": "name", "how": "how", "on": "on.verb", "off": "off.verb"}
        parts |= {name: f"{way}.{name}" for name in ("verb", "will", "state")}
        for name, part in parts.items():
            text = catalog(language).get(f"control.{step.control}.{part}", "")
            values[name] = text.format(already=already)
        if key == "unsure_about" and step.control in _TWO_WAYS:
            key = "unsure_about_either"
    return say(f"assistant.{key}", language, **values)
