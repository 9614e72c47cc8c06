import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index.access import NOBODY
from rag_index.documents import Block, Document
from rag_index.passages import cut
from rag_index.sections import Sections, mark_of


def passages(*texts, heading="Leave"):
    blocks = (Block("heading", heading, 1), *(Block("paragraph", text) for text in texts))
    return list(cut(Document("c", "s", "p", "Title", NOBODY, blocks)))


def stands(old, new):
    return Sections(new).has(old.headings, old.text)


@pytest.mark.parametrize(
    ("now", "heading", "expected"),
    [
        (["Apply here by Friday."], "Leave", True),
        (["4.2. Apply here by Friday."], "4. Leave", True),
        (["Apply here (https://hr.example/form) by Friday."], "Leave", True),
        (["Apply here by Monday."], "Leave", False),
        (["Apply here by Friday.", "This no longer holds."], "Leave", False),
        (["Apply here by Friday."], "Sick leave", False),
    ],
)
def test_only_numbering_and_addresses_may_be_added_to_a_passage(now, heading, expected):
    (old,) = passages("Apply here by Friday.")
    assert stands(old, passages(*now, heading=heading)) == expected


def test_a_number_that_opens_a_line_is_part_of_its_text():
    (old,) = passages("1.5 days are earned each month.")
    assert not stands(old, passages("2.5 days are earned each month."))


@given(st.integers(30, 60), st.integers(0, 29), st.integers(1, 40))
def test_an_edit_in_a_long_section_spares_the_passages_that_it_does_not_touch(count, at, words):
    texts = [f"Rule number {n} of this section says something of its own." for n in range(count)]
    edited = [*texts[:at], f"Changed{' again' * words}.", *texts[at + 1 :]]
    for old in passages(*texts):
        assert stands(old, passages(*edited)) == (texts[at] not in old.text)


def test_a_list_that_was_put_together_again_is_found_far_into_a_long_section():
    own = passages(*(f"Rule {number} is about something else entirely." for number in range(300)))
    merged = f"{own[-2].text}\n{own[-1].blocks[0].text}"
    assert own[-2] in Sections(own).around(own[-2].headings, mark_of(merged))
