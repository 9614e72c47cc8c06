from dataclasses import replace

from rag_index import index as module
from rag_index.documents import Block
from tests.search.pages import LEAVE, VPN, scope, titles


def test_a_long_document_is_embedded_in_parts_and_stored_whole(index, monkeypatch):
    monkeypatch.setattr(module, "_PUT_BATCH", 2)
    monkeypatch.setattr(module, "_SPOOL_BYTES", 1)
    embedder, sizes = index.encoders.embedder, []
    embed = embedder.embed
    monkeypatch.setattr(
        embedder, "embed", lambda *given: sizes.append(len(given[0])) or embed(*given)
    )
    rows = (Block("table_row", f"Room: R{n}; Seats: {n}", anchor=f"r{n}") for n in range(9))
    rooms = replace(LEAVE, title="Rooms", blocks=tuple(rows))

    assert index.put([rooms, VPN]) == sum(sizes)
    assert max(sizes) <= 3 < sum(sizes)
    [entries] = index.store.export(rooms.collection, [rooms.info.id]).values()
    assert [entry.passage.blocks for entry in entries] == [(block,) for block in rooms.blocks]
    assert index.search(scope(), "room R8").hits[0].text == "Room: R8; Seats: 8"
    assert titles(index.search(scope(), "VPN"))[0] == VPN.title
