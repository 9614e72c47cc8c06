import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index.text import terms
from rag_index.text.spellings import respellings


def matches(asked, written):
    return bool(respellings(terms(asked), terms(written)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("впн", "VPN"),
        ("слаке", "Slack"),
        ("убунту", "Ubuntu"),
        ("джире", "Jira"),
        ("зум", "Zoom"),
        ("гитхаб", "GitHub"),
        ("Вашингтоне", "Washington"),
    ],
)
def test_the_other_alphabet_matches_both_ways(one, other):
    assert matches(one, other)
    assert matches(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("выключить", "включить"),
        ("employer", "employee"),
        ("pol358", "pol359"),
        ("1234567", "1234568"),
        ("году", "gold"),
        ("отпуск", "laptop"),
    ],
)
def test_other_words_and_codes_do_not(one, other):
    assert not matches(one, other)
    assert not matches(other, one)


TERMS = st.lists(st.text("abckshабвкъь1é字", min_size=1, max_size=8), max_size=8)


@given(TERMS, TERMS)
def test_only_given_terms_are_paired_and_never_one_with_a_digit(unknown, vocabulary):
    for known, term in respellings(unknown, vocabulary).items():
        assert known in vocabulary
        assert term in unknown
        assert "1" not in known + term
