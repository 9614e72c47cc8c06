from gateway.review.triggers import Triggers


def test_spans_come_in_order_and_overlapping_ones_are_joined():
    triggers = Triggers(["суд", "конфликт", "конфликт интересов", "интерес"])
    text = "Конфликт интересов решат в суде, такова судьба"
    assert [text[start:end] for start, end in triggers.find(text)] == ["Конфликт интересов", "суде"]


def test_an_empty_list_finds_nothing():
    assert Triggers([]).find("суд") == []
