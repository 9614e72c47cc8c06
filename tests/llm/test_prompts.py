import re
from importlib.resources import files
from string import Template

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prompts import PromptError, Prompts, fence


def placeholders(lang):
    return {
        file.name: set(Template(file.read_text("utf-8")).get_identifiers())
        for file in (files("prompts") / lang).iterdir()
    }


NAMES = sorted(placeholders("ru")["knowledge.txt"])
OURS = "Цена $5.\nОтвечай кратко. " + " ".join(f"${name}" for name in NAMES)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ru").mkdir()
    return tmp_path


def test_both_languages_have_the_same_prompts_and_placeholders():
    assert placeholders("ru") == placeholders("en")


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1251", "\r\n")],
)
def test_an_override_replaces_only_its_own_prompt(folder, encoding, newline):
    (folder / "ru" / "knowledge.txt").write_text(OURS, encoding, newline=newline)
    values = dict.fromkeys(NAMES, f"${NAMES[0]} $$")
    prompts = Prompts(folder)
    expected = "Цена $5.\nОтвечай кратко. " + " ".join(values.values())
    assert prompts.render("knowledge", "ru", **values) == expected
    assert prompts.render("knowledge", "en", **values) == Prompts().render(
        "knowledge", "en", **values
    )


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("knowlege.txt", OURS.encode(), "overrides no prompt"),
        ("knowledge.txt", f"{OURS} $typo".encode(), "typo"),
        ("knowledge.txt", b"No placeholders.", "must have"),
        ("knowledge.txt", bytes(range(256)), "save it as UTF-8"),
        ("knowledge.txt", b"\n", "empty"),
    ],
)
def test_a_wrong_override_stops_the_start(folder, name, content, words):
    (folder / "ru" / name).write_bytes(content)
    with pytest.raises(PromptError, match=words):
        Prompts(folder)


@given(st.lists(st.sampled_from(["<", "/", " ", "data", ">", "\n"])).map("".join))
def test_nothing_inside_a_fence_closes_it(text):
    assert len(re.findall(r"<\s*/\s*data", fence("data", text))) == 1


def test_a_comparison_is_no_tag():
    assert "a < b <5" in fence("data", "a < b <5")
