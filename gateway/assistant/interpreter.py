"""A language model's reading of a message that the examples leave in doubt.

The model only names what was meant. The planner checks that like any other intent, and the reply
comes from templates, so the model can neither claim an action nor say anything unreviewed.
"""

from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from gateway.assistant.intents import Intent, Mood, Reading
from gateway.assistant.planner import allowed, intent_for
from gateway.contract import KEPT_ACTIONS, MAX_CHAT_CHARS, AssistantRequest, Tool
from gateway.llm import Llm, Message
from gateway.runtime import Deadline
from prompts import Prompts, fence
from rag_index.text import Language

_MAX_TOKENS = 200


class ProposedAction(BaseModel):
    tool: str
    turn: Literal["on", "off"]
    text: str = Field("", max_length=MAX_CHAT_CHARS)


class Meaning(BaseModel):
    kind: Literal["command", "question", "unclear"]
    actions: list[ProposedAction] = Field(max_length=KEPT_ACTIONS)


class Interpreter:
    def __init__(self, llm: Llm, prompts: Prompts) -> None:
        self._llm = llm
        self._prompts = prompts
        self.engine = llm.engine

    async def read(
        self, request: AssistantRequest, first: Reading, language: Language, deadline: Deadline
    ) -> Reading:
        """`first` with its doubts settled, or `LlmError`."""
        tools = tuple(tool.value for tool in Tool if allowed(tool, request))
        if not tools:
            return first
        rules = self._prompts.render("assistant", language, tools=", ".join(tools))
        messages = [
            Message("system", "\n\n".join(filter(None, (request.system_prompt, rules)))),
            Message("user", fence("message", request.text)),
        ]
        reply = await self._llm.ask(
            messages, _limited_to(tools), max_tokens=_MAX_TOKENS, deadline=deadline
        )
        settled = [intent for intent in first.intents if intent.mood is not Mood.UNSURE]
        if reply.kind == "question" and not settled:
            return Reading(question=request.text)
        meant = [_intent(action, request.text) for action in reply.actions]
        added = [new for new in meant if all(new.control is not old.control for old in settled)]
        return Reading((*settled, *added)) if reply.kind == "command" and added else first


def _intent(action: ProposedAction, message: str) -> Intent:
    # Only the participant's own words are ever sent in their name.
    text = action.text.strip() if action.text.strip() in message else ""
    return intent_for(Tool(action.tool), action.turn == "on", text)


@lru_cache(maxsize=64)
def _limited_to(tools: tuple[str, ...]) -> type[Meaning]:
    """`Meaning`, with a schema in which no other tool can be named."""
    names: Any = Literal[tools]
    action = create_model("Action", __base__=ProposedAction, tool=names)
    actions: Any = list[action]
    return create_model(
        "Meaning", __base__=Meaning, actions=(actions, Field(max_length=KEPT_ACTIONS))
    )
