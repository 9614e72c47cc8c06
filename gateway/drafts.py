"""What the use cases make, what review judges, and what leaves."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from gateway.contract import AnyResponse, utf16_length
from gateway.workers import Sender
from rag_index.access import EVERYONE, STAFF, Audience, group, user
from rag_index.hashing import digest
from rag_index.text import Language

ReviewMode = Literal["full", "risk"]


@dataclass(frozen=True, slots=True)
class Asker:
    """A person, as far as we know who they are."""

    id: str | None = None
    """The verified id, with aliases resolved. `None` for a stranger."""
    claimed_id: str | None = None
    """The id in the request. A stranger's proves nothing, but `erase` looks for it."""
    name: str = ""
    email: str | None = None
    principals: frozenset[str] = frozenset({EVERYONE})
    is_unchecked: bool = False
    """The directory could not be read, so they may have more rights than these."""

    @property
    def is_known(self) -> bool:
        """Whether a directory or a wiki lists them. Anybody else can come back under a new id."""
        return any(name == STAFF or name.startswith(group("")) for name in self.principals)

    @property
    def earlier_ids(self) -> set[str]:
        """What their `id` may have been before a directory knew the name that AGIL sends."""
        if self.id is None:
            return set()
        sent = self.claimed_id or self.id
        lower = {each.lower() for each in (self.id, sent) if user(each.lower()) in self.principals}
        return {sent, *lower} - {self.id}


@dataclass(frozen=True, slots=True)
class Question:
    """A question about the company, from the knowledge route or the assistant's."""

    tenant: str
    route: str
    request_id: str
    asker: Asker
    text: str
    """Once it is searched for, a follow-up opens with the questions that it follows."""
    language: Language
    arrived_at: float
    room_id: str | None = None
    room_name: str = ""
    transcript_tail: str = ""
    system_prompt: str = ""
    max_chars: int = 4000

    @property
    def sender(self) -> Sender:
        return Sender(self.tenant, self.asker.claimed_id)

    def fits(self, answer: str) -> bool:
        return utf16_length(answer) <= self.max_chars

    def under_each_id(self) -> list["Question"]:
        """As it is, and as it would have been stored under the asker's earlier ids."""
        askers = (replace(self.asker, id=each) for each in self.asker.earlier_ids)
        return [self, *(replace(self, asker=asker) for asker in askers)]


@dataclass(frozen=True, slots=True)
class DocumentState:
    """A document as it is now, under the settings of its source."""

    document_id: str
    version: str
    namespace: str
    review: ReviewMode
    audience: Audience
    path: str
    title: str
    url: str
    is_in_force: bool = True


@dataclass(frozen=True, slots=True)
class Passage:
    """A passage that search found, with its document as it stood then."""

    document: DocumentState
    headings: tuple[str, ...]
    text: str
    url: str
    score: float

    @property
    def id(self) -> str:
        """It lasts as long as the passage is unchanged, and gives away none of it."""
        return f"{self.document.document_id}.{digest(self.headings, self.text)}"

    @property
    def title(self) -> str:
        """Only this is shown in a call, so it names the innermost section too."""
        return " › ".join((self.document.title, *self.headings[-1:]))


@dataclass(frozen=True, slots=True)
class Found:
    """What search found for one asker, best first. No passages means nothing relevant."""

    passages: tuple[Passage, ...]
    confidence: float
    vector: NDArray[np.float32] = field(compare=False, repr=False)
    """The question's embedding, of unit length."""
    is_whole: bool = True
    """False if some of what the asker may read is not in the index at the moment."""
    nearby: tuple[Passage, ...] = ()
    """Those in force that may help, even if none is relevant enough for a draft."""
    turns: tuple[str, ...] = ()
    """The question as it was typed, after any that it follows up."""
    understood: str = ""
    """The same with its typos mended and its slang explained."""


@dataclass(frozen=True, slots=True)
class Engine:
    """What wrote a text: the reply's `provider` and `model`."""

    provider: str
    model: str

    @classmethod
    def local(cls, method: str, fallback: str | None = None) -> "Engine":
        """Our own code. `fallback` says why a configured model did not write the text."""
        return cls(LOCAL_PROVIDER, f"{method} ({_FALLBACK}{fallback})" if fallback else method)


LOCAL_PROVIDER = "agil-gateway"
EXTRACTIVE = "extractive"
QUOTE = Engine(LOCAL_PROVIDER, EXTRACTIVE)
_FALLBACK = "fallback: "


@dataclass(frozen=True, slots=True)
class Citation:
    title: str
    url: str
    snippet: str = ""


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer that nobody has seen yet."""

    text: str
    confidence: float
    engine: Engine
    passages: tuple[Passage, ...] = ()
    """All that its writer saw, cited or not. The first is the main source."""
    support: tuple[str, ...] = ()
    """The sentences of those passages that it rests on, verbatim."""
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True, slots=True)
class Similar:
    """The nearest verified answer that the asker may read."""

    answer_id: str
    question: str
    """The one of its phrasings that is most like the question."""
    text: str
    likeness: float
    """The probability that it answers the question."""
    needs_person: bool = False
    """However alike it is: for example, the question adds a trigger word."""

    def settles(self, min_likeness: float) -> bool:
        return self.likeness >= min_likeness and not self.needs_person


@dataclass(frozen=True, slots=True)
class Inquiry:
    """A question with all the slow work done, ready for the gate."""

    question: Question
    found: Found
    question_triggers: bool
    question_injects: bool
    """It, or the transcript tail, has an injection."""
    poisoned: frozenset[Passage]
    """Those of the passages found, or in the draft, that have one."""
    draft: Draft | None = None
    """`None` means that nothing relevant was found."""
    draft_triggers: bool = False
    edition_in_doubt: bool = False
    """The draft is from an edition that is not in force, or that another contradicts."""
    also_quotes: DocumentState | None = None
    """The document that answers the question's second half, if that is another one."""
    awaits_model: bool = False
    """The model had no time to read the unsure draft, and is to do so after the reply."""
    similar: Similar | None = None
    refuted: frozenset[str] = frozenset()
    """Marks of the sentences that a reviewer rejected or replaced for such a question."""

    def is_injected(self, passages: Iterable[Passage]) -> bool:
        return self.question_injects or not self.poisoned.isdisjoint(passages)


class Outcome(StrEnum):
    """The `x-gateway-outcome` header."""

    ANSWERED = "answered"
    HELD = "held"
    NOT_FOUND = "not_found"
    REJECTED = "rejected"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True, slots=True)
class Verdict:
    """What review lets the asker have."""

    outcome: Outcome
    answer: Draft | None = None
    """Set only when the outcome is `answered`."""
    approval_id: str | None = None
    reference: str | None = None
    """A short name for a held item, to quote to a person."""
    status_url: str | None = None
    reasons: tuple[str, ...] = ()
    """Why this request made a new hold. For metrics; never shown to the asker."""
    queue_is_full: bool = False
    """Why the outcome is `unavailable`. Trying again soon will not help."""
    suggestions: tuple[Citation, ...] = ()
    """Sections that may help while there is no answer. They have no snippets."""
    suggestions_url: str | None = None
    """A page that shows them all."""
    is_released: bool = False
    """The asker was promised a person's check, and the answer has had none."""
    is_at_link: bool = False
    """The answer is ready, but a stranger reads it only at the link that they got."""
    whole_answer_url: str | None = None
    """Where an answer that is too long for the reply can be read."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A response of AGIL's contract, with what goes into our headers and metrics."""

    body: AnyResponse
    outcome: Outcome = Outcome.ANSWERED
    approval_id: str | None = None
    reasons: tuple[str, ...] = ()

    @property
    def is_fallback(self) -> bool:
        return _FALLBACK in (self.body.model or "")


class Prepared(Protocol):
    """A request whose slow work is done, and of which nothing is stored yet."""

    def commit(self, conn: Connection) -> Reply:
        """Runs in the transaction that stores the reply, so that holds, notes and events commit
        with it or not at all. It must be quick, and touch only the database.
        """
