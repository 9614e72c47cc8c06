"""What a retelling has added to its source, and which conditions it has dropped."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gateway.knowledge import facts
from rag_index.encoders import Embedder
from rag_index.text import lemmas, normalize, stem, terms, words

# Words that join or frame a statement. Negations, limits and duties have checks of their own.
_LIGHT = frozenset(
    lemma
    for word in words(
        """
        also after because before both cannot case come don each either every except get give go
        here just like must need no not once one only other own since stay such take then through
        until use via while within without
        весь каждый между мочь надо находиться не необходимо нельзя нет нужно поскольку после
        поэтому получить равный раз сам следовать случай составлять спустя также такой тогда только
        через являться
        """
    )
    for lemma in lemmas(word)
)
_ROOT_CHARS = 5
_MIN_SYNONYM = 0.85
"""Opposites and neighbours, such as "temporary" and "permanent", score up to about 0.8."""
_MIN_CLAUSE_SIMILARITY = 0.5

_CLAUSE_END = re.compile(r"[,;:()—–]|\s(?:and|or|but|и|или|но|а)\s")
_CONDITION = re.compile(
    r"\b(?:if|provided|assuming|as long as|in case|если|при условии|в случае)\b"
    # The asker's own wish limits nothing.
    r"(?! you (?:need|want|wish|would like)| (?:вы )?хотите| вам (?:необходимо|нужн))([^,;.()]*)"
)
_SUPPOSITION = re.compile(r"\b(?:when|once|after|without|когда|после|при|без)\b")
_RESTRICTION = re.compile(
    r"\b(?:only|unless|except|excluding|other than|только|лишь|кроме(?! того)|за исключением)\b"
)


def adds_words(text: str, known: str, embedder: Embedder) -> bool:
    """Whether a word is no form, derivative or close synonym of one in `known`."""
    own, given = _content(text), _content(known)
    new = [word for word in own if not any(_related(word, other) for other in given)]
    dropped = [word for word in given if not any(_related(word, other) for other in own)]
    if not (new and dropped):
        return bool(new)
    nearness = embedder.embed(new) @ embedder.embed(dropped).T
    return bool(nearness.max(axis=1).min() < _MIN_SYNONYM)


def adds_clauses(text: str, cited: str, embedder: Embedder) -> bool:
    """Whether a clause is like no part of `cited`. It serves where the languages differ."""
    own = [clause for clause in _clauses(text) if len(_content(clause)) > 1]
    parts = list(_clauses(cited))
    parts += [cited, *map(" ".join, pairwise(parts))]
    nearness = embedder.embed(own) @ embedder.embed(parts).T
    return bool((nearness.max(axis=1) < _MIN_CLAUSE_SIMILARITY).any())


def drops_a_condition(text: str, cited: str, question: str, translated: bool) -> bool:
    """An "if" may go when the question has supposed it. An "only" or an "unless" may not."""
    said, source = normalize(text), normalize(cited)
    if _RESTRICTION.search(source) and not _RESTRICTION.search(said):
        return True
    conditions = [set(terms(clause)) for clause in _CONDITION.findall(source)]
    if translated:
        supposed = _CONDITION.search(f"{said} {normalize(question)}") or _SUPPOSITION.search(said)
        return bool(conditions) and not supposed
    kept = set(terms(f"{text} {question}"))
    return any(2 * len(condition & kept) < len(condition) for condition in conditions)


def _content(text: str) -> list[str]:
    return [
        word
        for word in dict.fromkeys(words(facts.without_quantities(text)))
        if terms(word) and _LIGHT.isdisjoint(lemmas(word))
    ]


def _related(word: str, other: str) -> bool:
    """Forms of one word, or of one root, as «проверить» and «проверка» are."""
    one, two = stem(word), stem(other)
    root = max(_ROOT_CHARS, min(len(one), len(two)) - 1)
    return one[:root] == two[:root] or bool(lemmas(word) & lemmas(other))


def _clauses(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, _CLAUSE_END.split(text)))
