import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_index.text.phrases import Phrases


def found(phrase, text):
    return [text[match.start : match.end] for match in Phrases([phrase]).find(text)]


@pytest.mark.parametrize(
    ("phrase", "forms"),
    [
        ("суд", "суде СУДОМ судов суді судів"),
        ("жалоба", "жалоб жалобами"),
        ("уволить", "уволят уволили уволен уволенных"),
        ("отчёт", "отчет ОТЧЁТАХ"),
        ("человек", "людей"),
        ("взятки", "взятка взяток"),
        ("кикбэк", "кикбэка кикбэками"),
        ("скарга", "скарги скарзі скаргою скарг"),
        ("звільнення", "звільненні звільненням звільнень"),
        ("конфлікт", "конфлікту конфлікті конфліктів"),
        ("позов", "позову позові позовом позовів"),
        ("договір", "договору договорів"),
        ("fine", "Fines fined fining"),
        ("bribes", "bribe bribed bribing"),
        ("penalty", "penalties"),
        ("ban", "bans banned banning"),
        ("paid", "pay pays paying"),
        ("sue", "sues sued suing"),
    ],
)
def test_a_word_is_found_in_any_inflection(phrase, forms):
    assert found(phrase, forms) == forms.split()


@pytest.mark.parametrize(
    ("phrase", "others"),
    [
        ("суд", "судьба посуда судя судно обсудить"),
        ("иск", "искать поиск риск искра"),
        ("позов", "поза позы позовёт позови Анну"),
        ("fine", "define finely finer fin finest"),
        ("fines", "fin fins"),
        ("termination", "terminal term determination"),
        ("вот", "bot"),
        ("c++", "c c#"),
    ],
)
def test_a_word_that_is_only_similar_is_not_found(phrase, others):
    assert found(phrase, others) == []


@pytest.mark.parametrize(
    "word",
    [
        "штрaф",
        "ШTPAФ",
        "штра\u0301ф",
        "шт\u00adраф",
        "ш\u200bт\u2060раф",
        "ﬁne",
        "ｆｉｎｅ",
        "finе",
    ],
)
def test_disguise_does_not_hide_a_word_or_move_its_span(word):
    text = f"🙂 ﬃ İ «{word}»."
    assert found("штраф", text) + found("fine", text) == [word]


def test_every_word_of_a_phrase_inflects_and_commas_do_not_count():
    assert found("серая зарплата", "О серой,\nзарплате") == ["серой,\nзарплате"]
    assert found("pay a bribe", "They paid a bribe's worth") == ["paid a bribe"]
    assert found("100% гарантия", "даём 100 % гарантию") == ["100 % гарантию"]
    assert found("зв'язок", "без звʼязку") == ["звʼязку"]


def test_a_phrase_does_not_span_sentences_or_other_words():
    assert found("серая зарплата", "Стена серая. Зарплата белая, серая не зарплата") == []


def test_phrases_that_overlap_are_all_reported():
    matches = Phrases(["конфликт", "конфликт интересов"]).find("о конфликте интересов")
    assert [(m.phrase, m.start, m.end) for m in matches] == [
        ("конфликт", 2, 11),
        ("конфликт интересов", 2, 21),
    ]


@pytest.mark.parametrize("phrase", ["", "  ", "?!", "\u200b"])
def test_a_phrase_with_no_word_is_refused(phrase):
    with pytest.raises(ValueError, match="no letter or digit"):
        Phrases([phrase])


@given(st.text(st.characters(categories=["Lu", "Ll", "Nd"]), min_size=1, max_size=12), st.text())
def test_any_word_finds_itself_after_any_text(word, before):
    text = f"{before} {word}"
    assert (len(before) + 1, len(text)) in [(m.start, m.end) for m in Phrases([word]).find(text)]
