"""A close reading of the best passage: which of its sentences answers, and how well."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from rag_index.encoders import Reranker
from rag_index.passages import Sentence
from rag_index.scoring import Wording
from rag_index.stores.base import Candidate
from rag_index.text import sentences as sentences_of
from rag_index.text import terms

_MAX_SENTENCES = 16
_CONTEXT_CHARS = 60
_LOGIT_WEIGHT, _TERMS_WEIGHT = 0.6, 2.0


@dataclass(frozen=True, slots=True)
class Reading:
    odds: tuple[float, ...]
    """For each sentence, the probability that it is the one, if any is."""
    logit: float
    """The reranker's for the best sentence, read alone."""
    coverage: float
    """The most of the question's terms, by rarity, that one sentence and its headings have."""
    lacks_a_term: bool
    """The question has a word, such as a city's name, that the passage does not."""

    @property
    def best(self) -> int:
        """The number of the likeliest sentence."""
        return self.odds.index(max(self.odds))


def read(reranker: Reranker, question: str, wording: Wording, candidate: Candidate) -> Reading:
    sentences = candidate.passage.sentences()
    matched = [wording.count(terms(each.text)).keys() for each in sentences]
    # A term that runs through the whole passage points at no sentence.
    spread = Counter(term for found in matched for term in found)
    lexical = np.array(
        [sum(wording.weights[term] / spread[term] for term in found) for found in matched]
    )

    chosen = np.argsort(-lexical, kind="stable")[:_MAX_SENTENCES]
    known = reranker.score(question, [as_read(candidate, sentences[at]) for at in chosen])
    logits = np.full(len(sentences), known.min())
    logits[chosen] = known
    scores = _LOGIT_WEIGHT * logits + _TERMS_WEIGHT * lexical
    odds = np.exp(scores - scores.max())

    topic = wording.count(terms(candidate.passage.topic(candidate.document.name))).keys()
    coverage = max(wording.own_share(found | topic) for found in matched)
    lacks = bool(wording.own.difference(topic, *matched))
    return Reading(tuple((odds / odds.sum()).tolist()), float(known.max()), coverage, lacks)


def as_read(candidate: Candidate, sentence: Sentence) -> str:
    """Under its heading, and for a list item the line that introduces the list."""
    blocks = candidate.passage.blocks
    heading = (candidate.document.name, *candidate.passage.headings)[-1][:_CONTEXT_CHARS]
    above = (each.text for each in blocks[sentence.block :: -1] if each.kind != "list_item")
    lead = next(above, "") if blocks[sentence.block].kind == "list_item" else ""
    lead = sentences_of(lead)[-1][-_CONTEXT_CHARS:] if lead.endswith(":") else ""
    return "\n".join(filter(None, (heading, lead, sentence.text)))
