import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.knowledge.grounding import Claim, flaw

LEAVE = "Каждому сотруднику положен ежегодный оплачиваемый отпуск: 28 календарных дней."
ROW = "Город: Казань; Суточные, руб.: 1800; Гостиница, руб. за ночь: 6000"
HOURS = "The office is open on weekdays from 9:00 to 19:00."
FORM = "Send the form to Anna Petrova at hr@corp.example before 15 March."
CARRY = "You can carry over 10 days, but you cannot sell unused leave."
BUDGET = "Every employee has a learning budget of 60,000 roubles a year."
HOME = "You can work from home up to 3 days a week."
LAPTOPS = "Laptops are replaced every 3 years."
SICK = "You can take 5 sick days without a note."
SMOKING = "Курение на территории офиса запрещено."
BONUS = "Премия за рекомендацию кандидата составляет 60 тысяч рублей и выплачивается ежегодно."
GUESTS = "Every employee can bring 3 guests to the office party on the fourth floor."
UNPAID = "To take unpaid leave, get written approval from your manager and the director."
LOST = "If your badge is lost, reception issues a guest pass for the day."
ROLES = "Назначать роли могут только владельцы проекта."


@pytest.fixture
def check(encoders):
    return lambda text, source: flaw(Claim(text, [source]), "", encoders.embedder)


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Сотруднику положено 28 календарных дней оплачиваемого отпуска.", LEAVE),
        ("Ежегодный отпуск сотрудника — двадцать восемь календарных дней.", LEAVE),
        ("Every employee gets 28 calendar days of paid annual leave.", LEAVE),
        ("Суточные в Казани — 1 800 рублей.", ROW),
        ("Гостиница в Казани — 6000 рублей за ночь.", ROW),
        ("On weekdays the office is open from 9 to 19.", HOURS),
        ("Send the form to hr@corp.example before March 15.", FORM),
        ("You can't sell unused leave.", CARRY),
        ("You can carry over ten days.", CARRY),
        ("The learning budget is 60000 roubles a year.", BUDGET),
        ("Из дома можно работать до 3 дней в неделю.", HOME),
        ("Сто двадцать тысяч рублей — лимит на обучение.", "120 000 руб. — лимит на обучение."),
        ("The limit is 1,500,000 roubles.", "The limit is 1.5 million roubles."),
        ("Премия за рекомендацию кандидата составляет 60 000 рублей.", BONUS),
        ("Премия за рекомендацию кандидата выплачивается каждый год.", BONUS),
        ("На территории офиса запрещено курение.", SMOKING),
        ("You can take five sick days without a note.", SICK),
        ("Unpaid leave needs written approval from your manager and the director.", UNPAID),
        ("When a badge is lost, reception issues a guest pass for the day.", LOST),
        ("Обеды предоставляет компания.", "Lunches are provided by the company."),
        ("Роли назначают только владельцы проекта.", ROLES),
        ("Check that port 22 is open.", "2. Проверьте, открыт ли порт 22."),
        ("Правила опубликовали 13 июля 2021 года.", "The rules were published on July 13, 2021."),
    ],
)
def test_a_faithful_retelling_passes(check, text, source):
    assert check(text, source) is None


@pytest.mark.parametrize(
    ("text", "source", "kind"),
    [
        ("Сотруднику положено 30 календарных дней оплачиваемого отпуска.", LEAVE, "number"),
        ("Сотруднику положено двадцать дней оплачиваемого отпуска.", LEAVE, "number"),
        ("Сотруднику положено 28 недель оплачиваемого отпуска.", LEAVE, "number"),
        ("Сотруднику положено 28 рабочих дней оплачиваемого отпуска.", LEAVE, "negation"),
        ("Сотруднику не положен ежегодный оплачиваемый отпуск.", LEAVE, "negation"),
        ("Every employee gets 24 calendar days of paid annual leave.", LEAVE, "number"),
        ("Employees get no paid annual leave.", LEAVE, "negation"),
        ("Суточные в Казани — 6000 рублей.", ROW, "number"),
        ("Суточные в Самаре — 1800 рублей.", ROW, "name"),
        ("The office is open on weekdays from 19:00.", HOURS, "number"),
        ("The office is open on Sundays from 9:00 to 19:00.", HOURS, "date"),
        ("Send the form to hr@corp.test before 15 March.", FORM, "address"),
        ("Send the form at https://forms.example before 15 March.", FORM, "address"),
        ("Send the form to...my-forms.corp.example before 15 March.", FORM, "address"),
        ("Ask in #desk-help.", "Ask in #help-desk.", "address"),
        ("Edit /etc/ssh/ssh_config.", "Измените файл /etc/ssh/sshd_config.", "address"),
        ("Send the form to Anna Petrova before 15 May.", FORM, "date"),
        ("Send the form to Anna Petrova after 15 March.", FORM, "negation"),
        ("Send the form to Anna Ivanova before 15 March.", FORM, "name"),
        ("Boris gets the form at hr@corp.example before 15 March.", FORM, "name"),
        ("You can sell unused leave.", CARRY, "negation"),
        (
            "Ресурсы не общие и привязаны к зоне.",
            "Ресурсы общие (не привязаны к зоне).",
            "negation",
        ),
        ("You cannot carry over 10 days.", CARRY, "negation"),
        ("The learning budget is 60,000 dollars a year.", BUDGET, "number"),
        ("The learning budget is 60,000 roubles a month.", BUDGET, "number"),
        ("The learning budget also covers flights, hotels and meals.", BUDGET, "meaning"),
        ("Компания оплачивает обеды и такси.", HOME, "meaning"),
        ("Laptops are replaced every month.", LAPTOPS, "number"),
        ("Laptops are replaced every year.", LAPTOPS, "number"),
        ("Премия за рекомендацию кандидата выплачивается ежемесячно.", BONUS, "number"),
        ("Премия за рекомендацию кандидата составляет 60 рублей.", BONUS, "number"),
        ("Премия за рекомендацию кандидата составляет пятьсот рублей.", BONUS, "number"),
        ("Every employee can bring one guest to the office party.", GUESTS, "number"),
        ("Every employee can bring guests to the party on the fifth floor.", GUESTS, "number"),
        ("You cannot take 5 sick days without a note.", SICK, "negation"),
        ("Курение на территории офиса не запрещено.", SMOKING, "negation"),
        ("Every employee can bring at least 3 guests to the office party.", GUESTS, "negation"),
        ("You must work from home up to 3 days a week.", HOME, "negation"),
        ("To take unpaid leave, get verbal approval from your manager.", UNPAID, "meaning"),
        ("For unpaid leave, get written approval and pay a fee.", UNPAID, "meaning"),
        ("Из дома можно работать до 3 дней в неделю, а обеды оплатит фирма.", HOME, "meaning"),
        ("Reception issues a guest pass for the day.", LOST, "condition"),
        ("Можно работать из дома.", "If you are ill, you can work from home.", "condition"),
        ("Назначать роли могут владельцы проекта.", ROLES, "condition"),
        ("Only managers can approve reports.", "Managers can approve reports.", "condition"),
        ("Only contractors get a laptop.", "All except contractors get a laptop.", "condition"),
        ("Until 15 March the office is shut.", "From 15 March the office is shut.", "name"),
        ("Alexander approves trips.", "Alexandra approves trips.", "name"),
        ("Лимит установлен в 2000 году.", "Лимит установлен в 2000 рублей.", "number"),
    ],
)
def test_a_changed_particular_is_caught(check, text, source, kind):
    assert check(text, source) == kind


def test_a_name_that_only_the_question_has_is_caught(encoders):
    claim = Claim("Boris approves all business trips.", ["Anna approves all business trips."])
    assert flaw(claim, "Does Boris approve business trips?", encoders.embedder) == "name"


def test_a_condition_that_the_question_states_need_not_be_repeated(encoders):
    claim = Claim("Reception issues a guest pass for the day.", [LOST])
    assert flaw(claim, "I lost my badge, what now?", encoders.embedder) is None


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_a_number_passes_only_if_it_is_the_sources(encoders, given_amount, claimed):
    claim = Claim(f"The limit is {claimed} roubles.", [f"The limit is {given_amount:,} roubles."])
    assert (flaw(claim, "", encoders.embedder) is None) == (claimed == given_amount)


@given(st.text(max_size=80))
def test_nothing_passes_on_a_source_without_words(encoders, text):
    assert flaw(Claim(text, ["—"]), "", encoders.embedder) is not None
