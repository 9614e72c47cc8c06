import pytest

from rag_index import excerpt
from tests.search.pages import page, scope

OFFICE = (
    "The office is on the river embankment, ten minutes on foot from the central station. "
    "Reception keeps parcels and letters for a week before returning them to the sender. "
    "Meeting rooms are booked in the shared calendar and must be left tidy for the next team. "
    "Plants are watered by a contractor on Mondays."
)


@pytest.fixture
def location(tmp_path):
    return tmp_path / "index.db"


@pytest.fixture
def quote(index):
    def ask(question, *lines, max_chars=4000):
        index.put([page("Handbook", *lines)])
        quoted = excerpt(index.search(scope(), question), max_chars)
        assert all(sentence in quoted.hit.text for sentence in quoted.sentences)
        return quoted.text

    return ask


def test_a_short_passage_is_quoted_whole(quote):
    assert (
        quote("Lunch?", "Lunch is at noon. Bring:", "- a fork")
        == "Lunch is at noon. Bring:\n• a fork"
    )


@pytest.mark.parametrize("question", ["What does parking cost?", "Сколько стоит парковка?"])
def test_the_answer_is_picked_out_with_its_exception(quote, question):
    answer = "Parking costs 5 euros a day. However, Fridays are different."
    text = quote(question, f"{OFFICE} {answer} Dogs are welcome on the ground floor.")
    assert answer in text
    assert "embankment" not in text


def test_a_pronoun_brings_the_sentence_that_it_points_to(quote):
    answer = "Maria is the auditor. She approves all refunds above 500 euros."
    assert answer in quote("Who approves large refunds?", f"{OFFICE} {answer}")


def test_a_table_gives_its_one_row_and_what_it_is_about(quote):
    rows = [
        f"| Город: {city}; Суточные: {n}00 ₽"
        for n, city in enumerate(["Омск", "Казань", "Сочи"], 7)
    ]
    text = quote("Какие суточные в Казани?", "Нормы на 2027 год:", *rows)
    assert text == "Нормы на 2027 год:\nГород: Казань; Суточные: 800 ₽"


def test_steps_come_complete_and_with_their_lead_in(quote):
    steps = ["1. Open the portal.", "2. Press Reset password.", "3. Enter the code."]
    text = quote(
        "How do I reset my password?", OFFICE, "If locked out:", *(f"- {s}" for s in steps)
    )
    assert text == "\n".join(["If locked out:", *steps])


def test_part_of_a_long_list_keeps_its_lead_in_and_shows_the_gaps(quote):
    items = [
        f"- Spare part number {n} from the catalogue of the central warehouse" for n in range(12)
    ]
    items.insert(6, "- Alcohol at dinners with clients")
    text = quote("Is alcohol reimbursed?", "We never pay for:", *items)
    assert text == "We never pay for:\n…\n• Alcohol at dinners with clients\n…"


@pytest.mark.parametrize("limit", [0, 1, 20, 45])
def test_a_tight_limit_drops_context_before_the_answer(quote, limit):
    answer = "She approves all refunds above 500 euros."
    text = quote("Who approves refunds?", f"{OFFICE} Maria audits. {answer}", max_chars=limit)
    assert len(text) <= limit
    assert answer.startswith(text.removesuffix("…"))


@pytest.mark.parametrize("question", ["How do I hand over a laptop?", "Who signs the return form?"])
def test_steps_that_run_over_two_passages_are_all_quoted(quote, question):
    steps = [
        f"{n}. Check part {n} of the machine against the list, and tick it." for n in range(1, 25)
    ]
    steps.append("25. The office manager signs the return form.")
    text = quote(question, "To hand over a laptop:", *(f"- {step}" for step in steps))
    assert text == "\n".join(["To hand over a laptop:", *steps])


def test_a_city_that_a_table_does_not_name_gets_its_catch_all_row(quote):
    rows = [("London", 210), ("Paris", 190), ("Berlin", 160), ("Other cities", 120)]
    table = [f"| City: {city}; Hotel limit: {limit}" for city, limit in rows]
    assert "Other cities" in quote("What is the hotel limit in Tallinn?", *table)
    assert quote("What is the hotel limit in Paris?", *table) == "City: Paris; Hotel limit: 190"
