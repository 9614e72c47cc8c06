import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from gateway import databases
from gateway.cli import main
from gateway.config import load
from gateway.errors import GatewayError
from gateway.evaluation import questions, report, trials
from rag_index.calibration import shipped
from rag_index.confidence import FEATURES
from rag_index.evaluation import Case, Trial
from tests.search.pages import LEAVE, VPN
from tests.support.gateway import TENANT

TABLE = """question,path,answer,user
How do I connect to the VPN?,it.md,WireGuard,
How do I connect to the VPN?,it.md,,nobody
Когда сдавать авансовый отчёт?,it.md,,
Who won the football world cup?,,,
"""


@pytest.fixture
def run(northlight, encoders, monkeypatch):
    monkeypatch.setattr(databases, "load", lambda *_, **__: encoders)  # loaded once is enough

    def run(table, *options):
        (file := northlight.with_name("questions.csv")).write_text(table, "utf-8")
        arguments = ["eval", "--config", northlight, file, *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


def test_eval_tells_what_is_right_sent_and_wrongly_sent(run, tmp_path):
    summary = json.loads(run(TABLE, "--json", "--plot", tmp_path / "plot.svg").stdout)
    assert (summary["questions"], summary["accuracy"]) == (4, pytest.approx(1 / 3))
    assert (summary["sent"], summary["wrongly_sent"]) == (pytest.approx(2 / 3), 0.5)
    assert summary["unanswerable_sent"] == 0
    assert [mistake[:2] for mistake in summary["mistakes"]] == [
        ["Когда сдавать авансовый отчёт?", "travel.md"]
    ]
    dots = ElementTree.parse(tmp_path / "plot.svg").findall("{*}circle")
    assert len(dots) == len(summary["reliability"])


def test_eval_asks_with_the_companys_glossary(run, northlight):
    table = "question,path\nWhat is a zorblat?,it.md\n"
    without = json.loads(run(table, "--json").stdout)
    with northlight.open("a") as file:
        file.write(f'\n[tenants.{TENANT}.glossary]\nzorblat = "VPN"\n')
    summary = json.loads(run(table, "--json").stdout)
    assert summary != without
    assert summary["accuracy"] == 1


def test_calibrating_needs_enough_questions_and_is_then_used(run, northlight):
    assert "at least 20" in run(TABLE, "--calibrate").stderr
    rows = "".join(f"Суточные в Казани {'?' * n},travel.md\n" for n in range(21))
    assert "Right passage first" in run(f"question,path\n{rows}", "--calibrate").stdout
    assert databases.open_index(load(northlight)).calibration.examples == 42


@pytest.mark.anyio
async def test_a_reviewers_approval_is_a_right_answer(start):
    async with start() as site:
        held = await site.ask("Сколько дней отпуска положено сотруднику?")
        assert not trials.decisions(site.gateway.db, TENANT)
        await site.approve(held.approval_id)
        (decision,) = trials.decisions(site.gateway.db, TENANT)
        (attempt,) = trials.replay(site.gateway.scoped_index, TENANT, decision)
        assert attempt.trial.right and attempt.evidence
        assert not list(
            trials.replay(site.gateway.scoped_index, TENANT, replace(decision, version="0"))
        )


def test_a_refit_lowers_confidence_that_was_too_high():
    evidence = dict.fromkeys(FEATURES, 0.0) | {"logit": 9.0, "margin": 8.0, "coverage": 1.0}
    before = shipped().probability(evidence)
    assert before > 0.7
    attempts = [
        trials.Attempt(str(n), "answerable", Trial(before, n % 3 == 0), evidence, "")
        for n in range(150)
    ]
    _, judged = report.refit(attempts, "ours", shipped())
    assert report.summarize(judged, 0.7).sent == 0


@pytest.mark.parametrize(
    "data",
    [
        "Проверка\n\nВопрос;Документ;Ответ\nСколько, а?;отпуск;28|месяц\n".encode("cp1251"),
        "QUESTION\tPath\tAnswer\r\nСколько, а?\tОтпуск\t28|месяц\r\n".encode("utf-16"),
        '\ufeff{"question": "Сколько, а?", "doc_ids": ["Отпуск"], '.encode()
        + '"answers": [28, "месяц"]}'.encode(),
    ],
    ids=["excel", "unicode text", "json"],
)
def test_questions_are_read_as_people_save_them(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    (asked,) = questions.read(tmp_path / "file", [LEAVE.info, VPN.info])
    assert asked.case == Case("Сколько, а?", ("Отпуск",), ("28", "месяц"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,path\nWhy?,gone.md\n", "row 2: no indexed document"),
        ("question,path\nWhy, then?,VPN\n", "row 2 is longer than the header"),
        ("question,path\n,VPN\n", "row 2 must have one question"),
        ("question,path\nWhy?,\n", "no question has a path or an answer"),
        ("Why?\nHow?\n", "no row names the columns"),
        ('{"question": "Why?", "path": "VPN"}\n[1]\n', "row 2 is not a JSON object"),
    ],
)
def test_a_file_that_would_be_miscounted_is_refused(tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(GatewayError, match=cause):
        questions.read(tmp_path / "file", [VPN.info])
