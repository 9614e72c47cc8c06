from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index.formats import Unreadable
from rag_index.formats.decoding import decode

LEAVE = "Отпуск длится двадцать восемь дней.\n"


@pytest.mark.parametrize(
    "text",
    [
        "Lunch costs €12",
        "Item,Price\nLunch,€12\n",
        "user_id,groups,name,отключён\nanna,hr,Anna\u200b,1\n",
        "user_id,groups,name,отключён\nanna,hr,Anna 👩\u200d💻,1\n",
        'trigger_words = ["суд"] # \u200b\n',
        '<meta charset="windows-1251"><p>Saved again as UTF-8: отпуск',
    ],
)
def test_valid_utf8_is_read_as_utf8(text):
    assert decode(text.encode()) == text


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_any_printable_text_survives_utf8(text):
    assert decode(f"Note: {text}".encode()) == f"Note: {text}"


def test_our_own_manual_is_read_as_it_was_typed():
    pages = list((Path(__file__).parents[2] / "docs").rglob("*.md"))
    assert pages
    assert [
        page.name for page in pages if decode(page.read_bytes()) != page.read_text("utf-8")
    ] == []


@pytest.mark.parametrize(
    "encoding",
    ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251", "koi8-r", "cp866"],
)
@pytest.mark.parametrize("text", [LEAVE, LEAVE.lower()])
def test_russian_is_read_in_every_encoding(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_western_text_is_not_taken_for_russian():
    text = "The café’s lunch costs €12 in Zürich."
    assert decode(text.encode("cp1252")) == text


def test_the_whole_file_decides():
    text = "plain,ascii,row\n" * 20_000 + LEAVE
    assert decode(text.encode()) == text


def test_a_file_that_ends_inside_a_letter_is_refused():
    with pytest.raises(Unreadable, match="cut off"):
        decode("Отпуск".encode()[:-1])


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""
