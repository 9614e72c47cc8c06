"""From what an employee typed to what the documents say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index import Index, formats
from rag_index.access import EVERYONE, Audience, Scope
from rag_index.documents import Document
from rag_index.stores import open_store
from rag_index.text import words
from rag_index.understanding import Glossary, halves, is_follow_up, language_asked
from rag_index.understanding.fillers import without_fillers
from rag_index.understanding.layout import retyped

PAGES = {
    "Отпуска": "Заявление на отпуск подают за 14 дней. При регистрации брака дают три дня.",
    "Командировки": "Гостиница в Москве стоит не более 7 500 рублей за ночь.",
    "Задачи": "Доступ в Kaiten выдаёт администратор проекта.",
    "Термины": "Кадровый электронный документооборот (КЭДО) ведётся на портале.",
    "Подпись": "Подпись для КЭДО выпускают за один день.",
    "Новичкам": "Комплект новичка лежит на стойке.",
    "Laptops": "Your employer replaces a laptop every three years.",
}


@pytest.fixture(scope="module")
def understood(tmp_path_factory, encoders):
    index = Index(open_store(tmp_path_factory.mktemp("pages") / "index.db"), encoders)
    for title, text in PAGES.items():
        audience = Audience.of(["group:hr" if title == "Термины" else EVERYONE])
        blocks = formats.read(".md", text.encode()).blocks
        index.put([Document("acme", "docs", title, title, audience, blocks)])

    def ask(question, *groups, **options):
        scope = Scope("acme", frozenset({"docs"}), frozenset({EVERYONE, *groups}))
        return index.search(scope, question, **options).understood

    yield ask
    index.close()


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("rjulf gjlfdfnm yf jngecr", "когда подавать на отпуск"),
        ("привет, подскажите пожалуйста, когда подавать на отпск", "когда подавать на отпуск"),
        ("отель в мск", "отель (гостиница) в мск (Москва)"),
        ("женюсь, дадут дни?", "женюсь (брак), дадут дни?"),
        ("кто даёт доступ в кайтен", "кто даёт доступ в Kaiten"),
        ("hey quick q, when is my labtop replaced", "when is my laptop replaced"),
        ("can an employee keep it", "can an employee keep it"),
    ],
)
def test_a_question_is_read_in_the_words_of_the_documents(understood, typed, read):
    assert understood(typed) == read


def test_the_companys_glossary_is_used(understood):
    glossary = Glossary({"кит, велком-пак": "комплект новичка"})
    assert understood("где взять кит", glossary=glossary) == "где взять кит (комплект новичка)"


def test_an_abbreviation_in_the_glossary_is_not_the_small_word_with_its_letters(understood):
    glossary = Glossary({"ДО": "комплект новичка"})
    assert understood("где взять ДО", glossary=glossary) == "где взять ДО (комплект новичка)"
    assert understood("отпуск до мая", glossary=glossary) == "отпуск до мая"


def test_an_abbreviation_is_spelt_out_only_for_those_who_may_read_its_definition(understood):
    assert "кадровый электронный" in understood("подпись для кэдо", "group:hr")
    assert understood("подпись для кэдо") == "подпись для кэдо"


@pytest.mark.parametrize("text", ["vpn", "sso okta", "POL-358", "k8s rbac", "дмс", "ЭДО и КЭДО"])
def test_names_and_codes_are_not_taken_for_another_layout(text):
    assert retyped(text) == text


@given(st.text(max_size=80))
def test_dropping_fillers_adds_no_word_and_never_leaves_nothing(text):
    for typed in (text, f"hey, please {text}", f"{text}, спасибо"):
        rest = without_fillers(typed)
        assert len(rest) <= len(typed)
        assert bool(words(rest)) == bool(words(typed))


@pytest.mark.parametrize(
    ("text", "leans"),
    [
        ("а в Казани?", True),
        ("and for contractors?", True),
        ("how do i request one", True),
        ("сколько он стоит", True),
        ("какие суточные в Москве", False),
        ("my laptop died, who fixes it", False),
        ("is there a gym", False),
    ],
)
def test_a_follow_up_is_told_from_a_question_that_stands_alone(text, leans):
    assert is_follow_up(text) == leans


def test_a_question_is_split_only_where_it_asks_two_things():
    assert halves("какие суточные и когда сдавать отчёт") == [
        "какие суточные",
        "и когда сдавать отчёт",
    ]
    for both in (
        ["Какие суточные в Казани?", "Когда сдавать отчёт?"],
        ["How do I get a laptop?", "Who approves the purchase?"],
    ):
        assert halves(" ".join(both)) == both
    for whole in (
        *("кто и когда подписывает", "terms and conditions", "логин и пароль от вайфая"),
        *("Есть минутка? Как оформить отпуск?", "Как дела? Где взять справку?"),
    ):
        assert halves(whole) == [whole]


@pytest.mark.parametrize(
    ("text", "usual", "language"),
    [
        ("сколько дней отпуска", "en", "ru"),
        ("how do I get a laptop", "ru", "en"),
        ("rjulf jngecr", "en", "ru"),
        ("vpn", "ru", "ru"),
        ("vpn", "en", "en"),
    ],
)
def test_the_language_is_the_questions_unless_it_shows_none(text, usual, language):
    assert language_asked(text, usual) == language
