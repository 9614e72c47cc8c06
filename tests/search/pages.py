"""Documents for tests, and embedders that stand for a change of model."""

import re

import numpy as np

from rag_index.access import Audience, Scope
from rag_index.documents import Block, Document
from rag_index.encoders import Encoders

_MARKS = {"-": "list_item", "|": "table_row", "`": "code"}


def block(line):
    if heading := re.match(r"(#+) (.*)", line):
        return Block("heading", heading[2], len(heading[1]), heading[2].lower().replace(" ", "-"))
    if marked := re.match(r"( *)([-|`]) (.*)", line):
        return Block(_MARKS[marked[2]], marked[3], len(marked[1]) // 2)
    return Block("paragraph", line)


def page(title, *lines, audience=(["everyone"],), source="wiki", collection="acme", url=""):
    blocks = tuple(map(block, lines))
    return Document(collection, source, title, title, Audience.of(*audience), blocks, url)


def scope(*principals, sources=("wiki",), collection="acme"):
    return Scope(collection, frozenset(sources), frozenset({"everyone", *principals}))


def titles(result):
    return [hit.document.title for hit in result.hits]


LEAVE = page("Отпуск", "Ежегодный оплачиваемый отпуск составляет 28 календарных дней.")
VPN = page("VPN", "To work from home, install WireGuard and sign in with your office password.")
WIKI = [
    LEAVE,
    VPN,
    page("Расходы", "Авансовый отчёт сдают в бухгалтерию в течение трёх дней после поездки."),
    page("Canteen", "The canteen on the second floor is open from 8:30 to 16:00."),
    page("Passwords", "Policy POL-358 says that a password has at least fourteen characters."),
]


class Reshaped:
    """The real embedder with its dimensions reversed and cut: another model's space."""

    def __init__(self, embedder, dimension):
        self.inner, self.dimension, self.identity = embedder, dimension, f"reshaped{dimension}"

    def embed(self, texts, kind="passage"):
        rows = self.inner.embed(texts, kind)[:, ::-1][:, : self.dimension]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def with_another_embedder(encoders, dimension=384):
    return Encoders(Reshaped(encoders.embedder, dimension), encoders.reranker)
