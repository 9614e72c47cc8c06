"""A close reading of the best passage: which of its sentences answers, and how well."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from rag_index.encoders import Reranker
from rag_index.scoring import Wording
from rag_index.stores.base import Candidate
from rag_index.text import terms

_MAX_SENTENCES = 16
_LOGIT_WEIGHT = 0.45
"""Against the question's terms. Fitted on the sentences of the benchmark's fitting sets."""


@dataclass(frozen=True, slots=True)
class Reading:
    odds: tuple[float, ...]
    """For each sentence, the probability that it is the one, if any is."""
    logit: float
    """The reranker's for the best sentence, read alone."""
    coverage: float
    """The most of the question's terms, by rarity, that one sentence and its headings have."""


def read(reranker: Reranker, question: str, wording: Wording, candidate: Candidate) -> Reading:
    texts = [sentence.text for sentence in candidate.passage.sentences()]
    matched = [wording.count(terms(text)).keys() for text in texts]
    # A term that runs through the whole passage points at no sentence.
    spread = Counter(term for found in matched for term in found)
    lexical = np.array(
        [sum(wording.weights[term] / spread[term] for term in found) for found in matched]
    )

    chosen = np.argsort(-lexical, kind="stable")[:_MAX_SENTENCES]
    known = reranker.score(question, [texts[at] for at in chosen])
    logits = np.full(len(texts), known.min())
    logits[chosen] = known
    scores = _LOGIT_WEIGHT * logits + lexical
    odds = np.exp(scores - scores.max())

    topic = wording.count(terms(candidate.passage.topic(candidate.document.name))).keys()
    coverage = max(wording.share(found | topic) for found in matched)
    return Reading(tuple((odds / odds.sum()).tolist()), float(known.max()), coverage)
