from hypothesis import given, settings
from hypothesis import strategies as st

from rag_index.passages import PASSAGE_CHARS, cut
from rag_index.text import normalize, terms
from tests.search.pages import page

_words = st.sampled_from(["отпуск", "leave", "28", "ст.", "Да.", "Why?", "list:", "x" * 1500, "—"])
_lines = st.builds(
    lambda mark, words, times: mark + " ".join(words * times),
    st.sampled_from(["", "", "# ", "## ", "- ", "  - ", "| ", "` "]),
    st.lists(_words, min_size=1, max_size=5),
    st.sampled_from([1, 1, 1, 20]),
)


@settings(max_examples=40)
@given(st.lists(_lines, max_size=6))
def test_no_text_is_lost_and_nothing_outgrows_the_models(lines):
    document = page("Title", *lines)
    passages = list(cut(document))
    kept = iter("".join(text for each in passages for text in (*each.headings, each.text)))
    assert all(char in kept for block in document.blocks for char in "".join(block.text.split()))
    for passage in passages:
        assert len(passage.text) <= PASSAGE_CHARS + 201
        assert 0 < max(map(len, passage.windows("Title"))) < 600
        assert passage.from_json(passage.to_json()) == passage
        for sentence in passage.sentences():
            assert (
                passage.blocks[sentence.block].text[sentence.start : sentence.end] == sentence.text
            )


def test_a_passage_has_the_path_of_its_own_section():
    lines = ["Intro.", "# Rules", "## Leave", "### Unpaid", "Ask.", "## Travel", "Book."]
    paths = [(passage.headings, passage.anchor) for passage in cut(page("Rules", *lines))]
    assert paths == [((), ""), (("Leave", "Unpaid"), "unpaid"), (("Travel",), "travel")]


def test_a_long_list_keeps_its_lead_in_in_every_passage():
    items = [f"- Forbidden thing number {number}" for number in range(90)]
    passages = list(cut(page("Rules", "Read this. Never bring:", *items)))
    assert len(passages) == 3
    assert all(passage.blocks[0].text.endswith("Never bring:") for passage in passages)


def test_stop_words_in_capitals_are_names():
    assert terms("Is it for IT?") == ["it", "it"]
    assert terms("Is it for us?") == []
    assert terms("ПО") == ["по"]


def test_a_pile_of_combining_marks_is_cut_before_it_is_sorted():
    assert len(normalize("x" + "\u0302\u0316" * 50_000)) <= 31
