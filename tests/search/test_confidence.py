import math
import random
from dataclasses import replace

import pytest

from rag_index import Index
from rag_index.calibration import Calibration, fit, shipped
from rag_index.confidence import FEATURES
from rag_index.errors import RagError
from rag_index.evaluation import Trial, calibration_error
from rag_index.stores import open_store
from tests.search.pages import LEAVE, WIKI, page, scope, with_another_embedder


@pytest.fixture
def location(tmp_path):
    return tmp_path / "index.db"


@pytest.mark.parametrize("question", ["Сколько дней отпуска?", "How many days of paid leave?"])
def test_on_five_pages_an_answer_is_sent_only_if_it_is_there(index, question):
    index.put(WIKI)
    assert index.search(scope(), question).confidence >= 0.7
    assert index.search(scope(), question, without=[LEAVE.info.id]).confidence < 0.7


def test_a_question_about_something_else_finds_nothing_relevant(index):
    index.put(WIKI)
    assert not index.search(scope(), "Who won the football world cup?").relevant


def test_a_copy_of_the_answer_is_no_rival(index):
    index.put([*WIKI, replace(LEAVE, path="copy")])
    assert index.search(scope(), "Сколько дней отпуска?").confidence >= 0.7


def test_a_shallower_search_never_overstates_confidence(index):
    kinds = ["Учебный", "Декретный", "Северный", "Дополнительный", "Творческий", "Неоплачиваемый"]
    index.put([*WIKI, *(page(kind, f"{kind} отпуск оформляют заявлением.") for kind in kinds)])
    lower = 0
    for question in ["Как оформить отпуск?", "отпуск", "Когда платят отпускные?", "study leave"]:
        full = index.search(scope(), question)
        for depth in (0, 1, 2, 3, 4):
            shallow = index.search(scope(), question, depth=depth)
            if shallow.hits[0].passage == full.hits[0].passage:
                assert shallow.confidence <= full.confidence
            else:
                assert shallow.confidence < 0.7
            lower += shallow.confidence < full.confidence
    assert lower


def test_other_encoders_never_look_calibrated(location, encoders):
    other = with_another_embedder(encoders)
    index = Index(open_store(location), other, shipped())
    index.put(WIKI)
    result = index.search(scope(), "Сколько дней отпуска?")
    assert (result.calibrated, result.confidence, result.relevant) == (False, 0, True)
    own = Index(index.store, other, replace(shipped(), encoders=other.identity))
    assert own.search(scope(), "Сколько дней отпуска?").calibrated


def examples(count):
    rng = random.Random(0)
    for _ in range(count):
        evidence = {name: rng.gauss(0, 2) for name in FEATURES}
        odds = evidence["logit"] + evidence["margin"] / 2 - 1
        yield evidence, rng.random() < 1 / (1 + math.exp(-odds))


def test_a_fit_recovers_the_odds_and_survives_a_file(tmp_path):
    fit(list(examples(3000)), "ours", shipped()).write(tmp_path / "fit.json")
    fitted = Calibration.read(tmp_path / "fit.json")
    found = fitted.intercept, fitted.weights["logit"], fitted.weights["margin"]
    assert found == pytest.approx((-1, 1, 0.5), abs=0.2)


def test_too_few_examples_are_refused():
    with pytest.raises(RagError, match="at least 20 right and 20 wrong"):
        fit(list(examples(30)), "ours")


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"weights": {}, "intercept": NaN}'])
def test_a_damaged_calibration_is_named(tmp_path, text):
    (tmp_path / "fit.json").write_text(text)
    with pytest.raises(RagError, match=r"fit\.json is not a calibration"):
        Calibration.read(tmp_path / "fit.json")


def test_calibration_error_is_the_weighted_gap_to_accuracy():
    trials = [Trial(0.9, True), Trial(0.9, False), Trial(0.9, False), Trial(0.1, False)]
    assert calibration_error(trials) == pytest.approx(0.75 * (0.9 - 1 / 3) + 0.25 * 0.1)
