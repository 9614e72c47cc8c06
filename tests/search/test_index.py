"""Rules of the index that hold on every engine."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rag_index.access import Audience
from rag_index.stores import EmbedderMismatch
from rag_index.stores.base import Query
from rag_index.text import terms
from tests.search.pages import LEAVE, VPN, WIKI, page, scope, titles, with_another_embedder

ASKED = "Сколько дней отпуска?"


def test_an_empty_index_finds_nothing(index):
    result = index.search(scope(), ASKED)
    assert (result.hits, result.confidence, result.relevant) == ((), 0, False)


def test_questions_find_their_pages_in_either_language_whatever_the_punctuation(index):
    index.put(WIKI)
    for question, title in {
        ASKED: "Отпуск",
        "POL-358": "Passwords",
        "How long is annual leave?": "Отпуск",
        "Когда работает столовая?": "Canteen",
    }.items():
        assert titles(index.search(scope(), question))[0] == title
    for question in ["don't", "NOT", '"', "🙂", "", "a* OR NEAR(b", "\\ & | !:*", "я " * 9000]:
        assert index.search(scope(), question).confidence < 0.7


def test_russian_word_forms_match_without_embeddings(index):
    index.put([page("А", "Всё об отпусках."), page("Б", "Годовой отчёт."), page("В", "Посуда.")])
    embedder = index.encoders.embedder
    query = Query(embedder.identity, embedder.embed(["x"])[0], terms("отпуск отчет суд"), 5)
    _, statistics = index.store.candidates(scope(), query)
    assert statistics.frequencies == {"отпуск": 1, "отчет": 1, "суд": 0}


def test_a_name_in_the_other_alphabet_counts_as_the_name(index):
    tools = {"Trello": "трелло", "Slack": "слаку", "Zoom": "зуму", "Jira": "джире"}
    index.put(page(tool, f"Доступ к {tool} выдаёт администратор по заявке.") for tool in tools)
    for tool, spoken in tools.items():
        result = index.search(scope(), f"доступ к {spoken}")
        assert (titles(result)[0], result.evidence["coverage"]) == (tool, pytest.approx(1))


def test_a_reader_must_match_every_list_of_an_audience(index):
    index.put([page("Salaries", "Bands.", audience=(["group:hr"], ["user:anna", "user:boris"]))])
    assert index.search(scope("group:hr", "user:anna"), "salaries").hits
    assert not index.search(scope("group:hr", "user:vera"), "salaries").hits
    assert not index.search(scope("user:boris"), "salaries").hits


def test_what_a_reader_may_not_read_changes_nothing_for_them(index):
    index.put(WIKI)
    before = index.search(scope(), ASKED)
    text = "Сколько дней отпуска? Отпуск длится {} дней."
    index.put(page(f"Тайна {n}", text.format(n), audience=(["group:hr"],)) for n in range(30))
    index.put([page("Чужой", text.format(1), collection="other"), page("Иной", ASKED, source="x")])
    assert index.search(scope(), ASKED) == before


def test_another_process_sees_edits_rights_and_deletions_at_once(opened):
    writer, server = opened(), opened()
    writer.put([VPN, page("Отпуск", "# Срок", "Отпуск длится 28 дней.", "# Ещё", "Маркер.")])
    assert len(server.search(scope(), ASKED).hits) == 3

    writer.put([page("Отпуск", "Отпуск длится 31 день.")])
    texts = [hit.text for hit in server.search(scope(), ASKED).hits]
    assert texts == ["Отпуск длится 31 день.", VPN.blocks[0].text]

    writer.restrict("acme", {LEAVE.info.id: Audience.of(["group:hr"])})
    assert titles(server.search(scope(), ASKED)) == ["VPN"]

    writer.delete("acme", [LEAVE.info.id, VPN.info.id])
    assert not server.search(scope("group:hr"), ASKED).hits
    assert server.counts() == {}


def test_a_search_never_sees_half_a_write(opened):
    writer, server = opened(), opened()

    def write(edition):
        writer.put(page(title, f"{title} edition {edition % 2}") for title in "AB")

    write(0)
    with ThreadPoolExecutor(1) as pool:
        writes = [pool.submit(write, edition) for edition in range(1, 15)]
        while not writes[-1].done():
            first, second = server.search(scope(), "edition").hits
            assert first.text[-1] == second.text[-1]
    assert not any(done.exception() for done in writes)


def test_only_new_text_is_embedded(index):
    lines = ["# Leave", "It lasts 28 days.", "# Sickness", "Call your manager."]
    assert index.put([page("Rules", *lines)]) == 2
    assert index.put([page("Rules", *lines[:-1], "Write to your manager.")]) == 1
    assert index.put([replace(page("Rules", *lines[:2]), path="moved")]) == 0


def test_documents_are_listed_in_pages_even_with_no_text(index):
    documents = [page("Empty"), page("Other", source="x"), replace(LEAVE, fingerprint="7")]
    index.put(documents)
    expected = sorted((document.info for document in documents), key=lambda info: info.id)
    assert index.listing("acme") == expected
    assert index.listing("acme", after=expected[0].id, limit=1) == expected[1:2]
    assert [info.title for info in index.listing("acme", "x")] == ["Other"]
    assert index.lookup("other", [LEAVE.info.id]) == {}


@pytest.mark.parametrize("dimension", [384, 128])
def test_a_change_of_embedder_never_mixes_vectors(opened, encoders, dimension):
    old, new = opened(), opened(with_another_embedder(encoders, dimension))
    old.put(WIKI)
    with pytest.raises(EmbedderMismatch):
        new.search(scope(), ASKED)
    with pytest.raises(EmbedderMismatch):
        new.put([LEAVE])

    def killed(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        new.rebuild(killed)
    old.put([page("Parking", "Visitors leave their cars behind the north gate.")])
    assert titles(old.search(scope(), "How long is annual leave?"))[0] == "Отпуск"

    assert new.rebuild() == 1
    assert titles(new.search(scope(), "Где гостям поставить машину?"))[0] == "Parking"
    with pytest.raises(EmbedderMismatch):
        old.search(scope(), ASKED)


def test_a_hit_keeps_its_headings_and_links_to_them(index):
    lines = ["# Rules", "## Sick leave", "Call your manager.", "## Travel", "Keep receipts."]
    index.put([page("Rules", *lines, url="https://wiki.example/rules#top")])
    hit = index.search(scope(), "sick leave").hits[0]
    assert (hit.headings, hit.url) == (("Sick leave",), "https://wiki.example/rules#sick-leave")
