import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.analysis.personal import MASK, find, mask
from gateway.analysis.personal.checksums import is_card, is_inn, is_snils

RU = ["ноль", "один", "два", "три", "четыре", "пять", "шесть", "семь", "восемь", "девять"]
EN = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def kinds(text):
    return [detail.kind for detail in find(text) if detail.kind]


@pytest.mark.parametrize(
    ("check", "number"),
    [(is_card, "4111111111111111"), (is_inn, "500100732259"), (is_snils, "11223344595")],
)
def test_one_wrong_digit_fails_the_check(check, number):
    assert check(number)
    for at in range(len(number)):
        wrong = number[:at] + str((int(number[at]) + 1) % 10) + number[at + 1 :]
        assert not check(wrong)


@pytest.mark.parametrize(
    ("kind", "before", "secret", "after"),
    [
        ("email", "пишите на ", "ivan.petrov@example.ru", ", спасибо"),
        ("email", "почта ", "иван точка петров собака мейл точка ру", " вот"),
        ("email", "это ", "мария дефис ким собака.\nРамблер, точка, ру", "."),
        ("phone", "", "8 девятьсот 15 двести 40 18 77", ""),
        ("email", "it's ", "john dot smith at example dot com", "."),
        ("phone", "звоните ", "+7 (916) 123-45-67", " утром"),
        ("phone", "это ", "восемь девятьсот шестнадцать сто пять сорок пять ноль семь", ""),
        ("phone", "вот ", "плюс семь девятьсот три три семёрки два ноля сорок пять", ""),
        ("phone", "on ", "two one two double five five oh one nine eight", " please"),
        ("phone", "тел. ", "８\u00a0916\u2011123\u201145\u201167", ""),
        ("card", "", "4111 1111 1111 1111", " 12 27"),
        ("card", "карта ", "четыре тысячи сто одиннадцать" + " тысяча сто одиннадцать" * 3, ""),
        ("phone", "", "8 916 123 45 67", ".\n12 человек придут"),
        ("card", "", "4111 1111 1111 1111", " 500 рублей"),
        ("inn", "ИНН ", "7707083893", "."),
        ("snils", "", "112-233-445 95", " это мой"),
    ],
)
def test_personal_data_is_named_and_masked_exactly(kind, before, secret, after):
    assert kinds(before + secret + after) == [kind]
    assert mask(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "бюджет 89 161 234 567 рублей",
        "встреча 12.03.2025 14:30",
        "we are at 55.755826, 37.617300",
        "the server is 192.168.100.200",
        "в 2021, 2022, 2023, 2024 годах",
        "the scores were 10, 20, 30, 40, 50",
        "телефон стоит сто двадцать три тысячи четыреста",
        "моя собака съела тапок, и точка",
        "have a look at example dot com",
    ],
)
def test_amounts_dates_and_sites_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("before", "doubtful"),
    [
        ("карта ", "4111 1111 1111 1112"),
        ("ИНН ", "7707083894"),
        ("паспорт ", "4510 123456"),
        ("заказ номер ", "89161234567"),
        ("so it is ", "4111 1111"),
        ("живу на ", "улице Ленина, дом 5, кв. 12"),
    ],
)
def test_what_only_may_be_personal_is_masked_but_not_reported(before, doubtful):
    assert kinds(before + doubtful) == []
    assert mask(before + doubtful) == before + MASK


@given(st.text("0123456789", min_size=14, max_size=14), st.sampled_from([RU, EN]), st.randoms())
def test_a_card_is_heard_however_figures_words_and_pauses_are_mixed(middle, names, random):
    number = next(n for last in range(10) if is_card(n := f"4{middle}{last}"))
    said = [random.choice([digit, names[int(digit)]]) for digit in number]
    text = "".join(word + random.choice([" ", " ", ", ", "\n"]) for word in said)
    assert kinds(f"card {text}") == ["card"]
    assert mask(f"card {text}").rstrip(", \n") == f"card {MASK}"


ODDS = [*RU, "тысяча", "hundred", "double", "нуля", "12", "at", *",.@İ(+\n"]


@given(st.lists(st.sampled_from(ODDS)))
def test_details_always_lie_inside_the_text(words):
    text = " ".join(words)
    assert all(0 <= detail.start < detail.end <= len(text) for detail in find(text))


@pytest.mark.parametrize(
    "address",
    [
        "улица Ленина 15",
        "ул. Карла Маркса, 7а, кв. 3",
        "проспект Мира 101/2",
        "улица 8 Марта 12",
        "Тверская улица, 7",
        "Ленинский проспект, дом 30",
        "12 Baker Road",
        "4b Old Mill Lane, flat 2",
    ],
)
def test_a_street_with_a_house_number_is_masked(address):
    assert mask(f"Адрес: {address}, да.") == f"Адрес: {MASK}, да."


@pytest.mark.parametrize("cue", ["I live at", "Her address is", "Address:", "We moved to"])
@pytest.mark.parametrize("address", ["12 Elm Drive", "7 kings court, flat 2", "4 Old Mill Way"])
def test_a_street_named_by_an_everyday_word_is_masked_where_somebody_lives(cue, address):
    assert mask(f"{cue} {address}, yes.") == f"{cue} {MASK}, yes."


@pytest.mark.parametrize(
    "text",
    [
        "look at 2 Google Drive folders",
        "the 2020 Supreme Court ruling",
        "we moved to 3 either way",
        "на улице сегодня 15",
        "на улице жара 30 градусов",
        "по шоссе ехать 20",
        "на улице Ленина 15 магазинов",
        "на проспекте Мира в 15:30",
        "the 2027 product road map",
        "a 20 mile road",
        "3 bumps in the road",
    ],
)
def test_a_number_near_a_street_is_not_always_a_house(text):
    assert mask(text) == text
